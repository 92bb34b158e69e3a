"""Putting a map to work."""

from . import assets, corrections, on_meshes, press, rank

OPERATORS = [operator for module in (assets, corrections, on_meshes, press, rank) for operator in module.OPERATORS]
