// Gives one function other optimisation options than the rest of its file.
//
// The `optimize` attribute would also undo what -ffreestanding and -fno-builtin imply, so options are set one by one.

// What -Os changes, besides asking every pass for small code.
static const Words FOR_SIZE = {
    "--param=min-crossjump-insns=1", "-fno-optimize-strlen",    "-freorder-blocks-algorithm=simple",
    "-fno-schedule-insns",           "-fno-tree-loop-vectorize", "-fno-tree-slp-vectorize",
};

static bool is_on_command_line(size_t option) {
  for (unsigned at = 0; at < save_decoded_options_count; at++)
    if (save_decoded_options[at].opt_index == option) return true;
  return false;
}

static void apply_option(const std::string &word) {
  if (!word.rfind("flip:", 0) || !word.rfind("hot=", 0)) return;  // see `Balance`
  if (word == "-Os" || word == "-Oz") {
    optimize_size = word == "-Os" ? 1 : 2;
    for (const std::string &implied : FOR_SIZE) apply_option(implied);
    return;
  }
  const char *arguments[] = {"", xstrdup(word.c_str())};  // an option may keep a pointer into it
  cl_decoded_option *decoded;
  unsigned count;
  decode_cmdline_options_to_array(2, arguments, CL_COMMON | CL_C | CL_CXX, &decoded, &count);
  size_t index = decoded[1].opt_index;
  if (decoded[1].errors || index >= cl_options_count || !(cl_options[index].flags & CL_OPTIMIZATION))
    fatal_error(UNKNOWN_LOCATION, "hls-gym: %qs is not an option that one function can have", word.c_str());
  if (!is_on_command_line(index))  // it is marked as set, or the target would put its own default back
    set_option(&global_options, &global_options_set, index, decoded[1].value, decoded[1].arg, DK_UNSPECIFIED,
               UNKNOWN_LOCATION, nullptr);
  free(decoded);
}

// The function gets the command line's options and these, whatever we gave it before.
static void set_options(tree function, const Words *words) {
  tree node = optimization_default_node;
  if (words && !words->empty()) {
    cl_optimization_restore(&global_options, &global_options_set, TREE_OPTIMIZATION(node));
    for (const std::string &word : *words) apply_option(word);
    node = build_optimization_node(&global_options, &global_options_set);
    cl_optimization_restore(&global_options, &global_options_set, TREE_OPTIMIZATION(optimization_current_node));
  }
  DECL_FUNCTION_SPECIFIC_OPTIMIZATION(function) = node == optimization_default_node ? NULL_TREE : node;
}

// GCC optimises a function for size or for speed. Two words of our own mix them: "flip:PASS" has that pass take the
// other side, and "hot=N" keeps speed for the blocks that GCC expects to run at least N times a call.
class Balance {
 public:
  int hot = 1;

  void start(const Words &words) {
    usual_size = optimize_size;
    for (const std::string &word : words) {
      if (!word.rfind("flip:", 0)) flipped.push_back(word.substr(5));
      if (!word.rfind("hot=", 0)) {
        hot = MAX(atoi(word.c_str() + 4), 1);
        param_hot_bb_frequency_fraction = 1;  // so a block is cold if it runs less often than the entry
        profile_count &calls = ENTRY_BLOCK_PTR_FOR_FN(cfun)->count;
        if (!calls.ipa().initialized_p()) calls = calls.apply_scale(hot, 1);
      }
    }
  }

  void before(const opt_pass *pass) {
    if (flipped.empty() || !cfun || !pass->name) return;
    int size = contains(flipped, pass->name) ? !usual_size : usual_size;
    if (size == optimize_size) return;
    optimize_size = size;
    tree options = build_optimization_node(&global_options, &global_options_set);
    DECL_FUNCTION_SPECIFIC_OPTIMIZATION(current_function_decl) = options;
    set_cfun(cfun, true);
  }

  void finish() { param_hot_bb_frequency_fraction = usual_fraction; }

 private:
  Words flipped;
  int usual_size = 0, usual_fraction = param_hot_bb_frequency_fraction;
};

// Its source says how it is to be compiled.
static bool has_own_options(tree function) {
  tree attributes = DECL_ATTRIBUTES(function);
  return lookup_attribute("optimize", attributes) || lookup_attribute("naked", attributes);
}
