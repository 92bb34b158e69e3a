"""Making a shape from felt."""

from . import export, previews, zones

OPERATORS = [*export.OPERATORS, *previews.OPERATORS, *zones.OPERATORS]
