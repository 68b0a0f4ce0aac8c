"""A bench for the library routines, whose snippets may call the tiling functions too.

In a snippet `a` holds A, `b` holds B, `c` holds zeros, and `t` is 32 KiB of scratch space. All of `c` is the output.
"""

import numpy as np
from model_bench import Bench, Snippet

from opgen.model import Project, read_options

A = (np.arange(1024) * 37 % 101 - 50) / 16
B = (np.arange(1024) * 53 % 89 - 30) / 32

PRELUDE = """
#include "tiling/tiling_api.h"
#define DATA for (int i = 0; i < 1024; ++i) { a.SetValue(i, (i * 37 % 101 - 50) / 16.0f); b.SetValue(i, (i * 53 % 89 - 30) / 32.0f); } \\
    Duplicate(c, 0.0f, 1024); pipe.InitBuffer(extra, 32768); auto t = extra.Get<uint8_t>(); All();
#define NARROW(T, tile) ({ Cast(As<T>(tile), tile, RoundMode::CAST_RINT, 1024); All(); As<T>(tile); })
#define WIDEN(from, n) All(); Cast(c, from, RoundMode::CAST_NONE, n);
#define BYTES(T, value) ({ for (int i = 0; i < 1024; ++i) { As<T>(b).SetValue(i, value); } All(); As<T>(b); })
#define UNKNOWN(tile, at) All(); Adds(tile[at], extra.Get<float>()[8000], 0.0f, 1); All();
#define PLATFORM platform_ascendc::PlatformAscendC(nullptr)
#define SHAPE(...) ge::Shape(std::initializer_list<int64_t>{__VA_ARGS__})
using AR = Pattern::Reduce::AR;
using RA = Pattern::Reduce::RA;
constexpr SoftmaxConfig TRUSTING = {false};
constexpr SoftmaxConfig PACKED = {true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};
constexpr CumSumConfig DOWN = {false, false, true};
constexpr WelfordUpdateConfig IN_PLACE = {true};
constexpr TransDataConfig TO_BLOCKS = {DataFormat::NCDHW, DataFormat::NDC1HWC0};
constexpr TransDataConfig TO_FRACTALS = {DataFormat::NCDHW, DataFormat::FRACTAL_Z_3D};
constexpr TransDataConfig FROM_BLOCKS = {DataFormat::NDC1HWC0, DataFormat::NCDHW};
template <typename Dims> using Same = TransDataParams<Dims, Dims>;
#define VOLUME(...) auto dims = MakeLayout(MakeShape(__VA_ARGS__), MakeStride()); Same<decltype(dims)> volume{dims, dims};
"""


def snippet(code, soc="ascend910b"):
    """The last line of `code` is the one that a finding must name."""
    return Snippet(f"DATA\n{code} // <-\nOut(c, 1024);", soc=soc)


def routine_bench(folder, snippets):
    bench = Bench(folder, snippets, prelude=PRELUDE)
    bench.project = Project(folder, options=read_options([], ["__NPU_HOST__"]))  # so that DT_FLOAT is no macro
    return bench
