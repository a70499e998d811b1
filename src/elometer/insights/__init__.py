"""From a player's games, results and engine scores to breakdowns and findings. Pure."""
