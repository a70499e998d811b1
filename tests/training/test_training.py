"""The whole training run, on a few hundred made-up games."""

import json
import random
import subprocess
import sys
from dataclasses import replace

import chess
import chess.pgn
import numpy as np
import pytest
import zstandard
from conftest import EXAMPLE, ROOT

pytest.importorskip("torch", reason="training needs the `training` extra")

import torch

from elometer import Scale, estimate
from elometer.strength import fitted
from elometer.strength.model import candidates, reference
from elometer.strength.model.book import Book
from elometer.strength.model.inputs import POLICY_PACE, inputs_of
from elometer.strength.model.policy import LEVELS, Policy
from elometer.strength.model.positions import positions_of
from training import network, policy, store
from training.dataset import Dataset
from training.features import Features, MaskedSides, moves_of
from training.optimise import optimise


def made_up_game(dice):
    board = chess.Board()
    while len(board.move_stack) < 24 and not board.is_game_over():
        board.push(dice.choice(list(board.legal_moves)))
    game = chess.pgn.Game.from_board(board)
    game.headers.update(Event="Rated Blitz game", Site="https://lichess.org/x", Date="2024.01.05", TimeControl="300+0")
    for colour, account in zip(("White", "Black"), dice.sample(range(150), 2), strict=True):
        game.headers.update({colour: f"account{account}", f"{colour}Elo": str(900 + 10 * account)})
    for ply, node in enumerate(game.mainline()):
        node.set_clock(300 - 3 * ply - dice.randrange(3))
    return f"{game}\n\n"


def train(folder, *flags):
    call = [sys.executable, "-m", "training", folder / "dump.pgn.zst", "--work", folder / "work", "--size", "tiny"]
    return subprocess.run([*call, "--out", folder / "out", *flags], cwd=ROOT, capture_output=True, text=True)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder, dice = tmp_path_factory.mktemp("training"), random.Random(1)
    (folder / "dump.pgn.zst").write_bytes(zstandard.compress("".join(made_up_game(dice) for _ in range(300)).encode()))
    reply = train(folder)
    assert reply.returncode == 0, reply.stderr
    return folder


def test_every_shipped_file_is_rebuilt_and_usable(trained, monkeypatch):
    assert sorted(path.name for path in (trained / "out").iterdir()) == sorted(p.name for p in fitted.SHIPPED.iterdir())
    shipped = estimate(EXAMPLE, method="instant").players[0].rating
    monkeypatch.setenv(fitted.VARIABLE, str(trained / "out"))
    players = [estimate(EXAMPLE, method=method, depth=2).players[0] for method in ("instant", "best", "acpl")]
    assert all(player.low < player.high for player in players) and players[0].rating != shipped


def test_a_second_run_resumes_and_gives_the_same_numbers(trained):
    before = {path.name: json.loads(path.read_text()) for path in (trained / "out").glob("*.json")}
    (trained / "work" / "network1.pt").unlink()
    reply = train(trained)
    assert "network1" in reply.stderr and "network0" not in reply.stderr and "made" not in reply.stderr
    assert {name: json.loads((trained / "out" / name).read_text()) for name in before} == before


def test_a_work_folder_is_not_shared_between_settings(trained):
    reply = train(trained, "--seed", "2")
    assert reply.returncode == 1 and "other games or settings" in reply.stderr


def test_no_side_of_a_held_out_account_is_fitted_on(trained):
    data = Dataset.of(store.load(trained / "work" / "corpus.npz"), 1)
    held = set(data.account[data.held_out])
    assert held and held.isdisjoint(data.account[~data.held_out])


@pytest.mark.parametrize(
    ("hidden", "changes"),
    [
        ({}, {}),
        ({"clocks": False}, {"clocks": None}),
        ({"control": False}, {"clocks": None, "time_control": None}),
        ({"placed": False}, {"other_pools": (Scale.CHESSCOM_BLITZ,)}),
        ({"placed": False, "control": False}, {"other_pools": (Scale.FIDE,), "clocks": None, "time_control": None}),
        ({"pool": 8}, {"pool": Scale.FIDE}),
        ({"moves": 7}, {}),
    ],
)
def test_numpy_runs_the_networks_as_torch_trained_them(trained, hidden, changes):
    work = trained / "work"
    data, in_book = Dataset.of(store.load(work / "corpus.npz"), 1), store.load(work / "book.npz")
    chooser, reader = policy.Policy(), network.Network(network.Settings()).eval()
    chooser.load_state_dict(torch.load(work / "policy.pt")[1])
    reader.load_state_dict(torch.load(work / "network0.pt")[1])
    choosing, weights = ({name: array.numpy() for name, array in net.state_dict().items()} for net in (chooser, reader))
    features, row = Features.build(data, choosing, in_book.pop("inputs"), work, 1), np.flatnonzero(data.held_out)[0]
    side = data.side(row)
    side = replace(side, moves=side.moves[: 2 * hidden.get("moves", 99)], **changes)
    positions, starts = positions_of([side])
    inputs = inputs_of([side], positions, starts, moves_of(Policy.of(choosing), positions), Book(**in_book))

    level = torch.full((len(inputs.clock),), float(LEVELS[0]))
    chances = chooser(candidates.describe(data.positions(row)[: len(level)]), POLICY_PACE, level).detach().numpy()
    assert 3 * inputs.moves.choice[:, 0] == pytest.approx(chances, abs=0.02)

    shown = MaskedSides.plain(data, np.array([row])).but(**hidden)
    assert features.batch(shown).context == pytest.approx(inputs.context)
    whole, phases, summary = (array[0] for array in network.outputs(reader, features, shown))
    weights["many.weight"] = np.linspace([0, 0.01], [0.01, 0], len(summary)).T
    weights["many.bias"] = np.zeros(2, np.float32)
    assert features.batch(shown).clock == pytest.approx(inputs.clock, abs=1e-4)
    ours = reference.view(weights, inputs)
    assert [*ours.whole, *ours.many] == pytest.approx([*whole, *weights["many.weight"] @ summary], abs=1e-3)
    assert ours.phases == pytest.approx(phases, abs=1e-3)


def test_interrupted_training_ends_with_the_same_weights(tmp_path):
    def run(name, stop_after=None):
        torch.manual_seed(0)
        line, rounds = torch.nn.Linear(2, 1), iter(range(9))

        def losses(dice):
            if next(rounds) == stop_after:
                raise KeyboardInterrupt
            yield 0.5, (line(torch.tensor(dice.random(2), dtype=torch.float32)) - torch.rand(1)).square().sum()

        optimise(line, losses, 4, 0.1, 0.0, 1, tmp_path / name)
        return line.weight.tolist()

    with pytest.raises(KeyboardInterrupt):
        run("broken.pt", stop_after=2)
    assert run("broken.pt") == run("whole.pt")
