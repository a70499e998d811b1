"""Histories of results with a known truth, for measuring what is claimed about them."""

import datetime
import random
from dataclasses import replace

from elometer.games.model import Game, TimeControl
from elometer.play.insights import breakdowns
from elometer.play.insights.findings import findings
from elometer.play.insights.judged_games import JudgedGame
from elometer.play.insights.move_strength import MoveStrength
from elometer.play.insights.results import Finding
from elometer.play.review.board_facts import BoardFacts
from elometer.play.review.side_analysis import SideAnalysis
from elometer.players.openings import Opening
from elometer.scales.scale import Scale, expected_score
from elometer.strength.results import Estimate

# Where a weakness can be planted, and the words by which its finding is known.
PLACES = {"opening": "French", "time control": "4+1", "imbalanced": "in imbalanced", "tactical": "in tactical"}
NO_STRENGTH = MoveStrength(Estimate("Ann", "best", Scale.LICHESS_BLITZ), {}, None)
STRENGTH, DAILY_FORM, WHITE_EDGE, K = 1500, 40, 15, 12
_CONTROLS = (TimeControl(180), TimeControl(180, 2), TimeControl(300), TimeControl(300, 3))
_PHASES = ((None, None), (0, None), (0, 0))  # a game without moves is decided in the phase that it starts in
_GAME = Game(
    "a", 1, 1, {}, "Ann", "Bo", None, None, "*", None, None, "lichess", Scale.LICHESS_BLITZ, None, False, (), None
)


def history(seed: int, games: int = 500, weak_in: str | None = None) -> list[JudgedGame]:
    """The rating follows the results. The strength is constant, but for each day's form, and for 200 points less
    in a fifth of the games if a weakness is planted."""
    draw = random.Random(seed)
    weak = set(draw.sample(range(games), games // 5))
    rating, day, found = float(STRENGTH), datetime.date(2024, 1, 1), list[JudgedGame]()
    for place in range(games):
        if place == 0 or draw.random() < 0.15:
            day, form, control = day + datetime.timedelta(2), draw.gauss(0, DAILY_FORM), draw.choice(_CONTROLS)
        hit = weak_in if place in weak else None
        white = hit != "opening" and draw.random() < 0.5
        (family,) = draw.choices(range(12), [1 / rank for rank in range(1, 13)])
        name = "French Defence" if hit == "opening" else f"Opening {family}"
        tactical, imbalanced = (
            hit == kind if weak_in == kind else draw.random() < 0.5 for kind in ("tactical", "imbalanced")
        )
        opponent = round(draw.gauss(rating, 110))
        share = expected_score(STRENGTH + form - 200 * bool(hit) + WHITE_EDGE * (1 if white else -1), opponent)
        drawn = share * (1 - share) / 4
        (score,) = draw.choices((0, 0.5, 1), (1 - share - drawn / 2, drawn, share - drawn / 2))
        change = K * (score - expected_score(rating, opponent))
        tags = {"termination": "Time forfeit" if draw.random() < 0.2 else "Normal"}
        game = replace(
            _GAME, date=day, tags=tags, time_control=TimeControl(240, 1) if hit == "time control" else control
        )
        opening = Opening(name, f"{name}: line {draw.randrange(3)}")
        middlegame, endgame = draw.choice(_PHASES)
        board = BoardFacts((), middlegame, endgame, tactical, imbalanced, ())
        analysis = SideAnalysis((), (), None, {}, (draw.random() < 0.2 + 0.6 * score,))
        found.append(
            JudgedGame(game, white, score, round(rating), opponent, change, False, opening, place + 1, board, analysis)
        )
        rating += change
    return found


def claims(games: list[JudgedGame]) -> tuple[Finding, ...]:
    return findings(games, NO_STRENGTH, breakdowns.skills(games))[0]


def finds(seed: int, place: str) -> bool:
    return any(PLACES[place] in finding.title for finding in claims(history(seed, weak_in=place)))
