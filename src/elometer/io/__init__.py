"""Paths to text, and the one way to write a file."""
