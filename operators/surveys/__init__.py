"""Asking other people."""

from . import in_person, rankings, survey

OPERATORS = [*in_person.OPERATORS, *rankings.OPERATORS, *survey.OPERATORS]
