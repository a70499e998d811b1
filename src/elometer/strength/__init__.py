"""From one side of a game to evidence, and from evidence to an estimate."""
