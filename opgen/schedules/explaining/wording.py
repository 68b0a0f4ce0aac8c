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


def span(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}-{last}"
