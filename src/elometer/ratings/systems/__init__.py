"""Each rating system's formulas, and performances. Pure."""
