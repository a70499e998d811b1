"""Finds the engine: `--engine`, `ELOMETER_ENGINE`, PATH, then the usual places."""

import glob
import os
import shutil
import sys
from dataclasses import dataclass

from elometer.errors import EngineError
from elometer.notes import Note

VARIABLE = "ELOMETER_ENGINE"
_USUAL_PLACES = {
    "linux": ("/usr/games/stockfish", "/usr/local/bin/stockfish", "/usr/bin/stockfish", "/snap/bin/stockfish"),
    "darwin": ("/opt/homebrew/bin/stockfish", "/usr/local/bin/stockfish", "/opt/local/bin/stockfish"),
    "win32": (
        r"%LOCALAPPDATA%\Microsoft\WinGet\Links\stockfish*.exe",
        r"%LOCALAPPDATA%\Microsoft\WinGet\Packages\Stockfish*\stockfish\stockfish*.exe",
        r"%ProgramFiles%\Stockfish*\stockfish*.exe",
        r"%ProgramData%\chocolatey\bin\stockfish*.exe",
        r"%USERPROFILE%\scoop\shims\stockfish*.exe",
        r"%USERPROFILE%\Downloads\stockfish*\stockfish\stockfish*.exe",
    ),
}


@dataclass(frozen=True)
class Found:
    path: str
    origin: str


def find_engine(given: str | None = None) -> Found | None:
    """An engine that was asked for by name must exist; otherwise None means that there is none."""
    for name, origin in ((given, "--engine"), (os.environ.get(VARIABLE), VARIABLE)):
        if name:
            name = os.path.expanduser(name)
            path = shutil.which(name) or shutil.which(os.path.abspath(name))
            if path is None:
                kind = "engine.not-a-program" if os.path.exists(name) else "engine.does-not-exist"
                named_by = Note("engine.option") if given else origin
                raise EngineError(Note(kind, "engine" if given else None, path=name, named_by=named_by))
            return Found(os.path.abspath(path), origin)
    if path := shutil.which("stockfish"):
        return Found(path, "PATH")
    for pattern in _USUAL_PLACES.get(sys.platform, _USUAL_PLACES["linux"]):
        for path in sorted(glob.glob(os.path.expandvars(pattern))):
            if os.path.isfile(path) and os.access(path, os.X_OK):
                return Found(path, "a usual place")
    return None


def how_to_install() -> Note:
    commands = {"darwin": "brew install stockfish", "win32": "winget install Stockfish.Stockfish"}
    command = commands.get(sys.platform, "sudo apt install stockfish")
    return Note("engine.how-to-install", command=command, variable=VARIABLE)
