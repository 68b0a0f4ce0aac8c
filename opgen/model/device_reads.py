"""Explains a tiling function that crashes because it reads an input's value without ValueDepend.

An aclnn function hands tiling the device address of such an input. Only a host on the chip's own CPU can read there.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace

from opgen.base.arrays import Array, to_device
from opgen.model.findings import FaultError, Finding
from opgen.model.host import Call, Host


def find_device_reads(host: Host, call: Call, inputs: Mapping[str, Array], crash: FaultError) -> tuple[Call, Finding]:
    """The call with the values that tiling needs, and a warning. Where the chip allows no such read, a fault."""
    names = {p.name for p in call.op.inputs if not p.value_depend and p.name in inputs}
    if crash.finding.kind != "crash" or not names or _crashes(host, _with_values(call, inputs, names)):
        raise crash
    for name in sorted(names):
        if not _crashes(host, _with_values(call, inputs, names - {name})):
            names.remove(name)
    message = f"tiling reads {' and '.join(sorted(names))} in device memory, as the OpDef has no ValueDepend there"
    finding = Finding("opdef", message, crash.finding.file, crash.finding.line)
    if "shared_memory" not in call.chip.family.traits:
        raise FaultError(finding, output=crash.output)
    message += "; that works only through aclnn, in a program on the chip's own CPU"
    return _with_values(call, inputs, names), replace(finding, message=message, severity="warning")


def _with_values(call: Call, inputs: Mapping[str, Array], names: Collection[str]) -> Call:
    filled = (
        tuple(
            each._replace(value=to_device(inputs[p.name], each.dtype).tobytes())
            if p.name in names and each.dtype
            else each
            for each in tensors
        )
        for p, tensors in zip(call.op.inputs, call.inputs, strict=True)
    )
    return call._replace(inputs=tuple(filled))


def _crashes(host: Host, call: Call) -> bool:
    try:
        host.tile([call])
    except FaultError:
        return True
    return False
