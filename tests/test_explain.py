"""`explain` against runs of the generated code on the model, and against figures worked out here."""

import dataclasses
import functools
import itertools
import json
import math
import random
import re
import subprocess
import sys

import numpy as np
import pytest
from support import SAMPLES, spec_text

import opgen
from opgen.base.language import LANGUAGES
from opgen.base.signature import owner
from opgen.cases.case import Case
from opgen.hardware import CHIPS
from opgen.ir.formula.access import Access
from opgen.ir.formula.operations import OPERATIONS, MathFunction
from opgen.model import Project
from opgen.schedules.explaining import Account, Tile, Walk
from opgen.schedules.flat.schedule import Flat
from opgen.schedules.registry import choose_schedule
from opgen.schedules.tiler import Tiling
from opgen.teach.explain.explanation import Explanation
from opgen.teach.explain.facts import Facts

explain = functools.partial(opgen.explain, timed=False)

MIXED = {"a": "float16", "b": "float32", "c": "bool", "d": "int32", "e": "float16"}
LIST = {"dtype": "float16", "list": True}
MATH_OPERATIONS = [name for name, row in OPERATIONS.items() if isinstance(row.vector, MathFunction)]
SPECS = {
    "packed": spec_text(
        "y = where(c, a * b, d + e)\nz = a > e", MIXED, {"y": "float16", "z": "bool"}, soc=["ascend910b", "ascend310p"]
    ),
    "packed_results": spec_text(
        """
        p = sum(x, axis=axes, keepdims=True)
        q = max(x, axis=axes, keepdims=True) > 0
        r = x - p
        s = p * 2
        t = -x
        """,
        {"x": "float16"},
        {"p": "float16", "q": "bool", "r": "float16", "s": "float32", "t": "float32"},
        attrs={"axes": "list_int"},
        soc="ascend910_93",
    ),
    "scaled_add": (SAMPLES / "scaled_add.yaml").read_text(encoding="utf-8").replace("ascend310b", "ascend950"),
    "kinds": spec_text(
        None,
        {"x": {"dtype": "float16", "list": True}, "bias": {"dtype": "float32", "optional": True}, "state": "int8"},
        {"y": {"dtype": "float16", "shape": "concat(x, axis=0)"}, "state": "int8"},
    ),
    "step": spec_text("y = x - rate * g", {"x": LIST, "rate": "float16", "g": LIST}, {"y": LIST}),
    "centre": spec_text("y = x - mean(x)\nat = argmax(x)", {"x": LIST}, {"y": LIST, "at": {**LIST, "dtype": "int32"}}),
    "gated": spec_text(
        "a, _, b = split(x, 3, axis=dim)\ny = maximum(a, w) + b",
        {"x": "int64", "w": "int64"},
        {"y": "int64"},
        attrs={"dim": {"type": "int", "default": -1}},
    ),
    "two_widths": spec_text(
        None,
        {name: {"dtype": "float16", "shape": ["N", dim]} for name, dim in (("x", "C"), ("w", "K"))},
        {"y": "float16", "most": {"dtype": "int8", "shape": ["N"]}},
    ),
    "long_skeleton": (SAMPLES / "row_skeleton.yaml").read_text(encoding="utf-8") + "schedule: long_rows",
    "opaque": "op: Sink\ninputs: {x: [complex64, int4]}",
    "constant": spec_text("y = sum(x, axis=axes)", {"x": "float32", "axes": "int64"}),
    "helpers": spec_text("y = sign(x) + pow(x, x) + round(x)" + "".join(f" + {name}(x)" for name in MATH_OPERATIONS)),
}


def load(name):
    """`NAME on boxes` is pinned to the box engine."""
    if name.endswith(" on boxes"):
        return dataclasses.replace(load(name.removesuffix(" on boxes")), schedule="general")
    return opgen.parse_spec(SPECS[name]) if name in SPECS else opgen.load_spec(SAMPLES / f"{name}.yaml")


def draw_shape(rng):
    while True:
        shape = [rng.choice([1, 2, 3, 7, 33, 64, 126, 1000, 5001, 70_000]) for _ in range(rng.randint(1, 4))]
        if math.prod(shape) <= 250_000:
            return shape


def equal(rng, names):
    return dict.fromkeys(names, draw_shape(rng)), {}


def with_scalars(rng, names):
    return equal(rng, names)[0] | {rng.choice(names): []}, {}


def broadcasting(rng, names):
    shape, odds = draw_shape(rng), rng.choice([0, 0.3, 0.5])
    return {name: [1 if rng.random() < odds else dim for dim in shape] for name in names}, {}


def along_a_dim(rng, names):
    shape = draw_shape(rng)
    return {"x": shape}, {"dim": rng.randrange(len(shape))}


def along_axes(rng, names):
    shape = draw_shape(rng)
    return {"x": shape}, {"axes": [axis for axis in range(len(shape)) if rng.random() < 0.5]}


def with_a_weight(rng, names):
    shape = draw_shape(rng)
    return {"x": shape, names[1]: shape[-1:]}, {}


def members(rng, names):
    shapes = {"x": [[rng.randint(0, 9000), 7] for _ in range(3)], "state": draw_shape(rng), "bias": draw_shape(rng)}
    return dict(list(shapes.items())[: rng.randint(2, 3)]), {}


def lists(rng, names):
    shapes = [draw_shape(rng) for _ in range(rng.randint(1, 5))]
    return {name: [] if name == "rate" else shapes for name in names}, {}


def in_pieces(rng, names):
    shapes, attrs = along_a_dim(rng, names)
    shape, pieces = shapes["x"], 2 if names == ["input"] else 3
    others = {name: [rng.choice([1, dim]) for dim in shape] for name in names[1:]}
    return {names[0]: [dim * pieces ** (axis == attrs["dim"]) for axis, dim in enumerate(shape)], **others}, attrs


def matrices(rng, names):
    rows, longest = rng.choice([1, 7, 300, 2500]), 90 if len(names) > 1 else 3000
    return {name: [rows, rng.randint(1, longest)] for name in names}, {}


def compare_with_run(project, spec, shapes, attrs, dtype, soc):
    """Gives what was met on the way."""
    dtypes = {tensor.name: dtype for tensor in spec.inputs if tensor.type_variable}
    told = explain(spec, shapes, dtypes=dtypes, attrs=attrs, soc=soc).to_json()

    def ones(name, shape):
        return np.ones(shape, told["tensors"][name]["dtype"].replace("bfloat16", "float32"))

    arrays = {
        name: [ones(f"{name}[0]", each) for each in shape] if name in spec.lists else ones(name, shape)
        for name, shape in shapes.items()
    }
    op = project.operator()
    ran = project.run(op, project.chip(op, soc), arrays, dtypes, attrs, strict=True)
    case, tiling = f"{shapes} {attrs}", told["tiling"]
    assert (told["block_dim"], told["tiling_key"], told["ub_bytes"]) == (
        ran.block_dim,
        ran.tiling_key,
        ran.counts.ub_bytes,
    ), case
    assert [list(array.shape) for array in ran.outputs.values()] == [
        told["tensors"][name if spec.is_foreach else owner(name)]["shape"] for name in ran.outputs
    ]
    shared = tiling.get("members", 1) > 1 or None in tiling.get("owners", ())
    passes = tiling.get("passes", 1) > 1 and tiling["parts"] > tiling["members"]
    forms = {"shared": shared, "passes": passes, "single": tiling["buffers"] == 1}
    return {*told["schedule"].split(), *filter(forms.get, forms), *(buffer["role"] for buffer in told["buffers"])}


@pytest.mark.parametrize(
    ("name", "dtype", "soc", "draw", "extra", "must_meet"),
    [
        ("scaled_add", "bfloat16", "Ascend950PR_9599", broadcasting, [[0, 3]], "flat broadcast wide table"),
        ("masked_clip", "int32", "Ascend310B1", equal, [[0], []], "flat mask"),
        ("packed", "float16", "Ascend910B3", broadcasting, [], "flat broadcast table"),
        ("packed", "float16", "Ascend310P3", with_scalars, [], "flat"),
        ("softmax", "float32", "Ascend310B1", along_a_dim, [[3, 16_000]], "rows columns packed passes single"),
        (
            "softmax on boxes",
            "float32",
            "Ascend310B1",
            along_a_dim,
            [[3, 16_000]],
            "box-rows box-columns passes single",
        ),
        ("rms_norm", "float16", "Ascend910B2", with_a_weight, [], "rows long packed shared result kept"),
        ("reduce_sum", "int32", "Ascend910B2", along_axes, [[3, 0], []], "box-rows box-columns shared"),
        ("packed_results", "float16", "Ascend910_9362", along_axes, [], "box-rows box-columns shared mask"),
        ("kinds", "float16", "Ascend910B2", members, [], "flat"),
        ("two_widths", "float16", "Ascend910B4", matrices, [{"x": [2, 10_000], "w": [2, 9]}], "rows single wide work"),
        ("long_skeleton", "float16", "Ascend910B2", with_a_weight, [], "long total store"),
        ("column_skeleton", "float32", "Ascend910B4", matrices, [], "columns total"),
        ("step", "float16", "Ascend910B2", lists, [], "lists wide"),
        ("centre", "float16", "Ascend910B2", lists, [], "lists shared rows"),
        ("cann_bench/swi_glu", "float16", "Ascend910B2", in_pieces, [], "pieces table wide"),
        ("gated", "int64", "Ascend910B2", in_pieces, [{"x": [9000, 6], "w": [2]}], "pieces table table-kept"),
    ],
)
def test_it_agrees_with_run(tmp_path, name, dtype, soc, draw, extra, must_meet):
    spec, rng = load(name), random.Random(6)
    names = [tensor.name for tensor in spec.inputs]
    project = Project(opgen.generate(spec, tmp_path).directory)
    cases = [draw(rng, names) for _ in range(16)]
    cases += [(given if isinstance(given, dict) else dict.fromkeys(names, given), {}) for given in extra]
    met = set().union(*(compare_with_run(project, spec, *case, dtype, soc) for case in cases))
    assert met >= set(must_meet.split())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "shapes", "options"),
    [
        ("softmax", {"x": [40, 704]}, {"dtypes": {"x": "float32"}, "attrs": {"dim": 0}, "soc": "Ascend310B1"}),
        ("step", {"x": [[9000], [70]], "rate": [], "g": [[9000], [70]]}, {}),
        ("kinds", {"x": [[5, 7], [900, 7]], "state": [3]}, {}),
        ("constant", {"x": [300, 500]}, {"values": {"axes": [1]}}),
    ],
)
def test_its_estimate_is_that_of_run(tmp_path, name, shapes, options):
    told = opgen.explain(load(name), shapes, **options).to_json()["estimate"]
    inputs = {name: np.int64(value) for name, value in options.get("values", {}).items()}
    others = {key: value for key, value in options.items() if key != "values"}
    ran = opgen.Timer(opgen.generate(load(name), tmp_path).directory).time(shapes, inputs=inputs, **others)
    assert told.items() >= (ran.estimate.to_json() | {"gm_read_bytes": ran.counts.gm_read_bytes}).items()
    assert told["time_us"] in (told["single_buffer"]["time_us"], told["double_buffer"]["time_us"])


def test_without_an_estimate_it_says_why():
    for shape, timed, words in (([9], False, "not timed, as asked"), ([2**16] * 2, True, "more than 4,294,967,296")):
        told = opgen.explain(load("relu"), {"x": shape}, timed=timed, lang="en")
        assert (told.to_json()["estimate"]["time_us"], words in str(told), words in told.to_html()) == (
            None,
            True,
            True,
        )


def test_it_counts_the_calls_in_helpers(tmp_path):
    opgen.generate(load("helpers"), tmp_path)
    ran = opgen.run(tmp_path, {"x": np.ones(100, np.float32)})
    told = explain(load("helpers"), {"x": [100]}, lang="en")
    further = sum(int(count) - 1 for count in re.findall(r"// (\d+) basic calls", str(told)))
    assert len(told.to_json()["calls"]) + further == ran.counts.vector_calls == ran.estimate.busiest_core_calls


@pytest.mark.parametrize(
    ("name", "shapes", "attrs"),
    [
        ("adam_step", dict.fromkeys(["var", "grad", "m", "v"], (99,)), {}),
        ("gelu", {"x": [99]}, {"approximate": "tanh"}),
        ("packed", {"a": [9, 1], "b": [], "c": [5], "d": [9, 5], "e": [1]}, {}),
        ("packed_results on boxes", {"x": [9000, 3]}, {"axes": [1]}),
        ("packed_results", {"x": [90, 300]}, {"axes": [1]}),
        ("rms_norm", {"x": [2, 50_000], "gamma": [50_000]}, {}),
        ("rms_norm", {"x": [900, 500], "gamma": [500]}, {}),
        ("skeleton", {"x": [99]}, {}),
        ("rotary", {"x": [3, 2, 16], "position": [3], "cache": [9, 16]}, {}),
        ("shape_broadcast", {"condition": [9, 1], "a": [5], "b": [9, 5]}, {}),
        ("list_skeleton", {"x": [[99], [3]]}, {}),
        ("step", {"x": [[99], [3]], "rate": [], "g": [[99], [3]]}, {}),
        ("cann_bench/foreach_norm", {"x": [[99], [3]]}, {"scalar": 3}),
        ("cann_bench/swi_glu", {"input": [9000, 6]}, {}),
        ("gated", {"x": [9000, 6], "w": [2]}, {"dim": 1}),
        ("shape_custom", {"x": [99], "weight": [3]}, {}),
    ],
)
def test_its_calls_and_buffers_are_the_kernels(tmp_path, name, shapes, attrs):
    spec = load(name)
    opgen.generate(spec, tmp_path)
    kernel = " ".join((tmp_path / f"op_kernel/{spec.snake}.cpp").read_text(encoding="utf-8").split())
    told = explain(spec, shapes, attrs=attrs, dtypes={} if name != "adam_step" else {"var": "bfloat16"}).to_json()
    assert told["calls"]
    assert [call["code"] for call in told["calls"] if call["code"] not in kernel] == []
    pattern = r"InitBuffer\({0},|\(pipe, {0},|\b{0}\.Init\("
    places = [re.search(pattern.format(buffer["name"]), kernel).start() for buffer in told["buffers"]]
    assert places == sorted(places)


def test_attributes_choose_the_branch():
    for approximate, helper in (("none", "VecOnePlusErf"), ("tanh", "VecSigmoid")):
        text = str(explain(load("gelu"), {"x": [9]}, attrs={"approximate": approximate}))
        assert re.findall(r"Vec[A-Z]\w+", text) == [helper]


def test_lifetimes():
    told = explain(load("scaled_add"), {"a": [9], "b": [9]}).to_json()
    assert [call["of"] for call in told["calls"]] == ["a", "b", "b * scale", "a + b * scale", "y"]
    assert {buffer["name"]: buffer["live"] for buffer in told["buffers"]} == {
        "aQueue_": [[0, 1]],
        "bQueue_": [[0, 2]],
        "yQueue_": [[5, 6]],
        "aWideBuf_": [[1, 4]],
        "bWideBuf_": [[2, 5]],
    }


@pytest.mark.parametrize(
    ("name", "draw"),
    [("masked_clip", equal), ("scaled_add", broadcasting), ("softmax", along_a_dim), ("long_skeleton", with_a_weight)],
)
def test_the_tiles_cover_the_output_once_where_they_say(name, draw):
    rng, plan = random.Random(6), choose_schedule(load(name)).plan
    for _ in range(25):
        shapes, attrs = draw(rng, plan.loaded)
        attrs = {attr.name: attr.default for attr in plan.op.attrs} | attrs
        walk, _ = walk_for(name, shapes, attrs)
        offsets, seen = np.arange(math.prod(walk.dims)).reshape(walk.dims[::-1]), []
        for core in walk.cores:
            for number in range(walk.tiles_on(core)):
                tile = walk.tile(core, number)
                own = offsets[tuple(map(slice, tile.origin, np.add(tile.origin, tile.size)))[::-1]].ravel()
                assert (tile.core, tile.number) == (core, number)
                assert walk.part(Access("y"), tile) == (own[0], own.size, 1 + np.count_nonzero(np.diff(own) > 1))
                seen.append(own)
        np.testing.assert_array_equal(np.sort(np.concatenate(seen)), offsets.ravel())


def walk_for(name, shapes, attrs):
    schedule, shapes = choose_schedule(load(name)), {name: tuple(shape) for name, shape in shapes.items()}
    walk = Facts.of(schedule, Case(CHIPS["Ascend910B2"], schedule.op.rows[0], shapes, attrs), "en").account.walk
    return walk, [walk.tile(core, n) for core in walk.cores for n in range(walk.tiles_on(core))]


@pytest.mark.parametrize("name", ["step", "centre"])
def test_the_tiles_cover_each_member_once(name):
    lengths = [5, 700_001, 513, 30_000, 1]
    shapes = {f"{tensor}[{index}]": [n] for tensor in load(name).lists for index, n in enumerate(lengths)}
    walk, tiles = walk_for(name, shapes | ({"rate": []} if name == "step" else {}), {})
    ends = [0] * len(lengths)
    for tile in tiles:
        offset, length, _ = walk.part(Access("x"), tile)
        assert offset == ends[tile.member]
        ends[tile.member] += length
    assert ends == lengths


def test_a_piece_lies_where_it_says():
    walk, tiles = walk_for("cann_bench/swi_glu", {"input": [300, 14, 9]}, {"dim": 1})
    pieces = np.split(np.arange(300 * 14 * 9).reshape(300, -1), 2, 1)
    for access, piece in zip(walk.launch.plan.stage.accesses("input"), pieces, strict=True):
        for tile in tiles:
            own = piece[tuple(map(slice, tile.origin, np.add(tile.origin, tile.size)))[::-1]].ravel()
            assert walk.part(access, tile) == (own[0], own.size, 1 + np.count_nonzero(np.diff(own) > 1))


@pytest.mark.parametrize(
    ("name", "shapes", "attrs", "phrases"),
    [
        ("relu", {"x": [0]}, {}, ["has only the flat schedule", "There are no elements"]),
        ("opaque", {"x": [5]}, {}, ["no calls yet"]),
        ("skeleton", {"x": [5]}, {}, ["is a skeleton", "placeholders"]),
        ("scaled_add", {"a": [4, 5], "b": []}, {}, ["merge into one", "fills a tile with it: b."]),
        ("scaled_add", {"a": [4, 5], "b": [4, 1]}, {}, ["b float16 4 1 -> 5 4", "every dim of the space (b)"]),
        ("reduce_sum", {"x": [7, 8, 900]}, {"axes": 1}, ["Axis -2 (reduced)", "follow the 8 elements"]),
        ("reduce_sum on boxes", {"x": [7, 8, 900]}, {"axes": 1}, ["of 900, is kept"]),
        ("reduce_sum", {"x": [10**6, 3]}, {"axes": 0}, ["48 cores share each"]),
        ("reduce_sum", {"x": [3000, 2]}, {"axes": 0}, ["fewer than 8 results"]),
        ("reduce_sum", {"x": [10**6, 3]}, {"axes": 1}, ["such short rows"]),
        ("reduce_sum", {"x": [5, 1]}, {"axes": 1}, ["nothing to fold"]),
        ("softmax on boxes", {"x": [4800, 1000]}, {}, ["of 1,000, is reduced", "read once"]),
        ("softmax on boxes", {"x": [10**7]}, {}, ["takes 3 passes"]),
        ("softmax", {"x": [4800, 1000]}, {}, ["last 1,000 elements", "read once"]),
        ("softmax", {"x": [10**7]}, {}, ["48 cores share", "end of pass 2"]),
        ("softmax", {"x": [4800, 11]}, {}, ["row of 11 is shorter than a burst", "Gather finds them"]),
        ("softmax", {"x": [0, 11]}, {}, ["There are no elements"]),
        ("rms_norm", {"x": [48, 10_000], "gamma": [10_000]}, {}, ["one buffer each", "of gamma, so these stay"]),
        ("rms_norm", {"x": [4, 10**5], "gamma": [10**5]}, {}, ["another part of gamma", "Pass2: x = xWide, gamma"]),
        ("rms_norm", {"x": [400, 100], "gamma": [100]}, {}, ["take the room of 112", "a function in op_kernel/lib"]),
        ("reduce_sum", {"x": [640, 9, 100]}, {"axes": 1}, ["7 batches lie side by side", "pitch is 784"]),
        ("reduce_sum", {"x": [2, 500_001]}, {"axes": 1}, ["running total, so each is read once"]),
        ("scaled_add", {"a": [40, 500], "b": [40, 1]}, {}, ["takes the rows schedule", "fill the tile with b"]),
        ("gated", {"x": [4, 6], "w": [4, 1]}, {"dim": -1}, ["x int64 4 3 x 2 24", "splits x,", "two tiles of int32"]),
        ("step", {"x": [[0]], "rate": [], "g": [[0]]}, {}, ["all members share", "There are no elements"]),
        ("centre", {"x": [[10**6], [7]]}, {}, ["1,000,007 elements in all", "0 0-47", "1 0 7 1"]),
    ],
)
def test_it_says_why(name, shapes, attrs, phrases):
    text = " ".join(str(explain(load(name), shapes, attrs=attrs, lang="en")).split())
    assert [phrase for phrase in phrases if phrase not in text] == []
    assert "估算" in str(explain(load(name), shapes, attrs=attrs, lang="zh"))


def test_packed_rows_without_results_have_no_tables():
    text = str(explain(load("bias_add"), {"x": [5000, 3], "bias": [3]}, lang="en"))
    assert ("stay packed" in " ".join(text.split()), "Gather" in text) == (True, False)


def test_a_new_schedule_needs_only_a_walk_and_a_reason():
    class RowWalk(Walk):
        def tiles_on(self, core):
            return 3 - core

        def tile(self, core, number):
            return Tile(core, number, (128 * (3 * core + number),), (128,))

    class ByRows(Flat):
        def explain(self, launch):
            walk = RowWalk(launch, Tiling(2, 7, "by-rows", 0), (640,), (128,))
            return Account(walk, "row by row", ["Rows are short."], tile_length=128)

    spec = opgen.parse_spec(spec_text("y = -x"))
    case = Case(CHIPS["Ascend910B2"], spec.rows[0], {"x": (5, 128)}, {})
    told = Explanation(ByRows(choose_schedule(spec).plan), case, "en", timed=False)
    assert (told.schedule, told.ub_bytes) == ("by-rows", 4 * 512)
    text = " ".join(str(told).split())
    for phrase in ("row by row, tiling key 7", "x float32 5 128 640", "Rows are short.", "each 0 3 3 1 2 2", "Muls("):
        assert phrase in text
    assert "Core 1, tile 1\nx, y: offset 512, length 128" in told.to_html()


def test_generate_imports_no_explanation(tmp_path):
    specs = [str(SAMPLES / f"{name}.yaml") for name in ("relu", "scaled_add", "softmax", "cann_bench/foreach_norm")]
    code = f"import opgen, sys\nfor n, spec in enumerate({specs}): opgen.generate(spec, str(n))\nprint(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert "opgen.schedules.lists.schedule" in loaded
    assert [name for name in loaded if name.startswith("opgen.") and "expla" in name] == []


def test_a_result_lines_up_without_its_reduced_axes():
    lines = str(explain(load("reduce_sum"), {"x": [7, 8, 900]}, attrs={"axes": 1}, lang="en")).splitlines()
    x, y = (next(line for line in lines if line.split()[:2] == [name, "float16"]) for name in "xy")
    assert (y.index(" 7 "), y.index(" 900 "), " 8 " in y) == (x.index(" 7 "), x.index(" 900 "), False)


def test_only_double_buffers_overlap_on_the_timeline():
    estimate = opgen.explain(load("relu"), {"x": [10**8]}).to_json()["estimate"]
    for name, overlaps in (("single_buffer", False), ("double_buffer", True)):
        bars = {(bar["stage"], bar["step"]): bar for bar in estimate[name]["timeline"]}
        assert any(bars["CopyIn", n + 1]["start"] < bars["Compute", n]["end"] for n in range(5)) == overlaps
        for step in range(6):
            own = [bars[stage, step] for stage in ("CopyIn", "Compute", "CopyOut")]
            assert all(a["end"] <= b["start"] for a, b in itertools.pairwise(own))


@pytest.mark.parametrize("size", [1000, 10**6])
@pytest.mark.parametrize("language", LANGUAGES)
def test_it_stays_small_at_a_billion_elements_and_beyond(size, language):
    for name, shapes in (
        ("relu", {"x": [size] * 3}),
        ("scaled_add", {"a": [size, 1, size], "b": [size, 1]}),
        ("softmax", {"x": [size, size * size]}),
        ("cann_bench/swi_glu", {"input": [size, size, size]}),
        ("step", {"x": [[size, size]] * 9, "rate": [], "g": [[size, size]] * 9}),
    ):
        told = explain(load(name), shapes, lang=language)
        assert max(len(str(told)), len(json.dumps(told.to_json(), allow_nan=False))) < 12_000
        assert len(told.to_html().encode()) < 200_000


@pytest.mark.parametrize(
    ("name", "shapes", "options", "error", "message"),
    [
        ("relu", {}, {}, opgen.InputError, "input 'x' of ReluCustom is missing"),
        ("relu", {"x": [-1]}, {}, opgen.InputError, "needs a known shape"),
        ("relu", {"x": ["1..8"]}, {}, opgen.InputError, "needs a known shape"),
        ("relu", {"x": [3]}, {"lang": "fr"}, opgen.InputError, "cannot be 'fr'"),
        ("relu", {"x": [3]}, {"soc": "ascend9"}, opgen.InputError, "unknown chip"),
        ("relu", {"x": [3]}, {"html": "."}, opgen.InputError, "cannot write the page"),
        ("relu", {"x": [3]}, {"html": "spec.yaml"}, opgen.InputError, "would overwrite the spec"),
        ("relu", {"x": [3]}, {"html": "spec.yaml/page.html"}, opgen.InputError, "cannot write in"),
        ("relu", {"x": [3]}, {"dtypes": {"x": "int8"}}, opgen.RefusalError, "does not take"),
        ("relu", {"x": [2**40, 2**40]}, {}, opgen.RefusalError, "overflows"),
        ("constant", {"x": [3]}, {}, opgen.InputError, "Give --value axes="),
        ("constant", {"x": [3]}, {"values": {"axes": 1}}, opgen.RefusalError, "axis 1 is out of range"),
        ("opaque", {"x": [3]}, {"dtypes": {"x": "int4"}}, opgen.RefusalError, "one element of int4"),
        ("scaled_add", {"a": [3], "b": [4]}, {}, opgen.RefusalError, "broadcast"),
        ("relu", {"x": [3]}, {"op": "Other"}, opgen.InputError, "no operator 'Other'"),
        ("select_format", {"x": [9], "y": [9]}, {"dtypes": {"x": "half"}}, opgen.RefusalError, "for these shapes"),
        ("step", {"x": [[3]], "rate": [2], "g": [[3]]}, {}, opgen.RefusalError, "broadcast"),
        ("gelu", {"x": [3]}, {"attrs": {"approximate": "no"}}, opgen.RefusalError, "choices"),
    ],
)
def test_bad_input_writes_nothing(tmp_path, monkeypatch, name, shapes, options, error, message):
    monkeypatch.chdir(tmp_path)
    text = load(name).text
    (tmp_path / "spec.yaml").write_text(text, encoding="utf-8")
    with pytest.raises(error, match=message):
        explain("spec.yaml", shapes, **{"html": "out/page.html", **options})
    assert [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()] == [text]
