"""Whole shapes, from the hardest to the softest."""
