"""Pairs of points with an answer, and their CSV."""
