"""How much the server takes on. docs/web.md states the same figures."""

REQUEST_MB = 50
IMPORT_MB = 1000
FILES = 100
REQUESTS_AT_ONCE = 8  # that send something; reading and cancelling are not counted
JOBS_AT_ONCE = 4
JOBS_KEPT = 20
CHOICES = 1000  # players, or games, offered to choose from
WORD = 200  # characters in a name, a number or one item of a list
TEXT = 200_000  # characters in a whole list
SECTIONS = 8  # fields, and levels of form, in one plan

TOO_LARGE = f"an upload may be {REQUEST_MB} MB in all; compress it, or use the command line, which has no such limit"
IMPORT_TOO_LARGE = f"an import may be {IMPORT_MB} MB; export the players one by one"
