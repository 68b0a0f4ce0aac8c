"""A user's file as text, remembering how it was saved so that it can be written back the same way."""

from __future__ import annotations

import codecs
import re
from typing import NamedTuple

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class TextFile(NamedTuple):
    text: str  # with its own line endings
    encoding: str = "utf-8"
    mark: bytes = b""

    @property
    def unix(self) -> str:
        return self.text.replace("\r\n", "\n")

    @property
    def newline(self) -> str:
        return "\r\n" if 2 * self.text.count("\r\n") > self.text.count("\n") else "\n"

    def encode(self, text: str) -> bytes:
        """Other text, saved the way that this was."""
        errors = "surrogatepass" if self.encoding.startswith("utf-16") else "surrogateescape"
        return self.mark + text.encode(self.encoding, errors)


def split_lines(text: str) -> list[str]:
    """With their endings. Unlike str.splitlines, it leaves form feeds and Unicode separators alone."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def read_text(data: bytes, like: str = "") -> TextFile:
    """Never loses a byte. `like` is text that the file probably shares lines with."""
    for mark, encoding in _MARKS.items():
        if data.startswith(mark) and encoding != "utf-8" and len(data) % 2 == 0:
            return TextFile(data[len(mark) :].decode(encoding, "surrogatepass"), encoding, mark)
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    plain = TextFile(data[len(mark) :].decode("utf-8", "surrogateescape"), "utf-8", mark)
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        try:
            chinese = TextFile(data.decode("gb18030"), "gb18030")
        except UnicodeDecodeError:
            return plain
        # An editor may have added GBK comments to a file whose other lines are still UTF-8.
        known = set(like.split("\n"))
        if not mark and chinese.encode(chinese.text) == data:
            return max((chinese, plain), key=lambda file: len(known.intersection(file.unix.split("\n"))))
    return plain
