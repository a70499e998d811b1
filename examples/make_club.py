"""Writes examples/club.pgn, from the root of the checkout: `python -m examples.make_club > examples/club.pgn`.

Nobody played these games. The shipped policy plays itself at each of its levels, as in scripts/make_example.py, and
the ratings in the tags are made up to go with the levels.
"""

from itertools import combinations

from scripts import make_example

RATINGS = (700, 1150, 1650, 2150)  # of each level
PLAYERS = 4  # at each level, who play each other with both colours

if __name__ == "__main__":
    pairs = [order for pair in combinations(range(PLAYERS), 2) for order in (pair, pair[::-1])]
    for make_example.LEVEL, rating in enumerate(RATINGS):
        for number, pair in enumerate(pairs):
            game = make_example.play(len(pairs) * make_example.LEVEL + number + 100)
            for colour, player in zip(("White", "Black"), pair, strict=True):
                game.headers[colour] = f"Simulated{PLAYERS * make_example.LEVEL + player + 1}"
                game.headers[f"{colour}Elo"] = str(rating + 50 * player - 75)
            print(game, end="\n\n")
