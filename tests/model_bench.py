"""A hand-written project in which each tiling key runs one snippet of kernel code.

In a snippet, `x` is an input of 1024 floats that holds 0, 1, 2...; `y` is an output of 1024 floats that starts as
zeros; `w` is 4096 bytes of workspace; and `a`, `b` and `c` are UB buffers of 1024 floats, of which `a` and `b` hold x.
`Out(t)` copies a tile to y. A `// <-` marks the line that a finding must name.
"""

import textwrap
from dataclasses import dataclass

import numpy as np

from opgen.model import Project

HOST = """
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

static ge::graphStatus Tiling(gert::TilingContext* context)
{
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const int64_t workspace = *context->GetAttrs()->GetInt(2);
    context->SetTilingKey(*context->GetAttrs()->GetInt(0));
    context->SetBlockDim(*context->GetAttrs()->GetInt(1));
    context->GetWorkspaceSizes(1)[0] = workspace == 0 ? 0 : platform.GetLibApiWorkSpaceSize() + workspace;
    return ge::GRAPH_SUCCESS;
}

namespace ops {
class Bench : public OpDef {
public:
    explicit Bench(const char* name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND})INITIAL;
        Attr("key").Int();
        Attr("blocks").Int();
        Attr("workspace").Int();
        AICore().SetTiling(Tiling).AddConfig("ascend910b").AddConfig("ascend310b").AddConfig("ascend310p");
    }
};
OP_ADD(Bench);
}
"""

KERNEL = """\
#include "kernel_operator.h"
using namespace AscendC;

struct Env {
    __aicore__ inline void Init(GM_ADDR in, GM_ADDR out, GM_ADDR workspace)
    {
        x.SetGlobalBuffer((__gm__ float*)in);
        y.SetGlobalBuffer((__gm__ float*)out);
        w.SetGlobalBuffer((__gm__ float*)workspace);
        LocalTensor<float>* tiles[] = {&a, &b, &c};
        for (int i = 0; i < 3; ++i) {
            pipe.InitBuffer(buffers[i], 4096);
            *tiles[i] = buffers[i].Get<float>();
        }
        DataCopy(a, x, 1024);
        DataCopy(b, x, 1024);
        All();
    }
    template <typename T>
    __aicore__ inline LocalTensor<T> As(const LocalTensor<float>& tile) { return tile.ReinterpretCast<T>(); }
    __aicore__ inline void All() { PipeBarrier<PIPE_ALL>(); }
    __aicore__ inline void Out(const LocalTensor<float>& tile, int count = 8) { All(); DataCopy(y, tile, count); }
    __aicore__ inline void Put(const LocalTensor<float>& tile, float p, float q = 0, float r = 0, float s = 0)
    {
        const float values[] = {p, q, r, s};
        for (int i = 0; i < 4; ++i) {
            tile.SetValue(i, values[i]);
        }
        All();
    }
    static constexpr float NaN = __builtin_nanf("");
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffers[3], extra;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    GlobalTensor<float> x, y, w;
    LocalTensor<float> a, b, c;
METHODS
};

extern "C" __global__ __aicore__ void bench(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    Env env;
    env.Init(x, y, workspace);
DISPATCH
}
"""


@dataclass(frozen=True)
class Snippet:
    code: str
    soc: str = "ascend910b"
    blocks: int = 1
    workspace: int = 4096


class Bench:
    def __init__(self, folder, snippets, *, zeroed=True, prelude=""):
        self.snippets = list(dict.fromkeys(snippets))
        bodies = [textwrap.dedent(snippet.code).strip("\n") for snippet in self.snippets]
        methods = "".join(f"__aicore__ inline void Case{key}() {{\n{body}\n}}\n" for key, body in enumerate(bodies))
        dispatch = "".join(f"if (TILING_KEY_IS({key})) {{ env.Case{key}(); }}\n" for key in range(len(bodies)))
        self.source = KERNEL.replace("METHODS", methods).replace("DISPATCH", dispatch)
        self.source = self.source.replace("struct Env", prelude + "\nstruct Env")
        for name, text in (
            ("op_host/bench.cpp", HOST.replace("INITIAL", ".InitValue(0)" * zeroed)),
            ("op_kernel/bench.cpp", self.source),
        ):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        self.project = Project(folder)

    def run(self, snippet, key=None, inputs=None, **options):
        key = self.snippets.index(snippet) if key is None else key
        attrs = {"key": key, "blocks": snippet.blocks, "workspace": snippet.workspace}
        op = self.project.operator()
        inputs = {"x": np.arange(1024, dtype=np.float32)} if inputs is None else inputs
        return self.project.run(op, self.project.chip(op, snippet.soc), inputs, attrs=attrs, **options)

    def marked_line(self, snippet):
        start = self.source.index(f"void Case{self.snippets.index(snippet)}()")
        return self.source.count("\n", 0, self.source.index("// <-", start)) + 1
