"""Where Stockfish can be had on this machine: from its package manager, or unpacked into the home folder."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from elometer.io.files import home

Commands = list[list[str]]

_ADMINISTRATORS = ("sudo", "admin", "wheel")  # the groups to which the usual systems grant sudo
_AS_ROOT = {
    "apt-get": [["apt-get", "update"], ["apt-get", "install", "-y", "stockfish"]],
    "dnf": [["dnf", "install", "-y", "stockfish"]],
}
_AS_USER = {
    "brew": [["brew", "install", "stockfish"]],
    "winget": [["winget", "install", "Stockfish.Stockfish"]],
}


def install_commands() -> Commands:
    """Those of the first package manager that this user may use, if any. The last one tells whether it worked."""
    if (prefix := _as_root()) is not None:
        for manager, commands in _AS_ROOT.items():
            if shutil.which(manager):
                return [[*prefix, *command] for command in commands]
    return next((commands for manager, commands in _AS_USER.items() if shutil.which(manager)), [])


def can_unpack() -> bool:
    return bool(shutil.which("apt-get") and shutil.which("dpkg-deb"))


def unpacked_engine() -> Path:
    """Where Debian's program is kept for a user without root. It may not exist."""
    return home().absolute() / "engine" / "stockfish"


def _as_root() -> list[str] | None:
    """Told from the user's groups, since sudo reports to the administrator whoever tries it in vain."""
    if sys.platform == "win32":
        return None
    import grp

    if os.geteuid() == 0:
        return []
    for name in _ADMINISTRATORS if shutil.which("sudo") else ():
        with suppress(KeyError):
            if grp.getgrnam(name).gr_gid in os.getgroups():
                return ["sudo"]
    return None
