"""`elometer doctor`."""

from argparse import Namespace

from elometer.cli import output
from elometer.upkeep.doctor import check_up


def run(args: Namespace) -> int:
    checks = check_up(args.engine)
    healthy = all(check.ok for check in checks)
    if args.json:
        output.print_json({"ok": healthy, "checks": checks})
    else:
        for check in checks:
            output.say(
                f"{'ok     ' if check.ok else 'PROBLEM'}  {check.name}: {check.found}", None if check.ok else "bold"
            )
            if check.advice:
                output.say(check.advice, indent=9)
    return 0 if healthy else 1
