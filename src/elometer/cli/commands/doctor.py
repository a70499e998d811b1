from elometer.cli.calls import Call, command, print_json
from elometer.play.requests import EngineRequest
from elometer.upkeep.doctor import check_up
from elometer.views.text.screen import say


class DoctorCall(Call, EngineRequest):
    pass


@command(DoctorCall)
def doctor(call: DoctorCall) -> int:
    checks = check_up(call)
    healthy = all(check.ok for check in checks)
    if call.json:
        print_json({"ok": healthy, "checks": checks})
    for check in () if call.json else checks:
        say(f"{'ok     ' if check.ok else 'PROBLEM'}  {check.name}: {check.found}", None if check.ok else "bold")
        if check.advice:
            say(check.advice, indent=9)
    return 0 if healthy else 1
