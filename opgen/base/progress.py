"""The callback by which long work says what it is doing."""

from collections.abc import Callable

Progress = Callable[[str], None]


def silent(_message: str) -> None:
    """The progress callback that shows nothing."""
