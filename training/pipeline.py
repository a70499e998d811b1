"""The steps from rated games to fitted data, in order."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from elometer.engine.labels import LABEL_DEPTH
from elometer.engine.losses import DEFAULT_DEPTH, MoveLoss, default_depth, version_of
from elometer.engine.uci import Engine
from elometer.games.model import Side
from elometer.io.files import whole_file
from elometer.play.requests import SearchRequest
from elometer.scales.scale import POOLS
from elometer.strength import caveats, fitted
from elometer.strength.calibration import Calibration
from elometer.strength.engines import Factors
from elometer.strength.evidence import Evidence, gather
from elometer.strength.methods import Method, acpl_method, learned_method
from elometer.strength.model.inference import Model
from elometer.strength.model.network import Outputs
from training import (
    book,
    calibrate,
    corpus,
    coverage,
    curve,
    drift,
    engines,
    explain,
    machines,
    many_games,
    mix,
    network,
    peers,
    policy,
    ranking,
    samples,
    searches,
    store,
)
from training.dataset import Dataset
from training.features import Features
from training.network import Settings
from training.optimise import weights_of
from training.samples import Sample
from training.searches import Searches
from training.store import Array, Arrays

LEAST_HELD_OUT = 20


@dataclass(frozen=True)
class Size:
    games: int = 1_000_000  # reading stops here, to keep within about 20 GB of memory
    searched_sides: int = 24_000
    policy_sides: int = 640_000
    networks: int = 3
    network: Settings = Settings()  # noqa: RUF009 - frozen
    version_sides: int = 600
    depth_sides: int = 240
    machine_games: int = 100
    depths: tuple[int, ...] = (2, 4, 6, 8, 10)
    peer_sides: int = peers.SIDES
    label_depth: int = LABEL_DEPTH
    ranking_steps: int = ranking.STEPS
    ranking_bags: int = ranking.BAGS


SIZES = {
    "full": Size(),
    "large": Size(searched_sides=100_000, policy_sides=3_000_000, networks=4, network=Settings(sides=8_000_000)),
    "tiny": Size(2000, 300, 100, 2, Settings(sides=1000), 20, 20, 2, (2,), 30, 7, 2, 2),
}


def rebuild(
    games: Sequence[str], work: Path, out: Path, size: Size, seed: int, jobs: int, paths: Sequence[str]
) -> None:
    """`paths` are the engines, the reference first."""
    torch.set_num_threads(1)  # so that a seed gives the same weights on any number of cores
    names = list(map(_name, paths))
    _claim(
        work, {"games": list(games), "size": asdict(size), "seed": seed, "engine": names[0], "format": fitted.FORMAT}
    )
    data = Dataset.of(corpus.build(games, work, seed, size.games, jobs), seed)
    if data.held_out.sum() < LEAST_HELD_OUT or data.held_out.all():
        raise SystemExit(
            f"training: {len(data)} sides of games are too few to hold some players out; a few hundred are needed"
        )
    rows = searches.sample(data, size.searched_sides, seed)
    searched = searches.run(data, rows, paths[0], default_depth(names[0]), work / "searches", jobs)
    policy_weights = _halved(policy.train(data, size.policy_sides, seed, work))
    opening_book, in_book = book.build(data, work)
    features = Features.build(data, policy_weights, in_book, work, jobs)
    networks = [
        network.train(features, size.network, seed + member, work / f"network{member}.pt")
        for member in range(size.networks)
    ]
    engine_play = machines.play(data, policy_weights, size.machine_games, paths[0], work, jobs)

    store.say("calibrating")
    members = [
        _halved(weights_of(member) | store.kept(work / f"many{i}.npz", many_games.fit, member, features))
        for i, member in enumerate(networks)
    ]
    lead, instant = _samples(features, list(zip(networks, members, strict=True)), rows, work)
    plain = {
        name: [sample.among(rows) for sample in some if np.isin(sample.shown.rows, rows).any()]
        for name, some in instant.items()
    }
    terms = {name: [samples.score_terms(features, sample, searched) for sample in some] for name, some in plain.items()}
    scores = mix.score_weights(plain["placed"], [array for some in terms.values() for array in some])
    best = {
        name: [samples.with_engine(*pair, scores) for pair in zip(plain[name], terms[name], strict=True)]
        for name in plain
    }
    fits = {"instant": calibrate.fit(instant)}
    fits["best"] = calibrate.moved(fits["instant"], *(calibrate.fit(some, restrained=False) for some in (plain, best)))

    tables: dict[str, dict[str, Any]] = {"mix": {"lead": lead, "scores": scores.tolist()}, "support": _support(data)}
    checks: dict[str, Any] = {}
    for name, sample, run in (("instant", instant["placed"][0], None), ("best", best["placed"][0], searched)):
        evidence = samples.evidence(features, sample, run)
        fits[name], checks[name] = _explained(data, evidence, fits[name], engine_play[name])
        tables[name], method = asdict(fits[name]), learned_method(name, fits[name])
        if name == "instant":
            kinds = (("online", True), ("board", False))
            tables["drift"] = {kind: drift.fit(data, evidence, method, online)._asdict() for kind, online in kinds}
            searched_only = {row: evidence[row] for row in rows.tolist()}
            checks["instant, on the searched sides"] = coverage.accuracy(data, searched_only, method)
    losses = {row: game for row in rows.tolist() if (game := gather(data.side(row), searched.of(row))).counted}
    fitted_curve = curve.fit(data, losses)
    tables["acpl"], checks["acpl"] = asdict(fitted_curve), coverage.accuracy(data, losses, acpl_method(fitted_curve))

    reader = Model(opening_book, policy_weights, members, lead, scores)
    methods = (acpl_method(fitted_curve), learned_method("best", fits["best"]))
    probes = engines.probe_rows(data, rows, size.version_sides, seed)
    depth = default_depth(names[0])
    runs = {("depths", str(depth)): searched.among(probes), ("versions", _version(names[0])): searched.among(probes)}
    for other in set(size.depths) - {depth}:
        some = probes[: size.depth_sides]
        runs["depths", str(other)] = searches.run(data, some, paths[0], other, work / "depths" / str(other), jobs)
    for version, path in zip(map(_version, names[1:]), paths[1:], strict=True):
        runs["versions", version] = searches.run(data, probes, path, DEFAULT_DEPTH, work / "versions" / version, jobs)
    tables["engines"], checks["engines"] = _adjustments(data, reader, methods, searched, runs)
    tables["engines"]["reference"] = version_of(names[0])

    request = SearchRequest(engine=paths[0], depth=size.label_depth, jobs=jobs)
    tables["peers"] = peers.fit(games, request, size.peer_sides, seed, size.games)

    judge = partial(_judged, reader, factors=Factors())
    rated, plain_method = (
        list(ranking.judged_games(games, judge, seed, size.games)),
        learned_method("instant", fits["instant"]),
    )
    settings, checks["rank"] = ranking.fit(rated, plain_method, size.ranking_steps)
    shift = ranking.engine_shift(rated, games, judge, (plain_method, methods[1]), paths[0], size.ranking_bags)
    tables["rank"] = settings._replace(engine_shift=shift)._asdict()

    for name, table in tables.items():
        store.save_json(out / f"{name}.json", {"format": fitted.FORMAT, **table})
    _save_weights(out / "book.npz", opening_book._asdict())
    _save_weights(out / "policy.npz", policy_weights)
    _save_weights(out / "networks.npz", {f"{i}/{k}": v for i, member in enumerate(members) for k, v in member.items()})
    store.save_json(work / "checks.json", checks)
    store.say(f"wrote the fitted data to {out}, and the checks on held-out players to {work / 'checks.json'}")


def _name(path: str) -> str:
    with Engine(path) as engine:
        if version_of(engine.name) is None:
            raise SystemExit(f"training: {path} is {engine.name!r}, not a released Stockfish")
        return engine.name


def _version(name: str) -> str:
    return f"{version_of(name):g}"


def _claim(work: Path, settings: dict[str, Any]) -> None:
    """Results made with other settings must not be taken for this run's."""
    path = work / "settings.json"
    if path.exists() and json.loads(path.read_bytes()) != json.loads(json.dumps(settings)):
        raise SystemExit(
            f"training: {work} holds a run with other games or settings (see {path}); choose an empty folder"
        )
    store.save_json(path, settings)


def _samples(
    features: Features, members: Sequence[tuple[network.Network, Arrays]], probes: Array, work: Path
) -> tuple[float, dict[str, list[Sample]]]:
    """The weight of the lead, and the samples of each setting."""
    views = samples.views(features.data, probes)
    outputs = {
        name: [
            Outputs(**store.kept(work / "outputs" / f"{name}{i}.npz", samples.outputs, members, features, shown))
            for i, shown in enumerate(some)
        ]
        for name, some in views.items()
    }
    lead = mix.lead_weight(features.data, views["placed"][0].rows, outputs["placed"][0].whole)
    return lead, {
        name: [samples.sample_of(features, *pair, lead) for pair in zip(views[name], outputs[name], strict=True)]
        for name in views
    }


def _explained(
    data: Dataset, evidence: dict[int, Evidence], fit: Calibration, engine_play: Array
) -> tuple[Calibration, dict[str, Any]]:
    found, checks = explain.fit(data, evidence, fit)
    machine, checks["flagged as engine play"] = machines.fit(data, evidence, engine_play)
    checks["accuracy"] = coverage.accuracy(data, evidence, learned_method("", found))
    return replace(found, machine=machine), checks


def _judged(
    reader: Model, sides: Sequence[Side], losses: Sequence[Sequence[MoveLoss] | None], factors: Factors
) -> list[Evidence]:
    return list(map(gather, sides, losses, reader.read_each(sides, losses, factors)))


def _adjustments(
    data: Dataset, reader: Model, methods: Sequence[Method], reference: Searches, runs: dict[tuple[str, str], Searches]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The table of other depths and versions, and how far their estimates stay from the reference's."""
    judge = partial(_judged, reader)
    table: dict[str, Any] = {"depths": {}, "versions": {}}
    checks = {}
    with threadpool_limits(1):
        for (kind, key), run in sorted(runs.items()):
            factors = engines.factors(reference, run)
            entry = table[kind][key] = {"factors": list(factors)}
            for method in methods:
                entry[method.name], checks[f"{method.name}, {kind} {key}"] = engines.compare(
                    data, reference, run, factors, judge, method
                )
    return table, checks


def _support(data: Dataset) -> dict[str, list[int]]:
    """For each pool and band of ratings, the accounts that were fitted on."""

    def accounts(chosen: Array) -> list[int]:
        _, bands = np.unique([data.player[chosen], data.rating[chosen].astype(int) // caveats.SUPPORT_BAND], axis=1)
        return list(np.bincount(bands).tolist())

    return {pool.value: accounts((data.pool == i) & ~data.old & ~data.held_out) for i, pool in enumerate(POOLS)}


def _halved(weights: Arrays) -> Arrays:
    """Rounded as they will be saved."""
    return {name: array.astype(np.float16).astype(np.float32) for name, array in weights.items()}


def _save_weights(path: Path, weights: Arrays) -> None:
    small = {name: array.astype(np.float16) if array.dtype.kind == "f" else array for name, array in weights.items()}
    with whole_file(path) as file:
        np.savez_compressed(file, allow_pickle=False, format=np.array(fitted.FORMAT), **small)
