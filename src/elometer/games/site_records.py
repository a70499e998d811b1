"""A site's record of a game as PGN, in the form of the site's own export."""

import datetime
import re
from collections.abc import Mapping
from typing import Any

from elometer.errors import ElometerError
from elometer.notes import Note

Record = dict[str, Any]

_MOVE = re.compile(r"[A-Za-z][A-Za-z0-9=@+#-]{1,9}")
_WORDS = {"kingOfTheHill": "King of the Hill", "threeCheck": "Three-check", "ultraBullet": "UltraBullet"}
_TERMINATIONS = {
    "created": "Unterminated",
    "started": "Unterminated",
    "aborted": "Abandoned",
    "noStart": "Abandoned",
    "timeout": "Time forfeit",
    "outoftime": "Time forfeit",
    "cheat": "Rules infraction",
    "unknownFinish": "Unknown",
}
_COLOURS = ("white", "black")


class NoGameError(ElometerError):
    """A record gives no PGN. The message ends the sentence "left out, because ..."."""

    def __init__(self, cause: Note, reason: str = "bad-record") -> None:
        super().__init__(cause)
        self.reason = reason


def site_of(game: Record) -> str | None:
    """The site whose record this is."""
    if isinstance(game.get("players"), dict) and "status" in game:
        return "lichess"
    return "chesscom" if isinstance(game.get("white"), dict) and ("rules" in game or "end_time" in game) else None


def is_aborted(game: Record) -> bool:
    """Lichess keeps a record of a game that was called off. A tournament's game that never began has a winner."""
    return game.get("status") in ("aborted", "noStart") and not game.get("winner")


def to_pgn(site: str, game: Record) -> tuple[str, list[str]]:
    """The text, and the players' names."""
    try:
        return _lichess(game) if site == "lichess" else _chesscom(game)
    except (AttributeError, LookupError, OSError, OverflowError, TypeError, ValueError):
        raise NoGameError(Note("games.odd-record")) from None


def _chesscom(game: Record) -> tuple[str, list[str]]:
    text = (game.get("pgn") or "").strip()
    is_variant = game.get("rules", "chess") != "chess"
    if not text:
        raise NoGameError(Note("games.no-moves"), "variant" if is_variant else "bad-record")
    untold = {
        "Rated": game.get("rated") is False and "false",
        "Variant": is_variant and "[Variant " not in text and game["rules"],
    }
    first, gap, rest = text.partition("\n") if text.startswith("[Event ") else ("", "", text)
    text = first + gap + tag_lines(untold) + rest
    return text + "\n\n", [str(game[colour]["username"]) for colour in _COLOURS]


def _lichess(game: Record) -> tuple[str, list[str]]:
    if is_aborted(game):
        raise NoGameError(Note("games.aborted"), "aborted")
    white, black = players = [game["players"][colour] for colour in _COLOURS]
    names = [_name(player) for player in players]
    if "moves" not in game and game.get("pgn"):
        return game["pgn"].strip() + "\n\n", names
    created = game["createdAt"]  # in milliseconds, unless a script has changed that
    began = datetime.datetime.fromtimestamp(created // 1000 if created > 1e11 else created, datetime.UTC)
    termination = _TERMINATIONS.get(game["status"], "Normal")
    undecided = "*" if termination in ("Unterminated", "Unknown") else "1/2-1/2"
    result = {"white": "1-0", "black": "0-1"}.get(game.get("winner", ""), undecided)
    clock, opening, fen = game.get("clock"), game.get("opening") or {}, game.get("initialFen")
    tags = {
        "Event": f"{'Rated' if game['rated'] else 'Casual'} {_words(game['perf'])} game",
        "Site": f"https://lichess.org/{game['id']}",
        "Date": f"{began:%Y.%m.%d}",
        "White": names[0],
        "Black": names[1],
        "Result": result,
        "UTCDate": f"{began:%Y.%m.%d}",
        "UTCTime": f"{began:%H:%M:%S}",
        "WhiteElo": white.get("rating") or "?",
        "BlackElo": black.get("rating") or "?",
        "WhiteRatingDiff": _change(white),
        "BlackRatingDiff": _change(black),
        "WhiteTitle": (white.get("user") or {}).get("title"),
        "BlackTitle": (black.get("user") or {}).get("title"),
        "Variant": _words(game["variant"]),
        "TimeControl": f"{clock['initial']}+{clock['increment']}" if clock else "-",
        "ECO": opening.get("eco"),
        "Opening": opening.get("name"),
        "Termination": termination,
        "FEN": fen,
        "SetUp": fen and "1",
    }
    moves = _moves((game.get("moves") or "").split(), game.get("clocks") or [], fen or "")
    return f"{tag_lines(tags)}\n{' '.join([*moves, result])}\n\n", names


def _name(player: Record) -> str:
    if user := player.get("user"):
        return str(user.get("name") or user["id"])
    return f"lichess AI level {player['aiLevel']}" if "aiLevel" in player else "Anonymous"


def _change(player: Record) -> str | None:
    return None if player.get("ratingDiff") is None else f"{player['ratingDiff']:+d}"


def _words(key: str) -> str:
    return _WORDS.get(key) or re.sub("(?=[A-Z])", " ", key).title()


def tag_lines(tags: Mapping[str, object]) -> str:
    def quoted(value: object) -> str:
        return re.sub(r'(["\\])', r"\\\1", " ".join(str(value).split()))

    return "".join(f'[{name} "{quoted(value)}"]\n' for name, value in tags.items() if value)


def _moves(moves: list[str], centiseconds: list[int], fen: str) -> list[str]:
    """Clocks are in whole seconds, as in Lichess's own PGN. There can be one more clock than moves."""
    fields = fen.split()
    first = 2 * (int(fields[5]) if len(fields) == 6 else 1) + (fields[1:2] == ["b"])
    written = []
    for ply, move in enumerate(moves):
        if not _MOVE.fullmatch(move):
            raise ValueError(move)
        number, black = divmod(first + ply, 2)
        if not black or not ply or ply <= len(centiseconds):
            written.append(f"{number}{'...' if black else '.'}")
        written.append(move)
        if ply < len(centiseconds):
            minutes, seconds = divmod(max(0, centiseconds[ply] + 50) // 100, 60)
            written.append(f"{{ [%clk {minutes // 60:d}:{minutes % 60:02d}:{seconds:02d}] }}")
    return written
