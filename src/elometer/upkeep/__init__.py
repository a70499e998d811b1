"""What is stored, and whether the set-up works."""
