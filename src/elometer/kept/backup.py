"""Players with their games and their practice, and the club, as one JSON file, and back."""

import hashlib
import sqlite3
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

import pydantic

from elometer.errors import InputError, UsageError
from elometer.kept import history
from elometer.kept.database import transaction
from elometer.kept.subjects import (
    CHANGING,
    NEW_CLUB,
    PASTED,
    KeptFile,
    Options,
    Subject,
    packed_files,
    pasted_name,
    read_subjects,
    write_subject,
)
from elometer.notes import Note
from elometer.play.practice.puzzles import Puzzle
from elometer.play.practice.schedule import Try
from elometer.sites.fetching import read_account

FORMAT = 1
MOST_FILE_MB = 500  # unpacked; far more than an upload or an account's games can be


def _digest(packed: bytes) -> bytes:
    """Of the contents, which another zlib may pack otherwise."""
    unpacker = zlib.decompressobj()
    content = unpacker.decompress(packed, MOST_FILE_MB * 1_000_000)
    if not unpacker.eof:
        raise zlib.error(Note("kept.file-unfit", most=MOST_FILE_MB))
    return hashlib.sha256(content).digest()


class _File(pydantic.BaseModel, ser_json_bytes="base64", val_json_bytes="base64"):
    name: str
    account: str | None
    most: pydantic.PositiveInt | None
    zlib: bytes


class _Held(pydantic.BaseModel):
    options: dict[Literal["scale", "played_in", "change_since"], str]
    files: list[_File]

    @pydantic.model_validator(mode="after")
    def _check_held(self) -> Self:
        try:
            Options(**self.options)  # type: ignore[arg-type]
            for file in self.files:
                _digest(file.zlib)
                if file.account:
                    read_account(file.account)
        except (UsageError, zlib.error) as error:
            raise ValueError(str(error)) from None
        return self


class _Player(_Held):
    id: Annotated[str, pydantic.Field(pattern="^[0-9a-f]{10}$")]
    name: str
    names: tuple[str, ...]
    plan: tuple[str, ...]
    puzzles: Sequence[Puzzle]
    tries: Sequence[Try]

    @pydantic.model_validator(mode="after")
    def _check_tries(self) -> Self:
        if {one.puzzle for one in self.tries} - {puzzle.id for puzzle in self.puzzles}:
            raise ValueError(Note("kept.try-without-puzzle"))
        return self


class _Head(pydantic.BaseModel):
    elometer: Literal["players"]
    format: int


class _Backup(_Head):
    club: _Held | None
    players: list[_Player]


@dataclass(frozen=True)
class Imported:
    """`tries` are those that were new."""

    players: tuple[str, ...]
    tries: int
    warnings: tuple[Note, ...] = ()


def export_players(only: str | None = None) -> bytes:
    """All of them, with the club; or `only` the one of that id."""

    def held(subject: Subject) -> dict[str, object]:
        for name, content in (packed := packed_files(db, subject)).items():
            try:
                _digest(content)
            except zlib.error as error:
                raise InputError(Note("kept.unreadable", file=name, cause=error)) from None
        return vars(subject) | {"files": [_File(**vars(file), zlib=packed[file.name]) for file in subject.files]}

    with transaction() as db:
        chosen = read_subjects(db, "id", only) if only else read_subjects(db, "kind", "player")
        players = [_Player.model_validate(held(one) | vars(history.read_practice(db, one))) for one in chosen]
        club = None if only else next(map(_Held.model_validate, map(held, read_subjects(db, "kind", "club"))), None)
    return _Backup(elometer="players", format=FORMAT, club=club, players=players).model_dump_json().encode()


def import_players(name: str, content: bytes) -> Imported:
    """All or nothing, and it only adds: whoever is kept already gains the files and the tries that they lack."""
    backup, tries, warnings = _read(name, content), 0, []
    with CHANGING, transaction() as db:
        kept = read_subjects(db, "kind", "player")
        for player in reversed(backup.players):
            same = [one for one in kept if one.id == player.id] or [one for one in kept if one.names == player.names]
            subject = same[0] if same else Subject("player", player.name, id=player.id, plan=player.plan)
            warnings += _add(db, replace(subject, names=tuple(dict.fromkeys(subject.names + player.names))), player)
            history.write_puzzles(db, subject, player.puzzles)
            tries += history.write_tries(db, subject, player.tries)
        if backup.club:
            warnings += _add(db, next(iter(read_subjects(db, "kind", "club")), NEW_CLUB), backup.club)
    return Imported(tuple(player.name for player in backup.players), tries, tuple(warnings))


def _add(db: sqlite3.Connection, subject: Subject, held: _Held) -> list[Note]:
    """Of two files of one name, either may be the correction of the other, so the kept one stays."""
    own = {}
    for name, packed in packed_files(db, subject).items():
        with suppress(zlib.error):  # a damaged copy gives way to the export's
            own[name] = _digest(packed)
    files, warnings, known = {}, [], set(own.values())
    for file in held.files:
        if (digest := _digest(file.zlib)) in known:
            continue
        name = pasted_name(own) if file.name in own and file.name.startswith(PASTED) else file.name
        if name in own:
            warnings.append(Note("kept.other-file", file=name, name=subject.name))
        else:
            own[name], files[KeptFile(name, file.account, file.most)] = digest, file.zlib
    options = subject.options if subject.revision else {str(name): value for name, value in held.options.items()}
    write_subject(db, replace(subject, options=options), files)
    return warnings


def _read(name: str, content: bytes) -> _Backup:
    content = content.removeprefix(b"\xef\xbb\xbf")
    try:
        version = _Head.model_validate_json(content).format
    except pydantic.ValidationError:
        is_ours = b'"elometer"' in content[:100]
        raise InputError(Note("kept.cut-export" if is_ours else "kept.no-export", "files", file=name)) from None
    if version != FORMAT:
        raise InputError(Note("kept.newer-export", "files", file=name, version=version, known=FORMAT))
    try:
        return _Backup.model_validate_json(content)
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        raise InputError(Note("kept.bad-export", "files", file=name, where=where, cause=fault["msg"])) from None
