"""`elometer analyze`."""

import dataclasses
from argparse import Namespace
from statistics import fmean

import chess

from elometer.cli import output
from elometer.cli.watching import watching
from elometer.engine.accuracy import label
from elometer.engine.losses import LOSS_CAP, MoveLoss
from elometer.errors import UsageError
from elometer.io import terminal
from elometer.io.outputs import STDOUT, Output, Outputs
from elometer.notes import plural
from elometer.play.analysis import AnalysedGame, Analysis, analyze
from elometer.views.annotated_pgn import annotated_pgn

STUDY_DEPTH = 12  # the depth that rates a player well would mark sound sacrifices as blunders


def run(args: Namespace) -> None:
    if args.pgn is not None and args.json:
        raise UsageError("choose --json or --pgn, not both")
    target = Outputs(args.files, args.force, args.json).optional(args.pgn, "annotated games")
    with watching("Analysing") as signs:
        analysis = analyze(
            args.files,
            player=args.player,
            depth=STUDY_DEPTH if args.depth is None and args.pgn else args.depth,
            jobs=args.jobs,
            engine=args.engine,
            search_decided=bool(args.pgn),
            commentary=bool(args.pgn),
            cache=not args.no_cache,
            **signs,
        )
    terminal.warn(analysis.warnings)
    if args.json:
        output.print_json({**vars(analysis), "games": [_fields(game) for game in analysis.games]})
    elif target:
        _write_pgn(analysis, target)
    else:
        for game in analysis.games:
            _show(game)
        output.say(
            f"{analysis.engine} at depth {analysis.depth}. Scores are pawns for the mover, and losses centipawns; "
            f"a move adds at most {LOSS_CAP} to the ACPL. A shallow search misjudges some moves: to study, "
            f"use --depth {STUDY_DEPTH} or more.",
            "dim",
        )
        output.list_skipped(analysis.skipped)


def _write_pgn(analysis: Analysis, target: Output) -> None:
    annotator = f"elometer with {analysis.engine} at depth {analysis.depth}"
    texts = (annotated_pgn(game.game, game.written, game.moves, annotator) for game in analysis.games)
    target.write(text.encode(errors="replace") for text in texts)
    if target.name == STDOUT:
        terminal.warn([skipped.message for skipped in analysis.skipped])
    else:
        output.say(f"Wrote {plural(len(analysis.games), 'game')} to {target.name}.")
        output.list_skipped(analysis.skipped)


def _fields(analysed: AnalysedGame) -> dict[str, object]:
    game = analysed.game
    moves = [{**dataclasses.asdict(move), "counted": move.counted} for move in analysed.moves]
    return {"index": game.index, "file": game.file, "white": game.white, "black": game.black, "moves": moves}


def _show(analysed: AnalysedGame) -> None:
    game, board = analysed.game, analysed.game.board()
    by_ply = {move.ply: move for move in analysed.moves}
    rows = []
    counted: dict[str, list[int]] = {"White": [], "Black": []}
    for ply, uci in enumerate(game.moves, 1):
        if move := by_ply.get(ply):
            rows.append(_row(board, move))
            if move.counted is not None:
                counted["White" if board.turn else "Black"].append(move.counted)
        board.push_uci(uci)
    output.say(f"{game.file}, game {game.index}: {game.white or '?'} - {game.black or '?'}, {game.result}", "bold")
    output.table((">Move", "Played", ">Score", "Best", ">Score", ">Loss", "Remark"), rows)
    averages = [f"{side} {fmean(own):.1f} over {plural(len(own), 'move')}" for side, own in counted.items() if own]
    output.say(f"ACPL: {', '.join(averages) or 'no move counts'}")
    output.say()


def _row(board: chess.Board, move: MoveLoss) -> tuple[object, ...]:
    def score(cp: int | None, mate: int | None) -> str | None:
        return f"#{mate}" if mate is not None else None if cp is None else f"{cp / 100:+.2f}"

    return (
        f"{board.fullmove_number}{'.  ' if board.turn else '...'}",
        board.san(chess.Move.from_uci(move.played)),
        score(move.played_cp, move.played_mate),
        move.best and board.san(chess.Move.from_uci(move.best)),
        score(move.best_cp, move.best_mate),
        move.loss,
        f"excluded: {move.excluded}" if move.excluded else label(move),
    )
