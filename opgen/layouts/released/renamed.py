"""A field of the box engine's tiling data that has been renamed, and that users' lines may still name."""

from __future__ import annotations

import re

FORMER_FIELDS = {"boxes.parallelGroups": "boxes.teams"}


def with_current_fields(text: str) -> str:
    if re.search(r"^struct Boxes\b", text, re.MULTILINE):
        text = text.replace("uint32_t teams;", "uint32_t parallelGroups;")
    return re.sub(r"(\bboxes_?(?:\.|->))teams\b", r"\1parallelGroups", text)
