"""HTML to keep or print."""
