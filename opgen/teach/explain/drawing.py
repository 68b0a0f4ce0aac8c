"""The shapes that the page's pictures are made of. Its template spells them as SVG."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

WIDTH = 900
_CHARACTER = 7.5  # the width of a digit or a letter


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    style: str  # classes of the page's style sheet
    tip: str = ""  # what pointing at it shows


class Label(NamedTuple):
    x: float
    y: float  # of its middle
    text: str
    style: str = ""


def text_width(text: str) -> float:
    return _CHARACTER * sum(1 if char.isascii() else 2 for char in text)


@dataclass
class Picture:
    caption: str
    height: float = 0
    rects: list[Rect] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)

    def add(self, rect: Rect, *texts: str) -> None:
        """Writes the first of the texts that fits, if any."""
        self.rects.append(rect)
        text = next((text for text in texts if text_width(text) + 3 <= rect.width), "")
        if text and rect.height >= 14:
            self.labels.append(Label(rect.x + rect.width / 2, rect.y + rect.height / 2, text, "middle inside"))
