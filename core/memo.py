"""Remembering results whose arguments are too large to hash."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_KEPT = 8


def by_identity(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Keep the latest few results. Arguments other than text go by their identity, so they must never be changed."""
    kept: dict[tuple[object, ...], tuple[Any, Result]] = {}

    @wraps(function)
    def remembering(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        key = tuple(each if isinstance(each, str) else id(each) for each in arguments)
        # The arguments are kept too, or others could take their ids.
        kept[key] = kept.pop(key) if key in kept else (arguments, function(*arguments, **keywords))
        if len(kept) > _KEPT:
            del kept[next(iter(kept))]
        return kept[key][1]

    return remembering
