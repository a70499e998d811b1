"""Listens on this machine alone, and serves the app until it is stopped."""

import errno
import os
import socket
import threading
from collections.abc import Callable
from importlib import import_module

import uvicorn
from fastapi import FastAPI

from elometer.errors import InputError
from elometer.notes import Note
from elometer.web.app import open_app

USUAL_PORT = 8864
_DOOR = '<!DOCTYPE html><meta http-equiv="refresh" content="0; url={0}"><title>elometer</title><a href="{0}">Open</a>'


def listen(port: int | None) -> socket.socket:
    """Without a port, the usual one or else any that is free."""
    try:
        listener = socket.create_server(("127.0.0.1", USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        cause = Note("web.port-taken") if error.errno == errno.EADDRINUSE else os.strerror(error.errno or 0)
        raise InputError(Note("web.port", port=port, cause=cause)) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio leaves it out for such a socket
    return listener


def server_for(app: FastAPI) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(
            app,
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
    )


def serve(port: int | None, engine: str | None, announce: Callable[[str, str], None]) -> None:
    """`announce` is given the address as soon as it can be visited, and that of a file which leads there.

    The file is for starting a browser, as any user of the machine can read a command line.
    """
    with listen(port) as listener, open_app(engine) as app:
        server = server_for(app)
        threading.Thread(target=_warm_up, daemon=True).start()
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/?token={app.state.token}"
        door = app.state.folder / "open.html"
        door.write_text(_DOOR.format(address), "utf-8")
        announce(address, door.as_uri())
        server.run([listener])


def _warm_up() -> None:
    """Loads the model and its compiled code while the user looks for a file."""
    import_module("elometer.play.judge").warm_up()
    import_module("elometer.play.insights.one_player")
