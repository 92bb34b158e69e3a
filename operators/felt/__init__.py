"""Making a shape from felt."""

from . import export, fit, previews, zones

OPERATORS = [*export.OPERATORS, *fit.OPERATORS, *previews.OPERATORS, *zones.OPERATORS]
