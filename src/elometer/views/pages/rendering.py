"""Fills in the templates, which escape all that they are given."""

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
    pages.globals.update(rating_words=formats.rating_words, range_words=formats.range_words)
    return pages
