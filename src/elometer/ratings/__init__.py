"""Pure rating arithmetic."""
