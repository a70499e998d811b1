"""Games explained to a person."""
