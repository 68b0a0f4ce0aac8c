"""Code that does not compile is the project's mistake, a gap in the model, or said to be undecided."""

import pytest

from opgen.model import FaultError, NotModelledError
from opgen.model.blame import blame
from opgen.model.build import Builder, BuildOptions
from opgen.model.compile_errors import read_errors

KERNEL = """\
#include "kernel_operator.h"
%s
using namespace AscendC;
struct Mine { int size; };
void Run(LocalTensor<float> a, LocalTensor<half> h, TPipe& pipe, Mine mine)
{
    %s
}
"""
MISTAKE, UNDECIDED = "fault [compile]", "error: cannot tell"


def failure(root, code, header="", **options):
    (root / "k.cpp").write_text(KERNEL % (header, code))
    builder = Builder(root, options=BuildOptions(**options))
    with pytest.raises((FaultError, NotModelledError)) as raised:
        flags = ["-std=c++17", "-D__CCE_AICORE__=220", "-DOPGEN_LEAN"]
        builder.executable([builder.preprocess(root.joinpath("k.cpp").relative_to(root), "k.cpp", flags)])
    assert raised.value.exit_status == (1 if MISTAKE in str(raised.value) else 2)
    return str(raised.value)


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ("AscendC::Hypot(a, a, a, 8);", "error: not modelled: Hypot is"),
        ("AippParams<int8_t> params;", "error: not modelled: AippParams is"),
        ("AscendC::MicroAPI::RegTensor<float> r;", "error: not modelled: MicroAPI is"),
        ("a.ToFile(0);", "error: not modelled: LocalTensor::ToFile is"),
        ("get_para_base();", "error: not modelled: get_para_base is"),
        ("aclrtReserveMemAddress(0);", "error: not modelled: aclrtReserveMemAddress is"),
        ("int i = blockIdx.x + threadIdx.x;", "error: not modelled: threadIdx is"),
        ("int i = blockIdx;", MISTAKE),
        ("struct Renamed { Former() {} };", MISTAKE),
        ("AscendC::Hypod(a, a, a, 8);", MISTAKE),
        ("pipe.ToFile(0);", MISTAKE),
        ("mine.ToFile(0);", MISTAKE),
        ("Add(a, a, a, lenght);", MISTAKE),
        ("Add(a, a, h, 8);", MISTAKE),
        ("Mul(a, a);", MISTAKE),
        ("int size = mine;", MISTAKE),
        ("int size = 1 2;", MISTAKE),
        ("Copy(a, a, a);", UNDECIDED),
        ("a % a;", UNDECIDED),
        ("AscendC::OfAnotherRelease(a);", UNDECIDED),
        ("asc_unheard_of(a);", UNDECIDED),
    ],
)
def test_whose_fault_it_is(tmp_path, code, verdict):
    assert failure(tmp_path, code).startswith(f"k.cpp:7: {verdict}")


@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        ("target_compile_definitions(k PRIVATE\n  WIDE=1\n  TILE=8)", UNDECIDED),
        ("add_compile_options(-DTILE=8)", UNDECIDED),
        ("# add_definitions(-DTILE=8)\nadd_definitions(-DTILES=${TILE})", MISTAKE),
    ],
)
def test_a_macro_of_the_build_is_no_mistake(tmp_path, script, verdict):
    (tmp_path / "CMakeLists.txt").write_text(script)
    assert failure(tmp_path, "int size = TILE;").startswith(f"k.cpp:7: {verdict}")


def test_a_bare_field_of_a_host_tiling_class_is_a_mistake(tmp_path):
    source = '#include "tiling/tiling_api.h"\nint Cores(optiling::TCubeTiling& t) { return t.usedCoreNum; }\n'
    (tmp_path / "h.cpp").write_text(source)
    builder = Builder(tmp_path)
    with pytest.raises(FaultError, match=r"h.cpp:2: fault \[compile\]"):
        builder.executable([builder.preprocess(tmp_path / "h.cpp", "h.cpp", ["-std=c++11"])])


def test_the_kernels_header_in_host_code_shows_no_gaps(tmp_path):
    (tmp_path / "h.cpp").write_text('#include "kernel_operator.h"\n')
    builder = Builder(tmp_path)
    with pytest.raises(NotModelledError, match="cannot tell"):
        builder.executable([builder.preprocess(tmp_path / "h.cpp", "h.cpp", ["-std=c++11"])])


def test_all_gaps_are_listed_at_once(tmp_path):
    code = "Hypot(a, a, a, 8);\nHypot(a, a, a, 8); a.ToFile(0);\nReduceDag dag;"
    lines = failure(tmp_path, code, '#include "atvoss/reduce/reduce_sch.h"').splitlines()
    assert [line.partition(" is missing")[0] for line in lines] == [
        "k.cpp:2: error: not modelled: the header atvoss/reduce/reduce_sch.h",
        "k.cpp:7: error: not modelled: Hypot",
        "k.cpp:8: error: not modelled: LocalTensor::ToFile",
    ]


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("kernel_operater.h", f"k.cpp:2: {MISTAKE}"),
        ("shared/helpers.h", "give it with -I"),
        ("kernel_operator_dump_tensor_intf_impl.h", f"k.cpp:7: {MISTAKE}"),
        ("basic_api/kernel_tpipe.h", f"k.cpp:7: {MISTAKE}"),
    ],
)
def test_a_header_that_is_not_found(tmp_path, header, words):
    assert words in failure(tmp_path, "oops;", f'#include "{header}"')


def test_a_mistake_under_an_include_path_is_placed_there(tmp_path):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/helpers.h").write_text("\nint size = SIZE + oops;\n")
    said = failure(tmp_path, "", '#include "helpers.h"', includes=[tmp_path / "shared"], defines=["SIZE=1"])
    assert said.startswith(f"{tmp_path}/shared/helpers.h:2: {MISTAKE}")
    assert "oops" in said


def test_a_compiler_that_crashes_is_no_mistake(tmp_path):
    errors = read_errors("In file included from a.cpp:1:\nk.h:3:5: internal compiler error: in tsubst_copy\n", "k.cpp")
    assert str(blame(errors, tmp_path)).startswith(f"k.h:3: {UNDECIDED}")
