"""From bytes to checked games."""
