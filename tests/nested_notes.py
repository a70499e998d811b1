"""For asserting on a note that stands inside another, as a cause does."""

from contextlib import contextmanager

import pytest

from elometer.errors import InputError
from elometer.notes import Note


def kinds(note):
    """Outermost first."""
    return [note.kind, *(kind for value in note.values.values() if isinstance(value, Note) for kind in kinds(value))]


@contextmanager
def raises_note(*wanted, error=InputError):
    with pytest.raises(error) as caught:
        yield caught
    assert set(wanted) <= set(kinds(caught.value.note))
