"""`elometer convert`."""

from argparse import Namespace
from collections.abc import Sequence

from elometer.cli import output
from elometer.scales.conversion import Conversion, convert
from elometer.scales.scale import Scale, parse_scale
from elometer.views.formats import range_words


def run(args: Namespace) -> None:
    source = parse_scale(args.source)
    targets = [args.target] if args.target else [scale for scale in Scale if scale is not source]
    found = [convert(args.rating, source, target) for target in targets]
    if args.json:
        equivalents = {conversion.scale: conversion.rating for conversion in found}
        output.print_json({"rating": args.rating, "scale": source, "equivalents": equivalents, "conversions": found})
    else:
        output.say(f"{args.rating:g} at {source.label} is about", "bold")
        show(found)
        output.say("From ChessGoals' survey of players who have both ratings; the ranges hold nine in ten.", "dim")


def show(conversions: Sequence[Conversion]) -> None:
    def remark(found: Conversion) -> str | None:
        if found.rating <= found.scale.floor:
            return "or below: the scale starts here"
        return "extrapolated" if found.extrapolated else None

    rows = [(c.scale.label, c.rating, range_words(c.low, c.high, c.scale), remark(c)) for c in conversions]
    output.table(("", ">", ">", ""), rows, indent=2)
