"""Clubs whose true ratings are known, as rows of a table."""

import datetime
import random

from elometer.ratings.systems.odds import chances

START = datetime.date(2025, 1, 7)


def result(dice, white, black):
    return dice.choices(("0-1", "1/2-1/2", "1-0"), chances(white + 25, black, "elo"))[0]


def season(strength, names, weeks, games_a_week=1, seed=0):
    """`strength` is a function of a name and the years since the start."""
    dice, rows = random.Random(seed), []
    for week in range(weeks):
        for _ in range(games_a_week):
            order = dice.sample(names, len(names))
            for white, black in zip(order[::2], order[1::2], strict=False):
                score = result(dice, strength(white, week / 52), strength(black, week / 52))
                rows.append((START + datetime.timedelta(weeks=week), white, black, score))
    return rows


def table(rows, header="date,white,black,result"):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def by_name(answer):
    return {player["name"]: player for player in answer["players"]}
