"""Whole games, explained: the errors, the course of the game, and where it turned."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from elometer.engine.accuracy import Score
from elometer.engine.labels import LABEL_DEPTH
from elometer.engine.losses import MoveLoss
from elometer.engine.searches import LABELS
from elometer.errors import InputError
from elometer.games import chronology
from elometer.games.model import Game, Skipped
from elometer.games.pgn.commentary import CommentedGame
from elometer.games.reader import Log
from elometer.notes import Note
from elometer.play.analysis import keep_commentary, search_games
from elometer.play.pipeline import Progress, open_pipeline
from elometer.play.requests import ReviewRequest
from elometer.play.review.board_facts import BoardFacts, board_facts_of
from elometer.play.review.explaining import ReviewedMove, explain, standing
from elometer.play.review.side_analysis import analysis_of
from elometer.players.collection import Downloading, open_collection
from elometer.players.openings import known_plies, opening_of
from elometer.players.request import Filters
from elometer.players.roster import key_of
from elometer.players.selection import Seat, nothing_left
from elometer.sites.fetching import RECENT

MOST_TURNING_POINTS = 3
_FEW = 10  # of an account's games, among which the latest one of standard chess is looked for
_COLOURS = {True: "white", False: "black"}


@dataclass(frozen=True)
class ReviewedGame:
    """`scores` are White's, at the start and after each ply. `white` is the side from which to look at the board."""

    game: Game
    board: BoardFacts
    white: bool
    moves: tuple[ReviewedMove, ...]
    scores: tuple[Score, ...]
    accuracy: dict[str, float | None]
    written: CommentedGame | None = field(default=None, repr=False)

    @property
    def turning_points(self) -> list[ReviewedMove]:
        """The costliest errors that changed who stood better, or by how much, in the order of the game."""
        turns = [m for m in self.moves if m.label in ("mistake", "blunder") and standing(m.before) != standing(m.after)]
        return sorted(sorted(turns, key=lambda move: -move.cost)[:MOST_TURNING_POINTS], key=lambda move: move.ply)

    @property
    def opening(self) -> dict[str, Any] | None:
        """`left_at` is the ply after the last position that has a name."""
        if self.game.fen or not self.game.moves:
            return None
        opening, known = opening_of(self.game), known_plies(self.game)
        name = opening.line or opening.family
        if known == len(self.game.moves):
            return {"name": name, "left_at": None, "text": Note("review.in-book", name=name)}
        move = f"{known // 2 + 1}{'...' if known % 2 else '.'}{self.board.san[known]}"
        return {"name": name, "left_at": known + 1, "text": Note("review.left-book", name=name, move=move)}

    def counts(self, colour: str) -> dict[str, int]:
        labels = [move.label for move in self.moves if _COLOURS[move.white] == colour]
        return {label: labels.count(label) for label in ("inaccuracy", "mistake", "blunder")}

    def summary(self) -> dict[str, Any]:
        return {
            **{name: getattr(self.game, name) for name in ("index", "file", "white", "black", "result", "date")},
            **{name: getattr(self, name) for name in ("opening", "accuracy", "moves")},
            "labels": {colour: self.counts(colour) for colour in self.accuracy},
            "turning_points": [move.ply for move in self.turning_points],
            "scores": [score._asdict() for score in self.scores],
        }


@dataclass(frozen=True)
class Review:
    games: tuple[ReviewedGame, ...]
    skipped: tuple[Skipped, ...]
    warnings: tuple[Note, ...]
    engine: str
    depth: int


def review(
    request: ReviewRequest,
    progress: Progress | None = None,
    downloading: Downloading | None = None,
    every_game: bool = False,
) -> Review:
    """With `every_game`, an account is a player and all their recent games, as in `analyze`."""
    log, depth = Log(), request.depth or LABEL_DEPTH
    wants_many = every_game or request.game or request.player or request.as_a(Filters).in_force()
    with (
        open_collection(request, log, downloading, RECENT if wants_many else _FEW) as collection,
        open_pipeline(request, log.warnings.append, progress) as pipeline,
    ):
        players, engine = collection.named(), pipeline.start_engine()
        selection = collection.select(players or None, expect_others=True)
        written = keep_commentary(selection, collection) if request.commentary else {}
        seats: Iterable[Seat] = selection.seats()
        pipeline.expect(sum(player.games for player in players) or 2 * collection.roster.games)
        if request.game or (collection.accounts and not every_game):
            seats = _numbered(seats, request.game, log) if request.game else _latest(seats, log)
            if not (request.player or every_game or request.colour):
                seats = [
                    Seat(0, game, white)
                    for game in {id(s.game): s.game for s in seats}.values()
                    for white in (True, False)
                ]
            pipeline.expect(len(seats))
        holders = {key for player in players for key, _ in player.keys}
        games = tuple(
            _reviewed(game, sides, key_of(game.black or "") not in holders, written.get((game.file, game.index)))
            for game, sides in search_games(seats, pipeline, LABELS, depth, log)
        )
    if not games:
        raise nothing_left(log.skipped)
    return Review(games, log.in_order(), tuple(log.warnings), engine, depth)


def _numbered(seats: Iterable[Seat], index: int, log: Log) -> list[Seat]:
    chosen = [seat for seat in seats if seat.game.index == index]
    log.skipped[:] = [skipped for skipped in log.skipped if skipped.index in (0, index)]
    if not chosen:
        raise nothing_left(log.skipped) if log.skipped else InputError(Note("review.no-such-game", "game", index=index))
    return chosen


def _latest(seats: Iterable[Seat], log: Log) -> list[Seat]:
    ordered = chronology.in_order(list(seats), lambda s: chronology.played_at(s.game.date, s.game.venue, s.game.tags))
    log.warnings[:] = [note for note in log.warnings if note.kind != "fetch.recent-only"]
    return [seat for seat in ordered if len(seat.game.moves) > 1][-1:] or ordered[-1:]


def _reviewed(
    game: Game, sides: dict[bool, list[MoveLoss]], white: bool, written: CommentedGame | None
) -> ReviewedGame:
    board = board_facts_of(game)
    analyses = {side: analysis_of(moves, board) for side, moves in sides.items()}
    scores = [score if side else score.turned() for side in list(sides)[:1] for score in analyses[side].scores]
    searched = [(side, move) for side, analysis in analyses.items() for move in analysis.moves]
    for side, move in sorted(searched, key=lambda pair: pair[1].depth):
        for ply in (move.ply - 1, move.ply):  # the deeper search of a position has the last word
            scores[ply] = analyses[side].scores[ply] if side else analyses[side].scores[ply].turned()
    accuracy = {_COLOURS[side]: None if a.accuracy is None else round(a.accuracy, 1) for side, a in analyses.items()}
    moves = tuple(explain(game, chain(*sides.values())))
    return ReviewedGame(
        game, board, white if len(sides) > 1 else True in sides, moves, tuple(scores), accuracy, written
    )
