"""The one way to compile a function with Numba."""

import hashlib
import re
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])
_IMPORT = re.compile(r"^(?:from|import) ([\w.]+)(?: import (\([^)]*|.*))?", re.MULTILINE)
_jit = partial(numba.njit, nogil=True, error_model="numpy", no_cfunc_wrapper=True)


def compiled(function: Function) -> Function:
    """Compiled on first use, and kept on disk: beside the source, or else in the user's cache, or else not at all.

    Numba notices a change in the function's own file, but not in the functions and constants that it takes from
    others. It names what it keeps after the function, so that name gets a digest of those files too.
    """
    try:
        function.__qualname__ += f"_{_digest(function.__module__)}"
        return cast(Function, _jit(cache=True)(function))
    except (OSError, RuntimeError):
        return cast(Function, _jit()(function))


def inlined(function: Function) -> Function:
    """Compiled into each caller."""
    return cast(Function, _jit(forceinline=True)(function))


@cache
def _digest(module: str) -> str:
    """Of a module's source, and of all that it imports from elometer or its own package, directly or not."""
    modules, packages = [module], ("elometer", module.partition(".")[0])
    for name in modules:
        for parent, members in _IMPORT.findall(_source(name)):
            if parent.partition(".")[0] in packages:
                imported = {parent, *(f"{parent}.{member}" for member in re.findall(r"\w+", members))}
                modules += sorted(found for found in imported if found in sys.modules and found not in modules)
    return hashlib.sha256("".join(map(_source, modules)).encode()).hexdigest()[:12]


@cache
def _source(module: str) -> str:
    path = getattr(sys.modules[module], "__file__", None)
    return Path(path).read_text("utf-8") if path else ""
