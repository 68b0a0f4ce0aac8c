"""Text as people save and type it."""

from __future__ import annotations

import codecs
import logging
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from bs4 import UnicodeDammit

CPP_SUFFIXES = (".cpp", ".h", ".asc")  # of the C++ that opgen generates

# UTF-8 in which any other byte stands for itself. As the last candidate it fits all data and loses none, so
# UnicodeDammit never goes on to an XML declaration, or to chardet where that is installed.
ANY_BYTES = "utf_8_with_stray_bytes"
_ANY_BYTES_CODEC = codecs.CodecInfo(
    encode=lambda text, errors="": codecs.utf_8_encode(text, "surrogateescape"),
    decode=lambda data, errors="": codecs.utf_8_decode(data, "surrogateescape", True),
)
codecs.register({ANY_BYTES: _ANY_BYTES_CODEC}.get)
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # it warns of every empty file

_UTF_16_BY_FIRST_ZERO = {0: ["utf-16be"], 1: ["utf-16le"]}  # without a BOM it also passes for UTF-8, so it goes first
_LOOKALIKES = "[\uff01-\uff5e\u3000\u3001\u3010\u3011\u2018\u2019\u201c\u201d\u00a0]"
_PLAIN = {"\u3001": ",", "\u3010": "[", "\u3011": "]", "\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"'}


class SavedText(NamedTuple):
    text: str  # with its own line endings
    encoding: str = "utf-8"
    mark: bytes = b""  # the BOM, if any


def read_saved(data: bytes, encodings: Sequence[str]) -> SavedText:
    """The data in the encoding of its BOM, or else in UTF-16 or the first of those given that fits."""
    candidates = [*_UTF_16_BY_FIRST_ZERO.get(data.find(0, 0, 2), []), *encodings, ANY_BYTES]
    found = UnicodeDammit(data, user_encodings=candidates)
    return SavedText(found.unicode_markup or "", str(found.original_encoding), data.removesuffix(found.markup))


def decode(data: bytes) -> str:
    """Reads UTF-8, UTF-16, GBK or Windows-1252, with any line endings. Raises UnicodeDecodeError for anything else."""
    text, encoding, mark = read_saved(data, ["utf-8", "gb18030", "cp1252"])
    if encoding == ANY_BYTES or mark not in (b"", "\ufeff".encode(encoding, "ignore")):
        data.decode()  # raises, and tells where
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
