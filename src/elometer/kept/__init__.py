"""What the web app keeps for its user: players, their games, and their practice, which cannot be made again."""
