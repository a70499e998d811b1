"""The rating scales, and conversion between them."""
