"""A MkDocs hook: a `|` in a table's code needs a backslash in a repository's view, which MkDocs would print."""

import re


def on_page_content(html: str, **_: object) -> str:
    return re.sub(r"(?s)<td.*?</td>", lambda cell: cell[0].replace("\\|", "|"), html)
