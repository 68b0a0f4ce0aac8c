"""Decoding text files as people save them."""

from __future__ import annotations

import codecs

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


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


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
