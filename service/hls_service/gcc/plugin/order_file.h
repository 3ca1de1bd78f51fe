// Reads an order file. docs/gcc-order-file.md describes the format.

using Words = std::vector<std::string>;

// What one part of the file says: a list of passes for some regions, and options.
struct Section {
  std::map<std::string, Words> lines;
  Words fingerprints;  // of the function bodies that it was tuned for; none means any
};

// The parts of the file that concern the source being compiled.
struct Orders {
  Section program, file;
  std::map<std::string, Section> functions;

  // The most specific line with this key, if there is one.
  const Words *find(const std::string &key, const Section *function) const {
    for (const Section *section : {function, &file, &program})
      if (section && section->lines.count(key)) return &section->lines.at(key);
    return nullptr;
  }

  // A clone such as "f.isra.0" follows "function f *".
  const Section *section_of(const std::string &function) const {
    if (functions.count(function)) return &functions.at(function);
    auto origin = functions.find(function.substr(0, function.find('.')));
    return origin != functions.end() && origin->second.fingerprints == Words{"*"} ? &origin->second : nullptr;
  }
};

static Words split(const std::string &line) {
  std::istringstream words(line);
  return Words(std::istream_iterator<std::string>(words), {});
}

static bool contains(const Words &words, const std::string &word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

// Files are named from the project's folder, wherever that lies.
static bool names_source(const std::string &name, const std::string &source) {
  std::string ending = name[0] == '/' ? name : "/" + name;
  return source.size() >= ending.size() && !source.compare(source.size() - ending.size(), ending.size(), ending);
}

static std::string after_first_word(const std::string &line, const std::string &word) {
  size_t start = line.find_first_not_of(" \t", line.find(word) + word.size());
  return line.substr(start, line.find_last_not_of(" \t\r") + 1 - start);
}

static Orders read_orders(const char *path, const std::string &source, const Words &keys) {
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line)) fatal_error(UNKNOWN_LOCATION, "hls-gym: cannot read the order file %s", path);
  if (split(line.substr(line.rfind("\xEF\xBB\xBF", 0) ? 0 : 3)) != Words{"hls-gym", "order", "1"})
    fatal_error(UNKNOWN_LOCATION, "hls-gym: %s does not start with %qs", path, "hls-gym order 1");

  Orders orders;
  Section ignored, *section = &orders.program;
  size_t longest_match = 0;
  bool is_ours = true;
  for (int number = 2; std::getline(file, line); number++) {
    Words words = split(line);
    if (words.empty() || words[0][0] == '#') continue;
    if (words[0] == "file" && words.size() > 1) {
      std::string name = after_first_word(line, "file");
      is_ours = name.size() > longest_match && names_source(name, source);
      if (is_ours) {
        longest_match = name.size();
        orders.file = {};
        orders.functions.clear();
      }
      section = is_ours ? &orders.file : &ignored;
    } else if (words[0] == "function" && words.size() > 1) {
      section = is_ours ? &orders.functions[words[1]] : &ignored;
      section->fingerprints.assign(words.begin() + 2, words.end());
    } else if (contains(keys, words[0])) {
      section->lines[words[0]].assign(words.begin() + 1, words.end());
    } else {
      fatal_error(UNKNOWN_LOCATION, "hls-gym: %s:%d: cannot read a line that starts with %qs", path, number,
                  words[0].c_str());
    }
  }
  return orders;
}
