"""The model runs projects that opgen did not write, and reads their signature from the compiled OpDef."""

import numpy as np
import pytest
from support import edit

import opgen

FILES = {
    "op_host/sinh_tiling.h": """
        #include "register/tilingdata_base.h"
        namespace optiling {
        BEGIN_TILING_DATA_DEF(Offsets)
            TILING_DATA_FIELD_DEF(uint8_t, count);
            TILING_DATA_FIELD_DEF_ARR(float, 3, values);
        END_TILING_DATA_DEF;
        REGISTER_TILING_DATA_CLASS(OffsetsOp, Offsets)
        BEGIN_TILING_DATA_DEF(TilingData)
            TILING_DATA_FIELD_DEF(bool, negate);
            TILING_DATA_FIELD_DEF_STRUCT(Offsets, offsets);
            TILING_DATA_FIELD_DEF(int64_t, length);
        END_TILING_DATA_DEF;
        REGISTER_TILING_DATA_CLASS(Sinh, TilingData)
        }
    """,
    "op_host/sinh.cpp": """
        #include "sinh_tiling.h"
        #include "register/op_def_registry.h"
        namespace optiling {
        static ge::graphStatus Tile(gert::TilingContext* context)
        {
            TilingData tiling;
            const auto* offsets = context->GetAttrs()->GetListFloat(0);
            tiling.offsets.set_count(offsets->GetSize());
            std::copy(offsets->GetData(), offsets->GetData() + offsets->GetSize(), tiling.offsets.get_values());
            tiling.set_negate(std::string(context->GetAttrs()->GetStr(1)) == "negate");
            const int64_t length = context->GetInputTensor(0)->GetShapeSize();
            tiling.set_length(length);
            context->SetBlockDim(length / length);
            context->SetTilingKey(context->GetOptionalInputShape(1) == nullptr ? 1 : 2);
            std::cout << "tiled " << length << std::endl;
            tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
            context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
            return ge::GRAPH_SUCCESS;
        }
        }
        namespace ops {
        class Sinh : public OpDef {
        public:
            explicit Sinh(const char* name) : OpDef(name)
            {
                this->Input("x").DataTypeList({ge::DT_FLOAT16, ge::DT_FLOAT}).FormatList({ge::FORMAT_ND});
                this->Input("bias").ParamType(OPTIONAL).Follow("x");
                this->Output("x").Follow("x");
                this->Attr("offsets").AttrType(OPTIONAL).ListFloat({1.0f, 0.5f});
                this->Attr("mode").AttrType(OPTIONAL).String("plain");
                this->AICore().SetTiling(optiling::Tile).AddConfig("ascend310b");
            }
        };
        OP_ADD(Sinh);
        }
    """,
    "op_kernel/sinh.cpp": """
        #include "kernel_operator.h"
        using namespace AscendC;  // 中文注释
        extern "C" __global__ __aicore__ void sinh(GM_ADDR x, GM_ADDR bias, GM_ADDR out, GM_ADDR space, GM_ADDR tiling)
        {
            GET_TILING_DATA(t, tiling);
            GlobalTensor<DTYPE_X> in, result, extra;
            in.SetGlobalBuffer((__gm__ DTYPE_X*)x);
            extra.SetGlobalBuffer((__gm__ DTYPE_X*)bias);
            result.SetGlobalBuffer((__gm__ DTYPE_X*)out);
            for (int64_t i = 0; i < t.length; ++i) {
                float value = static_cast<float>(in(i));
                for (int k = 0; k < t.offsets.count; ++k) {
                    value += t.offsets.values[k];
                }
                if (TILING_KEY_IS(2)) {
                    value += static_cast<float>(extra.GetValue(0));
                } else if (TILING_KEY_IS(1)) {
                    value = t.negate ? -value : value;
                }
                result(i) = static_cast<DTYPE_X>(value);
            }
        }
    """,
}
X = np.float16([1, 2, 3])


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "算子 project"
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.replace("\n", "\r\n").encode("gbk"))
    return folder


def test_macro_tiling_attributes_optional_inputs_and_in_place_outputs(project):
    result = opgen.run(project, {"x": X})
    np.testing.assert_array_equal(result.outputs["x"], np.float16([2.5, 3.5, 4.5]), strict=True)
    assert (result.chip.name, result.tiling_key, result.printed) == ("Ascend310B1", 1, "tiled 3\n")
    assert result.counts.scalar_accesses == 6
    assert opgen.run(project, {"x": X}, attrs={"offsets": "", "mode": "negate"}).outputs["x"].tolist() == [-1, -2, -3]
    result = opgen.run(project, {"x": np.float32([1]), "bias": np.float32([10])})
    assert (result.outputs["x"].tolist(), result.tiling_key) == ([12.5], 2)
    assert opgen.infer(project, {"x": [4, 5]}) == {"x": ((4, 5), "float16")}


@pytest.mark.parametrize(
    ("old", "new", "kind", "words"),
    [
        ("length / length", "*static_cast<volatile int*>(nullptr)", "crash", "bad memory access"),
        ("tiling.set_length(length);", "throw 1;", "crash", "aborted"),
        ("tiling.set_length(length);", "exit(0);", "crash", "ended the process"),
        ("tiling.set_length(length);", "for (volatile int i = 0; i == 0;) {}", "hang", "did not finish"),
        ("tiling.GetDataSize()", "8", "tiling-data", "the host set 8"),
        (
            'Output("x").Follow("x")',
            'Output("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND})',
            "opdef",
            "one length",
        ),
    ],
)
def test_broken_host_code_is_reported(project, old, new, kind, words):
    edit(project / "op_host/sinh.cpp", old, new)
    with pytest.raises(opgen.FaultError, match=words) as caught:
        opgen.run(project, {"x": X})
    assert caught.value.finding.kind == kind


def test_builds_are_cached_by_content(project, tmp_path):
    def compiled(folder):
        messages = []
        value = opgen.run(folder, {"x": X}, progress=messages.append).outputs["x"][0]
        return value, messages

    compiled(project)
    moved = project.rename(tmp_path / "moved")
    assert compiled(moved) == (2.5, [])
    (moved / "shared.h").write_text("#define STEP 1")
    edit(moved / "op_host/sinh.cpp", "{1.0f, 0.5f}", "{STEP}")
    edit(moved / "op_host/sinh.cpp", '#include "sinh', '#include "../shared.h"\n#include "sinh')
    assert compiled(moved)[0] == 2
    (moved / "shared.h").write_text("#define STEP 2")
    assert compiled(moved)[0] == 3
