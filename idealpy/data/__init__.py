"""Votes and their readers. Knows no model."""
