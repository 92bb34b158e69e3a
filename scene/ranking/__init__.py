"""The ranking of shapes in the scene."""
