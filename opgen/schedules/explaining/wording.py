"""The texts of an explanation, and numbers as they read in them."""

from __future__ import annotations

from collections.abc import Iterable

from opgen.base.language import Texts, catalogue


class Wording(Texts):
    """The texts that all schedules share, and those of one schedule if it is named."""

    def __init__(self, language: str, schedule: str = "") -> None:
        super().__init__("texts/explain", language)
        if schedule:
            self._entries = self._entries | catalogue(f"schedules/{schedule}/explain")

    def count(self, number: int, noun: str) -> str:
        return self(noun if number == 1 else f"{noun}s", n=number)

    def listed(self, items: Iterable[object]) -> str:
        return ("\u3001" if self.language == "zh" else ", ").join(map(str, items))

    def joined(self, sentences: Iterable[str]) -> str:
        return ("" if self.language == "zh" else " ").join(sentences)

    def head(self, *keys: str) -> list[str]:
        return [self(key) for key in keys]


def _three_digits(value: float) -> str:
    """Which is more than an estimate deserves."""
    return f"{float(f'{value:.3g}'):,.0f}" if value >= 100 else f"{value:.3g}"


def duration(microseconds: float) -> str:
    scale, unit = (1e6, "s") if microseconds >= 1e6 else (1e3, "ms") if microseconds >= 1e3 else (1, "us")
    return f"{_three_digits(microseconds / scale)} {unit}"


def volume(size: float) -> str:
    units = ("B", "kB", "MB", "GB", "TB")
    power = sum(size >= 1000**power for power in range(1, len(units)))
    return f"{_three_digits(size / 1000**power)} {units[power]}"


def span(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}-{last}"


def printable(text: str) -> str:
    """A user's text on one line, with nothing in it that a terminal would obey."""
    return "".join(char if char.isprintable() else "?" for char in " ".join(text.split()))
