"""An account, as people write it: `lichess:NAME`, `chesscom:NAME` or the address of its profile."""

import re
from dataclasses import dataclass

from elometer.errors import UsageError
from elometer.notes import Note

SITES = {"lichess": "Lichess", "chesscom": "Chess.com"}
NAME = r"[A-Za-z0-9_-]{1,50}"
_ACCOUNT = re.compile(r"\s*(lichess|chess\.?com):(.*)", re.ASCII | re.IGNORECASE | re.DOTALL)
_PROFILE = re.compile(
    r"\s*(?:https?://)?(?:www\.)?(lichess(?=\.org/@/)|chess\.com(?=/member/))[^/]*/[^/]+/([^/?#\s]*)\S*\s*",
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True)
class Account:
    """`name` is in lower case, and holds nothing that has a meaning in an address or a path."""

    site: str
    name: str

    def __post_init__(self) -> None:
        if self.site not in SITES:
            raise UsageError(Note("sites.no-site", text=self.site, sites=list(SITES)))
        if not re.fullmatch(NAME, self.name):
            raise UsageError(Note("sites.bad-name", text=self.name[:60], site=SITES[self.site]))
        object.__setattr__(self, "name", self.name.lower())

    def __str__(self) -> str:
        return f"{self.site}:{self.name}"


def parse_account(text: str) -> Account | None:
    """None unless the text starts with a site and a colon, or as a profile. Raises `UsageError` if no name follows."""
    match = _ACCOUNT.fullmatch(text) or _PROFILE.fullmatch(text)
    return Account(match[1].lower().replace(".", ""), match[2].strip().removeprefix("@")) if match else None
