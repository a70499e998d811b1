"""Bitboards and move generation, compiled."""
