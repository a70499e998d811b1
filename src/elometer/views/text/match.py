"""A team match."""

from elometer.ratings.calculator.team_match import BoardPlayer, Match, Team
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


def _change(seat: BoardPlayer) -> str:
    if seat.k is None:
        return "forfeit" if seat.forfeit else "not rated"
    return signed(seat.change) or " / ".join(map(signed, (seat.if_win, seat.if_draw, seat.if_loss)))


def _show_team(name: str, team: Team) -> None:
    facts = {
        "expected": f"{team.expected:.2f}",
        "scored": points(team.score),
        "average change": signed(team.average_change),
    }
    heading(f"{name}: {', '.join(f'{label} {value}' for label, value in facts.items() if value)}")
    rows = [
        (
            *(s.board, s.name, figure(s.rating) or "unrated", figure(s.opponent, 0) or "unrated", figure(s.k)),
            *(None if s.expected is None else f"{float(s.expected):.2f}", points(s.score), _change(s), s.new_rating),
        )
        for s in team.players
    ]
    change = ">Change" if all(seat.score is not None for seat in team.players) else ">Change (win / draw / loss)"
    table((">Board", "", ">Rating", ">Opponent", ">K", ">Expected", ">Score", change, ">New"), rows, indent=2)
