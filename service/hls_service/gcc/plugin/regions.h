// The stretches of GCC's pipeline whose passes can be run in another order.

struct Region {
  const char *key;
  const char *parent, *after, *before;  // it lies between two passes in the list of a third
  Words names;                          // in GCC's order; the second of a kind is "name#2"
  std::map<std::string, opt_pass *> passes;
  std::vector<opt_pass *> in_order;
  opt_pass *previous, *following;

  opt_pass *pass(const std::string &name) const {
    if (!passes.count(name)) fatal_error(UNKNOWN_LOCATION, "hls-gym: %qs has no pass %qs", key, name.c_str());
    return passes.at(name);
  }

  // "first..last" stands for that stretch of GCC's order.
  std::vector<opt_pass *> read(const Words &order) const {
    std::vector<opt_pass *> found;
    for (const std::string &word : order) {
      size_t dots = word.find("..");
      opt_pass *first = pass(word.substr(0, dots)), *last = dots == word.npos ? first : pass(word.substr(dots + 2));
      auto start = std::find(in_order.begin(), in_order.end(), first), end = std::find(start, in_order.end(), last);
      if (end == in_order.end()) fatal_error(UNKNOWN_LOCATION, "hls-gym: %qs runs backwards", word.c_str());
      found.insert(found.end(), start, end + 1);
    }
    return found;
  }
};

static Region ipa_region = {"ipa", nullptr, "profile_estimate", nullptr};
static Region function_regions[] = {
    {"early", "early_optimizations", "early_objsz", "profile_estimate"},
    {"gimple", "*all_optimizations", "waccess", "tailc"},
    {"loop", "loop", "loopinit", "loopdone"},
    {"rtl", "*rest_of_compilation", "dfinit", "bbpart"},
    {"late", "*all-postreload", "pro_and_epilogue", "*leaf_regs"},
};

static bool is_named(const opt_pass *pass, const char *name) { return name && pass->name && !strcmp(pass->name, name); }

static opt_pass *find_pass(opt_pass *list, const char *name) {
  for (opt_pass *pass = list; pass; pass = pass->next)
    if (opt_pass *found = is_named(pass, name) ? pass : find_pass(pass->sub, name)) return found;
  return nullptr;
}

static void discover(Region &region) {
  gcc::pass_manager *manager = g->get_passes();
  opt_pass *pass = manager->all_regular_ipa_passes;
  if (region.parent) {
    opt_pass *parent = find_pass(manager->all_passes, region.parent);
    parent = parent ? parent : find_pass(manager->all_small_ipa_passes, region.parent);
    pass = parent ? parent->sub : nullptr;
  }
  while (pass && !is_named(pass, region.after)) pass = pass->next;
  region.previous = pass;
  std::map<std::string, int> seen;
  for (pass = pass ? pass->next : nullptr; pass && !is_named(pass, region.before); pass = pass->next) {
    std::string name = pass->name;
    std::replace(name.begin(), name.end(), ' ', '_');
    if (int occurrence = seen[name]++) name += "#" + std::to_string(occurrence + 1);
    region.names.push_back(name);
    region.passes[name] = pass;
    region.in_order.push_back(pass);
  }
  region.following = pass;
  if (!region.previous || (region.before && !region.following))
    fatal_error(UNKNOWN_LOCATION, "hls-gym: cannot find the region %qs among the passes of this GCC", region.key);
}

// As GCC's own pass manager does it.
static void run_pass(opt_pass *pass) {
  if (cfun && execute_one_pass(pass))
    for (opt_pass *part = pass->sub; part; part = part->next) run_pass(part);
}

// Takes a region's place. It works in `gate` and then declines to run, so GCC adds no clean-up of its own.
class Driver : public opt_pass {
 public:
  using Choose = const Words *(*)(const char *key);  // null for GCC's own order

  Driver(Region &region, Choose choose)
      : opt_pass({region.previous->type, "*hls_gym", OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0}, g),
        region(region),
        choose(choose) {
    region.previous->next = this;
    next = region.following;
  }

  bool gate(function *) final {
    const Words *order = choose(region.key);
    for (opt_pass *pass : order ? region.read(*order) : region.in_order) run_pass(pass);
    current_pass = this;
    return false;
  }

 private:
  const Region &region;
  Choose choose;
};

// GCC walks the list of IPA passes itself, several times, so these are relinked and none can be repeated.
static void relink(Region &region, const Words &order) {
  opt_pass *last = region.previous;
  std::vector<opt_pass *> passes = region.read(order);
  for (opt_pass *pass : passes) {
    if (std::count(passes.begin(), passes.end(), pass) > 1)
      fatal_error(UNKNOWN_LOCATION, "hls-gym: the IPA pass %qs cannot be repeated", pass->name);
    last = last->next = pass;
  }
  last->next = region.following;
}
