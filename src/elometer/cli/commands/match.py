from elometer.cli.calls import Call, command
from elometer.ratings.calculator.match_request import MatchRequest, rate_match
from elometer.views.text.match import show_match


class MatchCall(Call, MatchRequest):
    WORDS = ("boards", "BOARD...")


@command(MatchCall)
def match(call: MatchCall) -> None:
    call.answer(rate_match(call), show_match)
