"""Helpers that several test files share."""

import importlib.util
import re
import subprocess
import textwrap
from pathlib import Path

import pytest
import yaml

import opgen
from opgen.cases.attributes import choose_attrs
from opgen.cases.case import Case
from opgen.cases.effort import QUICK
from opgen.hardware import CHIPS
from opgen.schedules.case_maker import Scope
from opgen.schedules.registry import choose_schedule
from opgen.schedules.tiler import BLOCK_DIM
from opgen.verify.data import Data

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "samples"
ALL_CHIPS = ["ascend910b", "ascend910_93", "ascend310b"]
needs_torch = pytest.mark.skipif(importlib.util.find_spec("torch") is None, reason="PyTorch is not installed")


def spec_text(compute, inputs=None, outputs=None, **keys):
    spec = {"op": "Sample", "inputs": inputs or {"x": "float32"}, "outputs": outputs or {"y": "float32"}, **keys}
    if compute is not None:
        spec["compute"] = textwrap.dedent(compute).strip()
    return yaml.safe_dump(spec, sort_keys=False, allow_unicode=True)


def make_project(folder, compute, inputs=None, outputs=None, **keys):
    opgen.generate(opgen.parse_spec(spec_text(compute, inputs, outputs, **keys)), folder)
    return folder


def slow_among(parameters, *slow):
    return [pytest.param(each, marks=[pytest.mark.slow] * (each in slow)) for each in parameters]


def edit(path, old, new):
    text = path.read_text(encoding="utf-8", errors="surrogateescape")
    assert old in text, f"{path.name} has no {old!r}"
    path.write_text(text.replace(old, new, 1), encoding="utf-8", errors="surrogateescape")


def fill_in(kernel, *maths):
    """Puts some maths in place of each of a skeleton's TODOs and its placeholders."""
    bodies = (textwrap.indent(textwrap.dedent(each).strip() + "\n", 8 * " ") for each in maths)
    placeholder = r" +(?:CopyTile|ZeroTile|Cast\(.*, tile.count|scanner_.*\n +PipeBarrier).*\n"
    todo = rf"(?m)^ +// TODO: the maths.*\n(?: +//.*\n)*(?:{placeholder})*"
    text, count = re.subn(todo, lambda _: next(bodies), kernel.read_text())
    assert count == len(maths)
    kernel.write_text(text)


def snapshot(folder):
    """Every file's bytes, but for the record that `undo` keeps."""
    return {
        p.relative_to(folder).as_posix(): p.read_bytes()
        for p in sorted(folder.rglob("*"))
        if p.is_file() and ".opgen/local" not in p.as_posix()
    }


def assert_verified(folder, **options):
    report = opgen.verify_project(folder, strict=True, **options)
    assert report.passed, str(report)
    return report


def assert_formatted(folder):
    sources = [path for pattern in ("op_*/*.cpp", "op_*/**/*.h") for path in folder.glob(pattern)]
    result = subprocess.run(["clang-format", "--dry-run", "--Werror", *sources], capture_output=True, text=True)
    assert sources
    assert result.returncode == 0, result.stderr


def failed_stages(folder, **options):
    (report,) = opgen.verify_project(folder, **options).operators
    return [stage.name for stage in report.stages if stage.failed]


def quick_cases(op, soc="Ascend910B2"):
    """The cases whose values a quick `verify` checks, each with its inputs."""
    schedule = choose_schedule(op)
    data = Data(schedule.plan, None)
    scope = Scope([CHIPS[soc]], op.rows, choose_attrs(op), data.pool_lengths, False)
    return [(case, data.inputs(case)) for case in schedule.case_maker(QUICK).for_values(scope)]


def tiled(op, shapes, attrs=None, soc="Ascend910B2"):
    """The fields of the reference tiling, and a function that says which invariants break once some are changed."""
    tiler, case = choose_schedule(op).tiler(), Case(CHIPS[soc], op.rows[0], shapes, attrs or {})
    tiling = tiler.tile(case)
    fields = {BLOCK_DIM: tiling.block_dim, **tiler.fields(case, tiling)}

    def broken(changes):
        assert changes.keys() <= fields.keys()
        return "; ".join(tiler.broken_invariants(case, tiling, fields | changes))

    return fields, broken


def broken_invariants(op, shapes, changes):
    _, broken = tiled(op, shapes)
    return broken(changes)
