"""Fills in the templates, which escape all that they are given."""

from functools import cache
from typing import TYPE_CHECKING, Any

from elometer.report import formats

if TYPE_CHECKING:
    import jinja2


def render(template: str, **values: Any) -> bytes:
    return _environment().get_template(template).render(values).encode(errors="replace")


@cache
def _environment() -> "jinja2.Environment":
    import jinja2

    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("elometer.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: "" if value is None else value,
        trim_blocks=True,
    )
    pages.filters.update(points=formats.points, figure=formats.figure, signed=formats.signed)
    return pages
