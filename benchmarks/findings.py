"""How often findings are false, and how often a planted weakness is found: python benchmarks/findings.py [HISTORIES]"""

import sys

from histories import PLACES, claims, finds, history

if __name__ == "__main__":
    seeds = range(10_000, 10_000 + int([*sys.argv, "500"][1]))  # the tests use others
    for games in (40, 150, 500, 2000):
        false = sum(bool(claims(history(seed, games))) for seed in seeds)
        print(f"no weakness, {games} games: {false / len(seeds):.1%} of reports claim one")
    for place in PLACES:
        found = sum(finds(seed, place) for seed in seeds)
        print(f"200 points in 100 of 500 games, by {place}: found in {found / len(seeds):.1%}")
