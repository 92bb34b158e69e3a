"""Shapes as a game engine's files."""
