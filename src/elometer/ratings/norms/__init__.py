"""FIDE's title norms. Pure."""
