"""The player's openings as a tree of positions for each colour, in which transpositions meet."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

import numpy as np

from elometer.engine import accuracy
from elometer.notes import Note
from elometer.play.insights import chance
from elometer.play.insights.judged_games import JudgedGame
from elometer.play.insights.results import Branch, OpeningError, OpeningPosition
from elometer.play.review.explaining import ReviewedMove

LEAST_GAMES = 2
MOST_SUSPECTS, _SUSPECT = 40, 2.5  # and the win percent that a quick search must find lost
Choice = tuple[int, str]
Played = tuple[JudgedGame, int]  # with the ply, counted from 1


def choices(games: Sequence[JudgedGame]) -> dict[Choice, list[Played]]:
    """The player's early moves that were made in the same position in several games."""
    found: dict[Choice, dict[int, Played]] = {}
    for game in games:
        for at in game.game.side(game.white).plies:
            if choice := game.choice(at + 1):
                found.setdefault(choice, {}).setdefault(game.number, (game, at + 1))
    return {choice: list(each.values()) for choice, each in found.items() if len(each) >= LEAST_GAMES}


def suspects(repeated: Mapping[Choice, Sequence[Played]]) -> list[Played]:
    """Those that no reviewed game has, and that look wrong or keep losing. The costliest come first."""
    costs = {}
    for choice, each in repeated.items():
        if all(game.analysis and game.review is None for game, _ in each):
            costs[choice] = sum(_fall(game, ply) + _SUSPECT * (game.score == 0) for game, ply in each)
    doubtful = [choice for choice, cost in costs.items() if cost >= _SUSPECT * len(repeated[choice])]
    return [repeated[choice][-1] for choice in sorted(doubtful, key=lambda choice: -costs[choice])[:MOST_SUSPECTS]]


def _fall(game: JudgedGame, ply: int) -> float:
    """In win percent, by the move or by the reply to it, since a quick search may not foresee that."""
    wins = (
        [accuracy.win_percent(score.cp) for score in game.analysis.scores[ply - 1 : ply + 2]] if game.analysis else [0]
    )
    return wins[0] - min(wins)


def errors(repeated: Mapping[Choice, Sequence[Played]], checked: Mapping[Choice, ReviewedMove]) -> list[OpeningError]:
    """The costliest first. `checked` has the suspects, searched as in a review."""
    found = []
    for choice, each in repeated.items():
        reviewed = [(game, move) for game, ply in each for move in game.review or () if move.ply == ply]
        reviewed += [(each[-1][0], checked[choice])] if choice in checked else []
        if labelled := [(game, move) for game, move in reviewed if move.label]:
            (game, move), scores = labelled[-1], [game.score for game, _ in each]
            line = _line(game, move.ply)
            record = {"wins": scores.count(1), "draws": scores.count(0.5), "losses": scores.count(0)}
            text = Note("plan.repeated", None, line=line, games=len(each), **record, what=move.text)
            numbers = tuple(game.number for game, _ in each)
            facts = move.played_san, move.best_san, move.label, move.cost, text, game.number, move.ply, numbers
            found.append(OpeningError(game.colour, line, *facts))
    return sorted(found, key=lambda error: -error.cost * len(error.games))


def tree(games: Sequence[JudgedGame]) -> tuple[OpeningPosition, ...]:
    """For the games of one colour. The first position is the start."""
    reached: dict[int, dict[int, Played]] = {}
    for game in games:
        for ply, position in enumerate(game.board.positions):
            reached.setdefault(position, {}).setdefault(game.number, (game, ply))
    shared = {position: list(each.values()) for position, each in reached.items() if len(each) >= LEAST_GAMES}
    places = {position: place for place, position in enumerate(shared)}
    leaving = {
        game.number: game.analysis.scores[max(ply for ply, at in enumerate(game.board.positions) if at in shared)].cp
        for game in games
        if game.analysis and game.board.positions and shared
    }
    return tuple(_position(each, places, leaving) for each in shared.values())


def _position(each: Sequence[Played], places: Mapping[int, int], leaving: Mapping[int, int]) -> OpeningPosition:
    scores = [game.score for game, _ in each if game.score is not None]
    leads = [game.lead for game, _ in each if game.lead is not None and game.score is not None]
    left = [leaving[game.number] for game, _ in each if game.number in leaving]
    ((order, _),) = Counter(game.board.san[:ply] for game, ply in each).most_common(1)
    usual = next(played for played in each if played[0].board.san[: played[1]] == order)
    return OpeningPosition(
        line=_line(*usual),
        ply=usual[1],
        games=len(each),
        score=chance.share_span(sum(scores), len(scores)),
        expected=round(float(chance.expected(np.array(leads)).mean()), 3) if leads else None,
        evaluation=round(fmean(left)) if left else None,
        next=tuple(_branches(each, places)),
        numbers=tuple(game.number for game, _ in each),
    )


def _branches(each: Sequence[Played], places: Mapping[int, int]) -> Iterator[Branch]:
    going_on = [(game.board, ply) for game, ply in each if ply + 1 < len(game.board.positions)]
    for (move, position), games in Counter((b.san[ply], b.positions[ply + 1]) for b, ply in going_on).most_common():
        if position in places:
            yield Branch(move, games, places[position])


def _line(game: JudgedGame, plies: int) -> str:
    return " ".join(move if ply % 2 else f"{ply // 2 + 1}.{move}" for ply, move in enumerate(game.board.san[:plies]))
