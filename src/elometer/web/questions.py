"""What each route may be asked, and the job that answers. The fields are the command's flags, under the same names.

Their titles and descriptions label the forms and make the API's description.
"""

from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field

from elometer.ratings.blame import rules_from, wrong
from elometer.ratings.calculator import calculation, team_match
from elometer.ratings.events import norm_checks, tournaments
from elometer.ratings.events.attempts import EXEMPTIONS, FORMATS
from elometer.ratings.norms import requirements
from elometer.ratings.plans import questions
from elometer.ratings.systems import dispatch, fide
from elometer.scales.scale import Scale
from elometer.sites import fetching
from elometer.web import limits
from elometer.web.fields import (
    Amount,
    Boards,
    Capitals,
    Count,
    Day,
    Decimal,
    File,
    Files,
    Forms,
    OnSite,
    Rating,
    Sections,
    Text,
    Whole,
    Words,
    one_of,
)

_SPEEDS = tuple(dict.fromkeys(speed for own in dispatch.SPEEDS.values() for speed in own))
_TwoSystems = Annotated[str | None, one_of(("fide", "elo"))]


def _ask(title: str, description: str | None = None, default: object = None) -> Any:
    """A default of `...` makes the field required."""
    return Field(default, title=title, description=description)


class Fields(BaseModel):
    model_config = ConfigDict(extra="forbid")
    usual_field: ClassVar[str | None] = None  # where an error belongs that names no other


class Question(Fields):
    def answer(self) -> Any:
        raise NotImplementedError

    def summary(self) -> object:
        """What the command prints with `--json`."""
        found = self.answer()
        return found.summary() if hasattr(found, "summary") else found


class _Dated(Question):
    date: Day = _ask("Date", "The event's first day, which chooses the rules.")


class _Rated(_Dated):
    k: Amount = _ask("K", "The K factor. Without one it is chosen, and a note says how.")


class _Personal(_Rated):
    games_played: Whole = _ask("Earlier games", "How many rated games came before these.")
    birth_year: Whole = _ask("Birth year")
    peak: Whole = _ask("Peak rating", "The highest ever published.")


class _Event(_Dated):
    usual_field = "files"
    files: Files = _ask("Event", "TRF, CSV or PGN.", ())
    players: File = _ask("Players' file", "A CSV of facts that the games lack: K, birth year, sex, federation, title.")
    rounds: Whole = _ask("Rounds", "In the whole event, if it is still going on.")
    event: Text = _ask("Event's name", "A part of it, if the PGN holds several. With typed games, the heading.")
    format: Annotated[str | None, one_of(FORMATS)] = _ask("Format")
    host: Capitals = _ask("Host", "The registering federation.")
    exemption: Annotated[str | None, one_of(EXEMPTIONS)] = _ask("Exemption", "From the federation tests.")


class Calc(_Personal):
    """What games do to a rating, as `elometer calc`. Give `games` or `files`."""

    usual_field = "games"
    rating: Text = _ask("Your rating", "A number, or unrated, beginner, intermediate or advanced.")
    games: Words = _ask("Games", "OPPONENT:RESULT, as in 1800:1 1750:0.5 1900:0x3.", ())
    files: Files = _ask("PGN", "Your games, with ratings in their tags.", ())
    system: Annotated[str, one_of(dispatch.SYSTEMS)] = _ask("System", default="elo")
    player: Text = _ask("Player", "Whose games, if the file leaves it open.")
    pool: Text = _ask("Pool", "Such as lichess-blitz; otherwise the largest.")
    speed: Annotated[str | None, one_of(_SPEEDS)] = _ask("Speed", "For FIDE and Lichess.")
    floor: Whole = _ask("Floor", "A US Chess floor from a title or a prize.")
    record: Annotated[str | None, one_of(("won", "lost"))] = _ask("Record", "If every earlier game was won, or lost.")
    bonus: Decimal = _ask("Bonus threshold", "US Chess's B; otherwise the date's.")
    dual: bool = _ask("Dual-rated", default=False)
    match: bool = _ask("A match of two players", default=False)
    rd: Decimal = _ask("Deviation", "Your Glicko rating deviation.")
    sigma: Decimal = _ask("Volatility", "Glicko-2's sigma.")
    tau: Decimal = _ask("Tau", "Glicko-2's system constant.")
    idle_days: Decimal = _ask("Idle days", "Since your last game on Lichess.")
    colour: Annotated[str | None, one_of(("white", "black"))] = _ask("Colour", "Yours, on Lichess.")

    def answer(self) -> calculation.Calculation:
        if bool(self.games) == bool(self.files):
            raise wrong("games", "give games or a PGN, not both" if self.games else "give at least one game")
        return calculation.calculate(dict(self), typed=self.games, files=self.files)


class Performance(_Personal):
    """What a score against some opponents is worth, as `elometer performance`."""

    opponents: Words = _ask("Opponents", "Their ratings, or one average; 2476x9 repeats a rating.", ...)
    score: Amount = _ask("Score", default=...)
    games: Whole = _ask("Games", "Their number, if one average is given.")
    rating: Rating = _ask("Your rating", "To see the change as well.")
    system: _TwoSystems = _ask("System", default="fide")

    def answer(self) -> calculation.Worth:
        return calculation.worth(dict(self))


class Norm(_Event):
    """Whether a player has a norm, as `elometer norm`. Give `games`, or `files` and `player`."""

    games: Words = _ask(
        "Games", "As in 2450/GM/GER:1 2300/ENG:d bye. A rating of 0 is unrated; + and - are forfeits; ? is to come.", ()
    )
    player: Text = _ask("Player")
    title: Annotated[str | None, one_of(requirements.TITLES)] = _ask("Title sought")
    federation: Capitals = _ask("Your federation", "With typed games.")
    sex: Annotated[str | None, one_of(("m", "w"))] = _ask("Sex", "With typed games.")

    def answer(self) -> norm_checks.NormCheck:
        if bool(self.games) == bool(self.files):
            raise wrong("games", "give games or an event, not both" if self.games else "give the games, or an event")
        if self.games:
            return norm_checks.check_typed(self.games, dict(self))
        return norm_checks.check_event(self.files, dict(self), warn=lambda _: None)  # they are in the answer too


class NormTable(_Dated):
    """The least average of opponents for each score and title, as `elometer norm` without games."""

    rounds: Whole = _ask("Rounds", default=requirements.LEAST_GAMES)

    def answer(self) -> norm_checks.NormTable:
        return norm_checks.norm_table(self.rounds, self.date)


class _Plan(_Personal):
    rating: Rating = _ask("Your rating", default=...)
    system: _TwoSystems = _ask("System", "Without one, FIDE's, or Elo below FIDE's floor.")


class PlanEvent(_Plan):
    """The likely score and rating from an event, as `elometer plan event`. Each field and each file is a section."""

    field: Sections = _ask(
        "Field", "An average, or a list or column of ratings. To compare sections, one a line: Open=2050", ()
    )
    files: Files = _ask("Entrants", "A list of entrants, or a past event.", ())
    rounds: Whole = _ask("Rounds", "Otherwise the length of a short list, or 9.")
    target: Rating = _ask("Target rating")
    form: Forms = _ask("Form", "Points above your rating that you really play.", ())
    player: Text = _ask("Player", "Your name, if you are among the entrants.")

    def answer(self) -> questions.EventsPlan:
        if len(self.files) > limits.SECTIONS:
            raise wrong("files", f"at most {limits.SECTIONS} can be compared at once, not {len(self.files)}")
        typed = [questions.Section(name.strip(), source) for name, _, source in (f.rpartition("=") for f in self.field)]
        return questions.plan_events(
            [*typed, *(questions.Section("", path, is_file=True) for path in self.files)], dict(self)
        )


class PlanGoal(_Plan):
    """The score and the time that a target rating takes, as `elometer plan goal`."""

    target: Rating = _ask("Target rating", "Otherwise 100 more.")
    opponent: Rating = _ask("Opponents' average", "Otherwise always your own rating.")
    score_rate: Text = _ask("Score rate", "Such as 60% or 0.6.", "55%")
    games_a_month: Amount = _ask("Games a month", default=10)

    def answer(self) -> questions.GoalPlan:
        return questions.plan_goal(dict(self))


class PlanOpponents(_Plan):
    """Gain and risk by the opponent's rating, as `elometer plan opponents`."""

    form: Forms = _ask("Form", "Points above your rating that you really play.", ())
    files: Files = _ask("Your games", "A PGN, to look for an edge in your own record.", ())
    player: Text = _ask("Player", "Whose games, if the file leaves it open.")
    pool: Text = _ask("Pool", "Such as lichess-blitz; otherwise the largest.")

    def answer(self) -> questions.OpponentsPlan:
        return questions.plan_opponents(self.files, dict(self))


class Match(_Rated):
    """A team match, board by board, as `elometer match`."""

    usual_field = "boards"
    boards: Boards = _ask("Boards", "One a line, HOME-AWAY:RESULT, as in 2100-2050:1 or Ann=2100/40+1900-2050.", ...)
    system: _TwoSystems = _ask("System", default="elo")

    def answer(self) -> team_match.Match:
        return team_match.play(self.boards, rules_from(dict(self)))


class Tournament(_Event, _Rated):
    """Everybody's change, performance and norms, as `elometer tournament`."""

    files: Files = _ask("Event", "TRF, CSV or PGN.", ...)
    system: Annotated[str, one_of(("fide", "uscf"))] = _ask("System", default="fide")
    speed: Annotated[str | None, one_of(fide.SPEEDS)] = _ask("Speed", "Otherwise from the time control.")
    bonus: Decimal = _ask("Bonus threshold", "US Chess's B; otherwise the date's.")

    def answer(self) -> tournaments.Tournament:
        flags = dict(self)
        return tournaments.tournament(flags.pop("files"), **flags)

    def summary(self) -> object:
        return tournaments.summary(self.answer())


class Games(Fields):
    """Starts a job: the instant estimate, then the engine's, then the report. Give `files` or `account`."""

    usual_field = "files"
    files: Files = _ask("Your games", "PGN, plain or compressed.", ())
    account: OnSite = _ask("Account", "lichess:NAME, chesscom:NAME or a profile's address.")
    max: Count = _ask("Recent games", "How many of the account's games to use.", fetching.RECENT)
    player: Text = _ask("Player", "Whose games, if the files leave it open.")
    scale: Annotated[str | None, one_of([scale.value for scale in Scale])] = _ask("Scale", "To answer on.")
    played_in: Annotated[str | None, one_of([scale.value for scale in Scale])] = _ask(
        "Played in", "The games' pool, if their tags do not say or are wrong."
    )
    method: Annotated[str, one_of(("best", "instant"))] = _ask("Method", "With instant, no engine runs.", "best")
