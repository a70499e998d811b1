"""Opens the fitted data that ships in the package. `training/` writes it."""

import json
import os
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from elometer.errors import InputError
from elometer.notes import Note

FORMAT = 2
VARIABLE = "ELOMETER_MODEL"
SHIPPED = Path(__file__).parent / "data"


def path_of(name: str) -> Path:
    return _path(os.environ.get(VARIABLE), name)


@cache
def _path(folder: str | None, name: str) -> Path:
    return Path(folder or SHIPPED) / name


def table(name: str) -> dict[str, Any]:
    return _read(path_of(f"{name}.json"))


def weights(name: str) -> dict[str, NDArray[Any]]:
    return _read(path_of(f"{name}.npz"))


@cache
def _read(path: Path) -> dict[str, Any]:
    try:
        if path.suffix == ".json":
            content = dict(json.loads(path.read_bytes()))
        else:
            with np.load(path) as file:
                content = {name: a.astype(np.float32) if a.dtype.kind == "f" else a for name, a in file.items()}
    except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(Note("strength.unreadable-data", path=path, cause=str(error))) from None
    if (found := content.pop("format", None)) != FORMAT:
        raise InputError(Note("strength.wrong-format", path=path, found=str(found), format=FORMAT, variable=VARIABLE))
    return content
