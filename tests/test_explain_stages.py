"""What `explain` says of a strided kernel, against NumPy's own views and against runs on the model."""

import functools
import itertools
import json
import re

import numpy as np
import pytest
from support import spec_text

import opgen
from opgen.base.language import LANGUAGES
from opgen.cases.case import Case
from opgen.hardware import CHIPS
from opgen.ir.formula.access import Access
from opgen.schedules.registry import choose_schedule
from opgen.teach.explain.facts import Facts

H = "float16"
OPTIONAL = {"dtype": H, "optional": True}
explain = functools.partial(opgen.explain, timed=False, lang="en")


def spec(formula, inputs=None, outputs=None, **keys):
    return opgen.parse_spec(spec_text(formula, inputs or {"x": H}, outputs or {"y": H}, **keys))


MIXED = spec(
    """
    h = table[ids] + b if b is not None else table[ids]
    y = (h - max(mean(h, axis=0))).T
    z = concat([x[:, ::-1], x[:, :3]], axis=1)
    """,
    {"table": {"dtype": H, "shape": ["V", "D"]}, "ids": {"dtype": "int32", "shape": ["N"]}, "x": H, "b": OPTIONAL},
    {"y": H, "z": OPTIONAL},
)
SHAPES = {"table": [50, 700], "ids": [900], "x": [300, 70]}


@pytest.mark.parametrize(
    "view", ["x[1:, ::-2, 3]", "x.transpose(2, 0, 1)", "x[:, None, 5:60].T", "x.reshape(-1, 30)[::3]"]
)
def test_offsets_and_strides_give_numpys_view(view):
    x = np.arange(70 * 90 * 11).reshape(70, 90, 11)
    told = explain(spec(f"y = {view}", {"x": {"dtype": H, "shape": ["A", "B", "C"]}}), {"x": x.shape})
    (stage,) = told.to_json()["tiling"]["stages"]
    read, written = (each["offset"] + np.indices(stage["dims"]).T @ each["strides"] for each in stage["operands"])
    y = np.zeros(read.size, int)
    y[written] = read
    np.testing.assert_array_equal(y, eval(view).ravel())


def test_the_tiles_of_each_stage_cover_it_once():
    schedule = choose_schedule(MIXED)
    case = Case(CHIPS["Ascend910B2"], MIXED.rows[0], {name: tuple(dims) for name, dims in SHAPES.items()}, {})
    stages = Facts.of(schedule, case, "en").stages
    assert len(stages) >= 4
    for walk in (facts.account.walk for facts in stages.values()):
        visits = np.zeros(walk.dims, int)
        for place in [(core, number) for core in walk.cores for number in range(walk.tiles_on(core))]:
            tile = walk.tile(*place)
            assert (tile.core, tile.number) == place
            visits[tuple(slice(at, at + size) for at, size in zip(tile.origin, tile.size, strict=True))] += 1
        assert (visits == 1).all()
    (walk,) = (each.account.walk for each in stages.values() if Access("y") in each.launch.accesses)
    tiles = (walk.tile(core, number) for core in walk.cores for number in range(walk.tiles_on(core)))
    assert sum(walk.part(Access("y"), tile).length for tile in tiles) == 700 * 900


@pytest.mark.parametrize(
    ("formula", "keys", "words"),
    [
        ("y = x - max(mean(x, axis=0))", {}, ["comes from a reduction", "until all cores have finished stage 1"]),
        ("y = copy(x * 2).T + 1", {}, ["as the formula asks with `copy`", "TransDataTo5HD"]),
        ("y = concat([x, x[:3] * 2])", {}, ["Stage 2: part 1 of y", "parts of a concat differ", "only moves"]),
        (
            "y = x.T if flip else x[1:]",
            {"attrs": {"flip": {"type": "bool", "default": True}}},
            ["one side", "nothing to do"],
        ),
        (
            "y = sum(x, axis=0)\nz = sum(x, axis=1)",
            {"outputs": {"y": H, "z": H}},
            ["reduces other elements than stage 2"],
        ),
        ("x = flip(x, 0)", {"outputs": {"x": H}}, ["whose old elements are still to be read"]),
    ],
)
def test_it_says_why_a_stage_is_one(formula, keys, words):
    text = " ".join(str(explain(spec(formula, **keys), {"x": [64, 80]})).split())
    assert [each for each in words if each not in text] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_page_has_pictures_for_each_stage_that_runs(language):
    told = explain(MIXED, SHAPES, counts={"z": 0}, lang=language)
    stages = json.loads(json.dumps(told.to_json()))["tiling"]["stages"]
    running = [stage["stage"] for stage in stages if stage["cores"]]
    assert 0 < len(running) < len(stages) and "z" not in told.to_json()["tensors"]
    assert re.findall(r'<figure id="(\w+)"', told.to_html()) == [
        f"{kind}{n}" for n in running for kind in ("tiles", "ub")
    ]
    assert ("Stage 1" in str(told)) == (language == "en")


def test_empty_tensors_and_scalars_are_explained():
    op = spec("y = sum(x[None] * 2, axis=-1) + x.size")
    for shape in ([], [0], [3, 0], [0, 3], [1]):
        told = explain(op, {"x": shape})
        assert told.block_dim == 1 and "Stage 1" in told.to_html()


def test_its_figures_calls_and_buffers_are_the_kernels(tmp_path):
    opgen.generate(MIXED, tmp_path)
    kernel = " ".join((tmp_path / "op_kernel/sample.cpp").read_text(encoding="utf-8").split())
    for shapes in (SHAPES, SHAPES | {"b": [700]}):
        told = opgen.explain(MIXED, shapes).to_json()
        inputs = {name: np.ones(dims, np.int32 if name == "ids" else np.float16) for name, dims in shapes.items()}
        ran = opgen.run(tmp_path, inputs)
        assert (told["block_dim"], told["ub_bytes"]) == (ran.block_dim, ran.counts.ub_bytes)
        assert told["estimate"]["gm_write_bytes"] == ran.counts.gm_write_bytes
        formulas = [call["code"] for call in told["calls"] if call["purpose"] == "formula"]
        assert formulas and [code for code in formulas if code not in kernel] == []
        bars = told["estimate"]["double_buffer"]["timeline"]
        for pipe in ("CopyIn", "Compute"):
            own = [bar for bar in bars if bar["stage"] == pipe]
            assert all(a["end"] <= b["end"] and a["step"] < b["step"] for a, b in itertools.pairwise(own))
