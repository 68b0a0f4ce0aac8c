"""Realistic edits against realistic spec changes.

The tests compile a part of the merges. `python tests/test_edit_table.py` compiles them all, and prints the table.
"""

import collections
import re
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
from support import edit, spec_text

import opgen
from opgen.base.errors import OpgenError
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
            "        Maxs(yLocal, yLocal, static_cast<T>(0), 8);\n        yQueue_.EnQue(",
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
    "appended lines": [
        (STRUCT, *after("    float scale;", "    float twice;")),
        (HOST, *after("    tiling.scale = scaleAttr;", "    tiling.twice = 2 * scaleAttr;")),
        (KERNEL, *after("    GlobalTensor<T> bGm_;", "    GlobalTensor<T> tableGm_;")),
        (KERNEL, *after("    TQue<TPosition::VECOUT, 1> yQueue_;", "    TBuf<TPosition::VECCALC> table_;")),
        (
            KERNEL,
            "        pipe.InitBuffer(yQueue_",
            "        pipe.InitBuffer(table_, 32);\n        pipe.InitBuffer(yQueue_",
        ),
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


def function(name, parameters, *body):
    """Replaces the last function of that name."""
    lines = "".join(f"        {line}\n" for line in body)
    return KERNEL, rf"(?s)\A(.*void {name})\(.*?\n    }}\n", rf"\1({parameters})\n    {{\n{lines}    }}\n"


def renamed(file, old, new):
    return file, rf"(?<![.\w]){old}\b", new


# Each is a list of a file, a pattern and what replaces it everywhere.
REWRITES = {
    "own CopyIn": [
        function(
            "CopyIn",
            "uint64_t first, uint32_t n",
            "const DataCopyExtParams burst = {1, static_cast<uint32_t>(n * sizeof(T)), 0, 0, 0};",
            "auto left = aQueue_.AllocTensor<T>();",
            "LocalTensor<T> bLocal = bQueue_.AllocTensor<T>();",
            "DataCopyPad(left, aGm_[first], burst, {});",
            "DataCopyPad(bLocal, bGm_[first], burst, {});",
            "aQueue_.EnQue(left);",
            "bQueue_.EnQue(bLocal);",
        )
    ],
    "own Compute": [
        function(
            "Compute",
            "uint32_t n",
            "LocalTensor<T> left = aQueue_.DeQue<T>();",
            "LocalTensor<T> bLocal = bQueue_.DeQue<T>();",
            "LocalTensor<T> yLocal = yQueue_.AllocTensor<T>();",
            "DataCopy(yLocal, left, (n + 15) / 16 * 16);",
            "yQueue_.EnQue(yLocal);",
            "aQueue_.FreeTensor(left);",
            "bQueue_.FreeTensor(bLocal);",
        )
    ],
    "own CopyOut": [
        function(
            "CopyOut",
            "uint64_t first, uint32_t n",
            "auto result = yQueue_.DeQue<T>();",
            "DataCopyPad(yGm_[first], result, OneBurst<T>(n));",
            "yQueue_.FreeTensor(result);",
        )
    ],
    "own tiling": [
        (STRUCT, r"uint32_t tileLength;.*", "uint32_t chunk;"),
        (KERNEL, r"(tiling_?)\.tileLength", r"\1.chunk"),
        (HOST, r"tiling\.tileLength", "tiling.chunk"),
        (HOST, r"(?s)    if \(b != a\).*?(?=    const uint64_t chipCores)", "    const int64_t length = 1024;\n"),
        (
            HOST,
            r"(?s)    const uint64_t maxTileLength.*?(?=    return ge::GRAPH_SUCCESS)",
            "    tiling.totalLength = tiling.coreLength = length;\n    tiling.chunk = 512;\n    launch.blockDim = 1;\n",
        ),
    ],
    "removed fields": [
        (STRUCT, r"    uint64_t coreLength;.*\n", ""),
        (HOST, r" +tiling\.coreLength = .*\n", ""),
        (KERNEL, r"(?s)        const uint64_t start = .*?tiling\.coreLength;\n(?=        aGm_)", ""),
        (KERNEL, r" \+ start, length_\)", ")"),
        (KERNEL, r"    uint64_t length_;.*\n", ""),
        (KERNEL, r"\blength_\b", "tiling_.totalLength"),
    ],
    "removed queue": [
        (KERNEL, r"bQueue_\.(AllocTensor|DeQue)", "bBuf_.Get"),
        (KERNEL, r" +bQueue_\.(EnQue|FreeTensor).*\n", ""),
        (KERNEL, r"InitBuffer\(bQueue_, \w+,", "InitBuffer(bBuf_,"),
        (KERNEL, r"TQue<.*> bQueue_", "TBuf<TPosition::VECCALC> bBuf_"),
        (KERNEL, r"CopyIn\(bQueue_.*", "// b stays in UB"),
        (KERNEL, r"constexpr uint8_t BUFFER_NUM.*\n", ""),
        (KERNEL, r"BUFFER_NUM", "1"),
    ],
    "renamed locals": [
        *(renamed(KERNEL, *pair) for pair in [("start", "first"), ("offset", "at"), ("aLocal", "in")]),
        *(renamed(HOST, *pair) for pair in [("attrs", "given"), ("length", "elements")]),
    ],
    "names taken": [
        (STRUCT, r"(    uint64_t totalLength;\n)", r"    int32_t bias;\n\1"),
        (KERNEL, r"(    SampleTilingData tiling_;\n)", r"    GlobalTensor<float> zGm_;\n\1"),
        (KERNEL, r"(        tiling_ = tiling;\n)", r"        [[maybe_unused]] const uint32_t c = GetBlockIdx();\n\1"),
    ],
    "own calls": [
        (
            HOST,
            r"(    const uint64_t chipCores)",
            r"    SampleTilingData spare;\n    ReadAttributes(2 * scaleAttr, spare);\n\1",
        ),
        (KERNEL, r"OneBurst\(uint32_t length\)", "OneBurst(uint32_t length, uint32_t /* gap */)"),
        (KERNEL, r"OneBurst<T>\(length\)", "OneBurst<T>(length, 0)"),
    ],
}


LIKE_A = {"dtype": "T", "shape": "same(a)"}
ROWS_SPEC = SPEC | {
    "inputs": {"a": {"dtype": "T", "shape": ["...", "D"]}, "b": {"dtype": "T", "shape": ["D"]}},
    "outputs": {"y": LIKE_A},
}
ROWS_FILL_IN = [
    (
        KERNEL,
        r"(?s)        // TODO: the maths.*?CopyTile\(y, a, tile.count\);\n",
        "        const LocalTensor<float> sums = result0Buf_.Get<float>();\n"
        "        RowSum(sums, a, tile);\n        DivRows(y, a, sums, tile);\n        MulColumns(y, y, b, tile);\n",
    ),
]
# Where the row skeleton has other code, an edit of the same kind takes the place of the one above.
ROWS_EDITS = EDITS | {
    "cache hint": [(KERNEL, *after("T*>(b));", "        aGm_.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);"))],
    "extra step": [
        (
            KERNEL,
            "        NarrowInto(yLocal",
            "        Maxs(y, y, 0.0f, tile.count);\n        PipeBarrier<PIPE_V>();\n        NarrowInto(yLocal",
        )
    ],
    "own buffer": [
        (KERNEL, *after("    TBuf<TPosition::VECCALC> yWideBuf_;", "    TBuf<TPosition::VECCALC> mine_;")),
        (KERNEL, *after("yWideBuf_, grid.tileLength);", "        pipe.InitBuffer(mine_, grid.tileLength * 4);")),
        (HOST, *after("// yQueue_", "    needs.PerElement(Held(ge::DT_FLOAT)); // mine_")),
    ],
    "tuned tiling": EDITS["tuned tiling"][:1],
    "tiling field": [
        (STRUCT, *after("    Grid grid;", "    uint64_t cores;")),
        (HOST, *after("    launch.blockDim = DealTiles(grid, cores);", "    tiling.cores = cores;")),
    ],
    "licence header": EDITS["licence header"][:1],
}
ROWS_REWRITES = {
    "own CopyIn": [
        (
            KERNEL,
            r"(?s)const RowTile tile\(.*?tile\.Elements\(\)\);\n(?=        })",
            "const RowTile rows(grid, scratch_.Get<float>(), index);\n"
            "            LocalTensor<T> in = aQueue_.AllocTensor<T>();\n"
            "            DataCopyPad(in, aGm_[rows.offset], CopyParams<T>(rows.Elements(), true), {});\n"
            "            aQueue_.EnQue(in);\n"
            "            Compute(rows);\n"
            "            CopyOut(yGm_[rows.offset], yQueue_, rows.Elements());\n",
        )
    ],
    "own Compute": [
        function(
            "Compute",
            "const RowTile& rows",
            "LocalTensor<T> aLocal = aQueue_.DeQue<T>();",
            "LocalTensor<T> yLocal = yQueue_.AllocTensor<T>();",
            "DataCopy(yLocal, aLocal, rows.count);",
            "yQueue_.EnQue(yLocal);",
            "aQueue_.FreeTensor(aLocal);",
        )
    ],
    "own CopyOut": [
        (
            KERNEL,
            r"CopyOut\(yGm_.*",
            "LocalTensor<T> out = yQueue_.DeQue<T>();\n"
            "            DataCopyPad(yGm_[tile.offset], out, CopyParams<T>(tile.Elements(), false));\n"
            "            yQueue_.FreeTensor(out);",
        )
    ],
    "own tiling": [
        (HOST, r"UbNeeds needs\(", "UbNeeds ub("),
        (HOST, r"(?s)    needs\.PerElement.*?(?=\n    const uint64_t cores)", "    ub.PerElement(Bytes{16, 16});\n"),
        (HOST, r"grid, needs,", "grid, ub,"),
    ],
    "removed fields": [
        (STRUCT, r"    uint64_t bLength;\n", ""),
        (HOST, r" +tiling\.bLength = .*\n", ""),
        *((file, r"\.bLength", ".d") for file in (HOST, KERNEL)),
    ],
    "removed queue": [
        (KERNEL, r".*(InitBuffer\(|> )fetchQueue_.*\n", ""),
        (KERNEL, "fetchQueue_", "aQueue_"),
        (KERNEL, r".*uint8_t buffers = .*\n", ""),
        (KERNEL, " buffers,", " 1,"),
    ],
    "renamed locals": [
        renamed(KERNEL, "grid", "cut"),
        renamed(KERNEL, "aLocal", "in"),
        renamed(HOST, "attrs", "given"),
    ],
    "names taken": [(STRUCT, r"(    Grid grid;\n)", r"    int32_t bias;\n\1"), *REWRITES["names taken"][1:]],
    "own calls": [
        REWRITES["own calls"][0],
        (KERNEL, r"(        yQueue_\.EnQue)", r"        Formula(y, y, bKeptBuf_.Get<float>(), tile);\n\1"),
    ],
}


class Start(NamedTuple):
    """A project, and what is done to it."""

    keys: dict
    fill_in: list
    edits: dict
    rewrites: dict
    tensor: object = "T"  # one that is added
    rule: object = LIKE_A  # a new shape for b


STARTS = {
    "formula": Start(SPEC | {"compute": FORMULA}, [], EDITS, REWRITES),
    "flat skeleton": Start(SPEC | {"compute": None}, [(KERNEL, re.escape(FILL_IN[0]), FILL_IN[1])], EDITS, REWRITES),
    "row skeleton": Start(
        ROWS_SPEC | {"compute": None},
        ROWS_FILL_IN,
        ROWS_EDITS,
        ROWS_REWRITES,
        LIKE_A,
        {"dtype": "T", "shape": [1, "D"]},
    ),
}


def changes(start):
    keys = start.keys

    def computing(more):
        return {"compute": keys["compute"] and keys["compute"] + more}

    return {
        "dtype": {"types": {"T": ["float16", "float32", "bfloat16"]}},
        "attribute": {"attrs": keys["attrs"] | {"bias": {"type": "float", "default": 0}}} | computing(" + bias"),
        "input": {"inputs": keys["inputs"] | {"c": start.tensor}} | computing(" - c"),
        "output": {"outputs": keys["outputs"] | {"z": start.tensor}} | computing("\nz = a * b"),
        "formula": {"compute": "y = tanh(a) + b * scale"},
        "shape rule": {"inputs": keys["inputs"] | {"b": start.rule}},
        "chip": {"soc": ["ascend910b", "ascend310b"]},
        "rename": {"op": "Renamed", "renamed_from": "Sample"},
    }


def compiles(folder):
    try:
        project = Project(folder)
        op = project.operator()
        return 0 in project.kernel(op, FAMILIES["ascend910b"], op.configs["ascend910b"].rows[-1]).facts.tiling_keys
    except OpgenError as error:
        print(folder.name, error)
        return False


def replace(folder, replacements):
    for file, old, new in replacements:
        edit(folder / file, old, new)


def rewrite(folder, patterns):
    for file, pattern, new in patterns:
        (folder / file).write_text(re.sub(pattern, new, (folder / file).read_text()))


def regenerate(before, folder, files, keys):
    """How the merge ends: clean, warning or conflict. No line of the user's may be lost in any of them."""
    mine = {
        file: set((folder / file).read_text().split("\n")) - set((before / file).read_text().split("\n"))
        for file in files
    }
    result = opgen.generate(opgen.parse_spec(spec_text(**keys)), folder)
    for file, lines in mine.items():
        text = (folder / (file.replace("sample", "renamed") if "op" in keys else file)).read_text()
        text = " ".join(text.replace("Renamed", "Sample").split())
        assert all(" ".join(line.split()) in text for line in lines), (folder.name, text)
    assert any(mine.values())
    warned = any(re.match(r"op_\w+/\S+:\d+: .*`\w+`", warning) for warning in result.warnings)
    return "conflict" if result.conflicts else "warning" if warned else "clean"


def table(root, start, *, heavy, one_in):
    """The outcome of each edit with each change. A merge must compile unless it was warned of, and only then."""
    before = opgen.generate(opgen.parse_spec(spec_text(**start.keys)), root / "start").directory
    rewrite(before, start.fill_in)
    assert "TODO" not in (before / KERNEL).read_text()
    edits, apply = (start.rewrites, rewrite) if heavy else (start.edits, replace)

    def cell(pair):
        folder = shutil.copytree(before, root / " with ".join(pair))
        apply(folder, edits[pair[0]])
        files = {file for file, *_ in edits[pair[0]]}
        outcome = regenerate(before, folder, files, start.keys | changes(start)[pair[1]])
        # Compiling takes most of the time, so it is done along diagonals, which differ between the projects.
        diagonal = sum(divmod(pairs.index(pair), len(changes(start)))) + list(STARTS.values()).index(start)
        if outcome != "conflict" and diagonal % one_in == 0:
            assert compiles(folder) == (outcome == "clean"), (pair, outcome)
        return outcome

    pairs = [(name, change) for name in edits for change in changes(start)]
    return dict(zip(pairs, in_parallel(cell, pairs), strict=True))


@pytest.mark.slow
@pytest.mark.parametrize("project", STARTS)
def test_ordinary_edits_merge(tmp_path, project):
    outcomes = table(tmp_path, STARTS[project], heavy=False, one_in=8)
    # A formula for a kernel that has hand-written maths is a real conflict: both say what Compute does.
    # So is a shape rule that takes away the class with the edit: these are in that of the rows schedule.
    dropped = [(name, "shape rule") for name in ("debug print", "extra step", "appended lines")]
    expected = dropped if project == "formula" else [(name, "formula") for name in EDITS]
    assert {pair: each for pair, each in outcomes.items() if each != "clean"} == dict.fromkeys(expected, "conflict")


@pytest.mark.slow
@pytest.mark.parametrize("project", STARTS)
def test_heavy_rewrites_compile_or_are_flagged(tmp_path, project):
    outcomes = table(tmp_path, STARTS[project], heavy=True, one_in=8)
    assert {outcomes[name, change] for name in REWRITES for change in ("dtype", "chip", "rename")} == {"clean"}
    assert outcomes["own CopyIn", "input"] != "clean"
    assert outcomes["renamed locals", "attribute"] == outcomes["names taken", "output"] == "warning"


if __name__ == "__main__":
    for project, start in STARTS.items():
        for heavy in (False, True):
            with tempfile.TemporaryDirectory() as scratch:
                outcomes = table(Path(scratch), start, heavy=heavy, one_in=1)
            print(project, dict(collections.Counter(outcomes.values())))
            for name in dict.fromkeys(name for name, _ in outcomes):
                print(f"  {name:16}", *(f"{outcomes[name, change]:9}" for change in changes(start)))
