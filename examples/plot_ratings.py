"""From a PGN file to a plot of estimated against real ratings. It needs pandas and matplotlib.

python examples/plot_ratings.py examples/club.pgn chesscom-rapid ratings.png
"""

import sys

import matplotlib.pyplot as plt

import elometer

pgn, pool, picture = sys.argv[1:]
chosen = {"pool": pool, "no_bots": True}  # a rating tag is on the scale of its game's pool

found = elometer.estimate(pgn, all_players=True, method="instant", scale=pool, **chosen)
sides = elometer.read_games(pgn, **chosen).to_pandas("sides")

# An estimate is of the strength at the latest games, so it is set against the latest tag.
judged = found.to_pandas("per_game")[["file", "index", "colour", "player"]].merge(sides.drop(columns="player"))
real = judged.sort_values("date", kind="stable", na_position="first").groupby("player")["elo"].last()
players = found.to_pandas().join(real, on="name").dropna(subset=["rating", "elo"])

figure, axes = plt.subplots(figsize=(6, 6), layout="constrained")
ranges = [players.rating - players.low, players.high - players.rating]
axes.errorbar(players.elo, players.rating, ranges, fmt="o", alpha=0.6, label="Estimate and 90% range")
axes.axline((players.elo.mean(),) * 2, slope=1, color="grey", linestyle="--", label="Equal")
axes.set(xlabel=f"Rating in the tags ({pool})", ylabel="Estimated from the moves")
axes.legend(loc="upper left")
figure.savefig(picture)
print(f"{len(players)} players, mean error {(players.rating - players.elo).abs().mean():.0f}")
