"""Realistic edits against realistic spec changes. Run with `-n0 -s` to see the table."""

import shutil

import pytest
from support import edit, spec_text

import opgen
from opgen.hardware import FAMILIES
from opgen.model import Project
from opgen.model.compiler import in_parallel

HOST, KERNEL, STRUCT = "op_host/sample.cpp", "op_kernel/sample.cpp", "op_kernel/sample_tiling.h"
SPEC = {
    "inputs": {"a": "T", "b": "T"},
    "outputs": {"y": "T"},
    "types": {"T": ["float16", "float32"]},
    "attrs": {"scale": {"type": "float", "default": 1}},
}
FORMULA = "y = a + b * scale"


def after(line, *added):
    return line, "\n".join([line, *added])


EDITS = {
    "debug print": [(KERNEL, *after("        tiling_ = tiling;", '        printf("core %d\\n", (int)GetBlockIdx());'))],
    "cache hint": [
        (KERNEL, *after("(a) + start, length_);", "        aGm_.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);"))
    ],
    "extra step": [
        (
            KERNEL,
            "        yQueue_.EnQue(",
            "        PipeBarrier<PIPE_V>();\n"
            "        Maxs(yLocal, yLocal, static_cast<T>(0), count);\n        yQueue_.EnQue(",
        )
    ],
    "own buffer": [
        (KERNEL, *after("    uint64_t length_; // of this core's share", "    TBuf<TPosition::VECCALC> mine_;")),
        (
            KERNEL,
            "        pipe.InitBuffer(aQueue_, BUFFER_NUM",
            "        pipe.InitBuffer(mine_, tiling.tileLength * 4);\n        pipe.InitBuffer(aQueue_, BUFFER_NUM",
        ),
        (HOST, "OWN_UB_BYTES_PER_ELEMENT = 0", "OWN_UB_BYTES_PER_ELEMENT = 4"),
    ],
    "tuned tiling": [(HOST, "MIN_CORE_LENGTH = 8192", "MIN_CORE_LENGTH = 2048"), (HOST, "? 2 : 1;", "? 4 : 1;")],
    "tiling field": [
        (STRUCT, *after("    uint64_t totalLength;", "    uint64_t cores;")),
        (HOST, *after("    tiling.coreLength = coreLength;", "    tiling.cores = cores;")),
    ],
    "OpDef": [(HOST, '        this->Output("y")\n', '        this->Output("y")\n            .InitValue(0)\n')],
    "CMake": [
        ("CMakeLists.txt", "vendor_name customize", "vendor_name acme"),
        (
            "op_kernel/CMakeLists.txt",
            "npu_op_kernel_sources(",
            "npu_op_kernel_options(kernels ALL OPTIONS -g)\nnpu_op_kernel_sources(",
        ),
    ],
    "licence header": [
        (KERNEL, "// The kernel of", "// Copyright Acme.\n// The kernel of"),
        (HOST, "#include <algorithm>", "#include <algorithm>\n#include <vector>"),
    ],
}
FILL_IN = (
    "        // TODO: the maths goes here. These placeholders give each output a copy of an input, or zeros.\n"
    "        // Count any UB buffer that you add in OWN_UB_BYTES_PER_ELEMENT, in the host code.\n"
    "        CopyTile(yLocal, aLocal, count);\n",
    "        if constexpr (!IsSameType<T, bfloat16_t>::value) {\n"
    "            Mul(yLocal, aLocal, bLocal, count);\n        }\n",
)


def changes(formula):
    def computing(more):
        return {"compute": formula and formula + more}

    return {
        "dtype": {"types": {"T": ["float16", "float32", "bfloat16"]}},
        "attribute": {"attrs": SPEC["attrs"] | {"bias": {"type": "float", "default": 0}}} | computing(" + bias"),
        "input": {"inputs": SPEC["inputs"] | {"c": "T"}} | computing(" - c"),
        "output": {"outputs": {"y": "T", "z": "T"}} | computing("\nz = a * b"),
        "formula": {"compute": "y = tanh(a) + b * scale"},
        "shape rule": {"inputs": {"a": "T", "b": {"dtype": "T", "shape": "same(a)"}}},
        "chip": {"soc": ["ascend910b", "ascend310b"]},
        "rename": {"op": "Renamed", "renamed_from": "Sample"},
    }


def regenerate(folder, edits, keys, compiled):
    """Whether it merged cleanly. No edit may be lost either way, and a clean merge must compile."""
    for file, old, new in edits:
        edit(folder / file, old, new)
    result = opgen.generate(opgen.parse_spec(spec_text(**keys)), folder)
    for file, old, new in edits:
        text = (folder / (file.replace("sample", "renamed") if "op" in keys else file)).read_text()
        assert all(line in text for line in new.split("\n") if line not in old), (folder.name, text)
    if compiled and not result.conflicts:
        project = Project(folder)
        op = project.operator()
        assert 0 in project.kernel(op, FAMILIES["ascend910b"], op.configs["ascend910b"].rows[-1]).facts.tiling_keys
    return not result.conflicts


@pytest.mark.slow
@pytest.mark.parametrize("formula", [FORMULA, None], ids=["formula", "skeleton"])
def test_table(tmp_path, formula):
    start, keys = tmp_path / "start", SPEC | {"compute": formula}
    opgen.generate(opgen.parse_spec(spec_text(**keys)), start)
    fill_in = [] if formula else [(KERNEL, *FILL_IN)]

    def cell(pair):
        folder = shutil.copytree(start, tmp_path / " with ".join(pair))
        # Compiling takes most of the time. These diagonals hold each edit and each change at least once.
        compiled = sum(divmod(pairs.index(pair), len(changes(formula)))) % 6 == bool(formula)
        return regenerate(folder, fill_in + EDITS[pair[0]], keys | changes(formula)[pair[1]], compiled)

    pairs = [(name, change) for name in EDITS for change in changes(formula)]
    conflicts = [pair for pair, clean in zip(pairs, in_parallel(cell, pairs), strict=True) if not clean]
    print(f"\n{len(pairs) - len(conflicts)} of {len(pairs)} merge cleanly. Conflicts: {conflicts}")
    # A formula for a kernel that has hand-written maths is a real conflict: both say what Compute does.
    # So is a shape rule that takes away the class with the edit: these two are in that of the rows schedule.
    dropped = [("debug print", "shape rule"), ("extra step", "shape rule")]
    assert conflicts == (dropped if formula else [(name, "formula") for name in EDITS])
