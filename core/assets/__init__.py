"""Putting the score into a game engine's files."""
