"""The toolkit's rule for naming a kernel after its operator."""

import re

_BOUNDARY = re.compile(r"(?<=[^A-Z_])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def snake_case(op_type: str) -> str:
    """The name of the kernel's file and entry function: `ReLU6` gives `re_lu6`, and `GRUCell` gives `gru_cell`."""
    return _BOUNDARY.sub("_", op_type).lower()
