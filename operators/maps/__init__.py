"""Painting a map, correcting it and using it."""
