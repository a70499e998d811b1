"""The job behind `elometer doctor --install`, which the scripts use too."""

import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from elometer.engine import packages
from elometer.engine.discovery import download_advice, find_stockfish
from elometer.engine.uci import Engine
from elometer.errors import EngineError
from elometer.io.files import make_private
from elometer.notes import Note, Warn


def install_engine(tell: Warn) -> None:
    """With the package manager, or else into the home folder. A Stockfish that works is left alone."""
    with suppress(EngineError):
        if found := find_stockfish():
            return Engine(found.path).close()
    cause = Note("upkeep.no-manager")
    if commands := packages.install_commands():
        if not (failure := _run_manager(commands, tell)):
            return
        cause = failure
    if packages.can_unpack():
        try:
            return _unpack(tell)
        except EngineError as error:
            cause = error.note
        except OSError as error:
            cause = Note("io.unwritable", file=packages.unpacked_engine(), cause=error.strerror)
    raise EngineError(Note("upkeep.not-installed", cause=cause, advice=download_advice()))


def _run_manager(commands: packages.Commands, tell: Warn) -> Note | None:
    """Only at a terminal may it ask for a password or for consent. Standard input may hold games."""
    for command in commands:
        tell(Note("upkeep.running", command=command))
        unasked = ["-n"] if command[0] == "sudo" and not sys.stderr.isatty() else []
        done = subprocess.run(
            [command[0], *unasked, *command[1:]],
            stdin=None if sys.stdin and sys.stdin.isatty() else subprocess.DEVNULL,
            stdout=2 if sys.stderr.isatty() else subprocess.DEVNULL,
        )
    return Note("upkeep.command-status", command=command, status=done.returncode) if done.returncode else None


def _unpack(tell: Warn) -> None:
    """apt checks the package against the system's signed lists. The program takes its place once it has run."""
    target = packages.unpacked_engine()
    tell(Note("upkeep.unpacking", path=target))
    make_private(target.parent)
    with tempfile.TemporaryDirectory(dir=target.parent) as name:
        work = Path(name)
        _download(work)
        _run(work, "dpkg-deb", "-x", *(file.name for file in work.glob("*.deb")), "files")
        program = (work / "files" / "usr" / "games" / "stockfish").resolve()
        Engine(str(program)).close()
        program.chmod(0o700)
        program.replace(target)


def _download(work: Path) -> None:
    """The system's lists of packages may be empty or stale, and only root can renew them. So we fetch our own."""
    with suppress(EngineError):
        return _run(work, "apt-get", "download", "stockfish")
    (work / "lists" / "partial").mkdir(parents=True)
    apt = ["apt-get", "-o", f"Dir::State::lists={work / 'lists'}", "-o", f"Dir::Cache={work}"]
    try:
        _run(work, *apt, "-o", "Acquire::Languages=none", "-o", "APT::Update::Error-Mode=any", "update")
    except EngineError:  # one dead source, or a hook that needs root, does not spoil the other lists
        with suppress(EngineError):
            return _run(work, *apt, "download", "stockfish")
        raise
    _run(work, *apt, "download", "stockfish")


def _run(folder: Path, *command: str) -> None:
    done = subprocess.run(command, cwd=folder, input="", capture_output=True, text=True, errors="replace")
    if done.returncode:
        lines = sorted(done.stderr.strip().splitlines(), key=lambda line: line.startswith(("W:", "N:")))  # errors first
        said = next(iter(lines), done.returncode)
        raise EngineError(Note("upkeep.command-failed", program=command[0], cause=said))
