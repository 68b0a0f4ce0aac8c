"""Says what the chip would have done about each kind of fault and warning, and how it is usually fixed."""

from __future__ import annotations

import re

from opgen.base.language import Texts, choose_language

# As a Finding prints itself. Findings reach the user inside errors and reports, so advice is added to the final text.
_FINDING = r"\b(?:fault|warning) \[([a-z-]+)\](?: on core \d+)?: (.*)"
# Causes that the advice for their kind would not help with, each with the words by which its message is known.
CAUSES = {
    "alignment/offsets": "count bytes",
    "compile/header": "did you mean the header",
    "compile/types": "no matching",
    "flag/cross-core": "which never comes",
    "flag/gm-words": "set to zero first",
    "gm-bounds/last-block": "less than a block past the end",
    "gm-bounds/null": "SetGlobalBuffer was never called",
    "gm-bounds/read-only": "which is read-only",
    "gm-bounds/workspace": "the workspace",
    "hazard/gm": " GM that ",
    "opdef/value-depend": "no ValueDepend",
    "overlap/harmless": "which the manual",
    "position/co2": "the position CO2",
    "queue/leak": "is never freed",
    "race/cache-line": "64-byte cache line",
    "race/unordered": "with no SyncAll between",
    "sync-all/kernel-type": "SyncAll needs",
    "uninitialised/atomic": "an atomic copy accumulates",
    "uninitialised/scalar": "GetValue reads",
    "unsupported/unlisted": ", though ",
}


def advice(kind: str, language: str | None = None) -> str:
    """Two lines: what happens on the chip, and the usual fix. Empty for a kind that the model does not have."""
    texts = Texts("texts/advice", choose_language(language))
    return texts(kind) if kind in texts else ""


def _topic(kind: str, message: str) -> str:
    causes = (cause for cause, words in CAUSES.items() if cause.startswith(f"{kind}/") and words in message)
    return next(causes, kind)


def with_advice(text: str, language: str | None = None) -> str:
    """Puts advice under the first finding of each kind or cause in the text."""
    lines, seen = [], set()
    for line in text.split("\n"):
        lines.append(line)
        found = re.search(_FINDING, line) if "]" in line else None
        if found and (topic := _topic(found[1], found[2])) not in seen:
            seen.add(topic)
            indent = " " * (len(line) - len(line.lstrip()) + 2)
            lines += [indent + sentence for sentence in advice(topic, language).splitlines()]
    return "\n".join(lines)
