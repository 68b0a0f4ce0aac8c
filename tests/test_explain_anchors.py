"""What `explain` says of scans, sorts, scatters and matrix products, against their kernels and runs on the model."""

import json
import re

import numpy as np
import pytest
from support import SAMPLES, spec_text

import opgen
from opgen.base.language import LANGUAGES
from opgen.cases.case import Case
from opgen.hardware import CHIPS
from opgen.schedules.registry import choose_schedule
from opgen.teach.explain.facts import Facts

H = "float16"


def spec(formula, outputs=None, **inputs):
    return opgen.parse_spec(spec_text(formula, inputs or {"x": H}, outputs or {"y": H}))


PRODUCT = spec("y = a @ b", a=H, b=H)
LINEAR = opgen.load_spec(SAMPLES / "linear_relu.yaml")
SKELETON = opgen.parse_spec(spec_text(None, {"a": H, "b": H}, {"y": H}, schedule="matmul"))
SCAN = spec("y = cumsum(x * 2, axis=1)")
TOP = spec("y, i = topk(x, 40)", {"y": H, "i": "int32"})
SORT = spec("y = sort(x)")
SEGMENTS = spec("y = segment_sum(x, ids, 500)", x=H, ids="int32")
SCATTER = spec("y = scatter(x, ids, u, axis=1)", x=H, ids="int32", u=H)

# With words that only this way through the schedule has.
LAUNCHES = {
    "direct": (PRODUCT, {"a": [3, 300, 700], "b": [700, 500]}, "the vector cores have no work"),
    "vectors": (PRODUCT, {"a": [70], "b": [70]}, "1 block of"),
    "no depth": (PRODUCT, {"a": [5, 0], "b": [0, 9]}, "K is 0"),
    "no rows": (PRODUCT, {"a": [0, 5], "b": [5, 9]}, "nothing to do"),
    "epilogue": (LINEAR, {"a": [300, 700], "b": [700, 1], "bias": [1]}, "two vector cores"),
    "computed": (spec("y = a @ (b * 2).T", a=H, b=H), {"a": [9, 700], "b": [800, 700]}, "its operands from GM"),
    "skeleton": (SKELETON, {"a": [100, 300], "b": [300, 200]}, "two vector cores"),
    "long row": (SCAN, {"x": [1, 200_000]}, "cores share each axis"),
    "planes": (SCAN, {"x": [4, 50, 300]}, "down the planes"),
    "short rows": (TOP, {"x": [900, 64]}, "Sort32"),
    "candidates": (TOP, {"x": [2, 20_000]}, "leaves its first k"),
    "merges": (SORT, {"x": [2, 90_000]}, "merge them in pairs"),
    "rows": (SEGMENTS, {"x": [900, 256], "ids": [900]}, "a whole row"),
    "helpers": (SEGMENTS, {"x": [90_000], "ids": [90_000]}, "a blank tile"),
    "no updates": (SEGMENTS, {"x": [0, 256], "ids": [0]}, "One core owns"),
    "elements": (SCATTER, {"x": [70, 900], "ids": [70, 30], "u": [70, 30]}, "an index of its own"),
}


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", LAUNCHES)
def test_each_way_is_told_as_text_json_and_a_page(name, language):
    op, shapes, words = LAUNCHES[name]
    told = opgen.explain(op, shapes, timed=False, lang=language)
    assert (words in " ".join(str(told).split())) == (language == "en" or words == "Sort32"), str(told)
    running = [stage for stage in json.loads(json.dumps(told.to_json()))["tiling"]["stages"] if stage["cores"]]
    figures = re.findall(r'<figure id="(tiles|cube)', told.to_html())
    assert figures == [kind for each in running for kind in ("tiles", "cube")[: 1 + (each["schedule"] == "matmul")]]


def test_the_tiles_in_l1_and_l0_are_drawn_and_fit():
    told = opgen.explain(PRODUCT, {"a": [4096, 4096], "b": [4096, 4096]}, timed=False, lang="en")
    (stage,) = told.to_json()["tiling"]["stages"]
    m, n, k, depth = (stage["matmul"][member] for member in ("baseM", "baseN", "baseK", "depthK"))
    names = [f"L1: A {m} x {depth}", f"L1: B {depth} x {n}", f"L0A: A {m} x {k}", f"L0B: B {k} x {n}"]
    assert [name for name in [*names, f"L0C: C {m} x {n}"] if name not in str(told) or name not in told.to_html()] == []
    for memory in stage["memories"]:
        assert 0 < memory["copies"] * sum(tile["bytes"] for tile in memory["tiles"]) <= memory["bytes"]


def test_a_skeletons_placeholders_stand_on_their_side_of_the_sort():
    op = opgen.parse_spec(spec_text(None, {"x": H}, {"y": H}, schedule="sort"))
    calls = opgen.explain(op, {"x": [5, 90]}, timed=False).to_json()["calls"]
    purposes = [call["purpose"] for call in calls if call["purpose"] in ("placeholder", "sort")]
    assert purposes == ["placeholder", "sort", "placeholder"]


def test_the_blocks_cover_the_product_once():
    case = Case(CHIPS["Ascend910B2"], PRODUCT.rows[0], {"a": (2, 1300, 64), "b": (64, 700)}, {})
    walk = Facts.of(choose_schedule(PRODUCT), case, "en").stages[1].account.walk
    visits = np.zeros(walk.dims, int)
    for place in [(core, number) for core in walk.cores for number in range(walk.tiles_on(core))]:
        tile = walk.tile(*place)
        assert (tile.core, tile.number) == place
        visits[tuple(slice(at, at + size) for at, size in zip(tile.origin, tile.size, strict=True))] += 1
    assert visits.size == 2 * 1300 * 700 and (visits == 1).all()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["epilogue", "long row", "candidates", "rows"])
def test_its_calls_and_buffers_are_the_kernels(tmp_path, name):
    op, shapes, _ = LAUNCHES[name]
    opgen.generate(op, tmp_path)
    kernel = " ".join(next(tmp_path.glob("op_kernel/*.cpp")).read_text(encoding="utf-8").split())
    told = opgen.explain(op, shapes, timed=op is LINEAR).to_json()
    assert [call["code"] for call in told["calls"] if call["purpose"] != "arrange" and call["code"] not in kernel] == []
    ran = opgen.run(tmp_path, {n: np.ones(dims, np.int32 if n == "ids" else np.float16) for n, dims in shapes.items()})
    assert (told["block_dim"], told["ub_bytes"]) == (ran.block_dim, ran.counts.ub_bytes)
    phases = {bar["stage"] for bar in told["estimate"]["double_buffer"]["timeline"]}
    assert phases >= {"CopyIn", "Split", "Compute"} or op is not LINEAR
