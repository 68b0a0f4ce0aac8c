"""`verify` passes the code of a strided formula as it is generated, and finds each fault that is planted in it."""

import numpy as np
import pytest
from support import assert_verified, edit, make_project

import opgen

F = "float32"
OPTIONAL = {"dtype": F, "optional": True}
QUICK = {"soc": "Ascend910B2", "effort": "quick"}
SLICING = ("y = x[1:, ::2]", {"x": F})
ROWS = ("y = table[ids]", {"table": F, "ids": "int64"})
ELEMENTS = ("y = take_along_axis(x, ids, axis=-1)", {"x": F, "ids": "int64"})
STAGES = ("y = x - max(mean(x, axis=0))", {"x": F})
ABSENT = ("z = x * 2\ny = z + b if b is not None else z + 1", {"x": F, "b": OPTIONAL}, {"y": F, "z": OPTIONAL})

HOST, KERNEL = "op_host/sample.cpp", "op_kernel/sample.cpp"
ACCESS, INDEX, WALK = "op_host/lib/access.h", "op_kernel/lib/stage_index.h", "op_kernel/lib/stage_walk.h"
# Tiling counts as hand-tuned, so runs on the model have to find even those of the host.
PLANTED = {
    "offset": (SLICING, ACCESS, "offset += steps * factor.stride;", "offset += steps;"),
    "stride": (SLICING, "op_kernel/lib/stage_operand.h", "(Stride(k) - run)", "(Stride(k) - run - (run > 40))"),
    "tail": (SLICING, WALK, "Least(extent, stage.dims[k] - tile_.origin[k])", "Least(extent, stage.dims[k])"),
    "no upper clamp": (ROWS, INDEX, "index < length ? index : length - 1", "index"),
    "no lower clamp": (ROWS, INDEX, "index < 0 ? 0 : ", ""),
    "no wrap": (ROWS, INDEX, "index += index < 0 ? length : 0;", ""),
    "narrow index": (ROWS, INDEX, "= gm.GetValue(place);", "= static_cast<int32_t>(gm.GetValue(place));"),
    "lookup without a lower clamp": (ELEMENTS, INDEX, "Maxs(rough, rough, static_cast<float>(-length), count);", ""),
    "lookup without an upper clamp": (ELEMENTS, INDEX, "static_cast<float>(length - 1)", "static_cast<float>(length)"),
    "lookup without a wrap": (ELEMENTS, INDEX, "Sub(y, y, spare, count);", "Maxs(y, y, 0, count);"),
    "no SyncAll": (STAGES, KERNEL, "AwaitStages(pipe);", "NextStage(pipe);"),
    "absent output": (ABSENT, HOST, "if (shapes.hasZ) {", "{"),
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", PLANTED)
def test_planted(tmp_path, fault):
    spec, file, old, new = PLANTED[fault]
    edit(make_project(tmp_path, *spec) / file, old, new)
    (report,) = opgen.verify_project(tmp_path, **QUICK).operators
    assert "values" in [stage.name for stage in report.stages if stage.failed]


@pytest.mark.slow
def test_a_row_past_32_bits_is_found_by_its_values(tmp_path):
    project, shapes = make_project(tmp_path, *ROWS), {"table": [2**23 + 9, 600], "ids": [50]}
    assert "values of a few tiles" in str(assert_verified(project, soc="Ascend910B2", shapes=shapes))
    edit(project / INDEX, "* tiling->axisStride;", "* tiling->axisStride & 0xFFFFFFFF;")
    (report,) = opgen.verify_project(project, soc="Ascend910B2", shapes=shapes).operators
    assert [stage.name for stage in report.stages if stage.failed] == ["large"]


@pytest.mark.slow
def test_a_large_launch_says_where_it_has_no_values(tmp_path):
    report = assert_verified(make_project(tmp_path, *SLICING), soc="Ascend910B2", shapes={"x": [2**22, 1200]})
    assert "had addresses checked and no values" in str(report)


def test_a_misplaced_element_is_shrunk_named_and_saved(tmp_path):
    project = make_project(tmp_path / "p", "y = x.reshape(n, -1)[:, 1:]", attrs={"n": "int"})
    edit(project / ACCESS, "offset += steps * factor.stride;", "")
    report = opgen.verify_project(project, shapes={"x": [6000]}, attrs={"n": 6}, save=tmp_path / "case", **QUICK)
    assert "it holds x[0] in place of x[1]" in str(report)
    assert "--shape x=2 " in str(report) and "--attr n=1" in str(report)
    x, expected = (np.load(tmp_path / f"case/{name}.npy") for name in ("x", "y.expected"))
    np.testing.assert_array_equal(expected, x.reshape(6, -1)[:, 1:])


@pytest.mark.slow
def test_a_reference_gets_indices_in_range_and_none_for_what_is_absent(tmp_path):
    formula = "y = table[ids] + b if b is not None else table[ids]\nz = -table"
    project = make_project(tmp_path / "p", formula, {**ROWS[1], "b": OPTIONAL}, ABSENT[2])
    text = "def reference(table, ids, b):\n    return table[ids] + (0 if b is None else b), {}\n"
    (tmp_path / "right.py").write_text(text.format("-table"))
    (tmp_path / "wrong.py").write_text(text.format("table"))
    assert "did not run" not in str(assert_verified(project, reference=tmp_path / "right.py", **QUICK))
    assert "wrong in z" in str(opgen.verify_project(project, reference=tmp_path / "wrong.py", **QUICK))


@pytest.mark.slow
def test_doubt_follows_an_index_through_views(tmp_path):
    """Sigmoid leaves near ties, so either row may be taken. With a steeper one, rows that could not win are."""
    formula = "y = flip(table[argmax(sigmoid(x.T * 4), axis=-1)], 0)"
    project = make_project(
        tmp_path, formula, {"x": {"dtype": F, "shape": ["C", "N"]}, "table": {"dtype": F, "shape": ["C", 3]}}
    )
    assert_verified(project, **QUICK)
    edit(project / KERNEL, "4.0f", "400.0f")
    assert "wrong" in str(opgen.verify_project(project, **QUICK))
