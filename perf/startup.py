"""`hls-gym cycles` with a warm cache, beside `python -c "import numba"`."""

import statistics
import subprocess
import sys
from pathlib import Path

from common import KERNELS, seconds, verdict


def command_seconds(*command: object) -> float:
    return seconds(lambda: subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, check=True))


def main() -> bool:
    hls_gym = Path(sys.executable).with_name("hls-gym")
    ratios = []
    print(f"{'program':28}{'import numba ms':>16}{'cycles ms':>11}{'ratio':>7}")
    for name in sys.argv[1:] or [f"kernels-v0/{kernel}" for kernel in KERNELS]:
        commands = (sys.executable, "-c", "import numba"), (hls_gym, "cycles", name)
        rounds = [[command_seconds(*command) for command in commands] for _ in range(7)]
        numba, cycles = (1000 * statistics.median(column) for column in zip(*rounds, strict=True))
        ratios.append(cycles / numba)
        print(f"{name:28}{numba:16.0f}{cycles:11.0f}{ratios[-1]:7.2f}")
    return verdict("cycles / import numba", max(ratios), 3)


if __name__ == "__main__":
    sys.exit(not main())
