"""Judging play: moves in, strength and advice out."""
