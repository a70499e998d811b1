"""The words that stand for a round without a game, in a cell or in an opponent's place."""

import re
from fractions import Fraction

from elometer.ratings.events.model import Pairing
from elometer.ratings.rounding import HALF

_WORDS = {
    Pairing(
        "pairing-bye", Fraction(1)
    ): "bye, pab, pairing bye, pairing allocated bye, free, spielfrei, freilos, frei, "
    "exempt, exe, exento, descansa, libre, riposo, vrij, oneven, pauza, wolny, volno, walkover, dummy bye",
    Pairing("bye", Fraction(1)): "fpb, full bye, full point bye",
    Pairing("bye", HALF): "hpb, half bye, half point bye",
    Pairing(
        "bye"
    ): "zpb, zero point bye, not paired, unpaired, no opponent, absent, abs, withdrawn, wd, nicht ausgelost, "
    "nicht gepaart, abwesend, no emparejado, sin emparejar, ausente, non apparié, non abbinato, assente, afwezig, "
    "niet ingedeeld",
}
_BYES = {word.replace(" ", ""): bye for bye, words in _WORDS.items() for word in words.split(",")}
_POINTS = {"+": Fraction(1), "1": Fraction(1), "=": HALF, "½": HALF, "1/2": HALF, "0.5": HALF, "0": Fraction()}
_VALUE = re.compile(r"1/2|0?\.5|[+=½]|[01](?:\.0)?")


def bye_named(text: str) -> Pairing | None:
    """With the points written beside the word, as in `bye ½`, or else the usual ones."""
    text = text[:40].lower().replace(",", ".")
    bye, value = _BYES.get(re.sub(r"[\W_]", "", _VALUE.sub("", text, 1))), _VALUE.search(text)
    if bye and text.startswith("-b") and text[-1].isalpha():  # `-BYE` beside `+BYE` and `=BYE`
        return Pairing("bye")
    return worth(bye, _POINTS.get(value[0].removesuffix(".0"), HALF)) if bye and value else bye


def worth(bye: Pairing, points: Fraction) -> Pairing:
    """A bye of less than a point is taken as asked for."""
    return Pairing(bye.kind if points == 1 else "bye", points)
