"""Splits lines of PGN into games, keeping tags, main line and clocks. Knows no chess.

    file      = { prose | game }
    game      = { tag } { element } [ result ]
    element   = number | move | mark | comment | "(" { element } ")"

A game ends at its result, or where the next one plainly begins, so that no fault reaches a neighbour.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from elometer.games.pgn import regular, tokens
from elometer.io import limits
from elometer.io.decoding import OVERLONG, OVERLONG_CAUSE
from elometer.notes import Note

# How far past a tag-like line the closing brace of a comment is looked for.
COMMENT_LOOKAHEAD_LINES = 200
_MOST_FAULTS = 20  # listed for one game
_ONCE_A_GAME = frozenset({"event", "white", "black"})
_TITLE_PLIES = 8  # fewer than this, with no tags or result and right above tags, are a chapter's title
_CLOSING_WORDS = re.compile(rf"(?:[^\W\d]+\W+){{1,6}}{tokens.RESULT}")
_CLOSED_TAG = re.compile(r'\]$|\S"$')
_FIRST_MOVE = re.compile(r"1\.(?!\.)")
_TYPED_MOVE = re.compile(r"[A-Za-z]{1,4}\d\S{0,4}|\S?@\S+")


@dataclass(slots=True)
class RawGame:
    """A game as written, not yet checked. `moves`, `move_lines` and `clocks` run in step."""

    line: int
    tags: dict[str, str] = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict)  # each key of `tags` as it was written
    moves: list[str] = field(default_factory=list)
    move_lines: list[int] = field(default_factory=list)
    clocks: list[float | None] = field(default_factory=list)
    result: str | None = None
    at_end_of_file: bool = False
    faults: list[tuple[int, Note]] = field(default_factory=list)  # each with its line; the game is still usable
    refusal: tuple[int, Note] | None = None  # the line and the limit that it passed; the game is then incomplete
    refused_as: str = "too-large"

    def add_fault(self, line: int, fault: Note) -> None:
        if len(self.faults) <= _MOST_FAULTS:
            self.faults.append((line, fault if len(self.faults) < _MOST_FAULTS else Note("games.more-faults")))


def split_games(lines: Iterable[tuple[int, str]]) -> Iterator[RawGame]:
    return Parser(iter(lines)).games()


def _is_title(line: str) -> bool:
    """A line with no move, result, comment or bracket in it."""
    kinds = (token.lastgroup for token in tokens.TOKEN.finditer(line.rstrip()))
    return all(kind in ("word", "number", "mark", "null") for kind in kinds) and not re.search(
        r"\d\.++\s?(--|Z0)", line
    )


class Parser:
    _new_game = RawGame

    def __init__(self, lines: Iterator[tuple[int, str]]) -> None:
        self._lines = lines
        self._next_token: Callable[[str, int], re.Match[str] | None] = tokens.TOKEN.match
        self._unread: deque[tuple[int, str]] = deque()
        self._finished: list[RawGame] = []
        self._game: RawGame | None = None
        self._in_moves = False
        self._variations: list[int] = []  # the line of each open parenthesis
        self._paragraph: dict[str, None] = {}  # the tags since the last blank line
        self._after_blank = False
        self._number, self._numbered_at = 0, 0  # the main line's latest move number, and the plies before it
        self._closing = (-1, "")  # the latest result in a comment, after the number of plies before it
        self._in_sentence = False  # a game without tags began in the middle of a line
        self._in_stray_comment = False  # between games
        self._in_remains = False  # of a refused game

    def games(self) -> Iterator[RawGame]:
        while (entry := self._next_line()) is not None:
            if not self._read_regular(*entry):
                self._read_line(*entry)
            if self._finished:
                yield from self._finished
                self._finished.clear()
        if self._game is not None:
            self._game.at_end_of_file = True
        self._finish()
        yield from self._finished

    def _next_line(self) -> tuple[int, str] | None:
        return self._unread.popleft() if self._unread else next(self._lines, None)

    def _read_regular(self, number: int, line: str) -> bool:
        """Take a new tag or a whole main line at once, if it is written as programs write it."""
        game = self._game
        if self._in_moves or self._variations or self._in_remains:
            return False
        if tag := regular.tag(line):
            key, name, value = tag
            if game is None:
                game = self._game = self._new_game(number)
            elif key in game.tags or game.faults or game.refusal or len(game.tags) >= limits.TAGS:
                return False
            game.tags[key], game.spellings[key] = value, name
            self._paragraph[key] = None
        elif game is not None and _FIRST_MOVE.match(line) and (main_line := self._regular_main_line(number, line)):
            game.moves, game.move_lines, game.clocks, game.result = main_line
            self._finish()
        else:
            return False
        self._after_blank = self._in_stray_comment = False
        return True

    def _regular_main_line(self, first: int, line: str) -> regular.MainLine | None:
        """Reads on to a result, and puts the lines back if they turn out not to be regular."""
        lines, taken, size = [line.rstrip(" ")], [], len(line)
        while not lines[-1].endswith(regular.ENDINGS) and size < regular.LONGEST and (entry := self._next_line()):
            taken.append(entry)
            number, line = entry
            starts_game = _FIRST_MOVE.match(line) or tokens.TAG_LINE.match(line)
            if starts_game or not line.strip() or number != first + len(taken):
                break
            lines.append(line.rstrip(" "))
            size += len(line)
        else:
            if main_line := regular.main_line("\n".join(lines), first):
                return main_line
        self._unread.extendleft(reversed(taken))
        return None

    def _read_line(self, number: int, line: str) -> None:
        if not line or line.isspace():
            self._paragraph, self._after_blank = {}, True
        elif line == OVERLONG:
            if not self._in_remains:
                self._game = self._game or self._new_game(number)
                self._refuse(number, OVERLONG_CAUSE)
        elif not line.startswith("%"):
            self._in_remains &= not (self._after_blank and _FIRST_MOVE.match(line))
            may_be_title, self._after_blank = self._after_blank and self._game is not None, False
            position: int | None = None if may_be_title and _is_title(line) else 0
            while position is not None:
                read = self._in_game if self._game else self._remains if self._in_remains else self._between_games
                position = read(number, line, position)

    def _refuse(self, number: int, cause: Note) -> None:
        """Among the tags, reading goes on, as the game's other tags must not start a new one. Moves are passed over."""
        game = self._game
        assert game is not None
        game.refusal = game.refusal or (number, cause)
        if self._in_moves or self._variations or not game.tags:
            self._finish()
            self._in_remains = True

    def _remains(self, number: int, line: str, position: int) -> int | None:
        end = tokens.END_OF_REMAINS.search(line, position)
        self._in_remains = end is None
        return end.end() if end else None

    def _between_games(self, number: int, line: str, position: int) -> int | None:
        """Pass over prose. Returns the position to go on from, which is a game's first if one has begun."""
        if position == 0 and line.lstrip().startswith(";"):
            return None
        bracket = line.find("[", position, 20)
        if bracket >= 0 and not line[:bracket].strip() and self._starts_tags(line, bracket):
            return self._begin(number, bracket, "")
        start = tokens.GAME_START.search(line, position)
        before = line[position : start.start() if start else None]
        commented = before.rfind("{") > before.rfind("}") or (self._in_stray_comment and "}" not in before)
        if start and (start["name"] or not commented):
            return self._begin(number, start.start(), before)
        end = tokens.TAG_OR_CLOSING_BRACE.search(line, start.start()) if start else None
        self._in_stray_comment = commented and end is None
        if end is None:
            return None
        return end.end() if end[0] == "}" else self._begin(number, end.start(), before)

    def _begin(self, number: int, position: int, before: str) -> int:
        self._game, self._in_stray_comment = self._new_game(number), False
        self._in_sentence = bool(re.sub(r"\{[^{}]*\}|[\s>*`]|^.*:\s*$", "", before[-500:]))
        return position

    @staticmethod
    def _starts_tags(line: str, bracket: int) -> bool:
        if tokens.TAG_START.match(line, bracket):
            return True
        return bracket < 20 and not line[:bracket].strip() and tokens.match_tag(line, bracket) is not None

    def _in_game(self, number: int, line: str, position: int) -> int | None:
        """Read tokens until the line or the game ends. Returns the position to go on from, if any."""
        game = self._game
        assert game is not None
        first_on_line = position == 0 and game.line != number
        while token := self._next_token(line, position):
            kind = token.lastgroup or ""
            text, position = token[kind], token.end()
            if kind == "comment":
                self._comment(game, number, text[1:-1])
            elif kind in ("move", "castling", "null"):
                self._move(game, number, text)
            elif kind == "number":
                if self._restarts(game, text) and tokens.UNTAGGED_START.match(line, token.start(kind)):
                    self._finish()
                    return token.start(kind)
                self._move_number(game, number, text)
            elif kind == "bracket":
                return self._bracket(game, number, line, token.start(kind))
            elif kind == "brace":
                return self._long_comment(game, number, line, position)
            elif kind == "open":
                self._variations.append(number)
                if len(self._variations) > limits.NESTING:
                    self._refuse(number, Note("games.too-nested", limit=limits.NESTING))
            elif kind == "close":
                del self._variations[-1:]
            elif kind == "result" and not self._variations:
                game.result = text
                if comment := tokens.COMMENT_AFTER.match(line, position):
                    self._note_result(game, comment[1])
                self._finish()
                return position
            elif kind == "word" and not self._variations and not tokens.REMARK.fullmatch(text):
                if first_on_line and self._is_prose(text, line):
                    return self._prose(game, number, text, line, position)
                if game.moves and len(text) > 3 and _CLOSING_WORDS.match(line, token.start(kind)):
                    continue
                if not game.tags and len(game.moves) < 6 and not _TYPED_MOVE.fullmatch(text):
                    game.moves.clear()  # an opening in a sentence
                    self._finish()
                    return position
                self._move(game, number, text)
            if self._game is None:
                return position
            first_on_line = first_on_line and kind in ("mark", "word", "number") and not text.endswith(".")
        return None

    def _is_prose(self, word: str, line: str) -> bool:
        """A title or a sentence, as opposed to a line of moves that starts with a mistyped one."""
        if _TYPED_MOVE.fullmatch(word) or (self._in_moves and len(word) < 3 and word == line.strip()):
            return False
        return not (self._in_moves and re.search(rf"\d\.\s?\S.*{tokens.RESULT}\s*$", line[-200:]))

    def _prose(self, game: RawGame, number: int, word: str, line: str, position: int) -> int | None:
        """Pass over a line of prose, but never over moves that go on with the game."""
        if tag := tokens.TAG_START.search(line, position):
            return tag.start()
        for found in tokens.NUMBERED_MOVE.finditer(line, position):
            introduced = line[max(0, found.start() - 80) : found.start()].rstrip().endswith(":")
            if int(found[1]) == self._number + 1 and (game.moves or introduced):
                if len(game.moves) - self._numbered_at == 1:  # the word stands where Black's move belongs
                    self._move(game, number, word)
                return found.start()
        return None

    def _move_number(self, game: RawGame, line: int, text: str) -> None:
        self._in_moves = True
        if not self._variations and (number := int("".join(filter(str.isdecimal, text)))) != self._number:
            if self._number and "." in text and 2 * (number - self._number) > len(game.moves) - self._numbered_at + 1:
                game.add_fault(line, Note("games.number-gap", number=number, before=self._number))
            self._number, self._numbered_at = number, len(game.moves)

    def _restarts(self, game: RawGame, number: str) -> bool:
        """Move one again, in a game that had no result."""
        return number.rstrip(" ") in ("1", "1.") and len(game.moves) >= 2 and not self._variations

    def _move(self, game: RawGame, number: int, text: str) -> None:
        if not self._variations:
            self._in_moves = True
            game.moves.append(text)
            game.move_lines.append(number)
            game.clocks.append(None)
            if len(game.moves) > limits.PLIES:
                self._refuse(number, Note("games.too-many-plies", limit=limits.PLIES))

    def _comment(self, game: RawGame, number: int, text: str) -> None:
        if len(text) > limits.COMMENT:
            self._refuse(number, Note("games.long-comment", limit=limits.COMMENT))
        elif not self._variations:
            if "clk" in text and game.moves and (clock := tokens.clock_in(text)) is not None:
                game.clocks[-1] = clock
            self._note_result(game, text)

    def _note_result(self, game: RawGame, comment: str) -> None:
        if result := tokens.RESULT_COMMENT.match(comment):
            self._closing = (len(game.moves), result[1])

    def _long_comment(self, game: RawGame, opened: int, line: str, position: int) -> int | None:
        """A comment over several lines, or with a brace in it. It may quote tags, but must not eat the next game.

        Returns the position to go on from, if that is on the line where it opens.
        """
        parts: list[str] = []
        from_tag: list[tuple[int, str, int]] = []  # each line from the first tag on, and where to read it from
        number, size = opened, 0
        while True:
            stop = None if from_tag else tokens.TAG_OR_CLOSING_BRACE.search(line, position)
            if from_tag or (stop and stop["name"]):
                from_tag.append((number, line, stop.start() if stop else 0))
                stop = tokens.BRACE.search(line, from_tag[-1][2])
            parts.append(line[position : stop.start() if stop else None])
            size += len(parts[-1]) + 1
            if stop and stop[0] == "}" and not (from_tag and size > limits.COMMENT):
                self._comment(game, opened, " ".join(parts))
                if len(parts) == 1:
                    return stop.end()
                self._unread.appendleft((number, "{}" + line[stop.end() :]))
                return None
            if stop or len(from_tag) > COMMENT_LOOKAHEAD_LINES or (entry := self._next_line()) is None:
                break
            (number, line), position = entry, 0
            if size > limits.COMMENT or line == OVERLONG:
                self._unread.appendleft(entry)
                break
        self._in_moves = True
        self._comment(game, opened, " ".join(parts[: len(parts) - len(from_tag)]))
        game.add_fault(opened, Note("games.open-comment"))
        self._finish()
        resumed = from_tag.pop(0)[2] if len(from_tag) == len(parts) else None
        self._unread.extendleft((number, line[start:]) for number, line, start in reversed(from_tag))
        return resumed

    def _bracket(self, game: RawGame, number: int, line: str, position: int) -> int | None:
        tag = tokens.match_tag(line, position)
        if not self._starts_tags(line, position) and (tag is None or self._in_moves):
            close = tokens.BRACKET.search(line, position + 1)
            if close is None or close[0] == "[":  # a stray bracket hides nothing
                return position + 1 if close or self._in_moves else None
            self._comment(game, number, line[position : close.end()])
            return close.end()
        end = line.find("]", position)
        is_long = (len(line) if end < 0 else end) - position > limits.TAG
        if end < 0 and not is_long and (entry := self._next_line()) is not None:
            if entry[1].rstrip().endswith('"]') and "[" not in entry[1]:  # wrapped by a mail program
                self._unread.appendleft((number, f"{line[position:].rstrip()} {entry[1].strip()}"))
                return None
            self._unread.appendleft(entry)
        if tag is not None:
            is_doubled = tag[2].startswith('"') and tag[2].endswith('"')  # by a spreadsheet
            self._tag(number, tag[1], tokens.ESCAPE.sub(r"\1", tag[2][1:-1] if is_doubled else tag[2]).strip())
            if self._game is not None and not _CLOSED_TAG.search(tag[0].rstrip()[-2:]):
                self._game.add_fault(number, Note("games.open-tag", name=tag[1]))
            return tag.end()
        if is_long and (start := tokens.TAG_START.match(line, position)):
            self._tag(number, start["name"], line[position : position + limits.TAG + 1])  # which refuses it
        else:
            game.add_fault(number, Note("games.unreadable-tag", text=line[position : position + 30]))
        return end + 1 if end >= 0 else None

    def _tag(self, number: int, spelling: str, value: str) -> None:
        assert self._game is not None
        tags, name = self._game.tags, spelling.lower()
        is_flawed = bool(self._game.faults or self._game.refusal)
        repeated = name in tags and (name in _ONCE_A_GAME or name == next(iter(tags)))
        stutter = tags.get(name) == value and name in self._paragraph and "result" not in tags and not is_flawed
        follows_cut = name == "event" and not self._paragraph and tags and is_flawed
        if self._in_moves or follows_cut or (repeated and not stutter):
            # After a game of tags alone, the tags since the last blank line already belong to the next.
            moved = {} if self._in_moves or name in self._paragraph else self._paragraph
            carried = {key: tags.pop(key) for key in moved if key in tags}
            if not tags and len(self._game.moves) < _TITLE_PLIES:
                self._game.moves.clear()
            self._finish()
            self._game = self._new_game(number, carried)
        self._variations.clear()
        game = self._game
        if max(len(name), len(value)) > limits.TAG:
            name, value = name[: limits.TAG], ""
            game.refusal = game.refusal or (number, Note("games.long-tag", limit=limits.TAG))
        if len(game.tags) >= limits.TAGS and name not in game.tags:
            game.refusal = game.refusal or (number, Note("games.too-many-tags", limit=limits.TAGS))
            if name not in _ONCE_A_GAME:
                return
        game.tags[name], game.spellings[name], self._paragraph[name] = value, spelling[: limits.TAG], None

    def _finish(self) -> None:
        game = self._game
        if game is not None:
            if self._variations and game.moves:
                game.add_fault(self._variations[0], Note("games.open-variation"))
            has_result = game.result not in (None, "*") or game.tags.get("result", "").strip("*?- ")
            if self._closing[0] == len(game.moves) and not has_result:
                game.result = self._closing[1]
            is_played = (game.moves and game.result) or (len(game.moves) >= 2 and not self._in_sentence)
            if game.tags or is_played or game.refusal:
                self._finished.append(game)
        self._game, self._in_moves, self._variations, self._paragraph = None, False, [], {}
        self._number, self._numbered_at, self._closing = 0, 0, (-1, "")
