"""Correcting a map by pointing at it: its parts, and a brush."""
