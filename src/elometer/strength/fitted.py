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

FORMAT = 2
VARIABLE = "ELOMETER_MODEL"
SHIPPED = Path(__file__).parent / "data"


def path_of(name: str) -> Path:
    return _path(os.environ.get(VARIABLE), name)


@cache
def _path(folder: str | None, name: str) -> Path:
    return Path(folder or SHIPPED) / name


def check_format(path: Path, version: object) -> None:
    if version != FORMAT:
        raise InputError(
            f"{path}: fitted data of format {version}, but this elometer reads format {FORMAT}; "
            f"train it again into another folder (docs/training.md), or unset {VARIABLE}"
        )


def table(name: str) -> dict[str, Any]:
    return _table(path_of(f"{name}.json"))


@cache
def _table(path: Path) -> dict[str, Any]:
    try:
        content = dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"{path}: the fitted data cannot be read ({error})") from None
    check_format(path, content.pop("format", None))
    return content


def weights(name: str) -> dict[str, NDArray[Any]]:
    return _weights(path_of(f"{name}.npz"))


@cache
def _weights(path: Path) -> dict[str, NDArray[Any]]:
    try:
        with np.load(path) as file:
            arrays = dict(file)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: the fitted data cannot be read ({error})") from None
    check_format(path, arrays.pop("format", None))
    return {name: array.astype(np.float32) if array.dtype.kind == "f" else array for name, array in arrays.items()}
