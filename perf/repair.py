"""How fast `hls-gym repair` verifies candidates, beside compiling and running each, and how long a command takes."""

import subprocess
import sys
import tempfile
from pathlib import Path

from common import seconds, verdict

from hls_gym.benchmarks import find_benchmark
from hls_gym.repair.edits import written
from hls_gym.repair.examiner import Examiner
from hls_gym.repair.ranking import Knowledge, Proposals, load_model
from hls_gym.repair.session import add_program
from hls_gym.repair.store import Store, open_store
from hls_gym.repair.tokens import read_text
from hls_gym.repair.variants import Variants
from hls_service.service import Service

EXAMPLE = Path(__file__).parent.parent / "examples/repair"
HLS_GYM = [sys.executable, "-m", "hls_gym"]
CANDIDATES, SAMPLE = 1000, 20  # the best ranked, and how many of them are compiled one by one


def programs() -> dict[Path, tuple[list[Path], str, str]]:
    """Each with its inputs, and a change that breaks it."""
    kernel = find_benchmark("kernels-v0/edit_distance").source.origin
    return {EXAMPLE / "solution.c": ([EXAMPLE / "inputs"], "> highest", "> lowest"), kernel: ([], " < ", " > ")}


def one_by_one(folder: Path, data: bytes, text: bytes) -> None:
    """As generate-and-validate tools do, at their cheapest: no optimiser, no sanitizer, and only one test."""
    binary = folder / "candidate"
    if not subprocess.run(["gcc", "-w", "-x", "c", "-", "-o", binary], input=data, capture_output=True).returncode:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(["timeout", "0.05", binary], input=text, **quiet)


def compare(service: Service, store: Store, faulty: Path, tag: str) -> tuple[float, float]:
    """Seconds for a candidate: ours, and the other way's."""
    task, text = store.task(tag), read_text(faulty)
    examiner = Examiner(service, task, faulty, 600)
    examiner.first_check(text.data)
    first = examiner.check(text.data)
    proposals = Proposals(text, Knowledge(task.solutions, {}, load_model()), first.evidence(text))
    candidates = proposals.ranked()[:CANDIDATES]

    def together() -> None:
        examiner.compile(variants := Variants(text, proposals.outline, candidates))
        examiner.screen(variants, list(variants.settings.values()), first.scores)

    sample = [written(text, it.edits) for it in candidates[:: len(candidates) // SAMPLE]]
    theirs = sum(seconds(one_by_one, faulty.parent, data, task.tests[0].input) for data in sample)
    return seconds(together) / len(candidates), theirs / len(sample)


def command_seconds(*command: object) -> float:
    return min(seconds(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True)) for _ in range(3))


def main() -> bool:
    ratios = []
    print(f"{'program':18}{'ours ms':>9}{'gcc ms':>8}{'ratio':>7}{'repair s':>10}{'cycles s':>10}")
    with Service() as service, tempfile.TemporaryDirectory() as folder:
        database, faulty = Path(folder, "programs.sqlite"), Path(folder, "faulty.c")
        for path, (inputs, old, new) in programs().items():
            with open_store(database) as store:
                add_program(service, store, path, path.stem, inputs)
                faulty.write_text(path.read_text().replace(old, new, 1))
                ours, theirs = compare(service, store, faulty, path.stem)
            whole = command_seconds(*HLS_GYM, "repair", faulty, "--tag", path.stem, "--database", database)
            floor = command_seconds(*HLS_GYM, "cycles", "kernels-v0/fir")
            ratios.append(theirs / ours)
            print(f"{path.stem:18}{1000 * ours:9.2f}{1000 * theirs:8.0f}{ratios[-1]:7.0f}{whole:10.2f}{floor:10.2f}")
    return verdict("compiling and running each / ours", min(ratios), 10, at_most=False)


if __name__ == "__main__":
    sys.exit(not main())
