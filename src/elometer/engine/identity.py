"""What tells one engine from another, so that stored or remote searches are never mixed up."""

import hashlib
import mmap
import os
from typing import NamedTuple

_END = 1 << 16


class Identity(NamedTuple):
    """What an engine says of itself. Builds for different processors agree in this, and in their scores."""

    name: str
    networks: str  # the files of its evaluation, which Stockfish names after their checksum; or a digest of lc0's

    def __str__(self) -> str:
        return f"{self.name} ({self.networks})" if self.networks else self.name

    def key(self, build: str) -> str:
        """How the store names the engine."""
        return f"{self} {build}"


def build_of(path: str) -> str:
    """A digest of the program's size and both ends. A wrapper that changes options keeps the name, but not this."""
    try:
        with open(path, "rb") as file:
            head, size = file.read(_END), file.seek(0, os.SEEK_END)
            file.seek(max(0, size - _END))
            return hashlib.blake2b(b"%d %b %b" % (size, head, file.read()), digest_size=8).hexdigest()
    except OSError:  # a program may be open to running only
        return path


def is_whole_engine(path: str, identity: Identity) -> bool:
    """Whether the file is the engine itself, and no script or launcher behind which another may appear."""
    try:
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            names = identity.networks.encode().split()
            return bool(names) and content[:2] != b"#!" and all(content.find(name) >= 0 for name in names)
    except (OSError, ValueError):
        return False
