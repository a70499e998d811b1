"""A team match."""

from elometer.ratings.calculator.team_match import Match, Team
from elometer.views.formats import chance, figure, points, signed
from elometer.views.text.screen import footnotes, heading, say, table


def show_match(match: Match) -> None:
    for label, odds in (("Before the match", match.odds), ("As it stands", match.odds_now)):
        if odds:
            say(
                f"{label}: home wins {chance(odds.win)}, drawn {chance(odds.draw)}, away wins {chance(odds.loss)}",
                "bold",
            )
    _show_team("Home", match.home)
    _show_team("Away", match.away)
    footnotes(match.notes)


def _show_team(name: str, team: Team) -> None:
    played = f", scored {points(team.score)}, average change {signed(team.average_change)}"
    heading(f"{name}: expected {team.expected:.2f}{played * (team.score is not None)}")
    rows = [
        (
            *(s.board, s.name, figure(s.rating), figure(s.opponent, 0), figure(s.k), f"{float(s.expected or 0):.2f}"),
            *(points(s.score), signed(s.change) or " / ".join(map(signed, (s.if_win, s.if_draw, s.if_loss)))),
            s.new_rating,
        )
        for s in team.players
    ]
    change = ">Change" if all(seat.score is not None for seat in team.players) else ">Change (win / draw / loss)"
    table((">Board", "", ">Rating", ">Opponent", ">K", ">Expected", ">Score", change, ">New"), rows, indent=2)
