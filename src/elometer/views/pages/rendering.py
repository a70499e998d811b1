"""Fills in the templates, which escape all that they are given."""

import re
from functools import cache
from typing import TYPE_CHECKING, Any

from elometer.views import formats

if TYPE_CHECKING:
    import jinja2


def render(template: str, **values: Any) -> bytes:
    return _own().get_template(template).render(values).encode(errors="replace")


@cache
def _own() -> "jinja2.Environment":
    return environment("elometer.views.pages")


def _whole_dates(text: str) -> str:
    """As `time` elements, which are not broken at their hyphens."""
    from markupsafe import Markup, escape

    return Markup(re.sub(r"\b\d{4}-\d\d-\d\d\b", r"<time>\g<0></time>", str(escape(text))))


def environment(*packages: str) -> "jinja2.Environment":
    import jinja2

    pages = jinja2.Environment(
        loader=jinja2.ChoiceLoader(list(map(jinja2.PackageLoader, packages))),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: "" if value is None else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(points=formats.points, figure=formats.figure, signed=formats.signed, chance=formats.chance)
    pages.filters.update(whole_dates=_whole_dates)
    pages.globals.update(rating_words=formats.rating_words, range_words=formats.range_words)
    return pages
