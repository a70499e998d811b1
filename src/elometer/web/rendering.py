"""Fills in the app's templates."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

from fastapi import Response

import elometer
from elometer.engine.pool import required_engine
from elometer.errors import EngineError
from elometer.notes import Note, plural
from elometer.options.request import Request
from elometer.scales.scale import Scale
from elometer.strength import fitted
from elometer.views import rating_notes
from elometer.views.json_text import to_json
from elometer.views.pages import board_page
from elometer.views.pages.rendering import environment
from elometer.web import limits
from elometer.web.fields import FormWording, schema
from elometer.web.replies import text_reply

templates = environment("elometer.web", "elometer.views.pages")
templates.filters.update(plural=plural, to_json=to_json)
templates.globals.update(
    zip=zip,
    version=elometer.__version__,
    limits=limits,
    shared=board_page,
    choice_names={
        **rating_notes.SYSTEM_NAMES,
        **{scale.value: scale.label for scale in Scale},
        "m": "man",
        "w": "woman",
    },
)


def fragment(template: str, kind: type[Request], **values: Any) -> str:
    """`kind` is the request whose fields it shows, and whose words its messages take."""
    return templates.get_template(template).render(values, fields=schema(kind)["properties"], say=FormWording(kind))


def page(template: str, kind: type[Request], status: int = 200, /, **values: Any) -> Response:
    return text_reply(fragment(template, kind, **values), "text/html", status)


def why_no_engine(engine: str | None) -> Note | None:
    try:
        required_engine(engine)
    except EngineError as error:
        return error.note
    return None


def program(engine: str | None) -> str:
    """All but the games that a kept page depends on."""
    return f"{_installation()} {fitted.path_of('')} {None if why_no_engine(engine) else required_engine(engine)}"


@cache
def _installation() -> str:
    files = (file for file in Path(elometer.__file__).parent.rglob("*.*") if "__pycache__" not in file.parts)
    return hashlib.sha256(repr(sorted((str(file), file.stat().st_mtime_ns) for file in files)).encode()).hexdigest()
