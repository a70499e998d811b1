"""Chess.com's export: a list of months, and for each the games that ended in it.

The store's state has `months`, what is known of each, and `archives`, the same for the list. `moved` is the name to
which the site has redirected.
"""

import datetime
import json
import re
import time
from functools import partial
from typing import Any

from elometer.notes import Note
from elometer.sites.accounts import NAME
from elometer.sites.client import BrokenAnswerError, Client, GoneError, MissingError, SiteError, unix_time
from elometer.sites.store import Record, Row, Store, Wanted, game_id

LARGEST_ANSWER = 1 << 28
DAY = 86400
# An answer may be a day old, and the site does not say in which time zone its months end.
SETTLED_AFTER = 3 * DAY
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


def download(client: Client, store: Store, name: str, wanted: Wanted) -> bool:
    """Bring the wanted games into the store. True if the site may have older ones."""
    listed = _months(client, store, name)
    player, months, found = store.state.get("moved", name), store.state.setdefault("months", {}), 0
    missing, older = [], False
    for month in listed:
        if older := found >= (wanted.most or found + 1) or (_end_of(month) + DAY) * 1000 < wanted.since:
            break
        if not months.get(month, {}).get("settled"):
            try:
                _month(client, store, player, month)
            except MissingError:
                missing.append(month)
        if months.get(month, {}).get("gone"):
            client.warn(Note("sites.month-withdrawn", name=name, month=month))
        found += months.get(month, {}).get("games", 0)
    if missing:
        raise SiteError(Note("sites.months-missing", months=missing))
    return older


def _months(client: Client, store: Store, name: str) -> list[str]:
    """Newest first. Only the year and the month are taken from each address, so the list can lead nowhere else."""
    known = store.state.get("archives", {})
    path = f"/pub/player/{store.state.get('moved', name)}/games/archives"
    addresses, facts, path = client.retry(partial(_ask, client, path, "archives", known))
    if addresses is not None:
        found = [re.search(r"/games/(2[0-9]{3}/(?:0[1-9]|1[0-2]))/?\Z", str(address)) for address in addresses]
        if not all(found):
            raise SiteError(Note("sites.no-month"))
        store.state["archives"] = {**facts, "months": sorted({match[1] for match in found if match}, reverse=True)}
    if (moved := re.search(rf"/player/({NAME})/games/archives\Z", path)) and moved[1].lower() != name:
        store.state["moved"] = moved[1].lower()
    store.save()
    return list(store.state["archives"]["months"])


def _month(client: Client, store: Store, name: str, month: str) -> None:
    known = store.state["months"].get(month, {})
    try:
        games, facts, _ = client.retry(partial(_ask, client, f"/pub/player/{name}/games/{month}", "games", known))
    except GoneError:
        store.state["months"][month] = {**known, "settled": True, "gone": True}
        store.save()
        return
    rows = [row for game in games or () if (row := _row(game))]
    unread = len(games or ()) - len(rows)
    if unread:
        client.warn(Note("sites.entries-left-out", name=name, month=month, count=unread, total=len(games or ())))
    settled = not unread and facts["read"] > _end_of(month) + SETTLED_AFTER
    counted = known.get("games", 0) if games is None else len(rows)
    store.state["months"][month] = {**({} if unread else {**known, **facts}), "games": counted, "settled": settled}
    store.save(rows)


def _row(game: Any) -> Row | None:
    match game:
        case {"url": str(url), "end_time": int(ended)} if url.isascii() and 0 < ended < 1 << 36:
            return game_id(url, game), ended * 1000, dict(game)
    return None


def _ask(client: Client, path: str, key: str, known: Record) -> tuple[list[Any] | None, Record, str]:
    """The list under `key` (None if unchanged), what to remember of the answer, and the path to use from now on."""
    conditions = {condition: known[name] for name, condition in _VALIDATORS.items() if name in known}
    with client.get(path, headers={"Accept": "application/json", **conditions}) as response:
        headers, body = response.headers, bytearray()
        facts: Record = {name: headers[name] for name in _VALIDATORS if name in headers and headers[name].isascii()}
        facts["read"] = unix_time(headers.get("Date", "")) or time.time()
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > LARGEST_ANSWER:
                raise SiteError(Note("sites.answer-too-large", megabytes=LARGEST_ANSWER >> 20))
            client.progress()
    if all(hop.status_code in (301, 308) for hop in response.history):
        path = response.url.path
    if response.status_code == 304:
        return None, facts, path
    try:
        if isinstance(entries := json.loads(body)[key], list):
            return entries, facts, path
    except (ValueError, LookupError, TypeError, RecursionError):
        pass
    raise BrokenAnswerError(Note("sites.no-list", key=key, text=body[:40].decode(errors="replace")))


def _end_of(month: str) -> float:
    year, number = map(int, month.split("/"))
    return datetime.datetime(year + number // 12, number % 12 + 1, 1, tzinfo=datetime.UTC).timestamp()
