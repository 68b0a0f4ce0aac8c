"""Says what the chip would have done about each kind of fault and warning, and how it is usually fixed."""

from __future__ import annotations

import re

from opgen.base.language import Texts, choose_language

# As a Finding prints itself. Findings reach the user inside errors and reports, so advice is added to the final text.
_FINDING = r"\b(?:fault|warning) \[([a-z-]+)\](?: on core \d+)?: "


def advice(kind: str, language: str | None = None) -> str:
    """Two lines: what happens on the chip, and the usual fix. Empty for a kind that the model does not have."""
    texts = Texts("texts/advice", choose_language(language))
    return texts(kind) if kind in texts else ""


def with_advice(text: str, language: str | None = None) -> str:
    """Puts advice under the first finding of each kind in the text."""
    lines, seen = [], set()
    for line in text.split("\n"):
        lines.append(line)
        found = re.search(_FINDING, line) if "]" in line else None
        if found and found[1] not in seen:
            seen.add(found[1])
            indent = " " * (len(line) - len(line.lstrip()) + 2)
            lines += [indent + sentence for sentence in advice(found[1], language).splitlines()]
    return "\n".join(lines)
