"""Tournaments: their files, standings and norms."""
