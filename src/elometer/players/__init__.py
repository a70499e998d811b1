"""The one path from files or accounts, and filters, to a player's games."""
