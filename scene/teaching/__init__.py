"""Guided labelling in the scene."""
