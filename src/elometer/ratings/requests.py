"""The options that several kinds of rating arithmetic share."""

from dataclasses import fields
from typing import Annotated, Any

from elometer.options.request import AMOUNT, Amount, Day, Decimal, Reader, Request, Whole, one_of, option
from elometer.options.values import Number, amount
from elometer.ratings import limits, shorthand
from elometer.ratings.systems.dispatch import Rules


def read_rating(given: Any) -> Number:
    rating = shorthand.rating(given) if isinstance(given, str) else amount(given)
    limits.rating(rating)
    return rating


RATING = Reader(read_rating, "R", AMOUNT.schema)
Rating = Annotated[Number | None, RATING]
FIDE_OR_ELO = one_of("fide", "elo")


class Dated(Request):
    date: Day = option("Date", "The event's first day, which chooses the rules; otherwise today.")

    def rules(self, **settled: Any) -> Rules:
        """From those of the options that are rules."""
        given = {rule.name: getattr(self, rule.name, None) for rule in fields(Rules)} | settled
        return Rules(**{name: value for name, value in given.items() if value is not None})


class WithK(Dated):
    k: Amount = option("K", "The K factor. Without one it is chosen, and a note says how.")


class WithBonus(Request):
    bonus: Decimal = option("Bonus threshold", "US Chess's B; otherwise the date's.")


class Personal(WithK):
    games_played: Whole = option("Earlier games", "How many rated games came before these.")
    birth_year: Whole = option("Birth year")
    peak: Whole = option("Peak rating", "The highest ever published.")
