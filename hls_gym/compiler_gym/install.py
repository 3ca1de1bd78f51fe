"""`python -m hls_gym.compiler_gym.install` installs CompilerGym beside us.

Its last release pins packages that no longer build, so pip alone cannot install it.
"""

import importlib.metadata
import importlib.util
import platform
import subprocess
import sys
from pathlib import Path

import click

RELEASE = "compiler_gym==0.2.5"
REQUIREMENTS = (
    "absl-py",
    "deprecated",
    "docker",
    "fasteners",
    "grpcio",
    "gym==0.23.1",  # 0.21, which it asks for, no longer builds
    "humanize",
    "networkx<3.6",  # llvm-v0's graphs are in the older node-link format
    "protobuf==3.20.3",  # the last that loads its generated code
    "pydantic<3",
    "requests",
    "setuptools",  # gym imports distutils, which left Python in 3.12
    "tabulate",
)

# All that stands between it and NumPy 2. NumPy 1 has no build for Python 3.13, and other packages have left it.
OUTDATED_NAMES = (
    ("service/proto/py_converters.py", "np.NINF", "-np.inf"),
    ("service/proto/py_converters.py", "np.PINF", "np.inf"),
    ("spaces/common.py", "np.find_common_type([], ", "np.result_type(*"),
)


@click.command()
def main() -> None:
    """Install CompilerGym and what it needs into this Python's environment."""
    if platform.machine() != "x86_64":
        raise click.ClickException(f"CompilerGym was released for x86-64 only, and this is {platform.machine()}.")
    if importlib.util.find_spec("pip") is None:
        raise click.ClickException(f"this Python has no pip. Run `{sys.executable} -m ensurepip` first.")
    click.echo(f"Installing {RELEASE} for {sys.executable}")
    _python("-m", "pip", "install", "--quiet", *REQUIREMENTS)
    _python("-m", "pip", "install", "--quiet", "--no-deps", RELEASE)
    _replace_outdated_names()
    _python("-c", "import compiler_gym")
    click.echo('CompilerGym is installed. After `import hls_gym`, `compiler_gym.make("hls-legup-v0")` works.')


def _python(*arguments: str) -> None:
    done = subprocess.run([sys.executable, *arguments], stderr=subprocess.PIPE, text=True)
    if done.returncode:
        raise click.ClickException(f"`python {' '.join(arguments)}` failed:\n{done.stderr.rstrip()}")


def _replace_outdated_names() -> None:
    importlib.invalidate_caches()
    package = Path(str(importlib.metadata.distribution("compiler_gym").locate_file("compiler_gym")))
    for name, old, new in OUTDATED_NAMES:
        path = package / name
        path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


if __name__ == "__main__":
    main()
