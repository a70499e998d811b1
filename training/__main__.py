"""The one command. Run it again after an interruption, and it goes on where it stopped."""

import argparse
import sys
from pathlib import Path

from elometer.engine.pool import required_engine
from elometer.errors import ElometerError
from elometer.parallel.executor import cores
from elometer.strength.fitted import SHIPPED
from training.pipeline import SIZES, rebuild


def main() -> int:
    parser = argparse.ArgumentParser(
        "python -m training", description="Rebuild elometer's fitted data from rated games."
    )
    parser.add_argument("games", nargs="+", metavar="FILE", help="rated PGN, plain or compressed, or a folder of it")
    parser.add_argument("--work", type=Path, required=True, help="a folder for the steps' results")
    parser.add_argument("--out", type=Path, default=SHIPPED, help="where the fitted data goes (default: the package)")
    parser.add_argument(
        "--size", choices=SIZES, default="full", help="full is what ships; tiny only shows that it runs"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=cores())
    parser.add_argument("--engine", metavar="PATH", help="the reference Stockfish")
    parser.add_argument(
        "--other-engine", action="append", default=[], metavar="PATH", help="another version to calibrate; repeatable"
    )
    args = parser.parse_args()
    try:
        engines = [required_engine(path) for path in (args.engine, *args.other_engine)]
        rebuild(args.games, args.work, args.out, SIZES[args.size], args.seed, args.jobs, engines)
    except ElometerError as error:
        print(f"training: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("training: interrupted; the same command goes on from here", file=sys.stderr)
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
