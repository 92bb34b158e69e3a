"""Modifiers that make a shape move by its map."""
