"""The phrases that the terminal, the page and the files share."""

from collections.abc import Iterator, Sequence
from itertools import islice

from elometer.engine.accuracy import Score
from elometer.games.model import Game
from elometer.notes import plural
from elometer.play.insights.judged_games import JudgedGame
from elometer.play.insights.results import Cell, Favourite, Insights, OpeningPosition, Rate, RatingPath, Span
from elometer.play.review.explaining import ReviewedMove, in_words
from elometer.play.review.reviewing import Review, ReviewedGame

MARKS = {"blunder": "??", "mistake": "?", "inaccuracy": "?!"}
_PLURALS = {"inaccuracy": "inaccuracies", "mistake": "mistakes", "blunder": "blunders"}
_OUTCOMES = {1: "won", 0.5: "drawn", 0: "lost", None: "unfinished"}


def value(span: Span | None, form: str = ".0f") -> str:
    return "" if span is None else format(span.value, form)


def bounds(span: Span | None, form: str = ".0f") -> str:
    if span is None:
        return ""
    return f"{span.low:{form}}{' to ' if form.startswith('+') else '-'}{span.high:{form}}".replace("%-", "-")


def ranged(span: Span | None, form: str = ".0f") -> str:
    return "" if span is None else f"{value(span, form)} ({bounds(span, form)})"


def performance(cell: Cell) -> tuple[str, str]:
    """The figure and its range. A score of nothing, or of everything, bounds it on one side only."""
    span = cell.performance
    if span and span.value in (span.low, span.high):
        return (f"under {span.high:.0f}" if span.value == span.low else f"over {span.low:.0f}"), ""
    return value(span), bounds(span)


def pawns(score: Score) -> str:
    return f"{score.cp / 100:+z.1f}" if score.mate is None else f"#{score.mate}"


def outcome(judged: JudgedGame) -> str:
    return _OUTCOMES[judged.score] + " on time" * judged.on_time


def game_line(judged: JudgedGame) -> str:
    """Against whom, when, and how it ended."""
    opponent = (judged.opponent or "?") + (f" ({judged.opponent_rating:.0f})" if judged.opponent_rating else "")
    day = f"{judged.game.date}, " if judged.game.date else ""
    return f"{judged.colour.title()} against {opponent}, {day}{outcome(judged)}"


def scope(found: Insights) -> str:
    dates = sorted(judged.game.date for judged in found.games if judged.game.date)
    parts = [plural(len(found.games), "game"), " to ".join(map(str, dict.fromkeys([*dates[:1], *dates[-1:]])))]
    if filters := found.filters.in_force():
        parts.append(f"only those {filters} ({found.filtered_out:,} left out)")
    if len(found.names) > 1:
        parts.append(f"also as {', '.join(found.names[1:])}")
    return ", ".join(filter(None, parts))


def lately(found: Insights) -> str:
    """For a player who has clearly changed, what they came from."""
    trend = found.estimate.trend
    if trend is None or trend.direction == "unclear":
        return ""
    first = trend.periods[0]
    return (
        f"That is the strength at the latest games. It has {'risen' if trend.change > 0 else 'fallen'} by "
        f"{abs(trend.change)} points, from {first.rating} in the games of {first.start} to {first.end}. "
        "The tables give the strength when their games were played."
    )


def path_title(found: Insights) -> str:
    return f"Rating at {found.rating_path.pool}" + f" as {found.rating_path.account}" * (len(found.names) > 1)


def volatility(path: RatingPath) -> str:
    return f"Volatility {path.volatility} points a game" + ", with changes by Elo's formula" * path.assumed


def favourite_line(usual: Favourite) -> str:
    score = f", scoring {ranged(usual.score, '.0%')}" if usual.score else ""
    return f"As {usual.colour.title()}: {usual.name} in {usual.games} of {usual.of}{score}. {usual.moves}".strip()


def skill_rows(found: Insights) -> list[tuple[str, str, str]]:
    """Each known figure as a name, a value, and its count and range."""
    skills, overall = found.skills, found.overall

    def share(name: str, rate: Rate) -> tuple[str, str, str]:
        return name, value(rate.share, ".0%"), f"{rate.count:,} of {rate.of:,} ({bounds(rate.share, '.0%')})"

    short, pressed = skills.time_trouble, skills.score_in_time_trouble
    rows = [
        ("Accuracy", value(overall.accuracy) and f"{value(overall.accuracy)}%", f"({bounds(overall.accuracy)}%)"),
        *(
            (
                f"{_PLURALS[name].capitalize()} a game",
                f"{count / skills.reviewed:.1f}",
                f"{count:,} in {skills.moves:,} moves",
            )
            for name, count in skills.labels.items()
        ),
        share("Won positions won", skills.converted),
        share("Lost positions saved", skills.saved),
        share("Games in time trouble", short),
        ("Score in time trouble", value(pressed, ".0%"), f"in {short.count:,} ({bounds(pressed, '.0%')})"),
        share("Losses on time", skills.lost_on_time),
        share("Wins on time", skills.won_on_time),
    ]
    return [row for row in rows if row[1]]


def tree_rows(tree: Sequence[OpeningPosition], most: int) -> list[tuple[int, str, OpeningPosition]]:
    """The commonest branches, each with its depth and its moves. Moves that nearly all the games share are one row."""

    def rows(
        place: int, level: int, moves: list[str], least: int, seen: set[int]
    ) -> Iterator[tuple[int, str, OpeningPosition]]:
        position = tree[place]
        branches = [] if place in seen else [branch for branch in position.next if branch.games >= least]
        runs_on = bool(moves and branches) and branches[0].games == position.games
        if not runs_on:
            yield level, " ".join(moves) + " (transposes)" * (place in seen) or "All games", position
        seen.add(place)
        for branch in branches:
            number = f"{position.ply // 2 + 1}{'...' if position.ply % 2 else '.'}"
            move = branch.move if runs_on and position.ply % 2 else number + branch.move
            yield from rows(branch.to, level + (not runs_on), [*moves, move] if runs_on else [move], least, seen)

    counts = sorted({2, *(branch.games for position in tree for branch in position.next)} - {1})
    tries = (list(islice(rows(0, 0, [], least, set()), most + 1)) for least in counts)
    return next((found for found in tries if len(found) <= most), [(0, "All games", tree[0])])


def tree_cells(position: OpeningPosition) -> list[str]:
    expected = "" if position.expected is None else f"{position.expected:.0%}"
    score = None if position.evaluation is None else Score(position.evaluation)
    return [
        f"{position.games:,}",
        value(position.score, ".0%"),
        expected,
        f"{in_words(score)} ({pawns(score)})" if score else "",
    ]


def pairing(game: Game) -> str:
    return ", ".join(
        map(str, filter(None, [f"{game.white or 'White'} - {game.black or 'Black'}", game.date, game.result]))
    )


def result(game: Game) -> str:
    return {"1-0": "White won", "0-1": "Black won", "1/2-1/2": "drawn"}.get(game.result, "unfinished")


def marked(move: ReviewedMove) -> str:
    return f"{move.move_number}{move.played_san}{MARKS.get(move.label or '', '')}"


def turn(move: ReviewedMove) -> str:
    return f"For {'White' if move.white else 'Black'}: from {in_words(move.before)} to {in_words(move.after)}."


def labels(label: str, count: int) -> str:
    return label if count == 1 else _PLURALS[label]


def sides(reviewed: ReviewedGame) -> Iterator[str]:
    for colour, accuracy in reviewed.accuracy.items():
        counts = [f"{n} {labels(name, n)}" for name, n in reviewed.counts(colour).items() if n]
        marks = [f"accuracy {accuracy:.0f}%"] if accuracy is not None else []
        yield f"{colour.title()}: {', '.join(marks + (counts[::-1] or ['no errors']))}"


def review_guide(found: Review) -> str:
    return (
        "?? is a blunder, ? a mistake and ?! an inaccuracy, by how much of the chance to win the move gave up. "
        f"{found.engine} searched the doubtful moves to depth {found.depth} at most."
    )
