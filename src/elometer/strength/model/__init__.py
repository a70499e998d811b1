"""The learned model's inference."""
