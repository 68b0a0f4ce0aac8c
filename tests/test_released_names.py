"""Released functions that opgen itself no longer calls by these names."""

import pytest
from support import spec_text

import opgen
from opgen.hardware import CHIPS
from opgen.plan import plan_operator
from opgen.project import transaction
from opgen.shapes.rules import Same
from opgen.spec.document import read_yaml
from opgen.spec.models import spec_adapter
from opgen.spec.shape_text import read_shapes
from opgen.verify import cases

TEXT = spec_text(None, outputs={"y": {"dtype": "float32", "shape": "same(x)"}})


def test_reading_one_file_of_a_project(tmp_path):
    (tmp_path / "a").write_bytes(b"text")
    assert transaction.inside(tmp_path, "a") == tmp_path.resolve() / "a"
    assert [transaction.read_bytes(tmp_path, name) for name in "ab"] == [b"text", None]
    with pytest.raises(opgen.InputError, match="leads out of the project"):
        transaction.inside(tmp_path, "../a")


def test_read_shapes():
    document = read_yaml(TEXT, "", [])
    assert read_shapes(spec_adapter().validate_python(document.plain()), None, document, []) == {"y": Same("x")}


def test_shape_cases():
    drawn = list(cases.shape_cases(plan_operator(opgen.parse_spec(TEXT)), CHIPS["Ascend910B2"], 20))
    assert [set(case.shapes) for case in drawn] == [{"x"}] * 20
