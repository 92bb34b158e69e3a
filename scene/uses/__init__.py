"""Putting a map to work."""
