"""The one exception whose text is meant for the artist."""

from collections.abc import Iterator
from contextlib import contextmanager


class SoftnessError(Exception):
    """Bad input or a failed job. The message names the cause and, where there is one, the remedy."""


@contextmanager
def error_context(name: str) -> Iterator[None]:
    """Put a name, such as the shape's, before the message of any SoftnessError that the block raises."""
    try:
        yield
    except SoftnessError as error:
        raise SoftnessError(f"{name}: {error}") from error


def error_message(error: SoftnessError | OSError) -> str:
    """The error in words for the artist, without an errno."""
    if isinstance(error, OSError) and error.strerror:
        return f"Cannot use {error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


def count_of(count: int, noun: str, plural: str = "") -> str:
    """A count with its noun: '1 label', '2,400 labels'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
