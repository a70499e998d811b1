"""`elometer serve`."""

import contextlib
import signal
import sys
import threading
import webbrowser
from argparse import Namespace

from elometer.cli import output
from elometer.engine.discovery import find_engine
from elometer.web.server import serve


def run(args: Namespace) -> None:
    def announce(address: str) -> None:
        if args.json:
            output.print_json({"url": address})
        else:
            print(f"elometer is at {address}\nPress Ctrl-C to stop it.")
        sys.stdout.flush()
        if not args.no_browser:  # some browsers hold their caller until they are closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    if args.engine:
        find_engine(args.engine)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))  # the terminal was closed
    with contextlib.suppress(KeyboardInterrupt):  # the usual way to stop
        serve(args.port, args.engine, announce)
