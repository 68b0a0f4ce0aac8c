"""Which skeleton a spec without a formula gets, how each tensor reaches the maths, and when a project keeps its own."""

import json
import random
import re
import shutil
from pathlib import Path

import pytest
from random_skeletons import random_spec, verify
from support import edit, fill_in, slow_among

import opgen
from opgen.base.signature import of_member
from opgen.cases.case import output_names
from opgen.cases.facts import largest_outputs
from opgen.cases.rules import Drawer
from opgen.hardware import CHIPS
from opgen.project.state import read_state
from opgen.schedules.registry import choose_schedule

STORED = Path(__file__).parent / "data/release_0_1"


def spec(inputs, outputs, keys=""):
    """Tensors are written as `name shape`, with `?` for an optional one, `*` for a list and `#` for integers."""

    def entries(tensors):
        for tensor in tensors.split(";"):
            name, _, shape = tensor.strip().partition(" ")
            flags = ", optional: true" * ("?" in name) + ", list: true" * ("*" in name)
            flags += f", shape: {shape}" * bool(shape)
            yield f"  {name.rstrip('?*#')}: {{dtype: {'int32' if '#' in name else 'float16'}{flags}}}\n"

    return opgen.parse_spec(
        f"op: Sample\ninputs:\n{''.join(entries(inputs))}outputs:\n{''.join(entries(outputs))}{keys}"
    )


def routes(schedule):
    operands = schedule.skeleton(schedule.names()).operands
    return " ".join(kind + "/b" * (batched and kind in ("kept", "scalar")) for kind, batched, _ in operands.values())


@pytest.mark.parametrize(
    ("inputs", "outputs", "name", "expected"),
    [
        ("x", "y reduce(x, -1)", "rows", "elements row-values"),
        ("x", "y reduce(x, [-2, -1], true)", "rows", "elements row-values"),
        ("x [N, C]", "y reduce(x, 1)", "rows", "elements row-values"),
        ("x [N, C]; t# [N]", "loss [N]", "rows", "elements row-values row-values"),
        ("x [..., C]; g [C]; s [1]", "y; r [..., 1]", "rows", "elements kept scalar elements row-values"),
        ("x; g [C]", "y", "rows", "elements kept elements"),
        ("x [N, 4096]; g [4096]; lut [256]; big [9, 4096]", "y", "rows", "elements kept kept in-gm elements"),
        ("x [N, H, D]; p# [N]; c [P, D]", "y", "rows", "elements scalar/b in-gm elements"),
        ("x [..., H, D]; p# [...]; c [P, D / 2]", "y", "rows", "elements scalar/b in-gm elements"),
        ("x [B, S, C]; s [B, 1, C]; m [S, C]; w [C, C]", "y", "rows", "elements kept/b in-gm in-gm elements"),
        ("q [N, A, D]; k [N, B, D]; p# [N]", "q; k", "rows", "elements elements row-values elements elements"),
        ("t [V, D]; i# [N]", "y [N, D]", "rows", "in-gm row-values elements"),
        ("t [V]; i# [N]", "y [N]", "rows", "in-gm row-values row-values"),
        ("x [..., C]", "y [..., C / 2]", "rows", "elements elements"),
        ("x", "y split(x, 2, -1)", "rows", "elements elements"),
        ("k [N, H, D]; slot# [N]; c [P, H, D]", "c", "rows", "elements row-values in-gm in-gm"),
        ("x", "y reduce(x, 0)", "columns", "elements column-values"),
        ("x", "y reduce(x, -2, true); z same(x)", "columns", "elements column-values elements"),
        ("x [N, C]; w [N]; g [C]", "y [C]", "columns", "elements row-values column-values column-values"),
        ("x [B, K, D]; w [B, K]; s [B]", "y [B, D]", "columns", "elements row-values scalar/b column-values"),
        ("a; b", "y broadcast(a, b)", "broadcast", ""),
        ("a [N, C]; b [C]; s [1]", "y broadcast(a, b)", "broadcast", ""),
        ("a; b", "y", "flat", ""),
        ("x [N, C]; b same(x)", "y", "flat", ""),
        ("x [N]; b [N]", "y [N]", "flat", ""),
        ("x; b? same(x)", "y", "skeleton", ""),
        ("x", "y transpose(x)", "skeleton", ""),
        ("x", "y reduce(x, [0, 2])", "skeleton", ""),
        ("x*", "y*", "skeleton", ""),
    ],
)
def test_the_shape_rules_choose(inputs, outputs, name, expected):
    schedule = choose_schedule(spec(inputs, outputs))
    assert (schedule.name, expected and routes(schedule)) == (name, expected)


@pytest.mark.parametrize(
    ("inputs", "outputs", "asked", "name", "expected"),
    [
        ("x; w", "y", "rows", "rows", "elements in-gm elements"),
        ("x [N, C]", "y; d [C]", "rows", "rows", "elements elements in-gm"),
        ("x [C]", "y", "rows", "rows", "elements elements"),
        ("x [C]; g [C]", "y []", "rows", "rows", "elements elements row-values"),
        ("x [N, C]; g [C]; w [N, K]", "y [N]", "long_rows", "long_rows", "elements column-values in-gm row-values"),
        ("x", "y reduce(x, dim)", "rows\nattrs: {dim: int}", "rows", "elements row-values"),
        ("x", "y", "columns", "columns", "elements elements"),
        ("x [N, C]; g [C]", "y", "flat", "skeleton", ""),
        ("x*; s", "y*", "lists", "lists", ""),
    ],
)
def test_the_spec_chooses(inputs, outputs, asked, name, expected):
    schedule = choose_schedule(spec(inputs, outputs, f"schedule: {asked}"))
    assert (schedule.name, expected and routes(schedule)) == (name, expected)


@pytest.mark.parametrize(
    ("inputs", "outputs", "keys", "words"),
    [
        ("x", "y", "schedule: row", "6:11: error: there is no schedule 'row' .* Did you mean 'rows'"),
        ("x", "y", "schedule: rows\nsoc: ascend310p", "ascend310p has no DataCopyPad. Write one of: auto, flat, skel"),
        ("x [N]", "y", "schedule: columns", "no tensor has the dims for it"),
        ("x; w", "y", "schedule: broadcast", "the shape of y is not a broadcast of w"),
        ("x*", "y", "schedule: lists", "each output must be a list"),
        ("x", "y [at_most(size(x))]", "schedule: rows", "only the kernel can tell the shape of y"),
        ("x", "y", "work_buffers: {tile: 17}", "6:22: error: 'tile' must be a number from 0 to 16"),
        ("x", "y", "work_buffers: {tiles: 2}", "6:16: error: 'tiles' cannot name a buffer"),
        ("x [C]", "y", "work_buffers: {keys: 2 * K}", "6:22: .*'K'"),
        ("x", "y", "work_buffers: 2", "must be a mapping"),
        ("x", "y", "work_buffers: {tile: 2}\ncompute: y = x", "plans its own buffers"),
        ("x", "y", "schedule: long_rows\ncompute: y = x", "the schedule long_rows cannot do Sample"),
    ],
)
def test_what_cannot_be_is_refused(inputs, outputs, keys, words):
    with pytest.raises(opgen.InputError, match=words):
        choose_schedule(spec(inputs, outputs, keys))


def test_generate_says_why_once(tmp_path):
    op = spec("x", "y reduce(x, -1)")
    (note,) = opgen.generate(op, tmp_path).notes
    assert note.endswith("of the schedule rows, since each row gives one value of y")
    assert opgen.generate(op, tmp_path).notes == ()


@pytest.mark.parametrize("keys", ["", "schedule: rows", "schedule: skeleton", "schedule: columns"])
def test_named_dims_reach_the_kernel(tmp_path, keys):
    opgen.generate(spec("d [..., heads, D]", "y", keys), tmp_path)
    kernel = tmp_path / "op_kernel/sample.cpp"
    edit(kernel, "tiling_ = tiling;", 'tiling_ = tiling; printf("%d %d", int(tiling.heads), int(tiling.d));')
    assert opgen.run(tmp_path, {"d": [[[0.5] * 5] * 3] * 2}, dtypes={"d": "float16"}).printed.strip() == "3 5"


def test_an_edited_skeleton_stays_and_an_untouched_one_moves(tmp_path):
    for folder, expected in ((tmp_path / "edited", "rows"), (tmp_path / "untouched", "columns")):
        opgen.generate(spec("x [N, C]; g [C]", "y"), folder)
        if expected == "rows":
            fill_in(folder / "op_kernel/sample.cpp", "MulColumns(y, x, g, tile);")
        result = opgen.generate(spec("x [N, C]; g [C]", "y; d [C]"), folder)
        assert (read_state(folder).schedules["Sample"], result.conflicts) == (expected, ())
        assert ("it stays on the schedule rows" in result.notes[0]) == (expected == "rows")


def test_a_released_skeleton_stays_until_the_spec_names_a_schedule(tmp_path):
    project, pristine = tmp_path / "p", STORED / "skeleton/.opgen/pristine"
    shutil.copytree(STORED / "skeleton/.opgen", project / ".opgen")
    for base in pristine.rglob("*.base"):
        file = project / base.relative_to(pristine).as_posix().removesuffix(".base")
        file.parent.mkdir(exist_ok=True)
        shutil.copy(base, file)
    name = opgen.load_spec(next(project.glob(".opgen/specs/*"))).name
    text = f"op: {name}\ninputs: {{x: {{dtype: float16, shape: [N, C]}}, g: {{dtype: float16, shape: [C]}}}}\n"
    text += "outputs: {y: float16}\n"

    def regenerated(keys):
        notes = opgen.generate(opgen.parse_spec(text + keys), project).notes
        state, tiling = (
            json.loads((project / ".opgen/state.json").read_text()),
            next(project.glob("op_kernel/*_tiling.h")),
        )
        return state["operators"][name]["schedule"], "the dim N" in tiling.read_text(), "schedule: auto" in str(notes)

    assert regenerated("") == regenerated("") == ("skeleton+released", False, True)
    assert regenerated("schedule: skeleton") == ("skeleton", True, False)
    assert regenerated("schedule: auto") == ("rows", True, False)


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_each_tensor_has_the_size_that_its_place_says(first):
    """In every call that the rules admit, so that tiling refuses none of them for its shapes."""
    chip, tried = CHIPS["Ascend910B4"], 0
    for op in map(random_spec, range(first, first + 50)):
        schedule = choose_schedule(op)
        if schedule.name in ("rows", "long_rows", "columns") and "custom" not in op.text:
            tiler, drawer = schedule.tiler(), Drawer(op, chip, random.Random(1))
            for case in (drawer.draw(op.rows[0], (1, 2, 3, 4, 6, 10)) for _ in range(8)):
                case = case if schedule.name == "columns" else case._replace(attrs={"dim": -1})
                if (shapes := largest_outputs(op, case)) is not None and case.length < 1000:
                    tiler.tile(case._replace(outputs={n: of_member(shapes, n) for n in output_names(op, case)}))
                    tried += 1
    assert tried > 100


@pytest.mark.parametrize("seed", slow_among([0, 1, 2, 19, 34, 37], 1, 2, 19, 34, 37))
def test_a_random_skeleton_runs(tmp_path, seed):
    report = verify(random_spec(seed), tmp_path)
    assert report.passed, str(report)


def test_the_example_makes_calls_that_tiling_takes(tmp_path):
    keys = "callers: aclnn\nsupport: ['q.shape[-1] % 32 == 0']"
    opgen.generate(spec("q [N, A, D]; k [N, B, D]", "q; k", keys), tmp_path)
    shapes = re.findall(r'"q": Tensor\("float16", (\(.*?\))', (tmp_path / "examples/sample_cases.py").read_text())
    assert set(shapes) == {"(3, 4, 128)", "(96, 24, 128)"}
