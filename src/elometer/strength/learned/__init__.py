"""The learned model: legal moves, a policy over them, and a network that reads strength from the choices."""
