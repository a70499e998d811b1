"""Answers as text, JSON, tables, pages and charts."""
