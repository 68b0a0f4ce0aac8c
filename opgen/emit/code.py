"""What a schedule adds to an operator's sources."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from opgen.base.signature import Attr
from opgen.ir.shapes.rules import Dim


class TilingField(NamedTuple):
    type: str
    id: str
    note: str = ""


class UbColumn(NamedTuple):
    """A column of DTYPE_ROWS: what a schedule's buffers take of UB."""

    declaration: str
    cells: tuple[str, ...]  # by dtype row


class Entry(NamedTuple):
    """What the kernel's entry runs for one tiling key."""

    key: int
    kernel: str  # the class, with its arguments
    addresses: tuple[str, ...]  # that its Init takes
    method: str = "Process"
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Code:
    """Its templates get this as `schedule`, and a subclass may give them more. Each text is C++."""

    shapes: Sequence[str]  # the tensors whose dims its tiling takes
    arguments: Sequence[Attr | str] = ()  # the attributes and constant inputs that its tiling takes, such as axes
    sizes: Sequence[tuple[str, Dim]] = ()  # that the spec works out, each by the parameter that takes it to tiling
    fields: Sequence[TilingField] = ()  # of the tiling data, before those of the attributes
    host_headers: Sequence[str] = ()  # of the library, like the next two
    kernel_headers: Sequence[str] = ()
    tiling_headers: Sequence[str] = ()
    namespaces: Sequence[str] = ()  # that the kernel uses
    template_parameters: Sequence[str] = ()  # of the kernel's class, after the types
    queue_depth: str = "BUFFER_NUM"
    tile_length: str = "tiling.tileLength"
    result_length: str = ""  # of the buffers that hold a tile's results
    class_suffix: str = ""
    ub_columns: Sequence[UbColumn] = ()
    sizes_by_element: bool = True  # DTYPE_ROWS has `ubBytesPerElement`, and the tiling data `tileLength`
    entries: Sequence[Entry] = ()  # in place of the block `launch`, unless it is alone and has that block
    simpler: Sequence[Code] = ()  # the schedules that tiling tries first
    weight: int = 1  # by which a long formula makes a shorter share worth a core
    bypass_l2: Sequence[str] = ()  # lines of the kernel's Init
    syncs: bool = False  # its cores may call SyncAll, and exchange values in the workspace
    cores: Literal["vector", "cube", "mixed"] = "vector"  # with cube cores, a block is one of them and two vector cores
    reported_shapes: Sequence[Sequence[str]] = ()  # the words of each shape that the kernel decides

    @property
    def task_type(self) -> str:
        on_vectors = "MIX_AIV_1_0" if self.syncs else "AIV_ONLY"
        return "KERNEL_TYPE_" + {"cube": "AIC_ONLY", "mixed": "MIX_AIC_1_2"}.get(self.cores, on_vectors)
