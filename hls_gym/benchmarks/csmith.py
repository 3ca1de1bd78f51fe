"""`generator://csmith-v0`: a random program for every seed, each of which can become hardware and soon ends."""

import contextlib
import re
import shutil
import signal
import subprocess
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from hls_gym.benchmarks.benchmark import Benchmark
from hls_gym.benchmarks.dataset import Dataset
from hls_gym.benchmarks.options import NO_OPTIONS, Options
from hls_service.cache import build_once, cache_folder, digest
from hls_service.errors import CompilerTimeout, EvaluationError, InputError, ToolError
from hls_service.hls.program import Program
from hls_service.hls.source import Source
from hls_service.llvm.toolchain import find_toolchain
from hls_service.process import WorkerKilled
from hls_service.service import Service

SEEDS = 1 << 32
HOW_TO_INSTALL = "Run `sudo apt-get install csmith libcsmith-dev`."

# A change to any of these gives other programs, and so calls for a csmith-v1.
OPTIONS = ("--no-argc", "--no-unions", "--max-funcs", "4", "--max-block-depth", "4", "--concise")
SOURCE_BYTES = range(4_000, 40_000)  # a shorter program hardly has anything to optimise
MAX_ITERATIONS = 20_000
MAX_CYCLES = 1_000_000

_ATTEMPTS = 200
_PATIENCE_SECONDS = 600
# csmith reads these sizes from its working directory, or else writes the host's there.
_PLATFORM = "integer size = 4\npointer size = 4\n"
# Many of csmith's programs never end. With this before them they abort instead, at a count that no clock affects.
_LOOP_GUARD = f"""
static int iterations;
#define for(...) for (__VA_ARGS__) if (++iterations > {MAX_ITERATIONS}) __builtin_abort(); else
#define goto if (++iterations > {MAX_ITERATIONS}) __builtin_abort(); else goto
""".encode()


class Csmith(NamedTuple):
    program: Path
    headers: Path


def find_csmith() -> Csmith:
    program = shutil.which("csmith")
    if program is None:
        raise ToolError(f"csmith-v0 needs csmith. {HOW_TO_INSTALL}")
    for binary in (Path(program).resolve(), Path(program).absolute()):
        # Debian has include/csmith, and csmith's own installer include/csmith-2.3.0 or plain include.
        for pattern in ("include/csmith*/csmith.h", "include/csmith.h"):
            for header in sorted(binary.parent.parent.glob(pattern)):
                return Csmith(binary, header.parent)
    raise ToolError(f"csmith-v0 needs csmith.h, which is not in the include folder of {program}. {HOW_TO_INSTALL}")


class CsmithDataset(Dataset):
    scheme = "generator://"
    size = 0

    def __init__(self) -> None:
        super().__init__("csmith-v0", "A random program for every seed", "BSD-2-Clause (Csmith's headers)")

    @property
    def installed(self) -> bool:
        try:
            return bool(find_csmith())
        except ToolError:
            return False

    def benchmark(self, uri: str) -> Benchmark:
        seed = str(uri).removeprefix(f"{self.name}/")
        if not re.fullmatch(r"[0-9]{1,10}", seed) or int(seed) >= SEEDS:
            raise InputError(f"{self.name} takes a seed from 0 to {SEEDS - 1}, as in {self.name}/7, not {seed!r}.")
        return self.benchmark_from_seed(int(seed))

    def benchmark_from_seed(self, seed: int) -> Benchmark:
        csmith = find_csmith()
        path = cache_folder("csmith", [_recipe(csmith), b"%d" % find_toolchain().version]) / f"{seed}.c"
        build_once(path, lambda: _first_good_program(csmith, seed, path.with_suffix(".trial")))
        return Benchmark(f"{self.name}/{seed}", Source((path,), (csmith.headers,)))

    def benchmark_uris(self) -> Iterator[str]:
        find_csmith()
        return (f"{self.name}/{seed}" for seed in range(SEEDS))

    def usable(self, options: Options = NO_OPTIONS) -> Sequence[Benchmark]:
        if options:
            raise InputError(f"{self.short_name} makes whole programs, and takes no {options.words()[0]}.")
        return _AllSeeds(self)


class _AllSeeds(Sequence[Benchmark]):
    def __init__(self, dataset: CsmithDataset) -> None:
        self._dataset = dataset

    def __len__(self) -> int:
        return SEEDS

    def __getitem__(self, index: Any) -> Any:
        seeds = range(SEEDS)[index]
        generate = self._dataset.benchmark_from_seed
        return list(map(generate, seeds)) if isinstance(seeds, range) else generate(seeds)


@cache
def _recipe(csmith: Csmith) -> bytes:
    return digest(
        [csmith.program.read_bytes(), _LOOP_GUARD, repr((OPTIONS, SOURCE_BYTES, MAX_CYCLES)).encode()]
    ).encode()


def _first_good_program(csmith: Csmith, seed: int, folder: Path) -> bytes:
    """Tries seeds that are derived from ours by a hash, so that neighbouring seeds do not end at one program."""
    from hls_service.service import shared_service

    folder.mkdir(exist_ok=True)  # in the cache, where the next attempt takes over what a killed one left
    with contextlib.ExitStack() as cleanup, shared_service() as service:
        cleanup.callback(shutil.rmtree, folder)
        service.start()
        Path(folder, "platform.info").write_text(_PLATFORM)
        for attempt in range(_ATTEMPTS):
            text = _generate(csmith, int(digest([b"%d" % seed, b"%d" % attempt]), 16) % SEEDS, folder)
            flaw = _flaw(service, text, Source((Path(folder, f"{seed}.c"),), (csmith.headers,)))
            if flaw is None:
                return text
    raise ToolError(f"{csmith.program} made no usable program in {_ATTEMPTS} attempts. The last: {flaw}")


def _generate(csmith: Csmith, seed: int, folder: Path) -> bytes:
    arguments = [str(csmith.program), "--seed", str(seed), *OPTIONS]
    try:
        done = subprocess.run(arguments, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError as error:
        raise ToolError(f"cannot run {csmith.program}: {error.strerror}. {HOW_TO_INSTALL}") from None
    if done.returncode in (-signal.SIGABRT, -signal.SIGSEGV):  # its own bugs, which the seed decides
        return b""
    if done.returncode:
        raise ToolError(f"{csmith.program} failed with status {done.returncode}. {HOW_TO_INSTALL}")
    return done.stdout


def _flaw(service: Service, text: bytes, source: Source) -> str | None:
    """Why the program will not do. It is tried out as the file of `source`."""
    if len(text) not in SOURCE_BYTES:
        return f"it has {len(text):,} bytes."
    try:
        source.files[0].write_bytes(_LOOP_GUARD + text)
        if (cycles := service.observe(Program(source), (), "Cost", timeout=_PATIENCE_SECONDS).cycles) > MAX_CYCLES:
            return f"it takes {cycles:,} cycles."
        source.files[0].write_bytes(text)
        service.observe(Program(source), ("O3",), "Cost", is_last=True, timeout=_PATIENCE_SECONDS)
    except (CompilerTimeout, WorkerKilled) as error:  # the machine's doing, which must not decide the program
        raise ToolError(f"cannot check a generated program: {error}") from None
    except (InputError, EvaluationError) as error:
        return str(error)
    return None
