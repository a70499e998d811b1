"""`allows` against the motifs of real mistakes, from a CSV with the columns `fen`, `mistake` and `motifs`."""

import argparse
import csv
import tempfile
from pathlib import Path

from elometer.play.requests import ReviewRequest
from elometer.play.review.motifs import MOTIFS
from elometer.play.review.reviewing import review

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument(
        "--half", type=int, choices=(0, 1), default=1, help="every second row; the rules were made on 0"
    )
    args = parser.parse_args()
    rows = list(csv.DictReader(args.table.read_text().splitlines()))[args.half :: 2]
    with tempfile.TemporaryDirectory() as folder:
        games = (f'[Round "{n}"]\n[FEN "{row["fen"]}"]\n\n{row["mistake"]} *\n\n' for n, row in enumerate(rows))
        Path(folder, "a.pgn").write_text("".join(games))
        found = review(ReviewRequest(files=[folder]))
    pairs = [(game.moves[0].allows, row["motifs"].split()) for game, row in zip(found.games, rows, strict=True)]
    scores = {}
    for motif in MOTIFS:
        named, meant = (sum(motif in pair[side] for pair in pairs) for side in (0, 1))
        scores[motif] = 2 * sum(motif in ours and motif in theirs for ours, theirs in pairs) / (named + meant)
        print(f"{motif}: F1 {scores[motif]:.2f}; {meant} rows have it, and it is named in {named}")
    del scores["trapped-piece"]
    print(f"mean without trapped-piece: {sum(scores.values()) / len(scores):.3f}")
