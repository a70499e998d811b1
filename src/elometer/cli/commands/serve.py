import contextlib
import sys
import threading
import webbrowser

from elometer.cli.calls import Call, command
from elometer.engine.discovery import find_engine
from elometer.options.request import Switch, Whole, option
from elometer.play.requests import EngineRequest
from elometer.web import server


class ServeCall(Call, EngineRequest):
    port: Whole = option("Port", "Otherwise 8864, or else any that is free, as with 0.", within=(0, 65535))
    no_browser: Switch = option("No browser", "Only print the address.", False)


@command(ServeCall)
def serve(call: ServeCall) -> None:
    def announce(address: str, door: str) -> None:
        call.answer({"url": address}, lambda _: print(f"elometer is at {address}\nPress Ctrl-C to stop it."))
        sys.stdout.flush()
        if not call.no_browser:  # some browsers hold their caller until they are closed
            threading.Thread(target=webbrowser.open, args=[door], daemon=True).start()

    if call.engine:
        find_engine(call.engine)
    with contextlib.suppress(KeyboardInterrupt):  # the usual way to stop
        server.serve(call.port, call.engine, announce)
