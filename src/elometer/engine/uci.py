"""One UCI engine process, with one thread and a watchdog.

python-chess's client is not used: at the depths that rate a player, its event loop and its parsing of every
principal variation cost many times what this does (`benchmarks/uci_client.py`).
"""

import contextlib
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from elometer.engine.identity import Identity, build_of
from elometer.errors import EngineError
from elometer.notes import Note

HASH_MEGABYTES = 16
TIMEOUT_VARIABLE = "ELOMETER_ENGINE_TIMEOUT"
GRACE = 0.5  # seconds for an engine to obey `quit`, and then SIGTERM
_WEIGHTS = re.compile(rb"weights file from: (.+)")
_SCORE = re.compile(rb" score (cp|mate) (-?\d+)")


@dataclass(frozen=True, slots=True)
class Search:
    """The engine's move and its score for the mover: centipawns, or moves to mate (negative when mated)."""

    move: str
    cp: int | None
    mate: int | None
    report: bytes = b""

    @property
    def line(self) -> list[str]:
        """The best play after the move."""
        moves = self.report.partition(b" pv ")[2].decode(errors="replace").split()
        return moves[1:] if moves[:1] == [self.move] else []


def timeout(depth: int) -> float:
    """Seconds of silence after which an engine counts as hung. Deep searches are silent for longer."""
    try:
        seconds = float(os.environ.get(TIMEOUT_VARIABLE, 15))
    except ValueError:
        raise EngineError(Note("engine.bad-timeout", variable=TIMEOUT_VARIABLE)) from None
    return float(seconds * 1.5 ** max(0, depth - 14))


class Engine:
    """Every failure is an `EngineError`, after which the engine is only good for closing."""

    def __init__(self, path: str, started: Callable[["Engine"], None] = lambda _: None, log: bool = False) -> None:
        """`started` is called once there is a process to kill. With `log`, replies include the standard error."""
        self.path, self._started = path, started
        self.name = os.path.basename(path)
        self._options: dict[str, str] = {}  # each with its value
        self._chess960 = False
        self._timeout = timeout(0)
        self._silent_since: float | None = None
        self._hung = False
        self._closed = threading.Event()
        try:
            # Its own session keeps Ctrl-C from reaching it first, and lets a wrapper script die with its child.
            self._process = subprocess.Popen(
                [path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if log else subprocess.DEVNULL,
                start_new_session=True,
            )
        except OSError as error:
            raise EngineError(Note("engine.cannot-start", path=path, cause=error.strerror)) from None
        self._watchdog = threading.Thread(target=self._watch, daemon=True)
        self._watchdog.start()
        try:
            started(self)
            self._greet()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def identity(self) -> Identity:
        networks = [value for option, value in self._options.items() if option.startswith("evalfile")]
        if "weightsfile" in self._options:
            networks.append(build_of(self._weights_file()))
        return Identity(self.name, " ".join(networks))

    def _weights_file(self) -> str:
        """Where lc0 chooses the file itself, only its log names it, as it is loaded."""
        if os.path.isfile(stated := self._options["weightsfile"]):
            return stated
        with Engine(self.path, self._started, log=True) as other:
            found = _WEIGHTS.search(b"".join(other._ask("position startpos\ngo depth 1", b"bestmove")))
        return os.fsdecode(found[1].strip()) if found else stated

    def new_game(self, chess960: bool) -> None:
        """Forget everything, so that earlier searches cannot change later scores."""
        if chess960 != self._chess960:
            if "uci_chess960" not in self._options:
                raise EngineError(Note("engine.no-chess960", name=self.name))
            self._set("UCI_Chess960", str(chess960).lower())
            self._chess960 = chess960
        self._ask("ucinewgame\nisready", b"readyok")

    def search(self, position: str, depth: int, only: str | None = None) -> Search:
        """Search a position, given as UCI's `position` takes it, freely or among `only` some moves."""
        self._timeout = timeout(depth)
        restriction = f" searchmoves {only}" if only else ""
        lines = self._ask(f"position {position}\ngo depth {depth}{restriction}", b"bestmove")
        move = b"".join(lines[-1].split()[1:2]).decode(errors="replace")
        score = next(filter(None, map(_SCORE.search, reversed(lines))), None)
        if score is None or not re.fullmatch(r"[a-h][1-8][a-h][1-8][qrbn]?", move):
            raise EngineError(Note("engine.no-score", name=self.name))
        if only and move not in only.split():
            raise EngineError(Note("engine.no-searchmoves", name=self.name))
        cp, mate = (int(score[2]), None) if score[1] == b"cp" else (None, int(score[2]))
        return Search(move, cp, mate, score.string)

    def kill(self) -> None:
        """Have the process ended, without waiting for that. Safe from any thread."""
        self._closed.set()

    def close(self) -> None:
        self.kill()
        self._watchdog.join()
        self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            if pipe is not None:
                with contextlib.suppress(OSError):
                    pipe.close()

    def _greet(self) -> None:
        try:
            lines = self._ask("uci", b"uciok")
        except EngineError as error:
            raise EngineError(Note("engine.no-greeting", cause=error.note)) from None
        for line in (raw.decode(errors="replace").strip() for raw in lines):
            if line.startswith("id name "):
                self.name = line.removeprefix("id name ")
            elif option := re.match(r"option name (.+?) type \S+(?: default ((\S+).*))?", line):
                name = option[1].lower()
                self._options[name] = option[2 if name == "weightsfile" else 3] or ""
        self._set("Threads", "1")
        self._set("Hash", str(HASH_MEGABYTES))
        self._set("Use NNUE", "true")

    def _set(self, option: str, value: str) -> None:
        """Stockfish rebuilds its threads or its table even for the value that it has."""
        if self._options.get(option.lower(), value) != value:
            self._ask(f"setoption name {option} value {value}\nisready", b"readyok")
            self._options[option.lower()] = value

    def _ask(self, command: str, last: bytes) -> list[bytes]:
        """Send a command, and return the lines of the reply up to the one that starts with `last`."""
        stdin, stdout = self._process.stdin, self._process.stdout
        assert stdin is not None and stdout is not None
        lines: list[bytes] = []
        self._silent_since = time.monotonic()
        with contextlib.suppress(OSError, ValueError):
            stdin.write(f"{command}\n".encode())
            stdin.flush()
            while len(lines) < 100_000 and (line := stdout.readline(1 << 16)):
                lines.append(line)
                if self._closed.is_set():  # `quit` cuts a search short, and its move must not be believed
                    break
                if line.startswith(last):
                    self._silent_since = None
                    return lines
                if line.startswith(b"info depth"):
                    self._silent_since = time.monotonic()
        kind = "engine.silent" if self._hung else "engine.stopped"
        raise EngineError(Note(kind, path=self.path, seconds=self._timeout))

    def _watch(self) -> None:
        while not self._closed.wait(0.25):
            since = self._silent_since
            if since is not None and time.monotonic() - since > self._timeout:
                self._hung = True
                self.kill()
        self._end()

    def _end(self) -> None:
        """Asks first: Stockfish 18 leaves its network in shared memory if it is killed outright."""
        assert self._process.stdin is not None
        with contextlib.suppress(OSError):
            os.write(self._process.stdin.fileno(), b"quit\n")
        for by_force in (False, True):
            deadline = time.monotonic() + GRACE
            while self._is_running() and time.monotonic() < deadline:
                time.sleep(0.002)
            if not self._is_running():
                return
            with contextlib.suppress(OSError):
                if sys.platform == "win32":
                    self._process.kill()
                else:
                    os.killpg(self._process.pid, signal.SIGKILL if by_force else signal.SIGTERM)

    def _is_running(self) -> bool:
        """The process, or one that it started."""
        is_running = self._process.poll() is None
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, 0)
                return True
        return is_running
