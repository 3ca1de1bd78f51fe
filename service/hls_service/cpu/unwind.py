"""Lets neighbouring functions share a record of `.eh_frame`. Each address keeps the unwinding rules that it had.

A record's header takes about 20 bytes, and the linker adds 8 to its index. That is much beside a small function.
"""

import re

from hls_service.cpu.targets import X86, Target

MAX_SHARED = 16  # an unwinder reads a record from its start, so it must not grow long

_START, _END = "\t.cfi_startproc\n", "\t.cfi_endproc\n"
_RECORD = re.compile(r"^\t\.cfi_startproc\n(.*?)^\t\.cfi_endproc\n", re.MULTILINE | re.DOTALL)
_RULE = re.compile(r"^\t\.cfi_(\w+) ?([^,\s]*)", re.MULTILINE)
_SECTION = re.compile(r"^\t\.(text|data|bss|section|pushsection|popsection|previous)\b", re.MULTILINE)
_OF_THE_FRAME = {"def_cfa", "def_cfa_offset", "def_cfa_register", "adjust_cfa_offset"}
# Not those of exception handlers or of signed return addresses, which belong to a whole record.
_KNOWN = _OF_THE_FRAME | {"offset", "restore", "remember_state", "restore_state"}


def share_unwind_records(assembly: str, target: Target) -> str:
    if "Start of file scope inline assembly" in assembly:  # which may hold records of its own
        return assembly
    parts = _RECORD.split(assembly)  # what lies between the functions, and their bodies, in turn
    pieces, section, members, reset = [], "text", 0, None
    for between, body in zip(parts[::2], parts[1::2], strict=False):
        section = (_SECTION.findall(between) or [section])[-1]
        own_reset = _back_to_entry(body, target) if section == "text" else None
        if reset is not None and own_reset is not None and members < MAX_SHARED:
            pieces[-1:] = [between, reset, body, _END]
            members += 1
        else:
            pieces += [between, _START, body, _END]
            members = 1
        reset = own_reset
    return "".join([*pieces, parts[-1]])


def _back_to_entry(body: str, target: Target) -> str | None:
    """The directives that undo a function's. None if it must keep a record to itself."""
    rules = _RULE.findall(body)
    if "APP\n" in body or _SECTION.search(body) or any(rule not in _KNOWN for rule, _ in rules):
        return None
    saved, remembered = dict[str, None](), []
    for rule, register in rules:
        if rule == "offset":
            saved[register] = None
        elif rule == "restore":
            saved.pop(register, None)
        elif rule == "remember_state":
            remembered.append(dict(saved))
        elif rule == "restore_state":
            saved = remembered.pop()
    frame = "%rsp, 8" if target == X86 else "wsp, 0"
    moved = [f"\t.cfi_def_cfa {frame}\n"] if any(rule in _OF_THE_FRAME for rule, _ in rules) else []
    return "".join([*moved, *(f"\t.cfi_restore {register}\n" for register in saved)])
