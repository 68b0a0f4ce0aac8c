"""A hand-written kernel for the cube core, in which each tiling key runs one snippet.

In a snippet, `A<T>()`, `B<T>()` and `E<T>()` are three inputs, and `Y<T>()` is the output, which starts as zeros.
`a1<T>()`, `b1<T>()` and `c1<T>()` are in L1, `a2<T>()` in L0A, `b2<T>()` in L0B, and `co<T>()` in L0C.
"""

import textwrap

import numpy as np
from model_bench import HOST

from opgen.model import Project

PART = 32768  # the bytes of each input

KERNEL = """\
#include "kernel_operator.h"
using namespace AscendC;

#define GLOBAL(name, base) \\
    template <typename T = half> __aicore__ inline GlobalTensor<T> name() \\
    { GlobalTensor<T> tensor; tensor.SetGlobalBuffer((__gm__ T*)(base)); return tensor; }
#define LOCAL(name, position, address, bytes, Default) \\
    template <typename T = Default> __aicore__ inline LocalTensor<T> name() \\
    { return LocalTensor<uint8_t>(TPosition::position, address, bytes).template ReinterpretCast<T>(); }

struct Env {
    GM_ADDR x;
    GM_ADDR y;
    GLOBAL(A, x) GLOBAL(B, x + 32768) GLOBAL(E, x + 65536) GLOBAL(Y, y)
    LOCAL(a1, A1, 0, 32768, half) LOCAL(b1, B1, 32768, 32768, half) LOCAL(c1, C1, 65536, 32768, half)
    LOCAL(a2, A2, 0, 32768, half) LOCAL(b2, B2, 0, 32768, half) LOCAL(co, CO1, 0, 65536, float)
    LOCAL(bt, C2, 0, 512, float) LOCAL(fb, C2PIPE2GM, 0, 1024, uint64_t) LOCAL(ub, VECIN, 0, 4096, half)
    __aicore__ inline void All() { PipeBarrier<PIPE_ALL>(); }
    template <HardEvent event> __aicore__ inline void Pass() { SetFlag<event>(EVENT_ID0); WaitFlag<event>(EVENT_ID0); }
    __aicore__ inline int Up(int n, int unit = 16) { return (n + unit - 1) / unit * unit; }
    // A row-major matrix into NZ.
    template <typename T>
    __aicore__ inline void Cut(const LocalTensor<T>& l1, const GlobalTensor<T>& gm, int rows, int columns, int unit = 16)
    {
        DataCopy(l1, gm, Nd2NzParams(1, rows, columns, 0, columns, Up(rows, unit), 1, 0));
        All();
    }
    // From A, which is m by k, and B, which is n by k. For int4b_t, k counts bytes.
    template <typename T = half>
    __aicore__ inline void Left(int m, int k)
    {
        const int across = Up(k * sizeof(T), 32) / 32, down = Up(m) / 16;
        Cut(a1<T>(), A<T>(), m, k);
        for (int i = 0; i < down; ++i) {
            LoadData(a2<uint8_t>()[i * across * 512].template ReinterpretCast<T>(), a1<T>(),
                LoadData2DParams(i, across, down, 0, 0, false, 0));
        }
        All();
    }
    template <typename T = half>
    __aicore__ inline void Right(int n, int k)
    {
        Cut(b1<T>(), B<T>(), n, k);
        LoadData(b2<T>(), b1<T>(), LoadData2DParams(0, Up(n) / 16 * Up(k * sizeof(T), 32) / 32, 1, 0, 0, false, 0));
        All();
    }
    template <typename T = half>
    __aicore__ inline void Load(int m, int n, int k) { Left<T>(m, k); Right<T>(n, k); }
    __aicore__ inline MmadParams Sizes(int m, int n, int k, bool fresh = true, int unitFlag = 0)
    {
        return MmadParams(m, n, k, unitFlag, false, fresh);
    }
    template <typename T = half, typename Sum = float>
    __aicore__ inline void Times(int m, int n, int k) { All(); Mmad(co<Sum>(), a2<T>(), b2<T>(), Sizes(m, n, k)); All(); }
    template <typename T = half, typename Sum = float>
    __aicore__ inline void Product(int m, int n, int k) { Load<T>(m, n, k); Times<T, Sum>(m, n, k); }
    __aicore__ inline FixpipeParamsV220 Rows(int m, int n, QuantMode_t mode = QuantMode_t::NoQuant, int unitFlag = 0)
    {
        return FixpipeParamsV220(n, m, Up(m), n, false, mode, 0, 1, 0, 0, unitFlag);
    }
    template <typename Sum = float>
    __aicore__ inline void Out(int m, int n) { All(); Fixpipe(Y<Sum>(), co<Sum>(), Rows(m, n)); }
    // A matrix in NZ, as a feature map under a 1x1 filter.
    template <typename T = half>
    __aicore__ inline LoadData3DParamsV2<T> Whole(int rows, int columns, bool transpose = false)
    {
        LoadData3DParamsV2<T> params;
        params.l1H = 1;
        params.l1W = params.mExtension = Up(rows);
        params.channelSize = params.kExtension = Up(columns, 32 / sizeof(T));
        params.enTranspose = transpose;
        return params;
    }
METHODS
};

extern "C" __global__ __aicore__ void bench(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1);
    Env env{x, y};
DISPATCH
}
"""


class CubeBench:
    """Both cores of a block run each snippet. The calls of the other kind of core do nothing."""

    def __init__(self, folder, snippets):
        self.snippets = list(dict.fromkeys(snippets))
        bodies = [textwrap.dedent(snippet).strip("\n") for snippet in self.snippets]
        methods = "".join(f"__aicore__ inline void Case{key}() {{\n{body}\n}}\n" for key, body in enumerate(bodies))
        dispatch = "".join(f"if (TILING_KEY_IS({key})) {{ env.Case{key}(); }}\n" for key in range(len(bodies)))
        self.source = KERNEL.replace("METHODS", methods).replace("DISPATCH", dispatch)
        for name, text in (
            ("op_host/bench.cpp", HOST.replace("INITIAL", ".InitValue(0)")),
            ("op_kernel/bench.cpp", self.source),
        ):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        self.project = Project(folder)

    def run(self, snippet, *arrays, soc="ascend910b", **options):
        x = np.zeros(3 * PART, np.uint8)
        for start, array in zip(range(0, x.size, PART), arrays, strict=False):
            x[start : start + array.nbytes] = np.frombuffer(array.tobytes(), np.uint8)
        attrs = {"key": self.snippets.index(snippet), "blocks": 1, "workspace": 32}
        op = self.project.operator()
        return self.project.run(op, self.project.chip(op, soc), {"x": x.view(np.float32)}, attrs=attrs, **options)

    def marked_line(self, snippet):
        start = self.source.index(f"void Case{self.snippets.index(snippet)}()")
        return self.source.count("\n", 0, self.source.index("// <-", start)) + 1
