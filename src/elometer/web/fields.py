"""A request's options as the fields of a form, or of a JSON object."""

import os
from typing import Any

from elometer.io.files import home
from elometer.notes import Wording
from elometer.options.request import REQUIRED, Request


def schema(kind: type[Request]) -> dict[str, Any]:
    fields = {}
    for name, declared in kind.OPTIONS.items():
        told = {"title": declared.title, "description": declared.help, "default": declared.default}
        fields[name] = {**declared.reader.schema, **{key: v for key, v in told.items() if v and v is not REQUIRED}}
    required = [name for name, declared in kind.OPTIONS.items() if declared.default is REQUIRED]
    return {"type": "object", "properties": fields, "required": required, "additionalProperties": False}


class FormWording(Wording):
    """With a form's labels in place of flags, and without the user's home folder."""

    def __init__(self, kind: type[Request]) -> None:
        self._options = kind.OPTIONS

    def option(self, name: str, argument: str) -> str:
        if name == "write_players":
            return self.command("elometer tournament")
        return f"“{self._options[name].title}”" if name in self._options else super().option(name, argument)

    def command(self, line: str) -> str:
        return "the Tournament page" if line.startswith("elometer tournament") else super().command(line)

    def path(self, path: str) -> str:
        return path.replace(f"{home()}{os.sep}", f"[elometer's home folder]{os.sep}")
