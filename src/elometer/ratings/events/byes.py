"""The words that stand for a round without a game, in a cell or in an opponent's place."""

import re
from fractions import Fraction

from elometer.ratings.events.model import Event, Pairing
from elometer.ratings.rounding import HALF

_ALLOCATED = (
    "bye, pab, pairing bye, pairing allocated bye, free, rest, spielfrei, freilos, frei, exempt, exe, exento, "
    "descansa, descanso, libre, riposo, isento, vrij, oneven, pauza, wolny, volno, volný los, frirond, walkover, "
    "dummy bye, свободен"
)
_UNPAIRED = (
    "zpb, zero point bye, not paired, unpaired, no opponent, no pairing, no game, absent, abs, withdrawn, wd, "
    "nicht ausgelost, nicht gepaart, abwesend, no emparejado, sin emparejar, ausente, non apparié, non abbinato, "
    "non accoppiato, assente, afwezig, niet ingedeeld, não emparceirado, nenasazen, nie kojarzony, ej lottad, пропуск"
)
_WORDS = {
    _ALLOCATED: Pairing("pairing-bye", Fraction(1)),
    "fpb, full bye, full point bye": Pairing("bye", Fraction(1)),
    "hpb, half bye, half point bye, requested bye, bye requested": Pairing("bye", HALF),
    _UNPAIRED: Pairing("bye"),
}
_BYES = {word.replace(" ", ""): bye for words, bye in _WORDS.items() for word in words.split(",")}
_POINTS = {"+": Fraction(1), "1": Fraction(1), "=": HALF, "½": HALF, "1/2": HALF, "0.5": HALF, "0": Fraction()}
_VALUE = re.compile(r"1/2|0?\.5|[+=½]|[01](?:\.0)?")


def bye_named(text: str) -> Pairing | None:
    """With the points written beside the word, as in `bye ½`, or else the usual ones."""
    text = text[:40].lower().replace(",", ".")
    word, value = re.sub(r"[\W_]", "", _VALUE.sub("", text, 1)), _VALUE.search(text)
    bye = _BYES.get(re.sub("point|pt", "", word) if value and "bye" in word else word)
    if bye and text.startswith("-b") and text[-1].isalpha():  # `-BYE` beside `+BYE` and `=BYE`
        return Pairing("bye")
    return worth(bye, _POINTS.get(value[0].removesuffix(".0"), HALF)) if bye and value else bye


def worth(bye: Pairing, points: Fraction) -> Pairing:
    """A bye of less than a point is taken as asked for."""
    return Pairing(bye.kind if points == 1 else "bye", points)


def remove_dummies(event: Event) -> None:
    """Some programs fill an odd field with an unrated player called `bye`."""
    dummies = {n for n, entrant in event.entrants.items() if not entrant.rating and bye_named(entrant.name)}
    if dummies and len(dummies) < len(event.entrants):
        event.entrants = {number: entrant for number, entrant in event.entrants.items() if number not in dummies}
        for entrant in event.entrants.values():
            free = (number for number, game in entrant.rounds.items() if game.opponent in dummies)
            entrant.rounds |= {number: worth(Pairing("pairing-bye"), entrant.rounds[number].score) for number in free}
