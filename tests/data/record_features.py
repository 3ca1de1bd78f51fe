"""Makes compiler-gym-features.zip: our programs as LLVM 10 bitcode, with CompilerGym's features of them.

Usage: record_features.py LLVM10_BIN COMPUTE_OBSERVATION, with COMPILER_GYM_SITE_DATA set up for llvm-v0.
"""

import json
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
VARIANTS = {"O0": [], "registers": ["-mem2reg", "-instcombine"], "O2": ["-O2"]}


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout


def main(llvm, compute_observation):
    features = {}
    archive = zipfile.ZipFile(Path(__file__).with_name("compiler-gym-features.zip"), "w", zipfile.ZIP_DEFLATED)
    with archive, tempfile.NamedTemporaryFile(suffix=".bc") as file:
        for source in [*sorted(ROOT.glob("datasets/kernels-v0/*.c")), ROOT / "tests/programs/structs.c"]:
            flags = ["-w", "-c", "-emit-llvm", "-O2", "-Xclang", "-disable-llvm-passes", "-fno-ident", "-o", "-"]
            plain = run(llvm / "clang", *flags, source.name, cwd=source.parent)
            for variant, passes in VARIANTS.items():
                name, bitcode = f"{source.stem}-{variant}.bc", run(llvm / "opt", *passes, input=plain)
                archive.writestr(name, bitcode)
                Path(file.name).write_bytes(bitcode)
                answers = (run(compute_observation, space, file.name) for space in ("AUTOPHASE", "INST_COUNT"))
                features[name] = [list(map(int, re.findall(rb"value: (\d+)", answer))) for answer in answers]
        archive.writestr("features.json", json.dumps(features))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
