"""The one exception whose text is meant for the artist."""


class SoftnessError(Exception):
    """Bad input or a failed job. The message names the cause and, where there is one, the remedy."""


def count_of(count: int, noun: str) -> str:
    """'1 label', '2,400 labels'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
