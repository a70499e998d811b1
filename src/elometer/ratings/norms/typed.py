"""Reads the rounds of a norm as they are typed: `2450/GM/GER:1`."""

import re
from collections.abc import Iterable
from fractions import Fraction

from elometer.errors import UsageError
from elometer.notes import Note
from elometer.ratings import limits, shorthand
from elometer.ratings.norms import federations
from elometer.ratings.norms.conditions import Kind, Person, Round
from elometer.ratings.norms.requirements import TITLE_HOLDERS

_TITLES = (*TITLE_HOLDERS, "CM", "WCM", "NM")
_UNPLAYED: dict[str, Kind] = {"+": "forfeit-win", "-": "forfeit-loss", "?": "pending"}
_NAMED = re.compile(r"(?:(?!bye\s|\d+[\s/])([^\s=:][^=:\n]{0,99})=[ \t]*)?(\S+)", re.IGNORECASE)


def norm_rounds(words: Iterable[str]) -> tuple[Round, ...]:
    """`[NAME=]RATING[/TITLE][/FEDERATION]:RESULT`, `bye` or `bye:0.5`. A rating of 0 is unrated.

    The result `+` or `-` is a forfeit, and `?` a game that is still to be played.
    """
    rounds: list[Round] = []
    for name, word in _NAMED.findall("\n".join(words)):
        match = shorthand.GAME.fullmatch("bye:1" if word.lower() == "bye" else word)
        if match is None:
            raise UsageError(Note("norms.no-game", text=word[:40]))
        labels = (match[2] or "").upper().split("/")
        title = next((label for label in labels if label in _TITLES), "" if match[2] else None)
        federation = next((federations.read(label) for label in labels if label not in (*_TITLES, "", "-")), None)
        kind = _UNPLAYED.get(match[3], "played")
        score = shorthand.game_score(match[3]) if kind == "played" else Fraction(kind == "forfeit-win")
        for _ in range(shorthand.repeats(match[4], len(rounds))):
            number = len(rounds) + 1
            if match[1].lower() == "bye":
                rounds.append(Round(number, "pairing-bye" if score == 1 else "bye", score))
            else:
                rating = None if match[1] == "0" else limits.whole_rating(shorthand.rating(match[1]))
                opponent = Person(name.strip() or f"Opponent {number}", rating, title, federation)
                rounds.append(Round(number, kind, score, opponent))
    return tuple(rounds)
