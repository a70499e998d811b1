"""`elometer norm`."""

import datetime
import os
from argparse import Namespace

from elometer.cli import output
from elometer.errors import InputError, UsageError
from elometer.events.attempts import national_exemption
from elometer.files import write_whole
from elometer.games.players import Census, key_of
from elometer.jobs.tournaments import check_event_flags, tournament
from elometer.ratings import fide_tables, limits, norm_rules, norms, shorthand
from elometer.ratings.norm_tests import Attempt, Person
from elometer.ratings.norms import Norm
from elometer.ratings.rounding import HALF
from elometer.report.event_pages import NOT_CHECKED, norm_sheet_html
from elometer.report.formats import points

MOST_TYPED_ROUNDS = 40


def run(args: Namespace) -> None:
    day = args.date or datetime.date.today()
    if not args.inputs:
        _show_table(9 if args.rounds is None else args.rounds, day, args)
        return
    extra: dict[str, object] = {}
    if all(
        (":" in word or word.lower() == "bye") and "\\" not in word and not os.path.exists(word) for word in args.inputs
    ):
        event, (player, found) = "Games as typed", _typed(args, day)
    else:
        if args.player is None:
            raise UsageError("say whose norm with --player NAME; `elometer tournament` checks everybody's")
        if args.federation or args.sex:
            raise UsageError("with a file, give the federation and the sex in a players' file (--players)")
        flags = ("date", "players", "event", "rounds", "format", "host", "exemption")
        table = tournament(args.inputs, **{flag: getattr(args, flag) for flag in flags})
        output.warn([*table.warnings, *(s.message for s in table.skipped if s.reason != "other-event")])
        keys = Census.of([own.name] for own in table.players).find(args.player)
        own, *namesakes = (own for own in table.players if key_of(own.name) in keys)
        if namesakes:
            raise InputError(
                f"several players are called {own.name}; `elometer tournament --json` has each one's norms"
            )
        event, day, player, found = (
            table.name,
            table.date,
            Person(own.name, own.rating, own.title, own.federation),
            own.norms,
        )
        extra = {"skipped": table.skipped, "warnings": table.warnings}
    wanted = [norm for norm in found if args.title in (None, norm.title)]
    if not wanted:
        raise UsageError(f"{args.title} is a title for women, and {player.name} is listed as a man")
    to_earn = [norm for norm in wanted if not norm.held] or wanted[:1]
    # The sheet is that of each norm achieved, or else of the nearest.
    nearest = min(to_earn, key=lambda norm: (norm.status == "missed", sum(not test.passed for test in norm.tests)))
    sheets = [norm for norm in to_earn if norm.status == "achieved"] or [nearest]
    if args.html:
        write_whole(args.html, norm_sheet_html(event, day, player, sheets), [*args.inputs, args.players])
    if args.json:
        output.print_json({"event": event, "date": day, "player": player, "norms": wanted, **extra})
        return
    output.say(f"{player.name}: {event}, under the rules of {day}", "bold")
    for norm in to_earn:
        _show_norm(norm, in_full=norm is sheets[0])
    output.notes([NOT_CHECKED])


def _typed(args: Namespace, day: datetime.date) -> tuple[Person, tuple[Norm, ...]]:
    rounds = shorthand.norm_rounds(args.inputs)
    total = max(norm_rules.LEAST_GAMES, len(rounds)) if args.rounds is None else args.rounds
    limits.within("the number of rounds", total, len(rounds), MOST_TYPED_ROUNDS)
    check_event_flags(args.format, args.exemption)
    player = Person(args.player or "You", None, "", args.federation, args.sex)
    if args.players:
        raise UsageError("--players goes with a file; typed games carry their own facts, as in 2450/GM/GER:1")
    national = national_exemption(args.federation, args.host and args.host.upper())
    exempt = {"national": national, "zonal": True, "none": False}.get(args.exemption)
    return player, norms.check_all(Attempt(player, rounds, total, day, args.format or "swiss", exempt))


def _show_norm(norm: Norm, in_full: bool) -> None:
    figures = f", average {norm.average_opponent}, performance {norm.performance}" if norm.performance else ""
    output.heading(f"{norm.title} norm: {norm.status} ({points(norm.score)} from {norm.games}{figures})")
    if in_full:
        rows = [
            (
                line.round,
                who.name,
                who.title,
                who.federation,
                who.rating,
                line.counted_rating,
                points(line.score),
                line.remark,
            )
            for line in norm.lines
            for who in [line.opponent or Person("")]
        ]
        output.table(
            (">Round", "Opponent", "Title", "Fed.", ">Rating", ">Counts as", ">Score", "Remark"), rows, indent=2
        )
        output.say()
    shown = norm.tests if in_full and norm.status != "possible" else ()
    for test in shown:
        output.say(f"{'pass' if test.passed else 'open' if test.passed is None else 'FAIL'}  {test.text}", indent=2)
    for reason in (reason for reason in norm.reasons if all(reason != test.text for test in shown)):
        output.say(reason, indent=2)
    if norm.needs:
        ways = [
            (f"{points(need.score)} from the next {need.games}", f"{need.average} or more", need.dropped or None)
            for need in norm.needs
        ]
        output.table(
            (">Still needed", "Against an average of", ">Wins dropped" * any(way[2] for way in ways)), ways, indent=2
        )
    elif norm.status == "possible":
        output.say("It depends on which opponents come, and on which games can then be dropped.", indent=2)
    if norm.counts_as:
        output.say(f"It counts as {norm.counts_as} games towards the title.", indent=2)
    for note in norm.notes:
        output.say(note, "dim", indent=2)


def _show_table(games: int, day: datetime.date, args: Namespace) -> None:
    limits.within("the number of rounds", games, *norm_rules.TABLE_ROUNDS)
    if args.html or args.player:
        raise UsageError("give the event's file, or its games, to check a norm")
    rows, mix = norm_rules.table(games, day), norm_rules.Mix.of(games)
    if args.json:
        output.print_json(
            {"games": games, "date": day, "standards": norm_rules.standards(day), "mix": mix, "table": rows}
        )
        return
    titles = [title for title in norm_rules.TITLES if args.title in (None, title)]
    output.say(f"Least average of opponents for a norm in {games} games, under the rules of {day}", "bold")
    cells = ((points(row.score), f"{row.percent}%", *(row.least_average[title] for title in titles)) for row in rows)
    output.table((">Score", ">", *(f">{title}" for title in titles)), cells, indent=2)
    notes = [
        f"The opponents must include {mix.title_holders} title-holders, {mix.high_titles} of them with the title "
        f"sought or a higher one, and two foreign federations. At most {mix.most_own_federation} may be from your own "
        f"federation, and {mix.most_one_federation} from any one.",
        f"Tables from {'before' if day >= norm_rules.ONE_POINT_LOWER else 'since'} 1 July 2009 differ by one point.",
    ]
    if games < norm_rules.LEAST_GAMES:
        notes.append(
            "Fewer than nine games count only in certain team championships and cups, or with a forfeit or bye."
        )
    if fide_tables.percentage(rows[-1].score - HALF, games) == 35:
        notes.append(
            f"{points(rows[-1].score - HALF)} rounds to 35% but is below it, and is taken to fail; this is unconfirmed."
        )
    output.notes(notes)
