"""One rating list for a group, from its results, its moves and its known ratings."""
