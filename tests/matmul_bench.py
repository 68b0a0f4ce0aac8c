"""A mixed kernel in which each tiling key runs one snippet that uses Matmul.

`A<T>()`, `B<T>()` and `V<T>()` are inputs of 16 KiB, `Y<T>()` is an output of 32 KiB that starts as zeros, and `W<T>()`
is 32 KiB of workspace. `t` is a tiling of 30 x 40 x 24 in tiles of 16 x 16, and `host` is what MultiCoreMatmulTiling
gave. `SERVED(...)` declares `mm` for the first vector core, `EACH(...)` for all of them, and `OWNED(...)` for the cube
core; `AB` sets its inputs. A `// <-` marks the line that a finding must name.
"""

import textwrap

import numpy as np

from opgen.model import Project

TILING = """
#include "tiling/tiling_api.h"
namespace optiling {
BEGIN_TILING_DATA_DEF(BenchTiling)
TILING_DATA_FIELD_DEF(int32_t, first); // after which the struct needs padding
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Bench, BenchTiling)
}
"""

HOST = """
#include "bench_tiling.h"
#include "register/op_def_registry.h"
using namespace matmul_tiling;

static ge::graphStatus Tiling(gert::TilingContext* context)
{
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const int64_t* asked = context->GetAttrs()->GetListInt(0)->GetData();
    const auto next = [&] { return static_cast<int32_t>(*asked++); };
    const int32_t key = next(), system = next(), m = next(), n = next(), k = next(), cores = next(), type = next();
    const int32_t baseM = next(), baseN = next(), singleM = next(), singleN = next(), splitK = next(), l1 = next();
    MultiCoreMatmulTiling api(platform);
    api.SetDim(cores);
    api.SetAType(TPosition::GM, CubeFormat::ND, static_cast<DataType>(type));
    api.SetBType(TPosition::GM, CubeFormat::ND, static_cast<DataType>(type));
    api.SetCType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
    api.SetOrgShape(m, n, k);
    api.SetShape(m, n, k);
    api.SetSingleShape(singleM, singleN, -1);
    api.SetFixSplit(baseM, baseN, -1);
    api.EnableMultiCoreSplitK(splitK);
    api.SetBufferSpace(l1, -1, -1);
    optiling::BenchTiling tiling;
    api.GetTiling(tiling.cube);
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetTilingKey(key);
    context->SetBlockDim((cores + 1) / 2);
    context->GetWorkspaceSizes(1)[0] = system ? platform.GetLibApiWorkSpaceSize() + 32768 : 0;
    return ge::GRAPH_SUCCESS;
}

namespace ops {
class Bench : public OpDef {
public:
    explicit Bench(const char* name) : OpDef(name)
    {
        for (const char* input : {"a", "b", "v"}) {
            Input(input).DataType({ge::DT_INT8}).Format({ge::FORMAT_ND});
        }
        Output("y").DataType({ge::DT_INT8}).Format({ge::FORMAT_ND}).InitValue(0);
        Attr("asked").ListInt();
        AICore().SetTiling(Tiling).AddConfig("ascend910b");
    }
};
OP_ADD(Bench);
}
"""

KERNEL = """\
#include "kernel_operator.h"
#include "lib/matmul_intf.h"
using namespace matmul;
constexpr auto ND = CubeFormat::ND, NZ = CubeFormat::NZ;
constexpr auto GM = TPosition::GM;
template <typename T, CubeFormat format = ND, bool transposed = false, LayoutMode layout = LayoutMode::NONE>
using In = MatmulType<GM, format, T, transposed, layout>;
using H = In<half>;
using F = In<float>;
using UbF = MatmulType<TPosition::VECIN, ND, float>;
using Shared = MatmulType<GM, ND, half, false, LayoutMode::NONE, true>;
#define CONFIG(name, base, change) constexpr MatmulConfig name = [] { MatmulConfig c = base; c.change; return c; }();
CONFIG(PARTIAL, CFG_MDL, isPartialOutput = true)
CONFIG(SPLIT, CFG_NORM, isEnableChannelSplit = true)
CONFIG(DUAL, CFG_NORM, enableMixDualMaster = true)
CONFIG(N_BATCH, CFG_NORM, isNBatch = true)
CONFIG(NO_BIAS, CFG_NORM, enableSetBias = false)
CONFIG(RELU, CFG_NORM, enableRelu = true)
constexpr auto FIXED = GetMatmulApiTiling<H, H, F, F>(
    GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{30, 40, 24, 16, 32, 16}));
template <const auto& config, typename... Types>
struct OwnPolicy : Impl::Detail::MatmulPolicy<config, Types...> {};
__aicore__ inline void CopyA(const LocalTensor<int8_t>&, const __gm__ void*, int, int, int, int, uint64_t, uint64_t) {}
#define EACH(...) Matmul<__VA_ARGS__> mm; REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &t)
#define SERVED(...) EACH(__VA_ARGS__); if (GetBlockIdx() != 0) { return; }
#define OWNED(...) if ASCEND_IS_AIV { return; } MatmulImpl<__VA_ARGS__> mm; mm.Init(&t, &pipe)
#define AB mm.SetTensorA(A<typename decltype(mm)::AType::T>()); mm.SetTensorB(B<typename decltype(mm)::BType::T>())
#define TENSOR(Name, address) template <typename T = float> __aicore__ inline GlobalTensor<T> Name() \\
    { GlobalTensor<T> tensor; tensor.SetGlobalBuffer((__gm__ T*)address, 1); return tensor; }

struct Env {
    TENSOR(A, a) TENSOR(B, b) TENSOR(V, v) TENSOR(Y, y) TENSOR(W, w)
    template <typename T = float>
    __aicore__ inline LocalTensor<T> Ub(int count)
    {
        TBuf<> buffer;
        pipe.InitBuffer(buffer, count * sizeof(T));
        return buffer.Get<T>();
    }
    __aicore__ inline void All() { PipeBarrier<PIPE_ALL>(); }
    __aicore__ inline void Shape(int m, int n, int k)
    {
        t.M = t.singleCoreM = m, t.N = t.singleCoreN = n, t.Ka = t.Kb = t.singleCoreK = k;
    }
    __aicore__ inline void Layout(int b, int groupsA, int groupsB, int groupsC)
    {
        t.ALayoutInfoB = t.BLayoutInfoB = t.CLayoutInfoB = b, t.ALayoutInfoN = t.BLayoutInfoN = t.CLayoutInfoN = 1;
        t.ALayoutInfoG = groupsA, t.BLayoutInfoG = groupsB, t.CLayoutInfoG = groupsC;
        t.ALayoutInfoS = t.CLayoutInfoS1 = t.M, t.BLayoutInfoS = t.CLayoutInfoS2 = t.N;
        t.ALayoutInfoD = t.BLayoutInfoD = t.Ka;
    }
    GM_ADDR a; GM_ADDR b; GM_ADDR v; GM_ADDR y; GM_ADDR w;
    TCubeTiling host, t;
    TPipe pipe;
METHODS
};

extern "C" __global__ __aicore__ void bench(GM_ADDR a, GM_ADDR b, GM_ADDR v, GM_ADDR y, GM_ADDR w, GM_ADDR tiling)
{
    GET_TILING_DATA(data, tiling);
    Env env{a, b, v, y, w, data.cube};
    TCubeTiling& t = env.t;
    env.Shape(30, 40, 24);
    t.baseM = t.baseN = t.baseK = 16;
    t.stepM = t.stepN = t.depthA1 = t.depthB1 = t.dbL0A = t.dbL0B = t.dbL0C = t.isBias = 1;
DISPATCH
}
"""

ASKED = {
    "system": 1, "m": 16, "n": 16, "k": 16, "cores": 1, "dtype": 1,
    "base_m": -1, "base_n": -1, "single_m": -1, "single_n": -1, "split_k": 0, "l1": -1,
}  # fmt: skip


def _padded(array):
    data = np.zeros(16384, np.int8)
    data[: array.nbytes] = np.frombuffer(np.ascontiguousarray(array).tobytes(), np.int8)
    return data


class MatmulBench:
    def __init__(self, folder, snippets):
        self.snippets = list(dict.fromkeys(snippets))
        bodies = [textwrap.dedent(snippet).strip("\n") for snippet in self.snippets]
        methods = "".join(f"__aicore__ inline void Case{key}() {{\n{body}\n}}\n" for key, body in enumerate(bodies))
        dispatch = "".join(f"if (TILING_KEY_IS({key})) {{ env.Case{key}(); }}\n" for key in range(len(bodies)))
        self.source = KERNEL.replace("METHODS", methods).replace("DISPATCH", dispatch)
        files = {"op_host/bench_tiling.h": TILING, "op_host/bench.cpp": HOST, "op_kernel/bench.cpp": self.source}
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        self.project = Project(folder)

    def run(self, snippet, *inputs, **asked):
        arrays = [*inputs, *[np.zeros(0, np.int8)] * (3 - len(inputs))]
        op = self.project.operator()
        return self.project.run(
            op,
            self.project.chip(op, "ascend910b"),
            {name: _padded(array) for name, array in zip("abv", arrays, strict=True)},
            attrs={"asked": [self.snippets.index(snippet), *(ASKED | asked).values()]},
            output_shapes={"y": (32768,)},
        )

    def marked_line(self, snippet):
        start = self.source.index(f"void Case{self.snippets.index(snippet)}()")
        return self.source.count("\n", 0, self.source.index("// <-", start)) + 1
