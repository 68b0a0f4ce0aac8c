"""The model runs operators as repositories of many lay them out, and stands in for the helpers that they include."""

import subprocess

import numpy as np
import pytest
from support import edit

import opgen
from opgen.hardware import CHIPS
from opgen.model.build import Builder
from opgen.model.chip_facts import platform_text
from opgen.model.sources import counts_cube_cores, find_project, host_flags, host_sources

BROKEN = "this is not C++"
REPOSITORY = {
    "build.sh": "",
    "cmake/flags.cmake": "",
    "common/inc/op_host/grain.h": "int Grain();",
    "common/src/op_host/grain.cpp": "int Grain() { return 8; }",
    "norm/shift/op_kernel/shift_base.h": """
        template <typename T>
        __aicore__ inline T Shifted(T value) { return value + 100; }
    """,
    "math/scale/CMakeLists.txt": """
        set(CHIPS "ascend910b" "ascend310p")
        add_all_modules_sources(OPTYPE scale COMPUTE_UNIT ${CHIPS} TILING_DIR arch32 arch20 DEPENDENCIES rules)
    """,
    "math/scale/op_host/scale_def.cpp": """
        #include "register/op_def_registry.h"
        namespace ops {
        class Scale : public OpDef {
        public:
            explicit Scale(const char* name) : OpDef(name)
            {
                Input("x").DataType({ge::DT_FLOAT, ge::DT_FLOAT}).AutoContiguous();
                Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT, ge::DT_FLOAT});
                Input("factor").DataType({ge::DT_INT64, ge::DT_INT64});
                OpAICoreConfig config;
                config.Output("y").DataType({ge::DT_FLOAT, ge::DT_INT32});
                config.ExtendCfgInfo("opFile.value", "scale_entry");
                AICore().AddConfig("ascend910b", config).AddConfig("ascend310p", config);
            }
        };
        OP_ADD(Scale);
        }
    """,
    "math/scale/op_host/scale_infershape.cpp": """
        #include "infershape_elewise_util.h"
        #include "register/op_impl_registry.h"
        IMPL_OP_INFERSHAPE(Scale).InferShape(Ops::Base::InferShape4Elewise);
    """,
    "norm/rules/op_host/whole.h": "constexpr ge::DataType WHOLE = ge::DT_INT32;",
    "math/scale/op_graph/scale_graph_infer.cpp": """
        #include "register/op_impl_registry.h"
        #include <whole.h>
        static ge::graphStatus Whole(gert::InferDataTypeContext* context)
        {
            return context->SetOutputDataType(0, WHOLE);
        }
        IMPL_OP(Scale).InferDataType(Whole);
    """,
    "math/scale/op_host/scale_tiling.cpp": """
        #include "log/log.h"
        #include "op_host/grain.h"
        #include "register/op_impl_registry.h"
        #include "register/tilingdata_base.h"
        #include "tiling_base/tiling_util.h"
        #include "util/const_util.h"
        #include "util/platform_util.h"
        namespace optiling {
        BEGIN_TILING_DATA_DEF(Plain)
            TILING_DATA_FIELD_DEF(uint8_t, unused);
        END_TILING_DATA_DEF;
        BEGIN_TILING_DATA_DEF(Keyed)
            TILING_DATA_FIELD_DEF(int32_t, length);
            TILING_DATA_FIELD_DEF(int64_t, factor);
        END_TILING_DATA_DEF;
        REGISTER_TILING_DATA_CLASS(Scale, Plain)
        REGISTER_TILING_DATA_CLASS(Scale_7, Keyed)
        int Bonus();
        ge::graphStatus TileInRegisters(gert::TilingContext*);
        struct Info { int64_t cores; };
        static ge::graphStatus Parse(gert::TilingParseContext* context)
        {
            context->GetCompiledInfo<Info>()->cores = Ops::Base::GetAivCoreNum(context);
            return ge::GRAPH_SUCCESS;
        }
        static ge::graphStatus Tile(gert::TilingContext* context)
        {
            const gert::Shape& shape = Ops::NN::OpTiling::EnsureNotScalar(context->GetInputShape(0)->GetOriginShape());
            OP_CHECK_IF(shape.GetShapeSize() > Grain(),
                OP_LOGE(context, "%s is too long", Ops::Base::ToString(shape).c_str()), return ge::GRAPH_FAILED);
            int64_t factor = 0;
            Ops::Base::GetConstInt(context, 2, factor);
            if (factor < 0) {
                return TileInRegisters(context);
            }
            OP_LOGD(context, "never shown");
            Keyed tiling(context->GetRawTilingData()->GetData());
            tiling.set_length(shape.GetShapeSize());
            tiling.set_factor(factor * context->GetCompileInfo<Info>()->cores + Bonus() * *context->GetAttrs()->GetInt(0));
            context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
            context->SetBlockDim(1);
            return context->SetTilingKey(7);
        }
        IMPL_OP_OPTILING(Scale).Tiling(Tile).TilingParse<Info>(Parse).TilingInputsDataDependency({2})
            .PrivateAttr("weight", int64_t{1});
        }
    """,
    "math/scale/op_host/arch32/scale_tiling_own.cpp": "namespace optiling { int Bonus() { return 1; } }",
    "math/scale/op_host/arch20/scale_tiling_own.cpp": "namespace optiling { int Bonus() { return 2; } }",
    "math/scale/op_host/arch22/scale_tiling_own.cpp": BROKEN,
    "math/scale/op_host/scale_tiling_arch35.cpp": BROKEN,
    "math/scale/op_host/op_api/scale.cpp": BROKEN,
    "math/scale/op_host/.ipynb_checkpoints/scale_def-checkpoint.cpp": BROKEN,
    "math/scale/op_graph/scale_fallback.cpp": BROKEN,
    "math/scale/op_kernel/scale.cpp": BROKEN,
    "math/scale/op_kernel/scale_entry.cpp": """
        #include "kernel_operator.h"
        #include "op_kernel/math_util.h"
        #ifndef __CCE_KT_TEST__
        #include "../shift/shift_base.h"
        #endif
        extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR, GM_ADDR, GM_ADDR y, GM_ADDR, GM_ADDR tiling)
        {
            GET_TILING_DATA(t, tiling);
            AscendC::GlobalTensor<float> in;
            AscendC::GlobalTensor<DTYPE_Y> out;
            in.SetGlobalBuffer((__gm__ float*)x);
            out.SetGlobalBuffer((__gm__ DTYPE_Y*)y);
            if (TILING_KEY_IS(7)) {
                for (int i = 0; i < t.length; ++i) {
                    out.SetValue(i, Shifted(static_cast<int>(in.GetValue(i)) * t.factor) + Ops::Base::CeilDiv(i, 2));
                }
            }
        }
    """,
}
X = np.float32([1, 2, 3, 4])
INPUTS = {"x": X, "factor": np.int64([2])}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture
def scale(tmp_path):
    return write(tmp_path, REPOSITORY) / "math/scale"


def expected(factor):
    return (X * factor + 100 + [0, 1, 1, 2]).astype(np.int32)


def test_an_operator_of_a_repository_runs_and_refuses_with_its_log(scale):
    result = opgen.run(scale, INPUTS)
    np.testing.assert_array_equal(result.outputs["y"], expected(2 * 48 + 1), strict=True)
    assert result.printed == ""
    with pytest.raises(opgen.RefusalError, match=r"op_host/scale_tiling.cpp:\d+: \[3, 3\] is too long"):
        opgen.run(scale, {**INPUTS, "x": np.ones((3, 3), np.float32)})
    with pytest.raises(opgen.InputError, match=r"not modelled: .* cannot build op_host/scale_tiling_arch35.cpp"):
        opgen.run(scale, {**INPUTS, "factor": np.int64([-1])})


@pytest.mark.slow
def test_each_chip_has_the_sources_of_its_own_folder(scale):
    np.testing.assert_array_equal(opgen.run(scale, INPUTS, soc="ascend310p").outputs["y"], expected(2 * 8 + 2))


@pytest.mark.slow
def test_a_hand_written_aclnn_function_keeps_no_place_for_an_absent_input(scale):
    edit(scale / "CMakeLists.txt", "OPTYPE scale", "OPTYPE scale ACLNNTYPE aclnn_exclude")
    np.testing.assert_array_equal(opgen.run(scale, INPUTS).outputs["y"], expected(0 * 48 + 1))
    np.testing.assert_array_equal(opgen.run(scale, {**INPUTS, "bias": X}).outputs["y"], expected(2 * 48 + 1))


@pytest.mark.slow
def test_inference_that_the_model_cannot_build_gives_way_to_given_shapes(scale):
    edit(scale / "op_host/scale_infershape.cpp", "IMPL_OP_", "gert::OpExecuteContext* other;\nIMPL_OP_")
    with pytest.raises(opgen.InputError, match=r"(?s)scale_infershape.cpp:4.*--out-shape"):
        opgen.run(scale, INPUTS)
    np.testing.assert_array_equal(opgen.run(scale, INPUTS, out_shapes={"y": [4]}).outputs["y"], expected(97))


@pytest.mark.slow
def test_a_mistake_in_inference_is_still_a_fault(scale):
    edit(scale / "op_host/scale_infershape.cpp", "IMPL_OP_", "int wrong = undeclared;\nIMPL_OP_")
    with pytest.raises(opgen.FaultError, match=r"scale_infershape.cpp:4: fault \[compile\]"):
        opgen.run(scale, INPUTS, out_shapes={"y": [4]})


@pytest.mark.slow
def test_a_host_may_lean_on_what_the_toolkit_includes_and_on_a_prototype_with_unknown_types(scale):
    prototype = """
        #include "graph/operator_reg.h"
        namespace ge {
        REG_OP(Scale).INPUT(x, "T").OUTPUT(y, TensorType({DT_NEWER, DT_FLOAT})).ATTR(names, ListString, {"a", "b"})
            .DATATYPE(T, TensorType::ALL()).OP_END_FACTORY_REG(Scale)
        }
        std::set<int> unused;
    """
    edit(scale / "op_host/scale_infershape.cpp", "IMPL_OP_", f"{prototype}IMPL_OP_")
    assert opgen.infer(scale, {"x": [2, 3], "factor": [1]}) == {"y": ((2, 3), "int32")}


@pytest.mark.slow
def test_a_template_selection_names_the_tiling_struct(tmp_path):
    keys = """
        #include "ascendc/host_api/tiling/template_argument.h"
        struct Small { int32_t value; };
        struct Large { int32_t unused, value; };
        ASCENDC_TPL_ARGS_DECL(Pick, ASCENDC_TPL_UINT_DECL(mode, 2, ASCENDC_TPL_UI_LIST, 8 >> 1, 4 | 1));
        ASCENDC_TPL_SEL(
            ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(mode, ASCENDC_TPL_UI_LIST, 4),
                ASCENDC_TPL_TILING_STRUCT_SEL(Small)),
            ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(mode, ASCENDC_TPL_UI_LIST, 5),
                ASCENDC_TPL_TILING_STRUCT_SEL(Large)));
    """
    host = """
        #include "keys.h"
        #include "register/op_def_registry.h"
        #include "register/tilingdata_base.h"
        namespace optiling { // the kernel registers a struct of its own, so this one does not reach it
        BEGIN_TILING_DATA_DEF(Small)
        END_TILING_DATA_DEF;
        REGISTER_TILING_DATA_CLASS(Pick, Small)
        }
        static ge::graphStatus Tile(gert::TilingContext* context)
        {
            *context->GetTilingData<Large>() = {1, 2};
            context->SetBlockDim(1);
            return context->SetTilingKey(GET_TPL_TILING_KEY(5));
        }
        struct Pick : ops::OpDef {
            explicit Pick(const char* name) : OpDef(name)
            {
                Input("x").DataType({ge::DT_INT32});
                Output("y").DataType({ge::DT_INT32});
                AICore().SetTiling(Tile).AddConfig("ascend910b");
            }
        };
        OP_ADD(Pick);
    """
    kernel = """
        #include "kernel_operator.h"
        #include "keys.h"
        template <uint32_t mode>
        __global__ __aicore__ void pick(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
        {
            REGISTER_TILING_DEFAULT(Small);
            GET_TILING_DATA(t, tiling);
            AscendC::GlobalTensor<int32_t> out;
            out.SetGlobalBuffer((__gm__ int32_t*)y);
            out.SetValue(0, 10 * mode + t.value);
        }
    """
    flat = write(tmp_path, {"keys.h": keys, "pick_host.cpp": host, "pick_kernel.cpp": kernel})
    assert opgen.run(flat, {"x": np.int32([0])}).outputs["y"].tolist() == [52]


def test_the_project_is_found_below_a_folder_without_its_spare_copies(tmp_path):
    write(tmp_path, {f"a/b/op_host/{name}.cpp": "OP_ADD(A); SetTiling(" for name in ("a", "backup/a")})
    write(tmp_path, {"a/b/op_host/lib/help.cpp": "", "a/b/CMakeLists.txt": "set(CMAKE_CXX_STANDARD 17)"})
    project = find_project(tmp_path)
    assert [path.as_posix() for path in host_sources(project)] == ["op_host/a.cpp", "op_host/lib/help.cpp"]
    assert [flag for flag in host_flags(project) if flag.startswith("-std")][-1] == "-std=c++17"
    write(tmp_path, {"a/c/op_host/c.cpp": ""})
    with pytest.raises(opgen.InputError, match=r"(?s)holds 2 operator projects.*a/b, a/c"):
        find_project(tmp_path)


def test_only_its_own_code_counts_as_a_host_whatever_the_operator_is_named(scale):
    files = {"test_op_tiling.cpp": "IMPL_OP_OPTILING(TestOp)", "scale_l0.cpp": '#include "opdev/op_log.h"'}
    write(scale / "op_host", files)
    assert [path.as_posix() for path in host_sources(scale)] == [
        "op_host/arch32/scale_tiling_own.cpp",
        "op_host/scale_def.cpp",
        "op_host/scale_infershape.cpp",
        "op_host/scale_tiling.cpp",
        "op_host/scale_tiling_arch35.cpp",
        "op_host/test_op_tiling.cpp",
        "op_graph/scale_graph_infer.cpp",
    ]


def test_a_dependency_gives_the_files_that_register_this_operator(scale):
    files = {"own.cpp": "IMPL_OP_INFERSHAPE(Scale).InferShape(f);", "other.cpp": "IMPL_OP_INFERSHAPE(ScaleGrad)"}
    write(scale.parents[1] / "norm/rules/op_host", files)
    assert [path.name for path in host_sources(scale) if path.parts[0] == ".."] == ["own.cpp"]
    write(scale.parent, {"both/op_host/both_tiling.cpp": "IMPL_OP_OPTILING(Scale).Tiling(f);"})
    (scale / "op_host/scale_tiling.cpp").unlink()
    assert [path.name for path in host_sources(scale) if path.parts[0] == ".."] == ["own.cpp", "both_tiling.cpp"]


@pytest.mark.parametrize(
    ("aclnn", "kernel", "counted"),
    [
        ("aclnn_exclude", "REGIST_MATMUL_OBJ(&pipe);", True),
        ("aclnn_exclude", "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);", True),
        (
            "aclnn_exclude",
            "KERNEL_TASK_TYPE(1, KERNEL_TYPE_AIC_ONLY); KERNEL_TASK_TYPE(2, KERNEL_TYPE_AIV_ONLY);",
            False,
        ),
        ("aclnn_exclude", "Add(z, x, y, n); // no Mmad", False),
        ("aclnn", "REGIST_MATMUL_OBJ(&pipe);", False),
    ],
)
def test_the_count_of_cores_follows_the_kernel_under_a_hand_written_aclnn_function(tmp_path, aclnn, kernel, counted):
    write(tmp_path, {"CMakeLists.txt": f"add_sources(ACLNNTYPE {aclnn})", "op_kernel/k.cpp": kernel})
    assert counts_cube_cores(tmp_path, CHIPS["Ascend910B2"].family) == counted


HALVES = (0.0, 1e-7, 6.1e-5, -0.3, 2049.0, 2051.0, 65504.0)
ANSWERS = {
    "CeilDiv(7, 2)": 4,
    "CeilDiv(-7, 2)": -3,
    "CeilDiv(7u, 0u)": 7,
    "FloorAlign(7, 0)": 0,
    "CeilAlign(33, 32)": 64,
    "CeilAlign<uint8_t>(250, 32)": 255,
    "LastPow2(100)": 64,
    "(SplitIntoEqualByParts(10, 4, split), split.splitCount * 100 + split.splitFactor * 10 + split.splitTailFactor)": 431,
    "BroadcastShape(&a, &b, &out) && out == gert::Shape({5, 4, 3})": 1,
    "BroadcastShape(&a, &c, &out)": 0,
    "ReduceDimsWithKeepDims(&a, axes, 1, &out) == 0 && out == gert::Shape({5, 1, 1})": 1,
    "ReduceDimsWithoutKeepDims(&a, axes, 1, &out) == 0 && out == gert::Shape({5, 1})": 1,
    "memcpy_s(text, 4, axes, 8) != EOK": 1,
    'snprintf_s(text, 4, 3, "%d", 1234)': -1,
    "bfloat16(1.00390625f).value": 0x3F80,
    "fp16_t(1e9f).val": 0x7BFF,
    "fp16_t(uint16_t{0xC200}).toFloat()": -3,
    **{f"fp16_t({value}).val": int(np.float16(value).view(np.uint16)) for value in HALVES},
    "chip->GetCoreNumAic()": 24,
    "(chip->GetCoreMemSize(platform_ascendc::CoreMemType::L1, bytes), bytes)": 512 * 1024 - 256,
    "chip->CalcTschBlockDim(47, 24, 48)": 24,
    'fe::PlatFormInfos::OpgenCurrent().GetPlatformRes("version", "Short_SoC_version", name) && name == "Ascend910B"': 1,
}


def test_the_helpers_give_the_right_answers_in_a_program_of_its_own(tmp_path):
    headers = "securec util/math_util util/fp16 util/bfloat16 infershape_broadcast_util infershape_reduce_util"
    source = "".join(f'#include "{name}.h"\n' for name in headers.split()) + (
        "using namespace Ops::Base;\nint main() {\n"
        "gert::Shape a{5, 1, 3}, b{4, 1}, c{2}, out; SplitResult split; int64_t axes[] = {-1}; char text[4];\n"
        "auto* chip = platform_ascendc::PlatformAscendCManager::GetInstance(); uint64_t bytes; std::string name;\n"
        + "".join(f'std::printf("=%ld\\n", static_cast<long>({question}));\n' for question in ANSWERS)
        + "}\n"
    )
    builder = Builder(tmp_path)
    program = builder.executable([builder.preprocess(builder.write_source(source), "main", host_flags(tmp_path))])
    platform = {"OPGEN_PLATFORM": platform_text(CHIPS["Ascend910B2"])}
    lines = subprocess.run([program], env=platform, capture_output=True, text=True, check=True).stdout.splitlines()
    assert dict(zip(ANSWERS, (int(line[1:]) for line in lines if line[0] == "="), strict=True)) == ANSWERS
    assert "the shapes [[5, 1, 3], [2]] do not broadcast" in lines
