from elometer.cli.calls import Call, command, print_json
from elometer.io import terminal
from elometer.options.request import Switch, option
from elometer.play.requests import EngineRequest
from elometer.upkeep.doctor import check_up
from elometer.upkeep.installing import install_engine
from elometer.views.text.screen import say


class DoctorCall(Call, EngineRequest):
    install: Switch = option("Install", "First install Stockfish, if it is missing.", False)


@command(DoctorCall)
def doctor(call: DoctorCall) -> int:
    if call.install:
        install_engine(terminal.tell)
    checks = check_up(call)
    healthy = all(check.ok for check in checks)
    if call.json:
        print_json({"ok": healthy, "checks": checks})
    for check in () if call.json else checks:
        say(f"{'ok     ' if check.ok else 'PROBLEM'}  {check.name}: {check.found}", None if check.ok else "bold")
        if check.advice:
            print(" " * 9 + terminal.safe(check.advice))  # not wrapped, so that a command in it can be copied
    return 0 if healthy else 1
