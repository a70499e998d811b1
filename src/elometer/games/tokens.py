"""The words of PGN, as people and programs really write them."""

import re

_OPEN, _CLOSE = '["“”„«]', '["“”»]'
_KNOWN = "Event|Site|Date|Round|White|Black|Result|WhiteElo|BlackElo|TimeControl|FEN|SetUp|Variant|UTCDate|ECO"

# Tried in order: the standard's form, unescaped or curly quotes, then a known tag with quotes or bracket missing.
TAG_FORMS = (
    re.compile(r'\[\s*([A-Za-z][\w-]*)\s*"((?:[^"\\]++|\\.)*+)"\s*\]'),
    re.compile(rf"\[\s*([A-Za-z][\w-]*)\s*{_OPEN}(.{{0,2000}}?){_CLOSE}\s*\\?\]"),
    re.compile(rf"""\[({_KNOWN})(?:\s*["“]|\s+['‘]?)([^\[\]]{{0,200}}?)["”'’]?\s*(?:\](?!\()|$)""", re.IGNORECASE),
)
TAG_START = re.compile(rf"\[\s*[A-Za-z][\w-]*\s*{_OPEN}")
TAG_LINE = re.compile(rf"[\s>]*+{TAG_START.pattern}")
ESCAPE = re.compile(r'\\(["\\])')

_DASH = "[-‐‑‒–—−]"
_HALF = r"(?:1[/⁄]2|½|0?[.,]5)"
RESULT = rf"(?:1 ?(?:{_DASH}|:) ?0|0 ?(?:{_DASH}|:) ?1|{_HALF}(?: ?(?:{_DASH}|:) ?{_HALF})?)(?![\w/–-])"
_PIECE = "(?:Кр|[A-ZŞФЛСК♔-♟][\ufe0e\ufe0f]?)"

TOKEN = re.compile(
    rf"""\s*+(?:
      (?P<comment>\{{[^}}]*+\}})
    | (?P<result>{RESULT.replace(" ", "[ ]")}|\*(?![*\w]))
    | (?P<null>(?:--|Z0|0000|@@@@)(?![\w+-]))
    | (?P<castling>[O0oО](?:{_DASH}[O0oО]){{1,2}}(?!\w)|OOO?\b)
    | (?P<number>\d{{1,5}}+(?:\s?[.…]++(?:\s?[.…]++)?|\)(?<![^\s\d]\d\))(?=\s[A-Za-h])|(?=[\sA-Za-h♔-♟]|$)))
    | (?P<move>(?:{_PIECE}|[nbrqk])?[a-h]?[1-8]?(?:[x×:]|{_DASH})?[a-h][1-8]
        (?:[=/]?{_PIECE}(?![a-z\d])|=?[qrbn]\b|=?\([QRBNDTLSFCA]\))?(?!\d))(?:\s?e\.?\s?p\b\.?)?
    | (?P<open>\()
    | (?P<close>\))
    | (?P<brace>\{{)
    | (?P<bracket>\[)
    | (?P<rest>;.*)
    | (?P<mark>\$\d*|</?[A-Za-z][^<>]{{0,200}}>|[^\w\s(){{\[;$*]++|\*+|_+)
    | (?P<word>[^\s(){{}}\[;$]+)
    )""",
    re.VERBOSE,
)

# Words that annotators leave outside comments.
REMARK = re.compile(
    r"(?:N|TN|D|RR|ch|ep|e\.p|mate|matt?|checkmate|check|stalemate|resigns?|resigned|draw|drawn|agreed|"
    r"white|black|wins|won|lost|loses|by|on|time|and|resignation|forfeit|ff|diagram)\W*",
    re.IGNORECASE,
)
_FIRST_MOVE = r"(?:[a-h][34]|[a-h]2-?[a-h][34]|[A-ZКn♘♞]?(?:[bg]1-?)?[acfh]3)(?![\w-])"
# Where a game without tags may begin: its first move, numbered or in a row of bare moves.
UNTAGGED_START = re.compile(
    rf"(?<![\w.])1\s?[.)]?\s*{_FIRST_MOVE}|^[\s>]*+(?={_FIRST_MOVE}(?:\s+\S{{0,4}}[a-h][1-8]\S?){{3}})"
)
CLOCK = re.compile(r"\[%\s*clk\s+(?:(\d{1,4}):)?(\d{1,4}):(\d{1,2}(?:[.,]\d+)?)\s*\]")


def match_tag(line: str, position: int) -> re.Match[str] | None:
    for form in TAG_FORMS:
        if match := form.match(line, position):
            return match
    return None


def clock_in(comment: str) -> float | None:
    """The seconds left according to a comment's `[%clk]`."""
    match = CLOCK.search(comment)
    if match is None:
        return None
    hours, minutes, seconds = match.groups()
    return round(int(hours or 0) * 3600 + int(minutes) * 60 + float(seconds.replace(",", ".")), 3)
