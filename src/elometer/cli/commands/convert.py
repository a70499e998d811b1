from elometer.cli.calls import Call, command
from elometer.scales.request import ConvertRequest, convert_rating
from elometer.views.text.conversions import show_converted


class ConvertCall(Call, ConvertRequest):
    WORDS = ("rating", "RATING")


@command(ConvertCall)
def convert(call: ConvertCall) -> None:
    call.answer(convert_rating(call), show_converted)
