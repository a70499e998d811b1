"""Finding a UCI engine and putting moves to it."""
