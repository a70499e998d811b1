"""Finds the results that stand in a club's record twice, and tells them from two games that ended alike."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, groupby

from elometer.games.model import Skipped
from elometer.notes import Note
from elometer.play.rank.record import Result

SAME_EVENT = 0.75  # the share of their games that two records of one event agree on
# So many games alike show that two records are of one time, whatever their dates; or the fewer, if they are all.
MANY_ALIKE, LEAST_ALIKE = 6, 3
_SHORT_GAME = 20  # plies; children fall for one trap again
_LONGEST_EVENT = 366  # days

Part = tuple[str, str]  # a file, and an event in it


def once_each(results: Sequence[Result]) -> tuple[list[Result], list[Skipped]]:
    """The first of the copies stays, and gains what the others add. Of two results, the later file's holds."""
    kept, skipped, earlier = list[Result](), list[Skipped](), _Index()
    rounds: dict[Part, Counter[int | None]] = {}
    for _, in_file in groupby(results, lambda result: result.file):
        parts: dict[Part, list[Result]] = {}
        own: dict[object, Result] = {}
        for result in in_file:
            known_by = _moves(result) or (result.round, result.index if result.round is None else 0)
            first = own.setdefault(
                (result.players, result.event, result.round, result.date, result.score, known_by), result
            )
            if first is result:
                parts.setdefault((result.file, result.event), []).append(result)
            else:
                skipped.append(_joined(first, result))
        new = []
        for some in parts.values():
            copies = dict(_copies(some, earlier, rounds))
            skipped += [_joined(copies[id(result)], result) for result in some if id(result) in copies]
            new += [result for result in some if id(result) not in copies]
        for result in new:
            rounds.setdefault((result.file, result.event), Counter())[result.round] += 1
        earlier.wait_for(new)
        kept += new
    return kept, skipped


class _Index:
    """The results of the files before, by their two players and each fact that may single one out."""

    def __init__(self) -> None:
        self._lists: dict[object, list[Result]] = {}
        self._waiting: list[Result] = []

    def wait_for(self, results: list[Result]) -> None:
        """They are entered only if another file follows."""
        self._waiting += results

    def like(self, result: Result) -> Iterator[Result]:
        for other in self._waiting:
            for key in (*enumerate(_facts(other)), None):
                self._lists.setdefault((*sorted(other.players), key), []).append(other)
        self._waiting.clear()
        pair = sorted(result.players)
        if not (everything := self._lists.get((*pair, None))):
            return iter(())
        choices = [
            (self._lists.get((*pair, (at, fact)), []), self._lists.get((*pair, (at, None)), []))
            for at, fact in enumerate(_facts(result))
            if fact is not None
        ]
        return chain(*min([(everything, []), *choices], key=lambda lists: len(lists[0]) + len(lists[1])))


def _facts(result: Result) -> tuple[object, ...]:
    return result.date, result.round, _moves(result)


def _moves(result: Result) -> tuple[str, ...] | None:
    """Enough to know a game by, though one score sheet breaks off before the other."""
    return result.sides[0].moves[:30] if result.sides else None


def _copies(
    results: Sequence[Result], earlier: _Index, rounds: dict[Part, Counter[int | None]]
) -> Iterator[tuple[int, Result]]:
    """Each copy's `id`, with the result that it repeats. A date or the moves show one; or else the games around it."""
    matches: dict[Part, dict[int, tuple[Result, Result]]] = {}
    taken: set[int] = set()
    for must_agree in (True, False):
        for result in results:
            for other in earlier.like(result):
                if id(other) not in taken and _may_be(result, other) and _agree(result, other) == must_agree:
                    found = matches.setdefault((other.file, other.event), {})
                    if id(result) not in found:
                        found[id(result)] = result, other
                        taken.add(id(other))
    ours, done = Counter(result.round for result in results), set[int]()
    for part, found in sorted(matches.items(), key=lambda entry: -len(entry[1])):
        theirs, alike = rounds[part], [pair for pair in found.values() if _agree(*pair)]
        comparable = min(ours.total(), theirs.total()) if None in ours | theirs else (ours & theirs).total()
        is_copy = len(alike) >= (LEAST_ALIKE if len(found) >= comparable else MANY_ALIKE)
        is_rematch = len(alike) == 1 < max(ours.total(), theirs.total()) and all(one.is_row for one in alike[0])
        is_one_time = is_copy or (not is_rematch and any(_is_one_time(*pair) for pair in alike))
        is_one_event = is_one_time and len(alike) >= SAME_EVENT * comparable
        for result, other in found.values():
            is_placed = _agree(result, other) or (result.round is not None and other.round is not None)
            if id(result) not in done and ((is_one_event and is_placed) or _is_surely(result, other)):
                done.add(id(result))
                yield id(result), other


def _may_be(one: Result, other: Result) -> bool:
    if any(a is not None and b is not None and a != b for a, b in zip(_facts(one), _facts(other), strict=True)):
        return False
    if one.day and other.day and abs(one.day - other.day).days > _LONGEST_EVENT:
        return False
    return one.players == other.players or not (one.has_colours and other.has_colours)


def _score_for(one: Result, other: Result) -> float | None:
    """The other's score, for the first player of `one`."""
    return other.score if other.score is None or one.players == other.players else 1 - other.score


def _agree(one: Result, other: Result) -> bool:
    return one.is_share or other.is_share or None in (one.score, other.score) or one.score == _score_for(one, other)


def _is_one_time(one: Result, other: Result) -> bool:
    is_in_event = one.round is not None and other.round is not None and (one.date is None) != (other.date is None)
    return not (one.day and other.day) or one.day == other.day or is_in_event


def _is_surely(one: Result, other: Result) -> bool:
    is_one_day = one.day is not None and one.day == other.day
    if one.sides and other.sides:
        return len(one.sides[0].moves) > _SHORT_GAME or _is_one_time(one, other)
    return is_one_day and _agree(one, other)


def _joined(first: Result, copy: Result) -> Skipped:
    cause = Note("rank.repeats" if _agree(first, copy) else "rank.corrects", other_file=f"{first.file}:{first.line}")
    if copy.has_colours and first.players != copy.players:
        first.score, first.players = _score_for(copy, first), copy.players
    if copy.score is not None and not copy.is_share:
        first.score, first.is_share = _score_for(first, copy), False
    if copy.sides and (not first.sides or len(copy.sides[0].moves) > len(first.sides[0].moves)):
        first.sides = copy.sides
    first.date, first.near, first.has_colours = (
        first.date or copy.date,
        first.near or copy.near,
        first.has_colours or copy.has_colours,
    )
    return copy.skip("duplicate", cause)
