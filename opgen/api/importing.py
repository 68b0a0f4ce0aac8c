"""Reads operators from the C++ of their OpDefs, by compiling it on the model."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from opgen.base.errors import InputError
from opgen.base.progress import Progress
from opgen.model import Includes, OpDef, Project, read_options
from opgen.model.build import Builder
from opgen.model.host import describe
from opgen.model.opdef import Parameter
from opgen.model.repository import read_text
from opgen.model.sources import HOST_FOLDER, definition_sources, find_project
from opgen.spec.prototypes import Loaded, Options
from opgen.spec.prototypes.convert import convert_found
from opgen.spec.prototypes.declared import Declared, DeclaredChip, DeclaredTensor, find_declared


def read_opdefs(
    source: Path, options: Options, includes: Includes, defines: Sequence[str], progress: Progress
) -> Loaded:
    """Those of one file, or of a project's folder. Only the files that have an OP_ADD are compiled."""
    if source.is_dir():
        root = find_project(source)
        files = definition_sources(root)
    else:
        source = source if HOST_FOLDER in source.parts else source.absolute()
        root = next((folder.parent for folder in source.parents if folder.name == HOST_FOLDER), source.parent)
        files = [source.relative_to(root)]
    builder = Builder(root.absolute(), progress, read_options(includes, defines))
    operators = describe(builder, files) if files else {}
    if not operators:
        raise InputError(f"{source} registers no operator with OP_ADD")
    if any(config.selects for op in operators.values() for config in op.configs.values()):
        operators |= Project(root, progress, builder.options).host.operators  # whose callbacks give the rows
    texts = {os.fspath(root / file): read_text(root / file) for file in files}
    return convert_found([find_declared(_declared(op, texts)) for op in operators.values()], os.fspath(source), options)


def _declared(op: OpDef, texts: dict[str, str]) -> Declared:
    file = next((name for name, text in texts.items() if f"OP_ADD({op.name}" in text), next(iter(texts)))
    inputs, outputs = ([_tensor(parameter) for parameter in side] for side in (op.inputs, op.outputs))
    chips = {name: DeclaredChip(config.rows, config.flags, config.extras) for name, config in op.configs.items()}
    return Declared(op.name, inputs, outputs, op.attrs, chips, list(_lost(op)), file, texts[file])


def _tensor(parameter: Parameter) -> DeclaredTensor:
    return DeclaredTensor(
        parameter.name, parameter.optional, parameter.is_list, parameter.value_depend, parameter.shape_of
    )


def _lost(op: OpDef) -> Iterator[str]:
    yield "the inference and tiling functions, and the kernel"
    if codes := sorted({code for config in op.configs.values() for code in config.dropped}):
        yield f"the combinations with the dtypes numbered {', '.join(map(str, codes))}"
    if op.checks_support:
        yield "the support check, which a spec writes under `support`"
    if any(config.selects for config in op.configs.values()):
        yield "the rules of format selection, which a spec writes under `select`. All that they offered is listed"
    for parameter in op.outputs:
        if parameter.shape_from_kernel:
            yield f"that the kernel decides the shape of {parameter.name}"
        if parameter.initial_bits is not None:
            yield f"the initial value of {parameter.name}"
