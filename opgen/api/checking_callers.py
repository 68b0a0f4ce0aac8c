"""What `check` needs for the callers: their sources, and stand-ins for the headers that a build would bring."""

from __future__ import annotations

import importlib.util
from pathlib import Path

from opgen.hardware import snake_case
from opgen.model.opdef import OpDef, Parameter

_ATTRS = {
    "int": "int64_t",
    "float": "double",
    "bool": "bool",
    "str": "char*",
    "list_int": "const aclIntArray*",
    "list_float": "const aclFloatArray*",
    "list_bool": "const aclBoolArray*",
}
NPU_STREAM = "torch_npu/csrc/core/npu/NPUStream.h"
NPU_STREAM_STAND_IN = """\
#pragma once
#include "acl/acl.h"
namespace c10_npu {
struct NPUStream { aclrtStream stream() const; };
NPUStream getCurrentNPUStream();
}
"""


def sources(root: Path, *patterns: str) -> list[Path]:
    return sorted(path.relative_to(root) for pattern in patterns for path in root.glob(pattern))


def package_headers(name: str) -> Path | None:
    """The include folder of an installed Python package, which is not imported."""
    spec = importlib.util.find_spec(name)
    folders = [Path(folder) / "include" for folder in (spec and spec.submodule_search_locations) or ()]
    return next((folder for folder in folders if folder.is_dir()), None)


def aclnn_header(op: OpDef) -> tuple[str, str]:
    """The name and text of the header that the toolkit's build writes, by its rules, from the compiled OpDef."""
    inputs, outputs = ({parameter.name for parameter in side} for side in (op.inputs, op.outputs))
    dtypes = next((config.rows[0].dtypes for config in op.configs.values() if config.rows), ())
    kinds = dict(zip(op.inputs, (dtype.kind for dtype in dtypes), strict=False))

    def tensor(parameter: Parameter) -> str:
        if parameter.value_depend:
            return _ATTRS.get(f"list_{kinds.get(parameter)}", _ATTRS["list_int"])
        is_mutable = parameter.name in inputs & outputs or (bool(op.shapes_from_kernel) and not parameter.is_list)
        pointer = "aclTensorList*" if parameter.is_list else "aclTensor*"
        return pointer if is_mutable else f"const {pointer}"

    types = [*map(tensor, op.inputs), *(_ATTRS.get(attr.type, "void*") for attr in op.attrs)]
    types += [tensor(parameter) for parameter in op.outputs if parameter.name not in inputs]
    types += ["uint64_t*", "aclOpExecutor**"]
    lines = [
        '#include "aclnn/acl_meta.h"',
        f'extern "C" aclnnStatus aclnn{op.name}GetWorkspaceSize({", ".join(types)});',
        f'extern "C" aclnnStatus aclnn{op.name}(void*, uint64_t, aclOpExecutor*, aclrtStream);',
    ]
    return f"aclnn_{snake_case(op.name)}.h", "\n".join(lines) + "\n"
