"""A user's file as text, remembering how it was saved so that it can be written back the same way."""

from __future__ import annotations

import codecs
import re

from opgen.base.text import ANY_BYTES, SavedText, read_saved


class TextFile(SavedText):
    @property
    def unix(self) -> str:
        return self.text.replace("\r\n", "\n")

    @property
    def newline(self) -> str:
        return "\r\n" if 2 * self.text.count("\r\n") > self.text.count("\n") else "\n"

    def encode(self, text: str) -> bytes:
        """Other text, saved the way that this was."""
        return self.mark + text.encode(self.encoding)


def split_lines(text: str) -> list[str]:
    """With their endings. Unlike str.splitlines, it leaves form feeds and Unicode separators alone."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def read_text(data: bytes, like: str = "") -> TextFile:
    """Never loses a byte. `like` is text that the file probably shares lines with."""
    # An editor may have added GBK comments to a file whose other lines are still UTF-8.
    known_lines = (line.encode(ANY_BYTES) for line in like.split("\n") if not line.isascii())
    still_utf8 = data.startswith(codecs.BOM_UTF8) or any(line in data for line in known_lines)
    return TextFile(*read_saved(data, ["utf-8"] if still_utf8 else ["utf-8", "gb18030"]))
