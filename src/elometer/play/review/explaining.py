"""Says of each move what it allowed or missed. Every sentence is made from the facts of the engine's two lines."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import chess

from elometer.engine import accuracy
from elometer.engine.accuracy import Label, Score
from elometer.engine.labels import LONGEST_MATE
from elometer.engine.losses import MoveLoss
from elometer.games.model import Game
from elometer.notes import Note
from elometer.play.review.motifs import Man, Tactic, material, tactic_of
from elometer.play.review.side_analysis import WINNING_CP

LARGE_LOSS = 200  # centipawns, which may cost no winning chances in a game that is decided
_BETTER_CP = 100
_STANDINGS = ("lost", "worse", "level", "better", "winning")


@dataclass(frozen=True, slots=True)
class ReviewedMove:
    """The scores are the mover's, and `cost` is in win percent. `line` follows the move, and `best_line` the best.

    `lost` is the material that the move gives away and `missed` what the best would have won, in pawns.
    `at_once` is whether the reply takes a piece for that.
    """

    ply: int
    move_number: str
    played: str
    played_san: str
    best: str
    best_san: str
    label: Label | None
    before: Score
    after: Score
    cost: float
    line: tuple[str, ...]
    best_line: tuple[str, ...]
    allows: tuple[str, ...] = ()
    misses: tuple[str, ...] = ()
    text: Note | None = None
    lost: int = 0
    missed: int = 0
    at_once: bool = False

    @property
    def white(self) -> bool:
        return not self.move_number.endswith("...")

    @property
    def detail(self) -> str:
        """The text, but for the name of the better move."""
        return " ".join(note for note in self.text.values["notes"] if note.kind != "review.better") if self.text else ""

    def summary(self) -> dict[str, Any]:
        found = {name: getattr(self, name) for name in self.__slots__ if name not in ("lost", "missed", "at_once")}
        return found | {"before": self.before._asdict(), "after": self.after._asdict()}


def standing(score: Score) -> int:
    """From -2 for a lost position to 2 for a winning one."""
    return ((abs(score.cp) >= _BETTER_CP) + (abs(score.cp) >= WINNING_CP)) * (1 if score.cp > 0 else -1)


def in_words(score: Score) -> str:
    return _STANDINGS[standing(score) + 2]


def move_number(board: chess.Board) -> str:
    return f"{board.fullmove_number}{'.' if board.turn else '...'}"


def numbered(board: chess.Board, moves: Iterable[chess.Move]) -> str:
    board, words = board.copy(stack=False), list[str]()
    for move in moves:
        words.append((move_number(board) if board.turn or not words else "") + board.san_and_push(move))
    return " ".join(words)


def explain(game: Game, losses: Iterable[MoveLoss]) -> Iterator[ReviewedMove]:
    board, by_ply = game.board(), {loss.ply: loss for loss in losses}
    for ply, move in enumerate(map(chess.Move.from_uci, game.moves[: max(by_ply, default=0)]), 1):
        if (loss := by_ply.get(ply)) and loss.best and (scores := accuracy.scores(loss)):
            yield _explain(board, loss, move, chess.Move.from_uci(loss.best), *scores)
        board.push(move)


def _explain(
    board: chess.Board, loss: MoveLoss, played: chess.Move, best: chess.Move, before: Score, after: Score
) -> ReviewedMove:
    label, (reached, line) = accuracy.label(loss), _after(board, played, loss.line)
    best_line = line if best == played else _after(board, best, loss.best_line)[1]
    is_mated, could_mate = -LONGEST_MATE <= (after.mate or 0) < 0, 0 < (before.mate or 0) <= LONGEST_MATE
    is_error = label is not None or (loss.loss or 0) >= LARGE_LOSS or (could_mate and after.mate is None)
    facts: dict[str, Any] = {}
    if is_error or is_mated:
        threat = tactic_of(reached, line, material(board, reached.turn), is_mated)
        chance = tactic_of(board, [best, *best_line], material(board, board.turn), could_mate)
        allowed = threat if is_mated or (threat.gain > 0 and not threat.mates) else None
        wins_more = chance.gain > max(0, -threat.gain) and not (chance.mates or (allowed and chance.moves[1:]))
        missed = chance if is_error and (could_mate or wins_more) else None
        said = [describe("allows", reached, allowed, after.mate)] if allowed else []
        if is_mated and -LONGEST_MATE <= (before.mate or 0) < 0:
            said = [Note("review.mate-anyway", line=numbered(reached, threat.moves))]
        elif missed:
            said += [Note("review.stalemate")] * reached.is_stalemate()
            said.append(describe("misses", board, missed, before.mate))
        else:
            said += [
                *([] if allowed else [_change(reached, before, after)]),
                Note("review.better", move=numbered(board, [best])),
            ]
        facts = {
            "allows": _names(allowed),
            "misses": _names(missed),
            "text": Note("review.several", notes=said) if label or allowed or missed else None,
            "lost": allowed.gain if allowed else 0,
            "missed": missed.gain if missed else 0,
            "at_once": bool(allowed and len(allowed.moves) == 1 and allowed.gain > 1),
        }
    moves = played.uci(), board.san(played), best.uci(), board.san(best)
    lines = (tuple(move.uci() for move in some) for some in (line, best_line))
    return ReviewedMove(
        loss.ply,
        move_number(board),
        *moves,
        label,
        before,
        after,
        round(accuracy.cost(loss), 1),
        next(lines),
        next(lines),
        **facts,
    )


def _after(board: chess.Board, move: chess.Move, line: str) -> tuple[chess.Board, Sequence[chess.Move]]:
    """The position after the move, and as much of the engine's line as is legal there."""
    reached = board.copy(stack=False)
    reached.push(move)
    walk = reached.copy(stack=False)
    try:
        for uci in line.split():
            walk.push_uci(uci)
    except ValueError:
        pass
    return reached, walk.move_stack


def _names(tactic: Tactic | None) -> tuple[str, ...]:
    return tuple(motif.name for motif in tactic.motifs) if tactic else ()


def describe(verb: str, board: chess.Board, tactic: Tactic, mate: int | None = None) -> Note:
    """`verb` is `allows` or `misses`."""
    line, names = numbered(board, tactic.moves if tactic.mates else tactic.shown), _names(tactic)
    if tactic.mates:
        where = Note("review.back-rank") if "back-rank" in names else None
        return Note(f"review.mate-{verb}", moves=abs(mate or 1), where=where, line=line)
    worth = worth_of(tactic)
    if not tactic.motifs:
        return Note(f"review.material-{verb}", worth=worth, line=line)
    motif = tactic.motifs[0]
    if motif.name == "hanging-piece":
        return Note(f"review.hanging-{verb}", man=_man(motif.men[0]), line=numbered(board, tactic.moves[:1]))
    made = numbered(board, tactic.moves[: motif.place + 1]).split()
    move = Note("review.after", line=" ".join(made[:-1]), move=made[-1]) if made[1:] else made[0]
    what = Note(f"review.motif-{motif.name}", move=move, first=_man(motif.men[0]), last=_man(motif.men[-1]))
    return Note(f"review.tactic-{verb}", what=what, worth=worth, line=line)


def worth_of(tactic: Tactic) -> Note:
    return Note("review.pawn") if tactic.gain == 1 else Note("review.pawns", pawns=tactic.gain)


def _man(man: Man) -> Note:
    kind = "review.king" if man.kind == chess.KING else "review.man"
    return Note(kind, name=chess.piece_name(man.kind), square=chess.square_name(man.square))


def _change(reached: chess.Board, before: Score, after: Score) -> Note:
    if reached.is_stalemate():
        return Note("review.stalemate")
    if before.mate and before.cp > 0 and standing(after) == 2:
        return Note("review.long-mate-missed")
    if after.mate and after.cp < 0:
        return Note("review.long-mate-allowed")
    if standing(before) != standing(after):
        return Note("review.turns", before=in_words(before), after=in_words(after))
    return Note(
        "review.less-ahead" if standing(after) > 0 else "review.more-behind" if standing(after) else "review.slips"
    )
