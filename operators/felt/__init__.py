"""Making a shape from felt."""

from . import export

OPERATORS = [*export.OPERATORS]
