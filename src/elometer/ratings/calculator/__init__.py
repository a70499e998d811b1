"""What games, a score or a team match do to a rating."""
