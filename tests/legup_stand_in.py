"""Stands in for LegUp's clang-3.5, opt, llvm-link and llc, whichever it is called as.

LLVM 19 does the real work. The "schedule" gives a block one state for each instruction, so that a test can tell what
the cycles must be. Every call is logged, and a file named `behaviour` makes the pass `sink` misbehave.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(sys.argv[0]).parents[3]
NEW_NAMES = {"O3": "default<O3>", "instcombine": "instcombine<no-verify-fixpoint>"}
REAL_PASSES = {*NEW_NAMES, "mem2reg", "simplifycfg", "sroa"}


def llvm(tool, *arguments, **options):
    return subprocess.run([f"/usr/lib/llvm-19/bin/{tool}", *arguments], check=True, stdout=subprocess.PIPE, **options)


def blocks(file):
    """Yields (function, label, line) for each instruction, and (None, None, line) for any other line."""
    function = label = None
    for line in llvm("opt", "-S", "-passes=instnamer", file).stdout.decode().splitlines():
        if match := re.match(r"define .*@(\w+)\(", line):
            function = match[1]
        elif match := re.match(r"([\w.]+):", line):
            label = match[1]
        yield (function, label, line) if re.match(r"  [%a-z]", line) else (None, None, line)


def write_schedule(file):
    states = {}
    for function, label, _ in blocks(file):
        if function:
            states.setdefault(function, {})[label] = states.get(function, {}).get(label, 0) + 1
    with open("scheduling.legup.rpt", "x") as report:  # fails if two evaluations share a folder
        for function, counts in states.items():
            print(f"Start Function: {function}", "state: LEGUP_0", sep="\n", file=report)
            print(*(f"Basic Block: %{label} Num States: {n}" for label, n in counts.items()), sep="\n", file=report)


def add_trace(file, output):
    lines, texts, traced = [], [], set()

    def track(text):
        texts.append(f'@t{len(texts)} = constant [{len(text) + 9} x i8] c"\\0ATrack@{text}\\0A\\00"')
        lines.append(f"call i32 (ptr, ...) @printf(ptr @percent_s, ptr @t{len(texts) - 1})")

    for function, label, line in blocks(file):
        if function and " phi " not in line and (function, label) not in traced:
            traced.add((function, label))
            track(f"<{function}>:<%{label}>")
        if function and re.search(r"call [^@]*@(?!printf|llvm)", line):
            track(f"<Calling by {function}>")
        if line.startswith("  ret "):
            track(f"<Returning by {function}>")
        lines.append(line)
    lines += [*texts, '@percent_s = constant [3 x i8] c"%s\\00"']
    llvm("opt", "-o", output, input="\n".join(lines).encode())


def misbehave(file, output):
    behaviour = (ROOT / "behaviour").read_text()
    if behaviour == "crash":
        os.abort()
    if behaviour == "hang":
        time.sleep(600)
    llvm("opt", "-o", output, input=llvm("opt", "-S", file).stdout.replace(b"mul nsw", b"add nsw"))


def main(tool, arguments):
    with open(ROOT / "log", "a") as log:
        print(json.dumps([tool, os.getcwd(), arguments]), file=log)
    if tool == "clang-3.5":
        os.execv("/usr/bin/clang-19", ["clang-19", "-Xclang", "-disable-O0-optnone", *arguments])
    *arguments, _, output = arguments
    options = [argument[1:] for argument in arguments if argument.startswith("-")]
    files = [argument for argument in arguments if not argument.startswith("-")]
    if tool == "llvm-link":
        llvm(tool, *(file for file in files if os.path.getsize(file)), "-o", output)
    elif "march=v" in options:
        assert "CLOCK_PERIOD" in Path("clock.tcl").read_text() and "BOARD_TOPS" in os.environ
        shutil.copy("clock.tcl", ROOT)
        write_schedule(*files)
    elif tool == "llc":
        llvm(tool, *arguments, "-o", output)
    elif "legup-track-bb" in options:
        add_trace(*files, output)
    elif "nonsense" in options:
        sys.exit("opt: Unknown command line argument '-nonsense'.")
    elif "sink" in options and (ROOT / "behaviour").exists():
        misbehave(*files, output)
    elif REAL_PASSES.intersection(options) and not options[0].startswith("load="):
        passes = [NEW_NAMES.get(option, option) for option in options if option in REAL_PASSES]
        llvm(tool, f"-passes=no-op-module,{','.join(passes)}", *files, "-o", output)
    else:
        shutil.copy(*files, output)


if __name__ == "__main__":
    main(Path(sys.argv[0]).name, sys.argv[1:])
