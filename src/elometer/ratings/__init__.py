"""Rating arithmetic: results in, official figures out."""
