import pytest
from fake_sites import sites  # noqa: F401

from elometer.games.reader import Log
from elometer.jobs.fetching import resolve
from elometer.jobs.reading import read_games

pytestmark = pytest.mark.usefixtures("sites")


def test_accounts_become_files(sites, write):  # noqa: F811
    sites.add_lichess("Ann", 5)
    sites.add_chesscom("AnnB", 3)
    other, warnings = write(""), []
    resolved = resolve(["lichess:ANN", other, "chesscom:annb"], warnings.append)
    assert (resolved.names, resolved.paths[1], warnings) == (("Ann", "AnnB"), other, [])
    pools = [game.pool for game in read_games(resolved.paths[::2], Log())]
    assert pools == ["lichess-blitz"] * 5 + ["chesscom-rapid"] * 3
