"""Events from tables: crosstables, all-play-all grids and pairing lists."""
