"""A tiling function that reads an input's value without ValueDepend."""

import numpy as np
import pytest

import opgen

HOST = """\
#include "register/op_def_registry.h"
static ge::graphStatus Tile(gert::TilingContext* context)
{
    const int32_t at = context->GetInputTensor(1)->GetData<int32_t>()[0];
    *context->GetTilingData<int32_t>() = 12 / at;
    return context->SetBlockDim(1);
}
namespace ops {
struct Pick : OpDef {
    explicit Pick(const char* name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Input("at").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Output("y").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        AICore().SetTiling(Tile).AddConfig("ascend910b").AddConfig("ascend310b");
    }
};
OP_ADD(Pick);
}
"""
KERNEL = """\
#include "kernel_operator.h"
extern "C" __global__ __aicore__ void pick(GM_ADDR x, GM_ADDR at, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    *(__gm__ int32_t*)y = *(__gm__ int32_t*)tiling;
}
"""


def run(folder, soc, at=4):
    for name, text in (("op_host/pick.cpp", HOST), ("op_kernel/pick.cpp", KERNEL)):
        (folder / name).parent.mkdir()
        (folder / name).write_text(text)
    return opgen.run(folder, {"x": np.int32([0]), "at": np.int32([at])}, soc=soc)


def test_it_is_a_fault_that_names_the_input(tmp_path):
    with pytest.raises(opgen.FaultError, match=r"fault \[opdef\]: tiling reads at in device memory"):
        run(tmp_path, "ascend910b")


def test_it_is_a_warning_where_the_host_shares_the_memory(tmp_path):
    result = run(tmp_path, "ascend310b")
    assert (result.outputs["y"].tolist(), [warning.kind for warning in result.warnings]) == ([3], ["opdef"])


def test_a_crash_that_the_values_do_not_cure_stays_one(tmp_path):
    with pytest.raises(opgen.FaultError, match=r"\[crash\]"):
        run(tmp_path, "ascend310b", at=0)
