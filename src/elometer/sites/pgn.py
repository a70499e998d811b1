"""A site's record of a game as PGN, in the form of the site's own export."""

import datetime
import re
from collections.abc import Mapping

from elometer.errors import ElometerError
from elometer.notes import Note
from elometer.sites.store import Record

_MOVE = re.compile(r"[A-Za-z][A-Za-z0-9=@+#-]{1,9}")
_WORDS = {"kingOfTheHill": "King of the Hill", "threeCheck": "Three-check", "ultraBullet": "UltraBullet"}
_TERMINATIONS = {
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


def to_pgn(site: str, game: Record) -> tuple[str, list[str]]:
    """The text, and the players' names."""
    try:
        return _lichess(game) if site == "lichess" else _chesscom(game)
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
        raise NoGameError(Note("sites.odd-record")) from None


def _chesscom(game: Record) -> tuple[str, list[str]]:
    text = (game.get("pgn") or "").strip()
    if not text:
        raise NoGameError(Note("sites.no-moves"))
    if game.get("rules", "chess") != "chess" and "[Variant " not in text:
        text = _tags({"Variant": game["rules"]}) + text
    return text + "\n\n", [str(game[colour]["username"]) for colour in _COLOURS]


def _lichess(game: Record) -> tuple[str, list[str]]:
    white, black = players = [game["players"][colour] for colour in _COLOURS]
    names = [_name(player) for player in players]
    began = datetime.datetime.fromtimestamp(game["createdAt"] // 1000, datetime.UTC)
    termination = _TERMINATIONS.get(game["status"], "Normal")
    undecided = "*" if termination in ("Abandoned", "Unknown") else "1/2-1/2"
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
    return f"{_tags(tags)}\n{' '.join([*moves, result])}\n\n", names


def _name(player: Record) -> str:
    if user := player.get("user"):
        return str(user["name"])
    return f"lichess AI level {player['aiLevel']}" if "aiLevel" in player else "Anonymous"


def _change(player: Record) -> str | None:
    return None if player.get("ratingDiff") is None else f"{player['ratingDiff']:+d}"


def _words(key: str) -> str:
    return _WORDS.get(key) or re.sub("(?=[A-Z])", " ", key).title()


def _tags(tags: Mapping[str, object]) -> str:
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
