"""The shared C++ is a library: a project gets the files that it includes, each the same bytes in every project."""

import posixpath
import re

import pytest
from support import SAMPLES, snapshot, spec_text

import opgen
from opgen.spec.prototypes import read_operators

LONG_LIST = {"dtype": "int64", "list": True}
# What no sample has.
FORMULAS = {
    "IntegerSum": ("y = sum(x)", {"x": "int32"}, {"y": "int32"}),
    "IntegerArgMax": ("y = argmax(a + b, axis=-1)", {"a": "int64", "b": "int64"}, {"y": "int64"}),
    "LongBroadcast": ("y = a + b", {"a": "int64", "b": "int64"}, {"y": "int64"}),
    "LongList": ("y = x + s", {"x": LONG_LIST, "s": "int64"}, {"y": LONG_LIST}),
}


def code_of(folder):
    files = snapshot(folder).items()
    return {path: text.decode() for path, text in files if re.fullmatch(r"op_\w+/.*\.(h|cpp)", path)}


def library_of(code):
    return {path: text for path, text in code.items() if "/lib/" in path}


def reached(code):
    """The sources, and all that they include."""
    found, pending = set(), [path for path in code if path.endswith(".cpp")]
    while pending:
        if (path := pending.pop()) in code and path not in found:
            found.add(path)
            names = re.findall(r'^#include "(.*)"', code[path], re.MULTILINE)
            pending += [posixpath.normpath(posixpath.join(posixpath.dirname(path), name)) for name in names]
    return found


@pytest.fixture(scope="module")
def operators():
    files = sorted(path for pattern in ("*.*", "cann_bench/*.yaml") for path in SAMPLES.glob(pattern))
    found = [op for file in files for op in read_operators(file).operators]
    found += [opgen.parse_spec(spec_text(*spec, op=name)) for name, spec in FORMULAS.items()]
    return {op.name: op for op in found}


@pytest.fixture(scope="module")
def alone(operators, tmp_path_factory):
    """The C++ of each operator in a project of its own."""
    folder = tmp_path_factory.mktemp("alone")
    return {name: code_of(opgen.generate(op, folder / name).directory) for name, op in operators.items()}


def test_a_file_is_the_same_alone_and_beside_all_other_operators(operators, alone, tmp_path):
    together = code_of(opgen.generate(list(operators.values()), tmp_path).directory)
    assert {path.partition("/")[0] for path in library_of(together)} == {"op_host", "op_kernel"}
    assert together.keys() == {path for code in alone.values() for path in code}
    for name, code in alone.items():
        assert [path for path, text in code.items() if text != together[path]] == [], name


def test_adding_operators_changes_no_code_that_is_there(operators, tmp_path):
    before = {}
    for name in ("ScaledAdd", "RmsNormCustom", "SoftmaxCustom", "BenchSwiGlu", "BenchArgMax", "BenchForeachNorm"):
        after = code_of(opgen.generate(operators[name], tmp_path).directory)
        assert [path for path, text in before.items() if after[path] != text] == [], name
        before = after


def test_a_project_gets_no_header_that_nothing_includes(alone):
    for name, code in alone.items():
        assert code.keys() == reached(code), name


@pytest.mark.parametrize(
    ("name", "extras"),
    [
        ("SoftmaxCustom", set()),
        ("BenchSwiGlu", set()),
        ("BenchForeachNorm", set()),
        ("IntegerSum", {"row_reduce_integers.h"}),
        ("IntegerArgMax", {"box_indexes.h", "box_integers.h", "scalar_long.h", "row_reduce_integers.h", "number.h"}),
        ("LongBroadcast", {"scalar_long.h"}),
        ("LongList", {"scalar_long.h"}),
        ("BenchArgMax", {"row_reduce_integers.h", "number.h"}),
    ],
)
def test_only_the_kernels_that_need_them_get_the_rarer_headers(alone, name, extras):
    names = set(map(posixpath.basename, library_of(alone[name])))
    assert names & {"box_indexes.h", "box_integers.h", "scalar_long.h", "row_reduce_integers.h", "number.h"} == extras
