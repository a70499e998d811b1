"""Finds the names in an event that may be one player's."""

import difflib
import re
import unicodedata
from collections.abc import Sequence

from elometer.notes import Note, Warn
from elometer.ratings.events.model import Event

_LIKENESS = 0.85
_MOST_COMPARED = 200_000  # pairs of names; with more, each is compared only with its neighbours in the alphabet


class _Name:
    """A name without its accents, order and punctuation."""

    def __init__(self, name: str) -> None:
        plain = "".join(c for c in unicodedata.normalize("NFKD", name[:100].casefold()) if not unicodedata.combining(c))
        self.words = sorted(re.findall(r"\w+", plain), key=lambda word: (-len(word), word))
        self._text, self._size = " ".join(sorted(self.words)), len("".join(self.words))
        self._letters, self._numbers = set(self._text), re.findall(r"\d+", " ".join(self.words))

    def is_like(self, other: "_Name") -> bool:
        if self._numbers != other._numbers:
            return False
        shorter, longer = (self.words, other.words) if self._size <= other._size else (other.words, self.words)
        if shorter and shorter[0] in longer and all(any(word.startswith(part) for word in longer) for part in shorter):
            return True
        may_differ = (1 - _LIKENESS) * (len(self._text) + len(other._text))  # letters; a cheap bound on the ratio
        if len(self._letters ^ other._letters) > may_differ:
            return False
        matcher = difflib.SequenceMatcher(None, self._text, other._text)
        return matcher.quick_ratio() >= _LIKENESS and matcher.ratio() >= _LIKENESS


def like_pairs(names: Sequence[str]) -> list[tuple[int, int]]:
    """Their places."""
    plain, reach = list(map(_Name, names)), _MOST_COMPARED // (len(names) or 1)
    order = sorted(range(len(names)), key=lambda i: plain[i].words)
    near = ((i, j) for at, i in enumerate(order, 1) for j in order[at : at + reach])
    return sorted((min(i, j), max(i, j)) for i, j in near if plain[i].is_like(plain[j]))


def point_out(event: Event, warn: Warn) -> None:
    """Two like names that never play in the same round."""
    present = [(e, {n for n, p in e.rounds.items() if p.kind != "missing"}) for e in event.entrants.values()]
    partial = [(e, rounds) for e, rounds in present if len(rounds) < len(e.rounds)]
    for i, j in like_pairs([entrant.name for entrant, _ in partial]):
        (a, a_rounds), (b, b_rounds) = partial[i], partial[j]
        if not (a.fide_id and b.fide_id) and a_rounds.isdisjoint(b_rounds):
            warn(Note("events.like-names", name=a.name, other=b.name))
