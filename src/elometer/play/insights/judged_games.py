"""A player's game, with what the board and the engine tell about it."""

from dataclasses import dataclass, fields, replace

from elometer.engine.losses import MoveLoss
from elometer.play.review.board_facts import BoardFacts, board_facts_of
from elometer.play.review.explaining import ReviewedMove, explain
from elometer.play.review.side_analysis import SideAnalysis, analysis_of
from elometer.players.openings import Opening, opening_of
from elometer.players.player_games import PlayerGame
from elometer.ratings.systems.dispatch import Rules
from elometer.scales.scale import Scale

_CLEAR_CP, _CLEAR_PAWNS = 200, 3


@dataclass(frozen=True, slots=True)
class JudgedGame(PlayerGame):
    """`number` counts the chosen games from 1, and `analysis` is None without an engine.

    Only a game that was searched for its labels has a `review`, and an accuracy.
    """

    opening: Opening
    number: int
    board: BoardFacts
    analysis: SideAnalysis | None
    review: tuple[ReviewedMove, ...] | None = None

    @property
    def accuracy(self) -> float | None:
        return self.analysis.accuracy if self.analysis and self.review is not None else None

    def choice(self, ply: int) -> tuple[int, str] | None:
        """The position and the move of an early ply, counted from 1, which other games may share."""
        return (self.board.positions[ply - 1], self.game.moves[ply - 1]) if ply < len(self.board.positions) else None

    @property
    def decided_in(self) -> str:
        """The phase after which the winner stayed clearly ahead, by the engine or else in material.

        Without such a lead, it is the phase in which the game ended.
        """
        sign = (self.score == 1) - (self.score == 0)
        if self.analysis:
            ahead = [sign * score.cp >= _CLEAR_CP for score in self.analysis.scores]
        else:
            leads = [sign * (lead if self.white else -lead) for lead in self.board.material]
            ahead = [max(leads[ply : ply + 2]) >= _CLEAR_PAWNS for ply in range(len(leads))]  # a trade is no dip
        return self.board.phase_at(max((ply for ply, clear in enumerate(ahead) if not clear), default=0))


def judged(game: PlayerGame, number: int, moves: list[MoveLoss] | None) -> JudgedGame:
    """A change that is still to be assumed gets a customary K."""
    if game.assumed and game.change is None:
        rating, is_fide = game.rating or 0, game.game.venue == "board"
        k, _ = Rules("fide").k_for(max(round(rating), Scale.FIDE.floor)) if is_fide else Rules("elo").k_for(rating)
        game = replace(game, change=round(k * game.surplus, 1))
    board, known = board_facts_of(game.game), {field.name: getattr(game, field.name) for field in fields(game)}
    analysis = analysis_of(moves, board) if moves else None
    return JudgedGame(**known, opening=opening_of(game.game), number=number, board=board, analysis=analysis)


def reviewed(game: JudgedGame, moves: list[MoveLoss]) -> JudgedGame:
    return replace(game, analysis=analysis_of(moves, game.board), review=tuple(explain(game.game, moves)))
