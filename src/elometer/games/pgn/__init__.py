"""PGN's grammar and notation."""
