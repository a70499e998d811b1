from elometer.cli.calls import Call, command
from elometer.ratings.calculator.total_score import PerformanceRequest, rate_total
from elometer.views.text.calculator import show_total_score


class PerformanceCall(Call, PerformanceRequest):
    WORDS = ("opponents", "OPPONENT...")


@command(PerformanceCall)
def performance(call: PerformanceCall) -> None:
    call.answer(rate_total(call), show_total_score)
