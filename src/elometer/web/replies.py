"""The forms that a reply takes, and the failures that become one."""

from collections.abc import Mapping

from fastapi import Response

from elometer.notes import Note, Wording
from elometer.views.json_text import to_json

# For a page that is not ours to restrict: it is self-contained, and the report carries a policy of its own.
NO_FRAMING = "frame-ancestors 'none'"
_MEDIA = {"csv": "text/csv", "html": "text/html", "json": "application/json"}


def failure(note: Note, wording: Wording, field: str | None) -> dict[str, object]:
    """`field` gets the message if the note names none."""
    faults = note.values["faults"] if note.kind == "options.several" else [note]
    return {"error": wording(note), "fields": {name: wording(f) for f in faults if (name := f.field or field)}}


def text_reply(text: str, kind: str, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(text.encode(errors="backslashreplace"), status, headers, kind)


def json_reply(content: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return text_reply(to_json(content), "application/json", status, headers)


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return json_reply({"error": message, "fields": {}}, status, headers)


def file_reply(content: bytes, name: str, download: bool = True) -> Response:
    headers = {
        "Content-Disposition": f'{"attachment" if download else "inline"}; filename="{name}"',
        "Content-Security-Policy": NO_FRAMING,
    }
    return Response(content, headers=headers, media_type=_MEDIA[name.rpartition(".")[2]])
