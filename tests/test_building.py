"""What the toolkit's build needs of a project. The scripts run against a small imitation of each kind of toolkit."""

import os
import shutil
import subprocess

import numpy as np
import pytest
from support import SAMPLES, edit, make_project, spec_text

import opgen
from opgen.model import Project
from opgen.schedules.registry import choose_schedule
from opgen.verify.inference import check_opdef

needs_cmake = pytest.mark.skipif(not shutil.which("cmake"), reason="it needs CMake")

# Like the real ones, both imitations stop where they are asked for what the OpDef cannot give.
BUILD = """\
file(GLOB host ${CMAKE_SOURCE_DIR}/op_host/*.cpp)
file(READ ${host} text)
if(NOT text MATCHES "[.]DataType[(]" AND (ENABLE_BINARY_PACKAGE OR NOT "$ENV{OPS_ACLNN_GEN}" STREQUAL 0))
    message(FATAL_ERROR "the OpDef lists no dtypes")
endif()
file(WRITE ${CMAKE_BINARY_DIR}/settings "aclnn=$ENV{OPS_ACLNN_GEN} vendor=${vendor_name}")
add_custom_command(OUTPUT kernels COMMAND cp -r ${CMAKE_SOURCE_DIR}/op_kernel kernels)
add_custom_target(binary DEPENDS kernels)
add_custom_target(package COMMAND mkdir -p ${installers} COMMAND cp $ENV{ASCEND_HOME_PATH}/ops.run ${installers})
"""
OLDER = """\
cmake_minimum_required(VERSION 3.16)
project(older NONE)
set(installers ${CMAKE_INSTALL_PREFIX})
if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
    set(installers ${CMAKE_SOURCE_DIR}/build_out)
endif()
include(cmake/func.cmake)
if(ENABLE_BINARY_PACKAGE AND NOT text MATCHES "this->Input")
    message(FATAL_ERROR "the dtypes come from the first input")
endif()
"""
MODULES = """\
set(ENABLE_BINARY_PACKAGE TRUE CACHE BOOL "")
macro(npu_op_package)
    cmake_parse_arguments(PACKAGE "" INSTALL_PATH "" ${ARGN})
    set(installers ${PACKAGE_INSTALL_PATH})
endmacro()
function(npu_op_code_gen)
    cmake_parse_arguments(GEN "" "JOIN_OP_DEF;OPS_ACLNN_GEN" "" ${ARGN})
    set(ENV{OPS_ACLNN_GEN} ${GEN_OPS_ACLNN_GEN})
    include($ENV{ASCEND_HOME_PATH}/build.cmake)
endfunction()
foreach(name npu_op_library npu_op_package_add npu_op_kernel_sources npu_op_kernel_library target_compile_options)
    function(${name})
    endfunction()
endforeach()
set(CMAKE_SKIP_INSTALL_RULES TRUE)
"""


@pytest.fixture(params=["older", "modules"])
def toolkit(request, tmp_path):
    root = tmp_path / request.param
    template = "tools/op_project_templates/ascendc/customize"
    files = {
        f"{template}/CMakeLists.txt": OLDER,
        f"{template}/cmake/func.cmake": BUILD,
        "ops.run": 'mkdir -p "${2#--install-path=}/vendors/customize"\n',
        # It spares each test CMake's trial of the compilers.
        "compilers.cmake": "set(CMAKE_C_COMPILER_FORCED TRUE)\nset(CMAKE_CXX_COMPILER_FORCED TRUE)\n",
    }
    if request.param == "modules":
        files |= {
            "lib64/cmake/asc-config.cmake": MODULES,
            "build.cmake": BUILD.replace("kernels", "${CMAKE_BINARY_DIR}/kernels"),
        }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def run_script(toolkit, script, *words, **variables):
    variables |= {"ASCEND_HOME_PATH": str(toolkit), "CMAKE_TOOLCHAIN_FILE": str(toolkit / "compilers.cmake")}
    return subprocess.run(["bash", script, *words], env=os.environ | variables, capture_output=True, text=True)


def build(toolkit, project, *words):
    result = run_script(toolkit, project / "build.sh", *words)
    assert result.returncode == 0, result.stderr
    assert (project / "build_out/ops.run").is_file()
    return (project / "build_out/settings").read_text()


@needs_cmake
def test_the_example_installs_the_package_and_a_second_build_takes_the_edited_kernel(toolkit, tmp_path):
    project = make_project(tmp_path / "p", "y = x + 1", callers=["aclnn"])
    result = run_script(toolkit, project / "examples/run.sh", CXX="echo", DEVICE="0")
    assert f"-I{project}/build_out/installed/vendors/customize/op_api/include" in result.stdout, result.stderr
    edit(project / "op_kernel/sample.cpp", "Adds(", "Muls(")
    assert build(toolkit, project, "-Dvendor_name=mine") == "aclnn= vendor=mine"
    assert "Muls(" in (project / "build_out/kernels/sample.cpp").read_text()


@needs_cmake
def test_a_project_that_selects_formats_builds(toolkit, tmp_path):
    result = opgen.generate(SAMPLES / "select_format.yaml", tmp_path / "p")
    assert any("no binaries" in note for note in result.notes)
    assert build(toolkit, result.directory).startswith("aclnn=0")


@needs_cmake
def test_a_constant_of_several_widths_has_aclnn_only_with_the_modules(toolkit, tmp_path):
    inputs = {"x": "float32", "axes": "I"}
    project = make_project(tmp_path / "p", "y = sum(x, axis=axes)", inputs, types={"I": ["int32", "int64"]})
    assert build(toolkit, project).startswith("aclnn=0" if toolkit.name == "older" else "aclnn= ")


@needs_cmake
@pytest.mark.parametrize("toolkit", ["older"], indirect=True)
def test_an_operator_without_inputs_builds(toolkit, tmp_path):
    opgen.generate(opgen.parse_spec("op: Fill3\noutputs: {y: {dtype: half, shape: [3]}}"), tmp_path / "p")
    assert build(toolkit, tmp_path / "p").startswith("aclnn= ")


def test_each_operator_is_built_for_its_own_chips(tmp_path):
    cmake = tmp_path / "op_host/CMakeLists.txt"
    for name, chip, joined in (("A", "ascend910b", False), ("B", "ascend910b", False), ("C", "ascend310b", True)):
        make_project(tmp_path, None, op=name, soc=chip)
        assert ("JOIN_OP_DEF True" in cmake.read_text()) == joined


def notes_of(**keys):
    return " ".join(choose_schedule(opgen.parse_spec(spec_text(keys.pop("compute", None), **keys))).plan.notes)


@pytest.mark.parametrize(
    ("kind", "default", "prints"),
    [
        ("float", "-inf", False),
        ("float", "nan", False),
        ("list_float", [1, "inf"], False),
        ("list_bool", [True], False),
        ("str", 'a"); b("', False),
        ("str", "a\\", False),
        ("str", "a\nb", False),
        ("str", "what??!", False),
        ("str", "é = {b}?", True),
        ("float", 1e-45, True),
        ("list_int", [], True),
    ],
)
def test_a_default_that_the_build_cannot_print_is_required_in_the_opdef(tmp_path, kind, default, prints):
    attrs = {"a": {"type": kind, "default": default}}
    host = (make_project(tmp_path, None, attrs=attrs) / "op_host/sample.cpp").read_text()
    assert f'Attr("a").AttrType({"OPTIONAL" if prints else "REQUIRED"})' in host
    assert ("cannot print the default of 'a'" in notes_of(attrs=attrs)) != prints


def test_such_a_default_still_applies(tmp_path):
    attrs = {"low": {"type": "float", "default": "-inf"}}
    tensors = [{name: {"dtype": "float32", "format": "NHWC"}} for name in "xy"]
    keys = {"attrs": attrs, "support": "low < 0.0", "callers": ["aclnn", "pytorch", "onnx"]}
    make_project(tmp_path, "y = maximum(x, low)", *tensors, **keys)
    x = np.float32([[[[-3e38, 2]]]])
    assert np.array_equal(opgen.run(tmp_path, {"x": x}).outputs["y"], x)
    assert opgen.infer(tmp_path, {"x": x.shape})["y"].shape == x.shape
    assert opgen.check_support(tmp_path, {"x": x.shape}).supported
    assert not opgen.check_support(tmp_path, {"x": x.shape}, attrs={"low": 1}).supported
    plan = choose_schedule(opgen.load_spec(tmp_path / ".opgen/specs/sample.yaml")).plan
    assert not check_opdef(plan, Project(tmp_path).operator()).failures
    infinity = "-std::numeric_limits<float>::infinity()"
    binding = (tmp_path / "pytorch/sample_torch.cpp").read_text()
    assert "float? low=None" in binding and f"low.value_or({infinity})" in binding
    assert f'SetAttr("low", {infinity})' in (tmp_path / "framework/onnx_plugin/sample_plugin.cc").read_text()
    assert '"low": ' in (tmp_path / "examples/sample_cases.py").read_text()


@pytest.mark.parametrize(("default", "printed"), [(0.7978845608, "0.797885"), (0.999, None), (1e-8, None)])
def test_a_default_that_loses_digits_is_noted(default, printed):
    notes = notes_of(attrs={"a": {"type": "float", "default": default}})
    assert notes.endswith(f"leaves out 'a' gets {printed}") if printed else not notes


def constant(dtype, need="required"):
    return {"dtype": dtype, "value_depend": need}


@pytest.mark.parametrize(
    ("keys", "why"),
    [
        ({"inputs": {"k": constant("int32")}}, "passes 'k' as int64"),
        ({"inputs": {"k": constant("uint8", "tiling")}}, "passes 'k' as int64"),
        ({"inputs": {"x": ["half", "float"], "k": constant(["int32", "int64"])}}, "passes 'k' as int64"),
        ({"inputs": {"j": constant(["int32", "int64"]), "k": constant(["int64", "int32"])}}, "'j' and 'k'"),
        ({"inputs": {"j": constant(["int32", "int64"]), "k": constant(["int32", "int64"])}}, ""),
        ({"inputs": {"j": constant("int64"), "k": constant("float32")}}, ""),
        ({"inputs": {"time_stamp": "half"}}, "'timeStamp'"),
        ({"inputs": {"time_stamp": {"dtype": "half", "optional": True}}}, ""),
        ({"inputs": {"op_type": "half"}}, "'opType'"),
        ({"attrs": {"a": "float", "tmp0": "int"}}, "'tmp0'"),
        ({"attrs": {"unix": "bool"}}, "'unix'"),
        ({"attrs": {"strlen": {"type": "str", "default": "a"}}}, ""),
        ({"attrs": {"strlen": {"type": "str", "default": '"'}}}, "'strlen'"),
    ],
)
def test_what_stops_the_aclnn_source_leaves_a_project_for_graphs(tmp_path, keys, why):
    result = opgen.generate(opgen.parse_spec(spec_text(None, callers=["aclnn"], **keys)), tmp_path)
    assert ("OPS_ACLNN_GEN 0" in (tmp_path / "op_host/CMakeLists.txt").read_text()) == bool(why)
    assert (tmp_path / "examples").exists() != bool(why)
    for remarks in (result.notes, result.warnings) if why else ():
        assert any(why in remark for remark in remarks)


def test_an_attribute_that_hides_a_python_name_is_noted():
    assert "Try 'len_value'" in notes_of(attrs={"len": "int"})


@pytest.mark.parametrize(
    ("key", "value", "noted"), [("coreType.value", "AiCore", False), ("coreType", "a", True), ("a.b", "c\nd.e=f", True)]
)
def test_a_setting_that_the_build_would_misread_is_noted(key, value, noted):
    assert (f"misread '{key}'" in notes_of(config={"all": {"extend": {key: value}}})) == noted


def test_a_tensor_that_aclnn_takes_as_an_array_gets_no_caller(tmp_path):
    spec = spec_text("y = x + k", {"x": "float32", "k": constant("float32")}, callers=["pytorch"])
    assert "takes 'k' as an array" in opgen.generate(opgen.parse_spec(spec), tmp_path).warnings[0]


@pytest.mark.parametrize("layout", ["NCHW", "NHWC", "NCDHW", "DHWCN", "NCL", "ND", "FRACTAL_NZ"])
def test_formats_that_aclnn_takes_for_nd_are_matched_strictly(tmp_path, layout):
    make_project(tmp_path, None, outputs={"y": {"dtype": "float32", "format": layout}})
    strict = "FormatMatchMode(FormatCheckOption::STRICT)" in (tmp_path / "op_host/sample.cpp").read_text()
    assert strict == (layout not in ("ND", "FRACTAL_NZ"))


def test_torch_npus_acl_headers_come_before_the_toolkits(tmp_path):
    make_project(tmp_path, "y = x", callers=["pytorch"])
    text = (tmp_path / "pytorch/sample_torch.cpp").read_text()
    text = text.replace('#include "torch_aclnn.h"', (tmp_path / "pytorch/torch_aclnn.h").read_text())
    included = [line.split('"')[1] for line in text.splitlines() if line.startswith('#include "')]
    assert included[0].endswith("NPUStream.h") and "aclnn_sample.h" in included
