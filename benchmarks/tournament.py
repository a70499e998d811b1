"""How the time of `elometer tournament` grows with the rounds, on simulated events of 200 players."""

import random
import tempfile
import time
from pathlib import Path

from elometer.ratings.events.tournaments import TournamentRequest, rate_event
from elometer.scales.scale import expected_score

PLAYERS = 200
TITLES = ((2500, "GM"), (2400, "IM"), (2300, "FM"), (0, ""))
FEDERATIONS = ("GER",) * 6 + ("FRA", "NED", "POL", "IND")  # so many compatriots that the limits on them bite


def crosstable(rounds: int) -> str:
    """Players of like score meet, perhaps more than once."""
    dice = random.Random(0)
    ratings = [round(dice.gauss(2250, 200)) for _ in range(PLAYERS)]
    points, cells = [0.0] * PLAYERS, [list[str]() for _ in range(PLAYERS)]
    for _ in range(rounds):
        order = sorted(range(PLAYERS), key=lambda player: points[player] + dice.random())
        for white, black in zip(order[::2], order[1::2], strict=True):
            halves = sum(dice.random() < expected_score(ratings[white], ratings[black]) for _ in range(2))
            for player, other, colour, won in ((white, black, "w", halves), (black, white, "b", 2 - halves)):
                points[player] += won / 2
                cells[player].append(f"{other + 1}{colour}{'0=1'[won]}")
    lines = ["no,name,rating,title,federation," + ",".join(f"r{number + 1}" for number in range(rounds))]
    for player, rating in enumerate(ratings):
        title = next(title for least, title in TITLES if rating >= least)
        lines.append(
            f"{player + 1},P{player + 1},{rating},{title},{dice.choice(FEDERATIONS)},{','.join(cells[player])}"
        )
    return "\n".join(lines)


def seconds(rounds: int, played: int) -> float:
    """Of CPU, without Python's start: the least of three runs."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "event.csv")).write_text(crosstable(played))
        request, times = TournamentRequest(files=[path], rounds=rounds, format="swiss", exemption="none"), []
        for _ in range(3):
            start = time.process_time()
            rate_event(request)
            times.append(time.process_time() - start)
    return min(times)


if __name__ == "__main__":
    print("| event | rounds | seconds | ten times the rounds | ratio |\n| --- | --- | --- | --- | --- |")
    for rounds, played in ((9, 9), (13, 13), (20, 20), (9, 6)):
        short, long = seconds(rounds, played), seconds(10 * rounds, 10 * played)
        state = "finished" if played == rounds else "two thirds played"
        print(f"| {state} | {rounds} | {short:.2f} | {long:.2f} | {long / short:.1f} |", flush=True)
