"""How large the parts of a file may be. Each limit is far above what real files hold."""

LINE = 1_000_000  # bytes; a longer line is first divided between its games
RECORD = 1_000_000  # characters in a game's JSON
TAG = 10_000  # characters
TAGS = 1_000  # in a game
COMMENT = 100_000  # characters
PLIES = 5_000
NESTING = 1_000  # variations inside one another
MEMBERS = 100_000  # of a zip archive
CELLS = 2_000_000  # of a table
WORKBOOK = 100_000_000  # bytes, unpacked
# PGN packs about tenfold. A file may hold only so many bytes that unpack by more than `EXPANSION`.
EXPANSION = 200
OVERPACKED = 100_000_000
