"""Players with their games and their practice as one JSON file, and back."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import pydantic

from elometer.errors import InputError, UsageError
from elometer.kept import history
from elometer.kept.database import transaction
from elometer.kept.subjects import KeptFile, Subject, packed_files, read_subjects, write_subject
from elometer.notes import Note
from elometer.play.practice.puzzles import Puzzle
from elometer.play.practice.schedule import Try
from elometer.play.requests import StrengthRequest
from elometer.sites.fetching import read_account

FORMAT = 1


class _File(pydantic.BaseModel, ser_json_bytes="base64", val_json_bytes="base64"):
    name: str
    account: str | None
    most: pydantic.PositiveInt | None
    zlib: bytes


class _Player(pydantic.BaseModel):
    id: Annotated[str, pydantic.Field(pattern="^[0-9a-f]{10}$")]
    name: str
    names: tuple[str, ...]
    options: dict[Literal["scale", "played_in"], str]
    plan: tuple[str, ...]
    files: list[_File]
    puzzles: Sequence[Puzzle]
    tries: Sequence[Try]

    @pydantic.model_validator(mode="after")
    def _check(self) -> "_Player":
        try:
            StrengthRequest(**self.options)  # type: ignore[arg-type]
            for file in self.files:
                zlib.decompress(file.zlib)
                if file.account:
                    read_account(file.account)
        except (UsageError, zlib.error) as error:
            raise ValueError(str(error)) from None
        if {one.puzzle for one in self.tries} - {puzzle.id for puzzle in self.puzzles}:
            raise ValueError(Note("kept.try-without-puzzle"))
        return self


class _Head(pydantic.BaseModel):
    elometer: Literal["players"]
    format: int


class _Backup(_Head):
    players: list[_Player]


@dataclass(frozen=True)
class Imported:
    """`tries` are those that were new."""

    players: tuple[str, ...]
    tries: int


def export_players(only: str | None = None) -> bytes:
    players = []
    with transaction() as db:
        for player in (one for one in read_subjects(db, "kind", "player") if only in (None, one.id)):
            packed, practice = packed_files(db, player), history.read_practice(db, player)
            files = [_File(**vars(file), zlib=packed[file.name]) for file in player.files]
            players.append(_Player.model_validate(vars(player) | vars(practice) | {"files": files}))
    return _Backup(elometer="players", format=FORMAT, players=players).model_dump_json().encode()


def import_players(name: str, content: bytes) -> Imported:
    """All or nothing, and it only adds: a player who is kept already gains the files and the tries that they lack."""
    backup, tries = _read(name, content), 0
    with transaction() as db:
        kept = read_subjects(db, "kind", "player")
        for player in backup.players:
            same = [one for one in kept if one.id == player.id] or [one for one in kept if one.names == player.names]
            options = {str(option): value for option, value in player.options.items()}
            subject = same[0] if same else Subject("player", player.name, (), options, player.id, player.plan)
            held = {file.name for file in subject.files}
            files = {KeptFile(f.name, f.account, f.most): f.zlib for f in player.files if f.name not in held}
            write_subject(db, replace(subject, names=tuple(dict.fromkeys(subject.names + player.names))), files)
            history.write_puzzles(db, subject, player.puzzles)
            tries += history.write_tries(db, subject, player.tries)
    return Imported(tuple(player.name for player in backup.players), tries)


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
