// Facts about the current function. They go into the assembly as comments, which listing.py and features.py read.

#define REMARK "# hls-gym "

static std::string symbol_of(tree function) {
  return targetm.strip_name_encoding(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(function)));
}

// "%7" is a register, "=32:5" an integer of 32 bits, "&" an address, "@" memory and "?" another constant.
static std::string describe_operand(tree operand) {
  if (TREE_CODE(operand) == SSA_NAME) return "%" + std::to_string(SSA_NAME_VERSION(operand));
  if (TREE_CODE(operand) == INTEGER_CST)
    return "=" + std::to_string(TYPE_PRECISION(TREE_TYPE(operand))) + ":" + std::to_string(TREE_INT_CST_LOW(operand));
  return TREE_CODE(operand) == ADDR_EXPR ? "&" : CONSTANT_CLASS_P(operand) ? "?" : "@";
}

// Its kind, its result or "-", and what it reads.
static std::string describe_statement(gimple *statement) {
  std::string text = is_gimple_assign(statement) ? get_tree_code_name(gimple_assign_rhs_code(statement))
                                                 : gimple_code_name[gimple_code(statement)];
  if (gphi *phi = dyn_cast<gphi *>(statement)) {
    text += " " + describe_operand(gimple_phi_result(phi));
    for (unsigned at = 0; at < gimple_phi_num_args(phi); at++) text += " " + describe_operand(PHI_ARG_DEF(phi, at));
    return text;
  }
  tree result = gimple_get_lhs(statement), used;
  text += result ? " " + describe_operand(result) : " -";
  for (unsigned at = 0; at < gimple_num_ops(statement); at++) {
    tree operand = gimple_op(statement, at);
    if (operand && operand != result && TREE_CODE(operand) != SSA_NAME) text += " " + describe_operand(operand);
  }
  ssa_op_iter iterator;
  FOR_EACH_SSA_TREE_OPERAND(used, statement, iterator, SSA_OP_USE) text += " " + describe_operand(used);
  return text;
}

// The GIMPLE, with nothing that -g or a moved line would change.
static std::string describe_body() {
  std::string text = REMARK "body\n";
  basic_block block;
  FOR_EACH_BB_FN(block, cfun) {
    text += REMARK "block " + std::to_string(block->index);
    edge way;
    edge_iterator ways;
    FOR_EACH_EDGE(way, ways, block->succs) text += " " + std::to_string(way->dest->index);
    text += "\n";
    for (gphi_iterator at = gsi_start_nonvirtual_phis(block); !gsi_end_p(at); gsi_next_nonvirtual_phi(&at))
      text += REMARK "statement " + describe_statement(at.phi()) + "\n";
    for (gimple_stmt_iterator at = gsi_start_nondebug_after_labels_bb(block); !gsi_end_p(at); gsi_next_nondebug(&at))
      text += REMARK "statement " + describe_statement(gsi_stmt(at)) + "\n";
  }
  return text;
}

// What `describe_operand` leaves out. Names that GCC makes up are left out here too, as they count through the file.
static tree add_detail(tree *node, int *, void *text) {
  std::string &details = *(std::string *)text;
  details += get_tree_code_name(TREE_CODE(*node));
  if (TREE_CODE(*node) == INTEGER_CST) details += std::to_string(TREE_INT_CST_LOW(*node));
  if (TREE_CODE(*node) == REAL_CST) details += std::to_string(real_hash(TREE_REAL_CST_PTR(*node)));
  if (TREE_CODE(*node) == SSA_NAME)
    details += std::to_string(TYPE_MODE(TREE_TYPE(*node))) + "su"[TYPE_UNSIGNED(TREE_TYPE(*node))];
  if (DECL_P(*node) && DECL_NAME(*node) && !DECL_ARTIFICIAL(*node)) {
    const char *name = IDENTIFIER_POINTER(DECL_NAME(*node));
    details.append(name, strcspn(name, "."));
  }
  return NULL_TREE;
}

static std::string fingerprint_body() {
  std::string text = describe_body();
  basic_block block;
  FOR_EACH_BB_FN(block, cfun) {
    if (EDGE_COUNT(block->succs)) text += EDGE_SUCC(block, 0)->flags & EDGE_TRUE_VALUE ? "t" : "f";
    for (gimple_stmt_iterator at = gsi_start_nondebug_after_labels_bb(block); !gsi_end_p(at); gsi_next_nondebug(&at)) {
      gimple *statement = gsi_stmt(at);
      if (gcond *branch = dyn_cast<gcond *>(statement)) text += get_tree_code_name(gimple_cond_code(branch));
      for (unsigned operand = 0; operand < gimple_num_ops(statement); operand++)
        walk_tree(gimple_op_ptr(statement, operand), add_detail, &text, nullptr);
    }
  }
  char digits[9];
  snprintf(digits, sizeof digits, "%08x", crc32_string(0, text.c_str()));
  return digits;
}

// The functions that were inlined into this scope.
static void collect_inlined(tree scope, std::set<std::string> &symbols) {
  tree origin = block_ultimate_origin(scope);
  if (origin && TREE_CODE(origin) == FUNCTION_DECL && DECL_ASSEMBLER_NAME_SET_P(origin))
    symbols.insert(symbol_of(origin));
  for (tree inner = BLOCK_SUBBLOCKS(scope); inner; inner = BLOCK_CHAIN(inner)) collect_inlined(inner, symbols);
}

// The work of one call, by GCC's guesses of how often each block runs.
static double guess_work() {
  double work = 0;
  basic_block block;
  rtx_insn *instruction;
  FOR_EACH_BB_FN(block, cfun) {
    double runs = block->count.to_sreal_scale(ENTRY_BLOCK_PTR_FOR_FN(cfun)->count).to_double();
    FOR_BB_INSNS(block, instruction) {
      if (!active_insn_p(instruction)) continue;
      int cost = CALL_P(instruction) ? COSTS_N_INSNS(10) : pattern_cost(PATTERN(instruction), true);
      work += runs * MAX(cost, COSTS_N_INSNS(1)) / COSTS_N_INSNS(1);
    }
  }
  return work;
}
