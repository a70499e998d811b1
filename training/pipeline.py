"""The steps from rated games to fitted data, in order."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from elometer.engine.losses import DEFAULT_DEPTH, STEADY_DEPTH, MoveLoss
from elometer.engine.uci import Engine
from elometer.errors import InputError
from elometer.files import whole_file
from elometer.ratings.scales import POOLS
from elometer.strength import doubts, fitted
from elometer.strength.calibration import Calibration, Mix
from elometer.strength.engines import Factors, version_of
from elometer.strength.evidence import Evidence, gather
from elometer.strength.learned.inputs import engine_inputs
from elometer.strength.learned.layers import linear
from elometer.strength.learned.network import stack
from elometer.strength.learned.reader import Reader, verdict_of
from elometer.strength.methods import acpl_method, learned_method
from training import (
    calibrate,
    corpus,
    curve,
    engines,
    explain,
    features,
    machines,
    many_games,
    network,
    policy,
    searches,
    store,
)
from training.dataset import Dataset
from training.features import Features
from training.network import Settings
from training.optimise import weights_of
from training.store import Array, Arrays

LEAST_HELD_OUT = 20


@dataclass(frozen=True)
class Size:
    games: int = 1_000_000  # reading stops here, to keep within about 20 GB of memory
    searched_sides: int = 72_000
    curve_sides: int = 6000
    policy_sides: int = 640_000
    networks: int = 3
    network: Settings = Settings()  # noqa: RUF009 - frozen
    depth_sides: int = 800
    version_sides: int = 400
    machine_games: int = 100
    depths: tuple[int, ...] = (2, 4, 8, 10)


SIZES = {
    "full": Size(),
    "large": Size(
        searched_sides=400_000,
        curve_sides=30_000,
        policy_sides=3_000_000,
        networks=4,
        network=Settings(sides=8_000_000),
    ),
    "tiny": Size(2000, 300, 100, 100, 2, Settings(sides=1000), 20, 20, 2, (2,)),
}


def rebuild(
    games: Sequence[str], work: Path, out: Path, size: Size, seed: int, jobs: int, paths: Sequence[str]
) -> None:
    """`paths` are the engines, the reference first."""
    torch.set_num_threads(1)  # so that a seed gives the same weights on any number of cores
    versions = [_version(path) for path in paths]
    _claim(work, {"games": list(games), "size": asdict(size), "seed": seed, "engine": versions[0]})
    data = Dataset.of(corpus.build(games, work, seed, size.games, jobs))
    rows = searches.sample(data, size.searched_sides, seed)
    if (data.held_out & ~data.old)[rows].sum() < LEAST_HELD_OUT or data.held_out.all():
        raise InputError(f"{len(data)} sides of games are too few to hold some players out; a few hundred are needed")
    searched = searches.run(data, rows, paths[0], DEFAULT_DEPTH, work / "searches", jobs)
    policy_weights = policy.train(data, size.policy_sides, seed, work)
    inputs = Features.of(features.build(data, policy_weights, work, jobs), searched)
    networks = [
        network.train(data, inputs, size.network, seed + member, work / f"network{member}.pt")
        for member in range(size.networks)
    ]

    engine_play = machines.play(data, policy_weights, size.machine_games, paths[0], work, jobs)

    store.say("calibrating")
    members = [weights_of(member) | many_games.fit(member, data, inputs) for member in networks]
    tables: dict[str, dict[str, Any]] = {}
    checks: dict[str, Any] = {}
    calibrations = {}
    for method in ("instant", "best"):
        calibrations[method], checks[method] = _calibrate(
            data, inputs, networks, members, engine_play[method], method == "best"
        )
        tables[method] = asdict(calibrations[method])
    curve_rows = searches.sample_for_curve(data, rows, size.curve_sides)
    steady = searches.run(data, curve_rows, paths[0], STEADY_DEPTH, work / "curve", jobs)
    losses = {row: gather(data.side(row), steady.losses(place)) for place, row in enumerate(curve_rows.tolist())}
    fitted_curve = curve.fit(data, losses)
    tables["acpl"], tables["support"] = asdict(fitted_curve), _support(data)

    reader = Reader(policy_weights, stack(members), calibrations["best"].mix)

    def evidence(row: int, moves: Sequence[MoveLoss], factors: Factors) -> Evidence:
        own, side = inputs.inputs(row)[0], data.side(row)
        return gather(side, moves, reader.verdict(own, engine_inputs(moves, len(own.phase), factors), side.pool))

    probes = engines.probe_rows(data, rows, size.depth_sides, seed)
    by_depth = {
        depth: searches.run(data, probes, paths[0], depth, work / "depths" / str(depth), jobs)
        for depth in sorted({*size.depths, DEFAULT_DEPTH, STEADY_DEPTH})
    }
    by_version = {
        version: searches.run(
            data, probes[: size.version_sides], path, DEFAULT_DEPTH, work / "versions" / version, jobs
        )
        for version, path in zip(versions, paths, strict=True)
    }
    # Each method is set against the reference engine at the depth that it was fitted at.
    methods = {STEADY_DEPTH: acpl_method(fitted_curve), DEFAULT_DEPTH: learned_method("best", calibrations["best"])}
    tables["engines"] = {"reference": float(versions[0]), "depths": {}, "versions": {}}
    with threadpool_limits(1):
        for kind, runs in (("depths", by_depth), ("versions", by_version)):
            for key, run in runs.items():
                factors = engines.factors(by_depth[DEFAULT_DEPTH], run)
                entry = tables["engines"][kind][str(key)] = {"factors": list(factors)}
                for depth, own in methods.items():
                    entry[own.name], check = engines.compare(data, by_depth[depth], run, factors, evidence, own)
                    checks[f"{own.name}, {kind} {key}"] = check

    for name, table in tables.items():
        store.save_json(out / f"{name}.json", {"format": fitted.FORMAT, **table})
    _save_weights(out / "policy.npz", policy_weights)
    _save_weights(out / "networks.npz", {f"{i}/{k}": v for i, member in enumerate(members) for k, v in member.items()})
    store.save_json(work / "checks.json", checks)
    store.say(f"wrote the fitted data to {out}, and the checks on held-out players to {work / 'checks.json'}")


def _version(path: str) -> str:
    with Engine(path) as engine:
        if (version := version_of(engine.name)) is None:
            raise InputError(f"{path} is {engine.name!r}, not a released Stockfish")
        return f"{version:g}"


def _claim(work: Path, settings: dict[str, Any]) -> None:
    """Results made with other settings must not be taken for this run's."""
    path = work / "settings.json"
    if path.exists() and json.loads(path.read_bytes()) != json.loads(json.dumps(settings)):
        raise InputError(f"{work} holds a run with other games or settings (see {path}); choose an empty folder")
    store.save_json(path, settings)


def _calibrate(
    data: Dataset,
    inputs: Features,
    networks: Sequence[network.Network],
    members: Sequence[Arrays],
    engine_play: Array,
    engine: bool,
) -> tuple[Calibration, dict[str, Any]]:
    rows = np.flatnonzero(data.unseen & ~data.old & (inputs.searched | (not engine)))

    def ensemble(with_engine: bool) -> list[Array]:
        """As the product's `read` gives them, but many sides at a time."""
        outputs = []
        for member, weights in zip(networks, members, strict=True):
            whole, phases, summary = network.outputs(member, data, inputs, rows, with_engine)
            outputs.append((np.hstack([whole, linear(weights, "many", summary)]), phases))
        return [np.mean(parts, axis=0) for parts in zip(*outputs, strict=True)]

    whole, phases = ensemble(engine)
    plain = ensemble(False)[0] if engine else whole
    mix = Mix(calibrate.lead_weight(data, rows, whole), calibrate.engine_weight(data, rows, whole, plain) * engine)
    evidence = {}
    for place, row in enumerate(rows.tolist()):
        (own, scores), side = inputs.inputs(row), data.side(row)
        verdict = verdict_of(whole[place], phases[place], plain[place], mix, own, scores * engine, side.pool)
        evidence[row] = gather(side, None, verdict)
    found, checks = explain.fit(data, evidence, calibrate.fit(data, evidence, mix))
    machine, checks["flagged as engine play"] = machines.fit(data, evidence, engine_play)
    return replace(found, machine=machine), {**checks, "accuracy": calibrate.accuracy(data, evidence, found)}


def _support(data: Dataset) -> dict[str, list[int]]:
    """For each pool and band of ratings, the accounts that were fitted on."""

    def accounts(own: Array) -> list[int]:
        _, bands = np.unique([data.player[own], data.rating[own].astype(int) // doubts.SUPPORT_BAND], axis=1)
        return list(np.bincount(bands).tolist())

    return {pool.value: accounts((data.pool == i) & ~data.old & ~data.held_out) for i, pool in enumerate(POOLS)}


def _save_weights(path: Path, weights: Arrays) -> None:
    with whole_file(path) as file:
        np.savez_compressed(file, allow_pickle=False, format=np.array(fitted.FORMAT), **weights)
