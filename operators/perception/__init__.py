"""How different two shapes look, and putting that to work."""

from . import compare, lods, sitting, study

OPERATORS = [*compare.OPERATORS, *lods.OPERATORS, *sitting.OPERATORS, *study.OPERATORS]
