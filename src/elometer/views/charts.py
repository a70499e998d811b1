"""Charts as SVG files, and in text.

The text charts are drawn here: importing plotext takes longer than the whole of `elometer calc`.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from elometer.ratings.plans.planning import EventPlan

_HEIGHT, _WIDTH = 9, 64


def path_in_text(ratings: Sequence[float], blocks: bool = True) -> list[str]:
    """A line from the starting rating to the last. A long path is sampled."""
    games, low, high = len(ratings) - 1, min(ratings), max(ratings)
    width = min(_WIDTH, 8 * games + 1)
    rows = []
    for column in range(width):
        game, part = divmod(column * games / (width - 1), 1)
        value = ratings[int(game)] * (1 - part) + ratings[min(games, int(game) + 1)] * part
        rows.append(round((value - low) / ((high - low) or 1) * (_HEIGHT - 1)))
    dot, side, floor = "•│─" if blocks else "*|-"
    lines = []
    for row in reversed(range(_HEIGHT if high > low else 1)):
        label = f"{low + (high - low) * row / (_HEIGHT - 1):.0f}" if row % 4 == 0 else ""
        lines.append(f"{label:>6} {side}{''.join(dot if at == row else ' ' for at in rows)}".rstrip())
    return [*lines, f"{'':7}+{floor * width}", f"{'':8}0{f'game {games}':>{width - 1}}"]


def evaluation_in_text(chances: Sequence[float], moves: tuple[int, int], blocks: bool = True) -> list[str]:
    """White's chances, from -1 to 1, as bars around a level line. `moves` are the first number and the last."""
    width, (bar, level) = min(_WIDTH + 16, len(chances)), "█─" if blocks else "#-"
    heights = [round(3.4 * chances[round(column * (len(chances) - 1) / (width - 1))]) for column in range(width)]
    lines = []
    for row in range(3, -4, -1):
        cells = (bar if height * row >= row**2 else " " for height in heights) if row else level * width
        lines.append(f"{ {3: 'White wins', 0: 'level', -3: 'Black wins'}.get(row, ''):>12} {''.join(cells)}".rstrip())
    return [*lines, f"{'move':>12} {moves[0]:<3}{moves[1]:>{max(0, width - 3)}}"]


def ranges_in_text(ranges: Sequence[tuple[float, float, float]], now: float | None, width: int = 31) -> list[str]:
    """A bar for each low, likely and high value, on one axis that marks the rating `now`."""
    ends = [end for low, _, high in ranges for end in (low, high, now or low)]
    least, most = min(ends), max(ends)

    def column(value: float) -> int:
        return round((value - least) / ((most - least) or 1) * (width - 1))

    bars = []
    for low, likely, high in ranges:
        cells = ["-" if column(low) <= at <= column(high) else " " for at in range(width)]
        cells[column(now or likely)], cells[column(likely)] = "|", "o"
        bars.append("".join(cells))
    return bars


def path_in_svg(ratings: Sequence[float], title: str) -> bytes:
    games = len(ratings) - 1
    chart = _chart(title, x_title="Game", y_title="Rating", show_legend=False, show_dots=games <= 60)
    chart.x_labels = list(range(0, games + 1, next(step for step in _steps() if games / step <= 12)))
    chart.add("Rating", list(enumerate(ratings)))
    return bytes(chart.render())


def plans_in_svg(plans: Sequence["EventPlan"], rating: float) -> bytes:
    """For each field and form, the 70% range with a dot at the likely rating."""
    rows = [(number, plan, outlook) for number, plan in enumerate(plans) for outlook in plan.outlooks]
    colours = [_COLOURS[number % len(_COLOURS)] for number, _, _ in rows]
    title = "Rating after the event: likely, and the 70% range"
    chart = _chart(
        title,
        [*colours, "#999999"],
        x_title="Rating",
        show_legend=False,
        show_y_guides=False,
        height=170 + 36 * len(rows),
    )
    chart.y_labels = [
        {"value": -i, "label": _plain(f"{plan.name}, form {o.form:+}")} for i, (_, plan, o) in enumerate(rows)
    ]
    for i, (_, plan, outlook) in enumerate(rows):
        dots = ((outlook.rating.low, 2), (outlook.rating.likely, 6), (outlook.rating.high, 2))
        chart.add(_plain(plan.name), [{"value": (float(x), -i), "node": {"r": radius}} for x, radius in dots])
    chart.add("Now", [(rating, 0.5), (rating, 0.5 - len(rows))], show_dots=False)
    return bytes(chart.render())


_COLOURS = ("#3366aa", "#cc6633", "#228855", "#aa3377")


def _steps() -> list[int]:
    return [digit * 10**power for power in range(6) for digit in (1, 2, 5)]


def _plain(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return "".join(c if c.isprintable() else " " for c in text)


def _chart(title: str, colours: Sequence[str] = _COLOURS, height: int = 420, **settings: Any) -> Any:
    import pygal

    sizes = {"label_font_size": 12, "major_label_font_size": 12, "title_font_size": 15}
    style = pygal.style.Style(
        background="white",
        font_family="sans-serif",
        colors=colours,
        stroke_width=2,
        guide_stroke_color="#dddddd",
        major_guide_stroke_color="#bbbbbb",
        **sizes,
    )
    return pygal.XY(title=_plain(title), style=style, js=[], width=800, height=height, **settings)
