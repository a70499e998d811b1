"""Text to `Game`."""
