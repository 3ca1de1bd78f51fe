"""`make` finds us in any order of imports, and we import nothing for those who do not ask."""

import subprocess
import sys

import pytest

CHECK = """
import compiler_gym, gymnasium, hls_gym, sys
assert isinstance(env, compiler_gym.envs.CompilerEnv) and env.unwrapped is env
assert set(hls_gym.ENVIRONMENTS) <= set(compiler_gym.COMPILER_GYM_ENVS)
assert not isinstance(gymnasium.make("hls-legup-v0"), compiler_gym.CompilerEnv)
"""


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


@pytest.mark.parametrize(
    "code",
    [
        "import hls_gym, compiler_gym; env = compiler_gym.make('hls-legup-v0')",
        "import compiler_gym, hls_gym; env = compiler_gym.make('hls-legup-v0')",
        "import hls_gym, gym; env = gym.make('hls-legup-v0')",
        "import gym, hls_gym; env = gym.make('hls-legup-v0')",
    ],
)
def test_any_order_of_imports(code):
    done = python(code + CHECK)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import hls_gym, gymnasium; gymnasium.make('hls-legup-v0')", {"gym", "compiler_gym", "hls_gym.compiler_gym"}),
        ("import hls_gym, gym", {"gymnasium", "compiler_gym"}),
        ("import hls_gym, compiler_gym", {"gymnasium", "hls_gym.envs"}),
    ],
)
def test_nothing_is_imported_unasked(code, unwanted):
    modules = set(python(f"{code}; import sys; print(*sys.modules)").stdout.split())
    assert "hls_gym" in modules and not modules & unwanted


def test_gym_without_compiler_gym_names_the_command():
    done = python("import sys; sys.modules['compiler_gym'] = None; import gym, hls_gym; gym.make('hls-legup-v0')")
    assert "python -m hls_gym.compiler_gym.install" in done.stderr


def test_gymnasium_under_the_name_of_gym_stays_gymnasium():
    code = (
        "import sys, gymnasium; sys.modules['gym'] = gymnasium; import hls_gym; print(gymnasium.make('hls-legup-v0'))"
    )
    assert "HlsEnv" in python(code).stdout
