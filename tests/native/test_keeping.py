"""Compiled code is kept between runs, but never outlives a source that went into it."""

import os
import subprocess
import sys

import pytest

SOURCES = {
    "outer": """
from elometer.native.functions import compiled
from sums import inner
@compiled
def answer():
    return max(inner.scaled(), 0) + 1
""",
    "inner": """
from elometer.native.functions import subroutine
from sums.constants import (
    FACTOR,
)
@subroutine
def scaled():
    return 10 * FACTOR
""",
    "constants": "FACTOR = 2",
}


@pytest.fixture
def package(tmp_path):
    (folder := tmp_path / "sums").mkdir()
    for name, source in SOURCES.items():
        (folder / f"{name}.py").write_text(source)
    return folder


def run(package):
    """The answer in a new process, and whether its code came from the cache, without Numba."""
    script = "import sys; from sums.outer import answer; print(answer(), int('numba' not in sys.modules))"
    variables = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    variables["XDG_CACHE_HOME"] = str(package.parent / "cache")
    printed = subprocess.check_output([sys.executable, "-B", "-c", script], cwd=package.parent, env=variables)
    answer, hits = map(int, printed.split())
    return answer, hits > 0


def test_a_change_in_a_function_or_constant_of_another_file_is_compiled(package):
    assert [run(package), run(package)] == [(21, False), (21, True)]
    (package / "inner.py").write_text(SOURCES["inner"].replace("10", "30"))
    assert run(package) == (61, False)
    (package / "constants.py").write_text("FACTOR = 3")
    assert [run(package), run(package)] == [(91, False), (91, True)]


def test_a_user_who_has_switched_numba_off_still_gets_an_answer(package, monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    assert run(package) == (21, False)


def test_damaged_code_is_compiled_again(package):
    assert run(package) == (21, False)
    (kept,) = package.glob("__pycache__/*.o")
    kept.write_bytes(kept.read_bytes()[:-50] + bytes(50))
    assert [run(package), run(package)] == [(21, False), (21, True)]


@pytest.mark.skipif(sys.platform != "linux", reason="only there does XDG_CACHE_HOME move the user's cache")
@pytest.mark.parametrize("has_user_cache", [True, False])
def test_a_read_only_installation_works(package, has_user_cache):
    (package / "__pycache__").touch()  # a file in a folder's place stops even root from writing there
    if not has_user_cache:
        (package.parent / "cache").touch()
    assert [run(package), run(package)] == [(21, False), (21, has_user_cache)]
    (package / "constants.py").write_text("FACTOR = 3")
    assert run(package) == (31, False)
