"""Keeps machine code on disk, and loads it."""

import hashlib
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm

from elometer.errors import ElometerError
from elometer.io.files import whole_file
from elometer.native.functions import Kind

FOLDER_VARIABLE = "NUMBA_CACHE_DIR"
_ENTRY = "elometer_entry"
_IMPORT = re.compile(r"^(?:from|import) ([\w.]+)(?: import (\([^)]*|.*))?", re.MULTILINE)
_SEAL = 32  # bytes
_lock = threading.Lock()
_loaded: dict[tuple[object, Kind], Any] = {}


def address(function: Callable[..., Any], kind: Kind, words: int) -> int:
    """Of the function's code for such arguments, which must come to so many words."""
    with _lock:
        if (function, kind) not in _loaded:
            linker = _linker()
            library = llvm.JITLibraryBuilder().add_object_img(_code(function, kind, words)).add_current_process()
            _loaded[function, kind] = library.export_symbol(_ENTRY).link(linker, f"elometer{len(_loaded)}")
    return int(_loaded[function, kind][_ENTRY])


def _processor() -> tuple[str, str]:
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


@cache
def _linker() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.create_lljit_compiler()


def _code(function: Callable[..., Any], kind: Kind, words: int) -> bytes:
    """A file is named after the function, its arguments and the processor.

    Its seal covers the code and every source that went into it, so neither damage nor an upgrade leaves a wrong one.
    """
    variant = hashlib.sha256(repr((kind, llvm.get_process_triple(), _processor())).encode()).hexdigest()[:12]
    name, sources = f"{function.__module__}.{function.__name__}.{variant}.o", _sources(function.__module__)
    for folder in _folders(function.__module__):
        with suppress(OSError):
            kept = (folder / name).read_bytes()
            if kept[:_SEAL] == hashlib.sha256(sources + kept[_SEAL:]).digest():
                return kept[_SEAL:]
    from elometer.native.building import build

    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(*_processor(), reloc="pic")
    code = build(function, kind, words, _ENTRY, machine)
    for folder in _folders(function.__module__):
        with suppress(OSError, ElometerError):
            folder.mkdir(parents=True, exist_ok=True)
            with whole_file(folder / name) as file:
                file.write(hashlib.sha256(sources + code).digest() + code)
            break
    return code


def _folders(module: str) -> Iterator[Path]:
    """The first that can be written to keeps the code."""
    if given := os.environ.get(FOLDER_VARIABLE):
        yield Path(given)
    else:
        yield Path(sys.modules[module].__file__ or "").with_name("__pycache__")
    import platformdirs

    yield platformdirs.user_cache_path("elometer", appauthor=False)


@cache
def _sources(module: str) -> bytes:
    """A digest of this package, of a module, and of all that it imports from elometer or its own, directly or not."""
    modules, packages = [module], ("elometer", module.partition(".")[0])
    for name in modules:
        for parent, members in _imports(name):
            if parent.partition(".")[0] in packages:
                imported = {parent, *(f"{parent}.{member}" for member in re.findall(r"\w+", members))}
                modules += sorted(found for found in imported if found in sys.modules and found not in modules)
    own = (path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob("*.py")))
    return hashlib.sha256("".join([*own, *map(_source, modules)]).encode()).digest()


@cache
def _imports(module: str) -> list[tuple[str, str]]:
    return _IMPORT.findall(_source(module))


@cache
def _source(module: str) -> str:
    path = getattr(sys.modules[module], "__file__", None)
    return Path(path).read_text("utf-8") if path else ""
