"""What `check` needs for the callers: their sources, and stand-ins for the headers that a build would bring."""

from __future__ import annotations

import importlib.util
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from opgen.base.writing import write_all
from opgen.hardware import snake_case
from opgen.model.opdef import OpDef, Parameter
from opgen.model.sources import HOST_FLAGS, harness_sources

_ATTRS = {
    "int": "int64_t",
    "float": "double",
    "bool": "bool",
    "str": "char*",
    "list_int": "const aclIntArray*",
    "list_float": "const aclFloatArray*",
    "list_bool": "const aclBoolArray*",
}
CHECKED_HOST_FLAGS = (*HOST_FLAGS, "-D_GLIBCXX_USE_CXX11_ABI=0")
_TORCH_NPU = {
    "torch_npu/csrc/core/npu/NPUStream.h": """\
#pragma once
#include "acl/acl.h"
namespace c10_npu {
struct NPUStream { aclrtStream stream() const; aclrtStream stream(bool) const; };
NPUStream getCurrentNPUStream();
}
""",
    "torch_npu/csrc/framework/OpCommand.h": """\
#pragma once
#include <functional>
#include <string>
namespace at_npu::native {
struct OpCommand { static void RunOpApi(const std::string&, std::function<int()>); };
}
""",
}
# vllm-ascend's macro converts its arguments by their types, and finds the aclnn function only when it runs.
_ADAPTER_PRELUDE = """\
#include <ATen/core/Tensor.h>
#include "{aclnn}"
aclTensor* Converted(const at::Tensor&);
aclTensor* Converted(const c10::optional<at::Tensor>&);
aclTensorList* Converted(const at::TensorList&);
aclIntArray* Converted(const at::IntArrayRef&);
template <typename T> T Converted(T);
template <typename F, typename... Ts> void Execute(F prepare, Ts&... arguments) {{
    prepare(Converted(arguments)..., nullptr, nullptr);
}}
#define EXEC_NPU_CMD(name, ...) Execute(name##GetWorkspaceSize, __VA_ARGS__)
#include "{adapter}"
"""


class Job(NamedTuple):
    source: Path
    flags: Sequence[str]
    folders: Sequence[Path]  # of headers
    label: str = ""  # where it says more than the source's path
    entry: str = ""  # of a kernel


def find_sources(root: Path, *patterns: str) -> list[Path]:
    return sorted(path.relative_to(root) for pattern in patterns for path in root.glob(pattern))


def caller_jobs(
    root: Path, operators: Collection[OpDef], host: list[Path], scratch: Path, notes: list[str]
) -> list[Job]:
    """`host` are the toolkit's folders of headers. The stand-in headers go into `scratch`."""
    graph = find_sources(root, "framework/*/*.cc", "framework/*/*.cpp", "framework/*.cpp", "op_graph/*_proto.h")
    examples, bindings = (find_sources(root, f"{folder}/*.cpp") for folder in ("examples", "pytorch"))
    adapted = [op for op in operators if (root / f"{snake_case(op.name)}_torch_adpt.h").is_file()]
    jobs = [Job(source, ["-x", "c++", *CHECKED_HOST_FLAGS], host) for source in graph]
    jobs += [Job(source, ["-std=c++11"], [scratch, *host]) for source in examples]
    if (examples or bindings or adapted) and not harness_sources(root):
        write_all(scratch, {name: text.encode() for name, text in map(aclnn_header, operators)})
        notes.append("aclnn_<op>.h comes from the toolkit's build, so a stand-in declares its two functions")
    if find_sources(root, "tests/ut/*/*.cpp"):
        notes.append("the unit tests are not checked, since they need the repository's own build")
    if not (bindings or adapted):
        return jobs
    if (torch := _package_headers("torch")) is None:
        notes.append("the PyTorch bindings are not checked, since this Python has no torch")
        return jobs
    for name, text in _TORCH_NPU.items():
        write_all((scratch / name).parent, {Path(name).name: text.encode()})
    stood_in = "EXEC_NPU_CMD" if adapted else "torch_npu's stream"
    notes.append(f"the bindings are checked against PyTorch's headers, with a stand-in for {stood_in}")
    jobs += [Job(source, ["-std=c++20"], [scratch, *host, torch]) for source in bindings]
    for op in adapted:
        adapter = f"{snake_case(op.name)}_torch_adpt.h"
        write_all(
            scratch, {f"{adapter}.cpp": _ADAPTER_PRELUDE.format(aclnn=aclnn_header(op)[0], adapter=adapter).encode()}
        )
        jobs.append(Job(scratch / f"{adapter}.cpp", ["-std=c++20", "-I."], [scratch, *host, torch], adapter))
    return jobs


def _package_headers(name: str) -> Path | None:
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
