"""Removes a subject with all that the program holds about it."""

from contextlib import closing, suppress

from elometer.engine import store
from elometer.errors import InputError
from elometer.games.model import Side
from elometer.games.reader import Log
from elometer.kept import subjects
from elometer.kept.database import transaction
from elometer.kept.subjects import Subject
from elometer.notes import Note, Warn
from elometer.players.collection import open_collection
from elometer.players.request import GamesRequest
from elometer.sites.fetching import forget, read_account


def remove(subject: Subject, warn: Warn) -> None:
    """Also the engine's searches of its games, and the downloads of an account that no other player has.

    What is kept goes last, so that a removal that fails can be asked for again.
    """
    if store.parts():
        with closing(store.Store(warn)) as searches:
            searches.forget(_sides(subject))
    _forget_downloads(subject, subject.accounts)
    with transaction() as db:
        db.execute("DELETE FROM subjects WHERE id = ?", [subject.id])


def remove_file(subject: Subject, name: str) -> None:
    if not subject.files[1:]:
        raise InputError(Note("kept.last-file"))
    _forget_downloads(subject, [file.account for file in subject.files if file.name == name and file.account])
    subjects.keep(subject, without=[name])


def _forget_downloads(subject: Subject, accounts: list[str]) -> None:
    shared = {account for other in subjects.listed("player") if other.id != subject.id for account in other.accounts}
    for account in set(accounts) - shared:
        forget(read_account(account))


def _sides(subject: Subject) -> list[Side]:
    """Files that cannot be read were never searched."""
    with (
        suppress(InputError),
        subjects.open_files(subject) as sources,
        open_collection(GamesRequest(files=sources), Log()) as collection,
    ):
        player = subject.among(collection.roster)
        return [game.side(True) for game in collection.select(player and [player], expect_others=True).their_games()]
    return []
