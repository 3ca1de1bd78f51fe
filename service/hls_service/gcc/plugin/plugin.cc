// A GCC plug-in that runs the optimisation passes in a given order, for a whole program or for each function.
//
//   g++ -std=c++17 -shared -fPIC -fno-rtti -I"$(gcc -print-file-name=plugin)/include" plugin.cc -o hls_gym.so
//
// Its arguments are order=FILE, and for the search: report, bodies and serve=DESCRIPTOR.

#include <sys/socket.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

// GCC's headers need this order.
#define INCLUDE_MEMORY
#include "gcc-plugin.h"
#include "plugin-version.h"
#include "backend.h"
#include "target.h"
#include "rtl.h"
#include "tree.h"
#include "gimple.h"
#include "tree-pass.h"
#include "ssa.h"
#include "gimple-iterator.h"
#include "cgraph.h"
#include "context.h"
#include "pass_manager.h"
#include "diagnostic.h"
#include "opts.h"
#include "toplev.h"
#include "output.h"
#include "attribs.h"
#include "sreal.h"

#include "order_file.h"
#include "regions.h"
#include "size_options.h"
#include "describe.h"
#include "server.h"

int plugin_is_GPL_compatible;

static std::map<std::string, std::string> arguments;
static Orders orders;

// The function that is going through the passes after inlining.
static struct Current {
  bool is_compiling, is_tuned, is_trial, were_warnings_off;
  Section section;
  Balance balance;
  std::string symbol, fingerprint;
  std::set<std::string> inlined;
  double work;
  long stack;
} current;

static bool &warnings_off() {
#if GCCPLUGIN_VERSION_MAJOR >= 14
  return global_dc->m_inhibit_warnings;
#else
  return global_dc->dc_inhibit_warnings;
#endif
}

static const Words *choose_order(const char *key) {
  if (has_own_options(current_function_decl)) return nullptr;
  if (!current.is_compiling) return orders.find(key, orders.section_of(symbol_of(current_function_decl)));
  return current.is_tuned ? orders.find(key, &current.section) : nullptr;
}

static void report_region(const Region &region) {
  fprintf(asm_out_file, REMARK "region %s", region.key);
  for (const std::string &name : region.names) fprintf(asm_out_file, " %s", name.c_str());
  fputc('\n', asm_out_file);
}

static void start_passes(void *, void *) {
  Words keys = {"options", "early-options", "padding", ipa_region.key};
  discover(ipa_region);
  for (Region &region : function_regions) {
    discover(region);
    keys.push_back(region.key);
  }
  for (Region &region : function_regions) new Driver(region, choose_order);

  const char *source = lrealpath(main_input_filename);
  if (arguments.count("order")) orders = read_orders(arguments["order"].c_str(), source, keys);
  if (const Words *order = orders.find(ipa_region.key, nullptr)) relink(ipa_region, *order);
  cgraph_node *node;
  FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node) {
    const Words *options = orders.find("early-options", orders.section_of(symbol_of(node->decl)));
    if (options && !has_own_options(node->decl)) set_options(node->decl, options);
  }
  if (arguments.count("report")) {
    flag_stack_usage_info = true;
    fprintf(asm_out_file, REMARK "source %.*s\n", (int)strcspn(source, "\n"), source);
    report_region(ipa_region);
    for (const Region &region : function_regions) report_region(region);
  }
}

// An order was checked on one body only, so a function that has changed gets GCC's own.
static bool find_section() {
  const Section *section = orders.section_of(current.symbol);
  if (!section) return true;
  const Words &bodies = section->fingerprints;
  if (!bodies.empty() && !contains(bodies, "*") && !contains(bodies, current.fingerprint)) {
    inform(DECL_SOURCE_LOCATION(current_function_decl),
           "hls-gym: %qs has changed since it was tuned, so it gets the usual passes", current.symbol.c_str());
    return false;
  }
  current.section = *section;
  return true;
}

static void start_function(void *, void *) {
  current = {};
  current.is_compiling = true;
  current.were_warnings_off = warnings_off();
  current.symbol = symbol_of(current_function_decl);
  current.fingerprint = fingerprint_body();
  if (arguments.count("report")) collect_inlined(DECL_INITIAL(current_function_decl), current.inlined);
  if (!optimize || has_own_options(current_function_decl)) return;

  current.is_tuned = find_section();
  if (arguments.count("serve"))
    current.section = serve(std::stoi(arguments["serve"]), current.symbol, current.is_trial);
  const Words *options = choose_order("options");
  set_options(current_function_decl, options);
  set_cfun(cfun, true);
  if (options) current.balance.start(*options);
  // The later warnings rely on GCC's own order, and a false one would stop a build with -Werror.
  warnings_off() |= options || choose_order("gimple") || choose_order("loop");
}

static void before_pass(void *pass, void *) {
  if (!current.is_compiling) return;
  current.balance.before((opt_pass *)pass);
  if (const Words *padding = is_named((opt_pass *)pass, "final") ? choose_order("padding") : nullptr) {
    switch_to_section(function_section(current_function_decl));
    assemble_zeros(padding->empty() ? 0 : MIN(strtoul(padding->front().c_str(), nullptr, 10), 4096));
  }
  if (!arguments.count("report")) return;
  if (is_named((opt_pass *)pass, "expand") && arguments.count("bodies"))
    fputs(describe_body().c_str(), asm_out_file);
  if (is_named((opt_pass *)pass, "*free_cfg")) {
    current.work = guess_work() * current.balance.hot;
    current.stack = cfun->su ? current_function_static_stack_size : 0;
  }
}

static void end_function(void *, void *) {
  current.is_compiling = false;
  current.balance.finish();
  warnings_off() = current.were_warnings_off;
  if (current.is_trial) {
    if (seen_error()) _exit(FATAL_EXIT_CODE);
    output_shared_constant_pool();
  }
  if (arguments.count("report")) {
    fprintf(asm_out_file, REMARK "function %s %s %ld %g", current.symbol.c_str(), current.fingerprint.c_str(),
            current.stack, current.work);
    for (const std::string &symbol : current.inlined) fprintf(asm_out_file, " %s", symbol.c_str());
    fputc('\n', asm_out_file);
  }
  if (current.is_trial) {
    fflush(asm_out_file);
    _exit(0);
  }
}

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version) {
  // Only the base version: a distribution's headers and compiler may differ in the rest.
  if (strcmp(version->basever, gcc_version.basever)) {
    error("hls-gym: the plug-in was built for GCC %s, not %s; tune again", gcc_version.basever, version->basever);
    return 1;
  }
  for (int at = 0; at < plugin->argc; at++)
    arguments[plugin->argv[at].key] = plugin->argv[at].value ? plugin->argv[at].value : "";
  if (flag_lto) {
    error("hls-gym: an order cannot be used with %<-flto%>");
    return 1;
  }
  register_callback(plugin->base_name, PLUGIN_ALL_IPA_PASSES_START, start_passes, nullptr);
  register_callback(plugin->base_name, PLUGIN_ALL_PASSES_START, start_function, nullptr);
  register_callback(plugin->base_name, PLUGIN_ALL_PASSES_END, end_function, nullptr);
  register_callback(plugin->base_name, PLUGIN_PASS_EXECUTION, before_pass, nullptr);
  return 0;
}
