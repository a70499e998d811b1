"""Works out where a game was played, and so which rating pool it belongs to."""

import datetime
import math
import re
from collections.abc import Mapping
from typing import cast, get_args

from elometer.games.model import TimeControl, Venue
from elometer.games.time_control import DAY, parse_time_control
from elometer.scales.scale import Scale

VENUE_TAG = "elometervenue"  # ours, for a game that was moved to another pool in Python
_VENUES = get_args(Venue)
# Each site's pools, with the seconds for forty moves at which they end.
_LIMITS: dict[str, dict[Scale, float]] = {
    "chesscom": {
        Scale.CHESSCOM_BULLET: 180,
        Scale.CHESSCOM_BLITZ: 600,
        Scale.CHESSCOM_RAPID: DAY / 2,
        Scale.CHESSCOM_DAILY: math.inf,
    },
    "lichess": {
        Scale.LICHESS_BULLET: 180,
        Scale.LICHESS_BLITZ: 480,
        Scale.LICHESS_RAPID: 1500,
        Scale.LICHESS_CLASSICAL: math.inf,
    },
}
_BOARD = (2700, DAY / 2)  # the durations at which a game from an unknown place may well be a tournament's
# Until September 2020, Chess.com's rapid began at 15 minutes.
_TEN_MINUTES_RAPID, _OLD_RAPID = datetime.date(2020, 9, 10), 900
_SPEED_WORD = re.compile(r"bullet|classical|correspondence|daily|let's play|titled tue")
_FAST = re.compile(
    r"(?P<bullet>\bbullet\b)|(?P<blitz>\bblitz(?!e[nr]\b|stein)|blitz\b|блиц|\bsnelschaak|\bbłyskawiczn|\blampo\b|\brel[aá]mpago)"
    r"|(?P<rapid>\br[aá]pid(?:e|[oa]s?|-?(?:play|chess|schaak|schach|turnier|toernooi))?\b(?! (?:city|river|valley))"
    r"|\bschnellschach|\bquickplay|\bsemilampo|рапид|\bбыстр)"
)
_TYPICAL_DURATION = {"bullet": 60, "blitz": 300, "titled tue": 220, "rapid": 900, "classical": 1800}
_OTHER_SERVER = re.compile(r"https?:|www\.|\.(com|org|net)\b|\bint$|\b(fics|icc|iccf|online|internet|playchess)\b")
_AGAINST_A_PROGRAM = re.compile(r"\b(computer|engine|bot|app|iphone|ipad|android|desktop|laptop|pc)\b")
_PROGRAM = re.compile(
    r"lucas ?(chess|r\d|-elo)|\b(fritz ?\d|shredder|chessmaster|hiarcs|scid|droidfish|pychess|[xw](in)?board|chessbase"
    r" ?\d|en croissant|nibbler|stockfish|lc0|tarrasch (gui|chess gui))"
)
_ENGINE_MATCH = re.compile(
    r"(fast|cute|c-)[ -]?chess\b|banksia|stockfishchess|\b(ccrl|cegt|tcec|sprt|engines? (match|tourn))"
)
_ENGINE_TIME = re.compile(r"[0-9/.]+([+:][0-9]+\.[0-9]+|/move)")
_RELAY = re.compile(r"/broadcast/|chess\.com/events|livechesscloud|followchess|idchess|chess-results|chessbomb")
_ONLINE_EVENT = re.compile(
    r"titled[ -](tue|cup|arena)|online|arena kings|bullet|speed[ -]chess|champions[ -]chess[ -]tour|chess\.?com"
    r"|pro chess league|freestyle friday|pogchamps"
)
_CASUAL_EVENT = re.compile(
    r"\W*|(casual|rated|live|computer|my|friendly|new)\b.*\b(game|chess)|analysis.*|.*'s study.*"
)


def venue_of(tags: Mapping[str, str]) -> Venue:
    """Names, ratings and titles are not consulted, so that removing them cannot change an estimate."""
    if (stated := tags.get(VENUE_TAG)) in _VENUES:
        return cast(Venue, stated)
    site, event = tags.get("site", "").lower(), tags.get("event", "").lower()
    links = " ".join(tags.get(key, "") for key in ("site", "link", "gameurl", "annotator", "lichessurl")).lower()
    has_round = tags.get("round", "")[:1].isdigit()
    if "broadcastname" in tags or _RELAY.search(links):
        return "chesscom" if "chess.com" in site and not _is_only_relayed(tags, event) else "board"
    if site == "chess.com" and has_round and "/game/" not in links and _is_classical(tags):
        return "board"
    if "lichess.org/study" in site:
        return "board" if has_round else "unknown"
    if "lichess" in site or re.fullmatch(r"(rated|casual) \w+ (game|tournament.*)", event):
        return "lichess"
    if "chess.com" in site or "chess.com/game/" in links or event in ("live chess", "let's play!"):
        return "chesscom"
    if _OTHER_SERVER.search(site) or _AGAINST_A_PROGRAM.search(where := f"{event} {site}") or _PROGRAM.search(where):
        return "unknown"
    if _is_engine_match(tags) or "program" in (tags.get("whitetype"), tags.get("blacktype")):
        return "unknown"
    named_event = not _CASUAL_EVENT.fullmatch(event)
    has_place = bool(site.strip("?- "))
    if (has_round and (named_event or has_place)) or (named_event and (has_place or "eventdate" in tags)):
        return "board"
    return "board" if re.search(r"\b(tournament|championship|olympiad|league|congress|otb)\b", event) else "unknown"


def _is_only_relayed(tags: Mapping[str, str], event: str) -> bool:
    """Chess.com names itself as the site of every event that it shows. Its own have little or no increment."""
    control = parse_time_control(tags.get("timecontrol", ""), (), None)
    fits_board = control is None or control.duration > 1200 or control.increment > 2 or control == TimeControl(180, 2)
    return fits_board and not _ONLINE_EVENT.search(f"{event} {tags.get('broadcastname', '').lower()}")


def _is_classical(tags: Mapping[str, str]) -> bool:
    """Chess.com's own games have one period, and its own events are fast or daily."""
    control = parse_time_control(text := tags.get("timecontrol", ""), (), None)
    return ":" in text or bool(control and not control.daily and control.base >= 3600 and control.increment >= 10)


def _is_engine_match(tags: Mapping[str, str]) -> bool:
    where, control = f"{tags.get('event')} {tags.get('site')}".lower(), tags.get("timecontrol", "")
    is_timed = "gameduration" in tags or "gamestarttime" in tags
    return is_timed or bool(_ENGINE_MATCH.search(where) or _ENGINE_TIME.fullmatch(control))


def is_online(tags: Mapping[str, str], venue: Venue) -> bool | None:
    """Whether a server or a program wrote the tags. None where nothing tells."""
    if venue == "unknown":
        return True if _OTHER_SERVER.search(tags.get("site", "").lower()) or _is_engine_match(tags) else None
    return venue != "board"


def pools_of(
    tags: Mapping[str, str], venue: Venue, control: TimeControl | None, date: datetime.date | None = None
) -> tuple[Scale, ...]:
    """The pools that the game can be from. The first is the one to name it by:
    rapid where the speed is not known, and Chess.com's where the place is not.
    """
    if venue == "board":
        return (Scale.FIDE,)
    duration = _duration(tags, venue, control)
    if venue == "chesscom" and date and date < _TEN_MINUTES_RAPID and 600 <= (duration or 0) < _OLD_RAPID:
        return (Scale.CHESSCOM_BLITZ,)
    sites = list(_LIMITS) if venue == "unknown" else [venue]
    if duration is None:
        found = [pool for site in sites for pool in sorted(_LIMITS[site], key=lambda pool: "rapid" not in pool)]
    else:
        found = [next(pool for pool, limit in _LIMITS[site].items() if duration < limit) for site in sites]
    may_be_board = venue == "unknown" and (duration is None or _BOARD[0] <= duration < _BOARD[1])
    return (*found, Scale.FIDE) if may_be_board else tuple(found)


def named_speed(event: str) -> str | None:
    """`bullet`, `blitz` or `rapid`, if an event's name says so. Grand Rapids and Rapid City are towns."""
    word = _FAST.search(event.lower())
    return word.lastgroup if word else None


def named_control(tags: Mapping[str, str], venue: Venue) -> TimeControl | None:
    """A usual one, for an event over the board whose name says that it is fast."""
    speed = named_speed(tags.get("event", "")) if venue == "board" else None
    return TimeControl(_TYPICAL_DURATION[speed]) if speed else None


def _duration(tags: Mapping[str, str], venue: Venue, control: TimeControl | None) -> float | None:
    if control is not None:
        return DAY if control.daily else control.duration
    if speed := named_speed(tags.get("event", "")):
        return _TYPICAL_DURATION[speed]
    if word := _SPEED_WORD.search(tags.get("event", "").lower()):
        return _TYPICAL_DURATION.get(word[0], DAY)
    return DAY if venue == "lichess" and tags.get("timecontrol") == "-" else None
