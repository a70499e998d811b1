"""Where the program keeps things, and writing files whole or not at all."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from elometer.errors import InputError, UsageError

HOME_VARIABLE = "ELOMETER_HOME"


def home() -> Path:
    """The folder for all that the program stores. It may not exist yet."""
    if given := os.environ.get(HOME_VARIABLE):
        return Path(os.path.expanduser(given))
    import platformdirs

    return platformdirs.user_data_path("elometer", appauthor=False)


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A stream whose contents take the place of `path` only if the block ends without an error."""
    target = Path(path)
    special = target.exists() and not target.is_file()  # a device or a pipe must not be replaced
    target = target if special else target.resolve()
    draft = target if special else target.with_name(f".{target.name}.{os.urandom(4).hex()}.part")
    try:
        with draft.open("wb") as stream:
            yield stream
            if not special:  # or a power cut could leave the new name on an empty file
                stream.flush()
                os.fsync(stream.fileno())
        if not special:
            draft.replace(target)
    except OSError as error:
        raise InputError(f"{os.fspath(path)}: cannot be written: {error.strerror}") from None
    finally:
        if not special and draft.exists():
            draft.unlink()


def write_whole(path: str | os.PathLike[str], content: bytes, inputs: Iterable[str | None] = ()) -> None:
    refuse_overwrite(path, inputs)
    with whole_file(path) as file:
        file.write(content)


def check_outputs(outputs: Iterable[str | None], inputs: Sequence[str | None]) -> None:
    """Whether these files can be written, asked before work that may take minutes. `-` is standard output."""
    named = [name for name in outputs if name is not None]
    if len({Path(name).resolve() for name in named}) < len(named):
        raise UsageError("two outputs have the same name")
    for name in named:
        target = Path(name)
        if name != "-" and (target.is_dir() or not target.parent.is_dir()):
            raise InputError(f"{name}: cannot be written: {'it is a folder' if target.is_dir() else 'no such folder'}")
        refuse_overwrite(name, inputs)


def refuse_overwrite(path: str | os.PathLike[str], inputs: Iterable[str | None]) -> None:
    """An output must not take the place of an input file, or of one in an input folder."""
    target = Path(path).resolve()
    games_in_folder = target.parents if target.suffix.lower() == ".pgn" else ()
    if target.is_file() and any(Path(name).resolve() in (target, *games_in_folder) for name in inputs if name):
        raise UsageError(f"{os.fspath(path)} is among the input, and would be lost; choose another name")
