"""Downloading and keeping the games of Lichess and Chess.com accounts."""
