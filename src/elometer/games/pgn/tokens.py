"""The words of PGN, as people and programs really write them."""

import re

_OPEN, _CLOSE = '["“”„«]', '["“”»]'
_KNOWN = "Event|Site|Date|Round|White|Black|Result|WhiteElo|BlackElo|TimeControl|FEN|SetUp|Variant|UTCDate|ECO"
_NO_TAG = rf'(?:(?!\[(?:{_KNOWN}) ").)'  # or a tag that is never closed would end at the next one's quote

# Tried in order: the standard's form, unescaped or curly quotes, then a known tag with quotes or bracket missing.
TAG_FORMS = (
    re.compile(r'\[\s*([A-Za-z][\w-]*)\s*"((?:[^"\\]++|\\.)*+)"\s*\]'),
    re.compile(
        rf"\[\s*([A-Za-z][\w-]*)\s*{_OPEN}({_NO_TAG}{{0,2000}}?){_CLOSE}\s*+\\?\](?!\s*+(?![a-hN]\w?\d)[^\W\d])"
    ),
    re.compile(rf"""\[({_KNOWN})(?:\s*["“]|\s++['‘]?)([^\[\]]{{0,200}}?)["”'’]?\s*+(?:\](?!\()|$)""", re.IGNORECASE),
)
TAG_START = re.compile(rf"\[\s*+(?P<name>[A-Za-z][\w-]*+)\s*+{_OPEN}")
TAG_LINE = re.compile(rf"[\s>]*+{TAG_START.pattern}")
ESCAPE = re.compile(r'\\(["\\])')

_DASH = "[-‐‑‒–—−]"
_HALF = r"(?:1[/⁄]2|½|0?[.,]5)"
_TO = rf" ?(?:{_DASH}|:) ?"
RESULT = rf"(?:1(?:\.0)?{_TO}0(?:\.0)?|0(?:\.0)?{_TO}1(?:\.0)?|{_HALF}(?:{_TO}{_HALF})?)(?![\w/–-])"
_PIECE = "(?:Кр|[A-ZŞФЛСК]|[♔-♟][\ufe0e\ufe0f]?[ ]?)"

TOKEN = re.compile(
    rf"""\s*+(?:
      (?P<comment>\{{[^{{}}]*+\}})
    | (?P<result>{RESULT.replace(" ", "[ ]")}|\*(?![*\w]))
    | (?P<null>(?:--|Z0|0000|@@@@)(?![\w+-]))
    | (?P<castling>[O0oО](?:[ ]?{_DASH}[ ]?[O0oО]){{1,2}}(?!\w)|OOO?\b|000?\b)
    | (?P<number>\d{{1,5}}+(?:\s?[.…]++(?:\s?[.…]++)?|(?:\)(?<![^\s\d]\d\))|[:-])(?=\s[A-Za-h])|(?=[\sA-Za-h♔-♟]|$)))
    | (?P<move>(?:{_PIECE}|[nbrqk])?[a-h]?[1-8]?(?:[xX×:]|{_DASH})?[a-h][1-8]
        (?:(?<=[18])(?:(?:[ ]?=[ ]?|/|[ ](?=[QD]))?{_PIECE}(?![a-z\d:×-])|=?[qrbn]\b|=?\([QRBNDTLSFCA]\)))?(?!\d))
        (?:[+]?\s?(?:[eia]\.\s?p\b\.?|ep\b|en[ ]passant))?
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
_MOVE = rf"(?:{_PIECE}|n)?[a-h]?[1-8]?[x-]?[a-h][1-8](?![\w-])"
NUMBERED_MOVE = re.compile(rf"(?<![\w.])(\d{{1,3}})\s?[.…]++\s*+(?={_MOVE}|[O0]-[O0])")
# Where a game without tags may begin: its first move, numbered or in a row of bare moves.
UNTAGGED_START = re.compile(
    rf"(?<![\w.])1\s?[.):]?\s*+(?:\{{[^{{}}]*+\}}\s*+)?{_MOVE}|^[\s>]*+(?=[a-hN]?[a-h][34]\s+{_MOVE})"
)
GAME_START = re.compile(rf"{TAG_START.pattern}|{UNTAGGED_START.pattern}")
# Where the remains of a refused game end: at a tag, or after a result that ends the line or that move one follows.
END_OF_REMAINS = re.compile(rf"(?=[\[01*½])(?:(?={TAG_START.pattern})|(?:{RESULT}|\*)\s*+(?=1\.\s?{_MOVE}|$))")
COMMENT_AFTER = re.compile(r"\s*+\{([^{}]*+)\}")
# A result alone in a comment, or with its cause. A lone half is an evaluation.
RESULT_COMMENT = re.compile(
    rf"\s*+(?:\[%[^\[\]]*+\]\s*+)*+(?!0?[.,]5(?!{_TO}))({RESULT})\W*+(?:$|(?i:white|black|draw|game|time|resign|agree))"
)
BRACE = re.compile("[{}]")
BRACKET = re.compile(r"[\[\]]")
TAG_OR_CLOSING_BRACE = re.compile(rf"\}}|{TAG_START.pattern}")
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
