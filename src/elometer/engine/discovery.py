"""Finds the engine: `--engine`, `ELOMETER_ENGINE`, PATH, the usual places, then the home folder."""

import glob
import os
import shlex
import shutil
import sys
import sysconfig
from dataclasses import dataclass

from elometer.engine import packages
from elometer.errors import EngineError
from elometer.notes import Note

VARIABLE = "ELOMETER_ENGINE"
_USUAL_PLACES = {
    "linux": (
        "/usr/games/stockfish",
        "/usr/local/bin/stockfish",
        "/usr/bin/stockfish",
        "/snap/bin/stockfish",
        "$HOME/.local/share/elometer/engine/stockfish",  # so that a run with another home folder keeps its engine
    ),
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
    return find_stockfish()


def find_stockfish() -> Found | None:
    """The one that is used unless another is named."""
    if path := shutil.which("stockfish"):
        return Found(path, "PATH")
    for pattern in _USUAL_PLACES.get(sys.platform, _USUAL_PLACES["linux"]):
        for path in sorted(glob.glob(os.path.expandvars(pattern))):
            if os.path.isfile(path) and os.access(path, os.X_OK):
                return Found(path, "a usual place")
    own = packages.unpacked_engine()  # in a home folder that others can write to, it might be anybody's program
    if sys.platform == "linux" and shutil.which(own) and own.stat().st_uid == os.geteuid():
        return Found(str(own), "the home folder")
    return None


def how_to_install() -> Note:
    """With the one command that works for this user on this machine, if there is any."""
    if commands := packages.install_commands():
        command = "; ".join(map(" ".join, commands))
        return Note("engine.how-to-install", command=command, otherwise=download_advice())
    if packages.can_unpack():
        return Note("engine.how-to-unpack", path=_own_command(), otherwise=download_advice())
    return Note("engine.how-to-download", advice=download_advice())


def download_advice() -> Note:
    return Note("engine.download", variable=VARIABLE)


def _own_command() -> str:
    """What the user must type for `elometer`. Only the folder is quoted, as a page that is shared leaves that out."""
    was_typed = os.path.basename(sys.argv[0]) == "elometer"
    folder = os.path.dirname(os.path.abspath(sys.argv[0])) if was_typed else sysconfig.get_path("scripts")
    own, on_path = shutil.which("elometer", path=folder), shutil.which("elometer")
    return "elometer" if not own or (on_path and os.path.samefile(own, on_path)) else f"{shlex.quote(folder)}/elometer"
