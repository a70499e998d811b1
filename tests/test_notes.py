"""The notes that the code makes, against the sentences that the views have for them."""

import ast
import copy
import pickle
import re
from fractions import Fraction
from pathlib import Path
from string import Formatter

import elometer
from elometer import notes
from elometer.errors import InputError
from elometer.notes import Note, Wording

SOURCE = Path(elometer.__file__).parent
SENTENCES = {
    f"{file.stem}.{name}": sentence
    for file in Path(notes.__file__).parent.glob("*.json")
    for name, sentence in notes.sentences(file.stem).items()
}
NODES = [node for file in SOURCE.rglob("*.py") for node in ast.walk(ast.parse(file.read_bytes()))]


def values_in(sentence):
    names = (re.split(r"[.\[]", name)[0] for _, name, _, _ in Formatter().parse(sentence) if name)
    return {name for name in names if name != "field" and not name.startswith(("--", "elometer "))}


def test_every_note_has_a_sentence_and_the_values_that_it_needs():
    calls = [node for node in NODES if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Note"]
    checked = 0
    for call in calls:
        kind, given = call.args[0], {keyword.arg for keyword in call.keywords}
        for choice in [kind.body, kind.orelse] if isinstance(kind, ast.IfExp) else [kind]:
            if isinstance(choice, ast.Constant):
                assert None in given or values_in(SENTENCES[choice.value]) <= given, ast.unparse(call)
                checked += 1
    assert checked > len(SENTENCES) / 2


def test_every_sentence_is_used():
    """A kind is written out, or its start is, as in `f"advice.{topic}"`."""
    written = {node.value for node in NODES if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    starts = tuple(text for text in written if re.fullmatch(r"[a-z]+\.([a-z-]+-)?", text))
    assert not [kind for kind in SENTENCES if kind not in written and not kind.startswith(starts)]


def test_a_view_names_options_in_its_own_way_at_any_depth():
    class Form(Wording):
        def option(self, name, argument):
            return name.upper()

    inner = Note("options.range", "birth_year", value=Fraction(5, 2), low=1906, high=2026)
    note = Note("options.several", faults=[inner, "--typed {as} it is"])
    assert note == "--birth-year must be from 1906 to 2026, not 2.5; --typed {as} it is"
    assert Form()(note) == "BIRTH_YEAR must be from 1906 to 2026, not 2.5; --typed {as} it is"


def test_a_note_keeps_its_data_in_another_process():
    error = InputError(Note("options.no-number", "k", text="x"))
    for note in (pickle.loads(pickle.dumps(error)).note, copy.deepcopy(error.note)):
        assert (note, note.kind, note.field, note.values) == (str(error), "options.no-number", "k", {"text": "x"})
