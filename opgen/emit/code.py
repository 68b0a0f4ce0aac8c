"""What a schedule adds to an operator's sources."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from opgen.base.signature import Attr


class TilingField(NamedTuple):
    type: str
    id: str
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Code:
    """Its templates get this as `schedule`, and a subclass may give them more. Each text is C++."""

    shapes: Sequence[str]  # the tensors whose dims its tiling takes
    arguments: Sequence[Attr | str] = ()  # the attributes and constant inputs that its tiling takes, such as axes
    fields: Sequence[TilingField] = ()  # of the tiling data, before those of the attributes
    host_headers: Sequence[str] = ()  # of the library, like the next two
    kernel_headers: Sequence[str] = ()
    tiling_headers: Sequence[str] = ()
    namespaces: Sequence[str] = ()  # that the kernel uses
    template_parameters: Sequence[str] = ()  # of the kernel's class, after the types
    queue_depth: str = "BUFFER_NUM"
    result_length: str = ""  # of the buffers that hold a tile's results
    syncs: bool = False  # its cores may meet in SyncAll, and exchange values in the workspace
    reported_shapes: Sequence[Sequence[str]] = ()  # the words of each shape that the kernel decides
