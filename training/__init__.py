"""Rebuilds every fitted number that elometer ships: `python -m training --help`."""
