"""`elometer match`."""

from argparse import Namespace

from elometer.cli import output
from elometer.ratings.calculator import team_match
from elometer.ratings.calculator.team_match import Team
from elometer.ratings.systems.dispatch import Rules
from elometer.views.formats import chance, figure, points, signed


def run(args: Namespace) -> None:
    match = team_match.play(list(map(team_match.read_board, args.boards)), Rules.from_flags(vars(args)))
    if args.json:
        output.print_json(match)
        return
    for label, odds in (("Before the match", match.odds), ("As it stands", match.odds_now)):
        if odds:
            output.say(
                f"{label}: home wins {chance(odds.win)}, drawn {chance(odds.draw)}, away wins {chance(odds.loss)}",
                "bold",
            )
    _show("Home", match.home)
    _show("Away", match.away)
    output.notes(match.notes)


def _show(name: str, team: Team) -> None:
    played = (
        "" if team.score is None else f", scored {points(team.score)}, average change {signed(team.average_change)}"
    )
    output.heading(f"{name}: expected {team.expected:.2f}{played}")
    rows = [
        (
            *(
                s.board,
                s.name,
                figure(s.rating),
                figure(s.opponent, 0),
                figure(s.k),
                f"{float(s.expected or 0):.2f}",
                points(s.score),
            ),
            signed(s.change) or " / ".join(map(signed, (s.if_win, s.if_draw, s.if_loss))),
            s.new_rating,
        )
        for s in team.players
    ]
    change = ">Change" if all(seat.score is not None for seat in team.players) else ">Change (win / draw / loss)"
    output.table((">Board", "", ">Rating", ">Opponent", ">K", ">Expected", ">Score", change, ">New"), rows, indent=2)
