"""`verify` finds each fault planted in the code that broadcasts and reduces, and each broken invariant is named."""

import pytest
from support import edit, make_project, spec_text

import opgen
from opgen.cases.case import Case
from opgen.hardware import CHIPS
from opgen.schedules.registry import choose_schedule
from opgen.schedules.tiler import BLOCK_DIM, KEY, SCHEDULE_MODE

REDUCER, OPERAND = "op_kernel/lib/box_reducer.h", "op_kernel/lib/box_operand.h"
REDUCING = ("y = x - max(x, axis=axes, keepdims=True) + mean(x, axis=axes, keepdims=True)", {"x": "float32"})
BROADCASTING = ("y = a - b", {"a": "float32", "b": "float32"})
ATTRS = {"axes": "list_int"}

PLANTED = {
    "padding": (REDUCING, REDUCER, "StripWidth(column, width)", "uint64_t{LANES}", "values"),
    "neutral value": (REDUCING, REDUCER, "-__builtin_inff()", "0.0f", "values"),
    "a core left out": (REDUCING, REDUCER, "boxes_->members, width);", "boxes_->members - 1, width);", "values"),
    "no SyncAll": (REDUCING, REDUCER, "        SyncAll();\n", "", "values"),
    "idle core": (REDUCING, "op_kernel/sample.cpp", "        reducer_.Finish();\n", "", "values"),
    "a box twice": (REDUCING, REDUCER, "walk_->StepsAfter(pass + 1) > 0", "false", "values"),
    "workspace": (REDUCING, "op_host/sample.cpp", "2 * launch.blockDim", "launch.blockDim", "tiling"),
    "no batch mode": (REDUCING, "op_host/sample.cpp", "launch.syncsCores ? 1 : 0", "0", "tiling"),
    "stale tile": (BROADCASTING, OPERAND, "offset != offset_ ||", "offset_ == UINT64_MAX ||", "values"),
    "wrong table": (BROADCASTING, "op_kernel/lib/box_gather.h", "CAST_FLOOR", "CAST_RINT", "values"),
    "short repeat": (BROADCASTING, "op_kernel/lib/box_repeat.h", "done *= 2", "done *= 4", "values"),
    "wrong row": (BROADCASTING, "op_kernel/lib/box_repeat.h", "IN_BLOCK), 1);", "IN_BLOCK), 0);", "values"),
    "rows past one call": (BROADCASTING, "op_kernel/lib/box_repeat.h", "row += MAX_REPEATS", "row += 256", "values"),
    "lost box": (
        BROADCASTING,
        "op_host/lib/box_cut.h",
        "cut.BoxesAlong(k) * outer",
        "cut.BoxesAlong(k) * outer - 1",
        "tiling",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", PLANTED)
def test_planted(tmp_path, fault):
    spec, file, old, new, stage = PLANTED[fault]
    project = make_project(tmp_path, *spec, attrs=ATTRS, schedule="general")
    edit(project / file, old, new)
    (report,) = opgen.verify_project(project, strict=True, soc="Ascend910B2", effort="quick").operators
    assert next(s.name for s in report.stages if s.failed) == stage


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("groups", 1, "cover 1 of"),
        ("parts", 1, "cover 1 of"),
        ("parallelGroups", 100, "blocks are launched"),
        ("passes", 1, "more passes"),
        ("order", (0, 0), "each dim once"),
        ("tileStrides", (1, 1), "overlap in the tile"),
        ("tileLength", 16384, "tile length"),
        ("scratchLength", 8, "too small for the reducer"),
        ("scratchLength", 60000, "bytes of UB"),
        ("pitch", 12, "32-byte blocks"),
        ("resultStrides", (0, 0), "results of a box overlap"),
        ("dims", (1024, 1023), "merged dims"),
    ],
)
def test_invariants(field, value, words):
    schedule = choose_schedule(opgen.parse_spec(spec_text(*REDUCING, attrs=ATTRS, schedule="general")))
    tiler, case = schedule.tiler(), Case(CHIPS["Ascend910B2"], schedule.op.rows[0], {"x": (4096, 1024)}, {"axes": (0,)})
    tiling = tiler.tile(case)
    fields = {**tiler.fields(case, tiling), BLOCK_DIM: tiling.block_dim, KEY: tiling.key, SCHEDULE_MODE: 1}
    assert not list(tiler.broken_invariants(case, tiling, fields))
    assert words in "; ".join(tiler.broken_invariants(case, tiling, fields | {f"boxes.{field}": value}))
