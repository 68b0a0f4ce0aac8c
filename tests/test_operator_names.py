"""An operator's name becomes several C++ identifiers. Each either builds, or is refused at the spec's line."""

import re

import numpy as np
import pytest
from support import SAMPLES, make_project, spec_text

import opgen
from opgen.hardware import snake_case
from opgen.ir.names import camel_case, entry_name
from opgen.layouts.registry import render_project
from opgen.model.compiler import find_compiler
from opgen.model.runtime_files import INCLUDE
from opgen.schedules.registry import choose_schedule


@pytest.mark.parametrize(("name", "compute"), [("Std", "y = x + 1"), ("Type", "y = sum(x, axis=0) + 1")])
def test_a_name_that_the_headers_have_runs(tmp_path, name, compute):
    make_project(tmp_path, compute, op=name)
    assert opgen.run(tmp_path, {"x": np.float32([[1, 2]])}, strict=True).outputs["y"].ravel().tolist() == [2, 3]


def test_a_legacy_prototype_may_be_named_like_a_method_of_its_base(tmp_path):
    make_project(tmp_path, None, op="GetAttr", legacy="typed", attrs={"k": "int"})
    result = find_compiler().type_check(["-std=c++11", "-isystem", INCLUDE, "op_proto/get_attr.cpp"], tmp_path)
    assert result.returncode == 0, result.stderr.decode()


@pytest.mark.parametrize("name", ["Xor", "If", "Main", "Half", "Int4", "SizeT", "Len", "BlockIdx", "Workspace"])
def test_a_taken_entry_gets_another_name_in_the_kernel_and_for_every_chip(tmp_path, name):
    make_project(tmp_path, None, op=name, soc=["ascend910b", "ascend310b"])
    snake = snake_case(name)
    assert f"void {snake}_kernel(" in (tmp_path / f"op_kernel/{snake}.cpp").read_text()
    host = (tmp_path / f"op_host/{snake}.cpp").read_text()
    assert host.count(f'ExtendCfgInfo("opInterface.value", "{snake}_kernel")') == 2


@pytest.mark.parametrize("name", ["Exp", "Select", "ELU", "VectorAdd"])
def test_other_names_keep_their_entry(name):
    assert entry_name(name) == snake_case(name)


def test_no_namespace_of_the_kernels_can_be_an_entry():
    files = render_project([choose_schedule(opgen.load_spec(path)) for path in SAMPLES.glob("cann_bench/*.yaml")]).files
    text = "\n".join(text for path, text in files.items() if path.startswith("op_kernel/"))
    spaces = set(re.findall(r"(?m)^namespace (\w+)(?<!_math) \{", text))
    assert spaces
    assert [word for word in spaces if entry_name(camel_case(word)) == word] == []


@pytest.mark.parametrize("name", ["Input", "DependScope", "REQUIRED", "TensorDesc", "Operator", "EOF", "EINVAL"])
def test_a_name_that_cannot_be_a_class_is_refused(name):
    with pytest.raises(opgen.InputError) as caught:
        opgen.parse_spec(f"inputs: {{x: half}}\nop: {name}", "a.yaml")
    assert re.fullmatch(rf"a\.yaml:2:5: error: .* named '{name}', a name that .*Try '{name}Custom'", str(caught.value))


@pytest.mark.parametrize(("name", "why"), [("Status", "'aclnnStatus'"), ("While", "'while' is a keyword")])
def test_a_caller_that_cannot_have_the_name_is_left_out(tmp_path, name, why):
    result = opgen.generate(opgen.parse_spec(spec_text(None, op=name, callers=["pytorch"])), tmp_path)
    assert why in result.warnings[0] and not (tmp_path / "pytorch").exists()


def test_an_override_that_names_the_entry_itself_is_told(tmp_path):
    path = opgen.copy_template("op_kernel/op.cpp.j2", tmp_path / "team")
    path.write_text(path.read_text().replace("op.entry", "op.snake"))
    with pytest.raises(opgen.InputError, match="the entry's own name"):
        opgen.generate(opgen.parse_spec(spec_text(None, op="Std")), tmp_path / "p", templates=tmp_path / "team")
