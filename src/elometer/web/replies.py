"""The forms that a reply takes, and the failures that become one."""

from collections.abc import Mapping

from fastapi import Response

from elometer.errors import ElometerError, UsageError
from elometer.ratings.blame import blamed
from elometer.views.json_text import to_json

# For a page that is not ours to restrict: it is self-contained, and the report carries a policy of its own.
NO_FRAMING = "frame-ancestors 'none'"


class FieldsError(UsageError):
    """A message for each field that is wrong."""

    def __init__(self, fields: Mapping[str, str]) -> None:
        super().__init__("; ".join(f"{name}: {message}" for name, message in fields.items()))
        self.fields = dict(fields)


def failure(error: ElometerError, usual_field: str | None = None) -> dict[str, object]:
    field = blamed(error) or usual_field
    fields = error.fields if isinstance(error, FieldsError) else {field: str(error)} if field else {}
    return {"error": str(error), "fields": fields}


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
    return Response(content, headers=headers, media_type="text/csv" if name.endswith(".csv") else "text/html")
