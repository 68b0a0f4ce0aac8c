"""Which schedules, keys and headers a spec gets, and what the reference tiling of rows and columns keeps to."""

import random

import pytest
from support import assert_formatted, make_project, spec_text

import opgen
from opgen.base.division import ceil_div
from opgen.base.errors import RefusalError
from opgen.cases.attributes import choose_attrs
from opgen.cases.case import Case
from opgen.cases.effort import FULL
from opgen.hardware import CHIPS
from opgen.schedules.case_maker import Scope
from opgen.schedules.general.tiling import BoxTiling
from opgen.schedules.registry import choose_schedule
from opgen.schedules.tiler import BLOCK_DIM, KEY, SCHEDULE_MODE

SOFTMAX = "e = exp(x - max(x, axis={0}, keepdims=True))\ny = e / sum(e, axis={0}, keepdims=True)"
NORM = "y = x * rsqrt(mean(x * x, axis=-1, keepdims=True)) * b"
ATTRS = {"dim": "int", "axes": "list_int"}


def inputs(dtype="float16", **shapes):
    return {name: {"dtype": dtype} | ({} if shape is None else {"shape": shape}) for name, shape in shapes.items()}


def schedule_of(compute, shapes, dtype="float16", **keys):
    text = spec_text(compute, inputs(dtype, **shapes), {"y": dtype}, attrs=ATTRS, **keys)
    return choose_schedule(opgen.parse_spec(text))


@pytest.mark.parametrize(
    ("compute", "shapes", "name"),
    [
        (SOFTMAX.format(-1), {"x": None}, "rows"),
        (SOFTMAX.format(None), {"x": None}, "rows"),
        (SOFTMAX.format([-2, -1]), {"x": None}, "rows"),
        (SOFTMAX.format(1), {"x": ["N", "C"]}, "rows"),
        (SOFTMAX.format(-2), {"x": None}, "columns"),
        (SOFTMAX.format(0), {"x": ["N", "C"]}, "columns"),
        (SOFTMAX.format(0), {"x": None}, "rows+columns"),
        (SOFTMAX.format("dim"), {"x": None}, "rows+columns"),
        (SOFTMAX.format("axes"), {"x": None}, "rows+columns+general"),
        (SOFTMAX.format([0, 2]), {"x": ["A", "B", "C"]}, "general"),
        (NORM, {"x": ["...", "C"], "b": ["C"]}, "rows"),
        (NORM, {"x": None, "b": ["C"]}, "rows+general"),  # either last dim may be 1
        (NORM, {"x": None, "b": None}, "rows+general"),
        ("y = x + b", {"x": ["...", "C"], "b": ["C"]}, "rows"),
        ("y = x + b", {"x": ["...", "C"], "b": ["...", 1]}, "rows"),
        ("y = x + b", {"x": ["N", "C", "H", "W"], "b": ["C", 1, 1]}, "rows"),
        ("y = x + b", {"x": None, "b": [1]}, "rows"),
        ("y = x + b", {"x": ["N", "C", "H", "W"], "b": ["C", 1, "W"]}, "broadcast"),
        ("y = x + b", {"x": None, "b": None}, "rows+broadcast"),
        ("y = sum(x + b, axis=0)", {"x": ["N"], "b": [1, 1]}, "rows+columns+general"),  # b moves the axis
    ],
)
def test_the_simplest_schedules_that_cover_the_spec(compute, shapes, name):
    assert schedule_of(compute, shapes).name == name


def test_a_chip_without_padded_copies_keeps_its_kernel():
    assert schedule_of("y = x + b", {"x": ["...", "C"], "b": ["C"]}, soc="ascend310p").name == "broadcast"


def test_a_pinned_schedule_must_cover_the_spec():
    assert schedule_of(SOFTMAX.format("dim"), {"x": None}, schedule="columns").name == "columns"
    with pytest.raises(opgen.InputError, match="rows does not cover every shape"):
        schedule_of(SOFTMAX.format("dim"), {"x": None}, schedule="rows")


@pytest.mark.parametrize(
    ("axis", "shape", "modes"),
    [
        (-1, ["...", "C"], ["rows", "long rows", "packed rows"]),
        (-1, ["...", 4096], ["rows"]),
        (-1, ["...", 11], ["rows", "packed rows"]),
        (-1, ["...", 152064], ["long rows"]),
        (None, None, ["rows", "long rows"]),
        (0, ["R", 4096], ["columns", "long columns"]),
        (1, ["N", 8, 4096], ["columns"]),
        (1, ["N", 5000, 4096], ["long columns"]),
    ],
)
def test_a_fixed_dim_drops_the_keys_that_it_rules_out(axis, shape, modes):
    assert schedule_of(SOFTMAX.format(axis), {"x": shape}).tiler().modes == dict(enumerate(modes))


def test_the_more_a_spec_fixes_the_shorter_the_code(tmp_path):
    lengths = []
    for number, (axis, shape) in enumerate([("axes", None), ("dim", None), (-1, None), (-1, ["...", 4096])]):
        project = make_project(tmp_path / str(number), SOFTMAX.format(axis), inputs(x=shape), attrs=ATTRS)
        assert_formatted(project)
        sources = [path for pattern in ("op_*/*.cpp", "op_*/**/*.h") for path in project.glob(pattern)]
        assert any("box" in path.name for path in sources) == (axis == "axes")
        lengths.append(sum(path.read_text().count("\n") for path in sources))
    assert lengths == sorted(set(lengths), reverse=True)
    assert "SyncAll" not in "".join(path.read_text() for path in project.glob("op_kernel/**/*.*"))


def tiled(schedule, shapes, chip="Ascend910B2", **attrs):
    tiler, case = schedule.tiler(), Case(CHIPS[chip], schedule.op.rows[0], shapes, {"dim": -1, "axes": ()} | attrs)
    tiling = tiler.tile(case)
    fields = {**tiler.fields(case, tiling), BLOCK_DIM: tiling.block_dim, KEY: tiling.key, SCHEDULE_MODE: 1}
    return tiling, lambda **changed: "; ".join(tiler.broken_invariants(case, tiling, fields | changed))


def heavy(terms):
    """A formula that keeps so many tiles alive."""
    values = [f"sin(x + {term})" for term in range(terms)]
    return f"y = ({' * '.join(values)}) / sum({' + '.join(values)}, axis=dim, keepdims=True)"


@pytest.mark.parametrize(
    ("compute", "dtype"), [("y = max(x, axis=dim)", "int8"), (SOFTMAX.format("dim"), "float16"), (heavy(40), "float32")]
)
def test_every_cut_keeps_the_invariants(compute, dtype):
    rng, schedule, modes = (
        random.Random(5),
        schedule_of(compute, {"x": None}, dtype, soc=["ascend910b", "ascend310b"]),
        set(),
    )
    for _ in range(1500):
        shape = tuple(int(2 ** rng.uniform(0, rng.choice([4, 9, 19]))) for _ in range(3))
        tiling, broken = tiled(
            schedule, {"x": shape}, rng.choice(["Ascend910B2", "Ascend310B1"]), dim=rng.randint(0, 2)
        )
        assert not broken(), shape
        modes.add(tiling.mode)
    assert modes == set(schedule.tiler().modes.values())


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("rows", 5, "other sizes"),
        ("tileRows", 0, "at least 1"),
        ("tileRows", 300, "overflow"),
        ("tiles", 1, "do not cover"),
        ("coreParts", 1, "a part has no core"),
        ("coreTiles", 2, "SyncAll equally often"),
        ("pitch", 260, "do not start on blocks"),
        ("tileLength", 128, "shorter than"),
        ("scratchLength", 60000, "bytes of UB"),
        ("buffers", 3, "event ids"),
        ("tileBatches", 2, "cannot put these batches"),
    ],
)
def test_each_broken_invariant_is_named(field, value, words):
    _, broken = tiled(schedule_of(SOFTMAX.format("dim"), {"x": None}), {"x": (4096, 4096)}, dim=0)
    assert not broken()
    assert words in broken(**{f"grid.{field}": value})


@pytest.mark.parametrize(
    ("shape", "dim", "mode"),
    [
        ((48 * 16, 128), 1, "rows"),
        ((2, 400_000), 1, "long rows"),
        ((30_000, 11), 1, "packed rows"),
        ((7, 21, 3000), 1, "columns"),
        ((4096, 4096), 0, "long columns"),
        ((9000, 7, 3), 1, "packed columns"),
        ((70_000, 3), 0, "long packed columns"),
    ],
)
def test_a_short_scratch_buffer_is_named(shape, dim, mode):
    tiling, broken = tiled(schedule_of(SOFTMAX.format("dim"), {"x": None}), {"x": shape}, dim=dim)
    assert (tiling.mode, broken()) == (mode, "")
    assert "scratch buffer" in broken(**{"grid.scratchLength": tiling.cut.scratch_length // 2})


@pytest.mark.parametrize(
    ("shape", "dim", "field", "value", "words"),
    [
        ((30_000, 11), 1, "pitch", 16, "tables are built for"),
        ((9000, 7, 3), 1, "pitch", 8, "tables are built for"),
        ((90_000, 2, 8), 1, "tileBatches", 256, "repeats of a call"),
        ((1, 2, 40), 1, "tileLength", 128, "shorter than"),
        ((1, 2, 60), 1, "resultLength", 64, "shorter than"),
    ],
)
def test_each_broken_invariant_of_a_packed_tile_is_named(shape, dim, field, value, words):
    tiling, broken = tiled(schedule_of(SOFTMAX.format("dim"), {"x": None}), {"x": shape}, dim=dim)
    assert tiling.kind.packed and not broken()
    assert words in broken(**{f"grid.{field}": value})


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize("rows", [1, 3, 47, 4096])
def test_a_row_of_up_to_8192_stays_on_one_core(rows, dtype):
    shapes = {"x": ["...", "C"], "r": ["...", "C"], "g": ["C"], "b": ["C"]}
    schedule = schedule_of("s = x + r\ny = s * rsqrt(mean(s * s, axis=-1, keepdims=True)) * g + b", shapes, dtype)
    for length in (7168, 8192):
        tiling, _ = tiled(schedule, {"x": (rows, length), "r": (rows, length), "g": (length,), "b": (length,)})
        assert tiling.cut.sharing_cores == 1


def tilings_that_verify_runs(schedule):
    op = schedule.op
    scope = Scope([CHIPS["Ascend910B2"]], op.rows, choose_attrs(op), lambda cases: [256] * len(cases), False)
    return [schedule.tiler().tile(case) for case in schedule.case_maker(FULL).for_values(scope)]


def test_verify_runs_the_rare_cuts_of_a_long_axis():
    tilings = tilings_that_verify_runs(schedule_of(SOFTMAX.format("dim"), {"x": None}))
    long = {"long rows", "long columns", "long packed columns"}
    assert {each.mode for each in tilings if each.cut.core_tiles > 1 and each.cut.parts > 1} == long
    assert {each.mode for each in tilings if each.cut.tiles > 1 and each.cut.sharing_cores > 1} == long
    assert any(each.mode == "long packed columns" and 0 < each.cut.rows % each.cut.tile_rows <= 8 for each in tilings)


def test_verify_picks_shapes_for_each_size_of_element():
    """The rows that fit UB with one buffer, and not with two, have other lengths in float32 than in float16."""
    schedule = schedule_of(SOFTMAX.format(-1), {"x": None}, ["float16", "float32"])
    assert any(each.cut.buffers == 1 and each.cut.core_tiles > 1 for each in tilings_that_verify_runs(schedule))


def test_verify_takes_a_core_from_within_one_batch_into_the_next():
    schedule = schedule_of("y = x * b", {"x": ["B", "R", "C"], "b": ["B", 1, "C"]})
    crossing = {
        each.mode
        for each in tilings_that_verify_runs(schedule)
        if each.cut.batches > 1 and ceil_div(each.cut.rows, each.cut.tile_rows) % each.cut.core_tiles
        if each.cut.rows > each.cut.tile_rows
    }
    assert crossing == {"rows", "packed rows"}


@pytest.mark.parametrize(
    ("compute", "shapes"), [("y = x + b", {"x": None, "b": None}), ("y = sum(x, axis=axes)", {"x": None})]
)
def test_verify_runs_eight_dims_that_do_not_merge(compute, shapes):
    tilings = tilings_that_verify_runs(schedule_of(compute, shapes))
    assert any(isinstance(each, BoxTiling) and len(each.space.dims) == 8 for each in tilings)


def test_verify_tiles_few_long_axes_whose_length_is_0_in_32_bits():
    schedule = schedule_of(SOFTMAX.format(-1), {"x": None})
    cases = schedule.case_maker(FULL).for_tiling(CHIPS["Ascend910B2"], lambda case: True)
    assert any(case.length % 2**32 == 0 and 0 < case.length < 2**36 and case.shapes["x"][-1] >= 2**32 for case in cases)


def test_refusals():
    for shape, dim in (((4, 0), 1), ((4, 5), 2), ((), -1), ((2**40, 2**40), 0)):
        with pytest.raises(RefusalError):
            tiled(schedule_of(SOFTMAX.format("dim"), {"x": None}), {"x": shape}, dim=dim)
