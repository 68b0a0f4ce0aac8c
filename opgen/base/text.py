"""Text as people save and type it."""

from __future__ import annotations

import codecs
import re
import unicodedata

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LOOKALIKES = "[\uff01-\uff5e\u3000\u3001\u3010\u3011\u2018\u2019\u201c\u201d\u00a0]"
_PLAIN = {"\u3001": ",", "\u3010": "[", "\u3011": "]", "\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"'}


def _candidates(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return (encoding,)
    if b"\0" in data[:2]:
        return ("utf-16-be" if data[0] == 0 else "utf-16-le",)
    return ("utf-8", "gb18030", "cp1252")


def decode(data: bytes) -> str:
    """Reads UTF-8, UTF-16, GBK or Windows-1252, with any line endings. Raises UnicodeDecodeError for anything else."""
    *others, last = _candidates(data)
    for encoding in others:
        try:
            return _unix_lines(data.decode(encoding))
        except UnicodeDecodeError:
            continue
    return _unix_lines(data.decode(last))


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def find_lookalike(text: str) -> re.Match[str] | None:
    return re.search(_LOOKALIKES, text)


def lookalike_hint(text: str) -> str:
    """Names the first full-width or typographic character that stands where ASCII was probably meant."""
    found = find_lookalike(text)
    if found is None:
        return ""
    plain = _PLAIN.get(found[0]) or unicodedata.normalize("NFKC", found[0])
    return f"Replace '{found[0]}' ({unicodedata.name(found[0]).lower()}) with '{plain}'"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
