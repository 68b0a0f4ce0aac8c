"""The cube unit: values against NumPy, and a planted fault for each rule."""

import numpy as np
import pytest
from cube_bench import CubeBench
from ml_dtypes import bfloat16

from opgen.model import FaultError, NotModelledError

RNG = np.random.default_rng(0)
M, N, K = 30, 70, 40  # none fills its last fractal
MNK, MN = f"{M}, {N}, {K}", f"{M}, {N}"
VALUES = {}


def small(dtype, *shape, limit=4):
    """Whole numbers, whose products every type adds exactly."""
    return RNG.integers(-limit, limit, shape).astype(dtype)


def times(a, b):
    wide = np.int32 if a.dtype.kind == "i" else np.float32
    return a.astype(wide) @ b.astype(wide).T


def nibbles(values):
    return (values[:, 0::2] & 15 | values[:, 1::2] << 4).astype(np.int8)


def strips(matrix, width):
    return np.concatenate([matrix[:, j : j + width].ravel() for j in range(0, matrix.shape[1], width)])


def value(name, code, inputs, expected):
    VALUES[name] = (code, inputs, expected)


def products():
    for name, dtype, total in (
        ("half", np.float16, "float"),
        ("bfloat16_t", bfloat16, "float"),
        ("float", np.float32, "float"),
        ("int8_t", np.int8, "int32_t"),
    ):
        a, b = small(dtype, M, K), small(dtype, N, K)
        value(name, f"Product<{name}, {total}>({MNK}); Out<{total}>({MN});", (a, b), times(a, b))
    a, b = small(np.int8, M, 100, limit=8), small(np.int8, N, 100, limit=8)
    code = f"Load<int4b_t>({MN}, 50); Times<int4b_t, int32_t>({MN}, 100); Out<int32_t>({MN});"
    value("int4b_t", code, (nibbles(a), nibbles(b)), times(a, b))
    a = RNG.integers(100, 128, (16, 2048)).astype(np.int8)
    value("long integer sums", "Product<int8_t, int32_t>(16, 16, 2048); Out<int32_t>(16, 16);", (a, a), times(a, a))
    a, b = small(np.float16, 1, 300), small(np.float16, 20, 300)
    code = """DataCopy(a1(), A(), 512); Right(20, 300); LoadData(a2(), a1(), {0, 2, 1, 0, 0, false, 0});
        Times(1, 20, 300); Out(1, 20);"""
    value("one row is read plainly", code, (a, b), times(a, b))
    a, b, bias = small(np.float16, M, K), small(np.float16, N, K), small(np.float32, N, limit=99)
    code = f"Product({MNK}); Mmad(co(), a2(), b2(), Sizes({MNK}, false)); Out({MN});"
    value("accumulation", code, (a, b), 2 * times(a, b))
    load = f"DataCopy(c1(), E(), 256); Load({MNK});"
    code = f"{load} DataCopy(bt(), c1<float>(), 80); All(); Mmad(co(), a2(), b2(), bt(), Sizes({MNK}, false));"
    value("bias", f"{code} Out({MN});", (a, b, bias), times(a, b) + bias)
    code = f"{load} DataCopy(bt(), c1(), {{1, 3, 0, 0}}); All(); Mmad(co(), a2(), b2(), {{{MNK}, 0, true, false}});"
    value("half bias without a tensor", f"{code} Out({MN});", (a, b, bias.astype(np.float16)), times(a, b) + bias)
    code = """Fill(a2(), {1, 1, 0, 3}); InitConstValue(b1(), {2, 16, 0, half(0.5)}); All();
        LoadData(b2(), b1(), {0, 2, 1, 0, 0, false, 0}); Times(16, 32, 16); Out(16, 32);"""
    value("filling", code, (), np.full((16, 32), 24, np.float32))
    ties = np.diag(1 + np.arange(16) / 4096).astype(np.float32)
    for mode, rounded in (("EVEN", np.rint(ties * 2048)), ("ZERO", np.floor(ties * 2048 + 0.5))):
        code = f"""SetHF32Mode(HF32Mode::ENABLE); SetHF32TransMode(HF32TransMode::NEAREST_{mode});
            Product<float>(16, 16, 16); Out(16, 16);"""
        value(f"HF32 {mode}", code, (ties, np.eye(16, dtype=np.float32)), rounded / 2048)


def sparse():
    a, weights = small(np.int8, 32, 128), small(np.int8, 32, 64)
    places = np.sort(RNG.permuted(np.tile(np.arange(4), (32, 32, 1)), axis=2)[..., :2])
    b = np.zeros((32, 32, 4), np.int8)
    np.put_along_axis(b, places, weights.reshape(32, 32, 2), axis=2)
    indices = ((places - [0, 1]).reshape(32, 16, 4) << [0, 2, 4, 6]).sum(2).astype(np.uint8)
    code = """DataCopy(c1<uint8_t>(), E<uint8_t>(), 512); Cut(b1<int8_t>(), B<int8_t>(), 32, 64); Left<int8_t>(32, 128);
        LoadDataWithSparse(b2<int8_t>(), b1<int8_t>(), c1<uint8_t>(), {0, 4, 0, 0, 0, false, 0}); All();
        MmadWithSparse(co<int32_t>(), a2<int8_t>(), b2<int8_t>(), Sizes(32, 32, 128)); Out<int32_t>(32, 32);"""
    value("sparse", code, (a, weights, strips(indices, 8)), times(a, b.reshape(32, 128)))


def loads():
    a, b = small(np.float16, M, K), small(np.float16, N, K)
    code = f"""Left({M}, {K}); Cut(b1(), B(), {K}, {N});
        for (int i = 0; i < 3; ++i) {{ LoadData(b2()[i * 5 * 256], b1(), {{i, 5, 3, 0, 0, true, 0}}); }}
        Times({MNK}); Out({MN});"""
    value("ifTranspose", code, (a, b.T), times(a, b))
    a, b = small(np.float16, 16, 32), small(np.float16, 16, 32)
    code = """LoadData(a2(), A(), {0, 2, 1, 0, 0, false, 0}); LoadData(b1(), B(), {1, 2, 1, 0, 0, false, 1}); All();
        LoadData(b2(), b1(), {0, 2, 1, 0, 0, false, 0}); Times(16, 16, 32); Out(16, 16);"""
    value("fractals from GM", code, (strips(a, 16), strips(b, 16)), times(a, np.roll(b, 16, axis=1)))
    a, b = small(np.int8, M, 64), small(np.int8, 64, 64)
    code = f"""Left<int8_t>({M}, 64); Cut(b1<int8_t>(), B<int8_t>(), 64, 64);
        for (int i = 0; i < 2; ++i) {{ LoadDataWithTranspose(b2<int8_t>()[i * 2048], b1<int8_t>(), {{i, 2, 2, 1, 0}}); }}
        Times<int8_t, int32_t>({M}, 64, 64); Out<int32_t>({M}, 64);"""
    value("squares of bytes", code, (a, b.T), times(a, b))
    code = f"""Left<int4b_t>({M}, 32); Cut(b1<int4b_t>(), B<int4b_t>(), 64, 32);
        LoadDataWithTranspose(b2<int4b_t>(), b1<int4b_t>(), {{0, 1, 0, 0, 0}});
        Times<int4b_t, int32_t>({M}, 64, 64); Out<int32_t>({M}, 64);"""
    value("squares of int4b_t", code, (nibbles(a), nibbles(b.T)), times(a, b))
    a, b = small(np.float32, M, 16), small(np.float32, 32, 16)
    code = f"""Left<float>({M}, 16); Cut(b1<float>(), B<float>(), 16, 32);
        LoadDataWithTranspose(b2<float>(), b1<float>(), {{0, 2, 1, 0, 1}}); Times<float>({M}, 32, 16); Out({M}, 32);"""
    value("squares of float", code, (a, b.T), times(a, b))
    for name, dtype in (("half", np.float16), ("float", np.float32)):
        a, b = small(dtype, M, K), small(dtype, N, K)
        code = f"""using T = {name}; Cut(a1<T>(), A<T>(), {K}, {M}); Cut(b1<T>(), B<T>(), {K}, {N});
            LoadData(a2<T>(), a1<T>(), Whole<T>({K}, {M}, true)); LoadData(b2<T>(), b1<T>(), Whole<T>({K}, {N})); All();
            auto p = Sizes({MNK}); p.kDirectionAlign = true; Mmad(co(), a2<T>(), b2<T>(), p); Out({MN});"""
        value(f"unfolding transposes {name}", code, (a.T, b.T), times(a, b))
    a, b = small(np.float16, 64, 16), small(np.float16, 16, 16)
    load = "Cut(a1(), A(), 64, 16); Right(16, 16); auto p = Whole(64, 16);"
    code = f"{load} p.mExtension = 16; SetLoadDataRepeat({{3, 2, 0}}); LoadData(a2(), a1(), p); Times(32, 16, 16);"
    value("repeats", code + "Out(32, 16);", (a, b), times(np.vstack([a[:16], a[48:]]), b))
    code = f"{load} SetLoadDataBoundary(1024); LoadData(a2(), a1(), p); Times(64, 16, 16); Out(64, 16);"
    value("boundary", code, (a, b), times(np.vstack([a[:32], a[:32]]), b))


def convolutions():
    for channels in (32, 4):
        image, weights = small(np.float16, 7, 9, channels), small(np.float16, 16, 2, 3, channels)
        padded = np.pad(image, ((0, 1), (2, 1), (0, 0)), constant_values=2).astype(np.float32)
        windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), axis=(0, 1))[:, ::2, :, ::2]
        expected = np.einsum("yxchw,nhwc->yxn", windows, weights.astype(np.float32)).reshape(30, 16)
        blocks = max(channels // 16, 1)
        inputs = (np.stack(np.split(image, blocks, axis=-1)), np.stack(np.split(weights, blocks, axis=-1), axis=1))
        k = 6 * channels
        load = f"const uint8_t pads[] = {{2, 1, 0, 1}}; DataCopy(a1(), A(), 2048); Right(16, {k});"
        code = f"""{load} LoadData(a2(), a1(),
                LoadData3DParamsV2<half>(pads, 7, 9, {channels}, {k}, 30, 0, 0, 2, 1, 3, 2, 1, 2, false, false, 2));
            Times(30, 16, {k}); Out(30, 16);"""
        value(f"convolution of {channels} channels", code, inputs, expected)
    code = f"""{load} SetFmatrix(7, 9, pads, FmatrixMode::FMATRIX_RIGHT); SetLoadDataPaddingValue(half(2));
        LoadData(a2(), a1(), LoadData3DParamsV2Pro(4, false, false, false, false, true, 0x10'0000'000E'0018, 0x020102030102));
        Times(14, 16, 24); Out(14, 16);"""
    value("convolution from registers", code, inputs, expected[16:])


def scale_bits(scale, offset=0, *, signed=True, shift=0):
    bits = np.asarray(scale, np.float32).view(np.uint32).astype(np.uint64)
    return bits | np.uint64((offset & 511) << 37 | signed << 46 | (shift and shift + 15) << 32)


def results():
    a, b = small(np.float16, M, K, limit=40), small(np.float16, 48, K, limit=40)
    c, product = times(a, b), f"Product({M}, 48, {K}); auto p = Rows({M}, 48);"
    for name, mode, dtype in (("half", "F322F16", np.float16), ("bfloat16_t", "F322BF16", bfloat16)):
        code = f"{product} p.quantPre = {mode}; p.reluEn = true; Fixpipe(Y<{name}>(), co(), p);"
        value(f"ReLU and {mode}", code, (a, b), np.maximum(c, 0).astype(dtype))
    nz = "Fixpipe<float, float, CFG_NZ>(Y<float>(), co(), p);"
    value("NZ", f"{product} p.dstStride = {2 * M}; {nz}", (a, b), strips(c, 16))
    code = f"{product} p.nSize = 40; p.dstStride = {M}; p.isChannelSplit = true; {nz}"
    value("channel split", code, (a, b), strips(c[:, :40], 8))
    code = f"""{product} p.dstStride = {M}; p.quantPre = F322F16; Fixpipe<half, float, CFG_NZ>(c1(), co(), p);
        Pass<HardEvent::FIX_MTE3>(); DataCopy(Y(), c1(), {M} * 48);"""
    value("through L1", code, (a, b), strips(c, 16).astype(np.float16))
    code = f"{product} p.nSize = p.dstStride = 16; p.ndNum = 3; p.srcNdStride = 2; p.dstNdStride = {16 * M};"
    value("several matrices", code + "Fixpipe(Y<float>(), co(), p);", (a, b), strips(c, 16))
    code = f"""{product} FixpipeParams<float> q(3, {2 * M}, 0, 48); q.nz2ndParams = {{true, 1, 0, 0, 48}};
        Fixpipe(Y<float>(), co(), q);"""
    value("older parameters", code, (a, b), c)
    code = f"{product} Out({M}, 48); SetAtomicAdd<float>(); Out({M}, 48); Out({M}, 48); SetAtomicNone();"
    value("atomic sums", code, (a, b), 3 * c)
    code = f"{product} SetAtomicMax<float>(); Out({M}, 48); SetAtomicNone();"
    value("atomic maxima", code, (a, b), np.maximum(c, 0))
    code = f"""{product} p.dstStride = {M}; p.quantPre = QF322B8_PRE; p.deqScalar = {scale_bits(1 / 32, -7)}ULL;
        Fixpipe<int8_t, float, CFG_NZ>(Y<int8_t>(), co(), p);"""
    value("bytes merge in NZ", code, (a, b), strips(np.clip(np.rint(c / 32) - 7, -128, 127).astype(np.int8), 32))
    a, b = a.astype(np.int8), b.astype(np.int8)
    product = f"DataCopy(c1<uint64_t>(), E<uint64_t>(), 48); Product<int8_t, int32_t>({M}, 48, {K});"
    scales = np.arange(1, 49, dtype=np.float32) / 256
    code = f"{product} Fixpipe(Y(), co<int32_t>(), c1<uint64_t>(), Rows({M}, 48, VDEQF16));"
    dropped = np.uint64(0x1FFF)
    value("a scale keeps 10 bits", code, (a, b, scale_bits(scales) | dropped), (c * scales).astype(np.float16))
    store = f"""SetFixpipeNz2ndFlag(1, 0, 0); PipeBarrier<PIPE_FIX>();
        DataCopy(Y<uint8_t>(), co<int32_t>(), DataCopyCO12DstParams(48, {M}, 48, 32, MODE, 0, false, true));"""
    code = f"{product} DataCopy(fb(), c1<uint64_t>(), 48); SetFixPipeConfig(fb()); {store.replace('MODE', 'VREQ8')}"
    expected = np.clip(np.clip(np.rint(c * scales), -256, 255) + 100, 0, 255).astype(np.uint8)
    value("scales in the fixpipe buffer", code, (a, b, scale_bits(scales, 100, signed=False)), expected)
    code = (
        f"{product} SetFixpipePreQuantFlag({scale_bits(1, signed=False, shift=5)}ULL); {store.replace('MODE', 'REQ8')}"
    )
    value("a shift before the scale", code, (a, b), np.clip(c // 32, 0, 255).astype(np.uint8))


def copies():
    x = small(np.float16, 2, 6, 24)
    code = "DataCopy(a1(), A(), Nd2NzParams(2, 5, 20, 144, 24, 1, 2, 160)); All(); DataCopy(Y(), a1(), 320);"
    value("rows are filled with zeros", code, (x,), np.pad(x[:, :5, :20], ((0, 0), (0, 0), (0, 12))))
    for name, dtype, stride in (("half", np.float16, 1), ("float", np.float32, 2)):
        x = small(dtype, 8, 32)
        code = f"""using T = {name}; DataCopy(ub<T>(), A<T>(), Nd2NzParams(1, 8, 32, 0, 32, {8 * stride}, {stride}, 0));
            All(); DataCopy(Y<T>(), ub<T>(), 256);"""
        value(f"NZ of {name} in UB", code, (x,), strips(x, 16))
    a, b = small(np.float16, 16, 64), small(np.float16, 16, 64)
    code = """TPipe pipe; TQue<TPosition::A1, 1> l1; TQue<TPosition::A2, 1> l0a; TQue<TPosition::B2, 1> l0b;
        TQue<TPosition::CO1, 1> l0c;
        if ASCEND_IS_AIV { return; }
        pipe.InitBuffer(l1, 2, 1024); pipe.InitBuffer(l0a, 2, 512); pipe.InitBuffer(l0b, 2, 512); pipe.InitBuffer(l0c, 1, 1024);
        auto c = l0c.AllocTensor<float>();
        for (int i = 0; i < 4; ++i) {
            auto t = l1.AllocTensor<half>();
            DataCopy(t, A()[16 * i], Nd2NzParams(2, 16, 16, 16384, 64, 16, 1, 256));
            l1.EnQue(t); t = l1.DeQue<half>();
            auto a = l0a.AllocTensor<half>(), b = l0b.AllocTensor<half>();
            LoadData(a, t, {0, 1, 0, 0, 0, false, 0}); LoadData(b, t, {1, 1, 0, 0, 0, false, 0});
            l1.FreeTensor(t); l0a.EnQue(a); l0b.EnQue(b); a = l0a.DeQue<half>(); b = l0b.DeQue<half>();
            Mmad(c, a, b, Sizes(16, 16, 16, i == 0)); PipeBarrier<PIPE_M>();
            l0a.FreeTensor(a); l0b.FreeTensor(b);
        }
        l0c.EnQue(c); c = l0c.DeQue<float>(); Fixpipe(Y<float>(), c, Rows(16, 16)); l0c.FreeTensor(c);"""
    value("queues", code, (a, b), times(a, b))


for group in (products, sparse, loads, convolutions, results, copies):
    group()

ONE = "{0, 1, 0, 0, 0, false, 0}"
LOADED = "Load(32, 32, 32);\n"
DONE = "Product(32, 32, 32); auto p = Rows(32, 32);\n"
SUMS = "DataCopy(c1(), E(), 256); Product<int8_t, int32_t>(32, 32, 32); auto p = Rows(32, 32, DEQF16);\n"
MAP = "Cut(a1(), A(), 32, 32); auto p = Whole(32, 32);\n"
FLAGGED = LOADED + "Mmad(co(), a2(), b2(), Sizes(32, 32, 32, true, 3));\n"
DRAINED = FLAGGED + "Fixpipe(Y<float>(), co(), Rows(32, 32, NoQuant, 3));\n"
STORE = "Fixpipe(Y<float>(), co(), p);"
NZ = "Fixpipe<float, float, CFG_NZ>(Y<float>(), co(), p);"
SHARED = "LocalTensor<half> t(TPosition::TSCM, 0, 512); DataCopy(ub(), A(), 512);\n"


def case(name, kind, words, code, right=None):
    """`right` is a pair (old, new) that turns the code into one without any finding. The last line is at fault."""
    assert right is None or right[0] in code
    return pytest.param(kind, words, code + " // <-", right and code.replace(*right), id=name)


# fmt: off
FAULTS = [
    # Where operands lie
    case("load from L0", "position", "must be in L1", f"LoadData(a2(), b2(), {ONE});", ("b2", "b1")),
    case("load into L1", "position", "L0A or L0B", f"LoadData(a1(), b1(), {ONE});"),
    case("operands swapped", "position", "must be in L0A", "Mmad(co(), b2(), a2(), Sizes(16, 16, 16));", ("b2(), a2()", "a2(), b2()")),
    case("result in UB", "position", "must be in L1", DONE + "p.quantPre = F322F16; Fixpipe<half, float, CFG_NZ>(ub(), co(), p);", ("ub()", "c1()")),
    case("copy into L0", "position", "bias table", "DataCopy(a2(), a1(), 256);"),
    # Element types and modes
    case("half sums", "unsupported", "into float", "Mmad(co<half>(), a2(), b2(), Sizes(16, 16, 16));"),
    case("int16", "unsupported", "no Mmad for int16_t", "Mmad(co<int32_t>(), a2<int16_t>(), b2<int16_t>(), Sizes(16, 16, 16));"),
    case("half bias", "unsupported", "no bias of half", "Mmad(co(), a2(), b2(), bt<half>(), Sizes(16, 16, 16, false));"),
    case("narrowed bias", "unsupported", "only half to float", "DataCopy(bt<half>(), c1<float>(), {1, 1, 0, 0});"),
    case("transposed float", "unsupported", "LoadDataWithTranspose", "LoadData(a2<float>(), a1<float>(), {0, 1, 0, 0, 0, true, 0});"),
    case("transposed int4b_t", "unsupported", "L0B only", "LoadDataWithTranspose(a2<int4b_t>(), a1<int4b_t>(), {0, 1, 0, 0, 0});"),
    case("unfolded bytes", "unsupported", "cannot transpose", "LoadData(b2<int8_t>(), b1<int8_t>(), Whole<int8_t>(32, 32));", ("b2", "a2")),
    case("filled bytes", "unsupported", "no Fill for int8_t", "Fill(a1<int8_t>(), {1, 1, 0, 0});"),
    case("later chip's load", "unsupported", "LoadData2DParamsV2", "LoadData(a2(), a1(), LoadData2DParamsV2());"),
    case("no conversion", "unsupported", "needs quantPre F322F16", DONE + "Fixpipe(Y(), co(), p);"),
    case("no such conversion", "unsupported", "cannot convert", SUMS + "Fixpipe(Y<bfloat16_t>(), co<int32_t>(), p);"),
    case("rows into L1", "unsupported", "in NZ", DONE + "p.quantPre = F322F16; Fixpipe(c1(), co(), p);"),
    case("split rows", "unsupported", "splits channels", DONE + "p.isChannelSplit = true;" + STORE),
    case("unused scales", "unsupported", "does nothing", SUMS + "Fixpipe(Y(), co<int32_t>(), c1<uint64_t>(), p);", ("DEQ", "VDEQ")),
    # Fields
    case("wide rows", "range", "srcDValue is 65536", "DataCopy(a1(), A(), Nd2NzParams(1, 2, 16, 0, 65536, 16, 1, 0));", ("1, 2,", "1, 1,")),
    case("256 fractals", "range", "repeatTimes is 256", "LoadData(a2(), a1(), {0, 256, 0, 0, 0, false, 0});"),
    case("deep product", "range", "k is 4096", "Mmad(co(), a2(), b2(), Sizes(1, 16, 4096));"),
    case("odd int4b_t", "range", "even", "Mmad(co<int32_t>(), a2<int4b_t>(), b2<int4b_t>(), Sizes(16, 16, 63));", ("63", "62")),
    case("unitFlag 1", "range", "0, 2 or 3", "Mmad(co(), a2(), b2(), Sizes(16, 16, 16, true, 1));"),
    case("channels", "range", "channelSize is 12", MAP + "p.channelSize = 12; LoadData(a2(), a1(), p);"),
    case("large filter", "range", "larger than", MAP + "p.filterH = 2; LoadData(a2(), a1(), p);"),
    case("small boundary", "range", "boundary is 512", "SetLoadDataBoundary(512);"),
    case("distant matrices", "range", "srcNdStride is 513", DONE + "p.ndNum = 2; p.srcNdStride = 513;" + STORE),
    case("infinite scale", "range", "infinite", SUMS + "p.deqScalar = 0x7F800000; Fixpipe(Y(), co<int32_t>(), p);", ("7F8", "3F8")),
    case("part of a bias unit", "copy-length", "multiple of 64", "DataCopy(bt(), c1<float>(), 24);", ("24", "32")),
    case("part of a block from UB", "copy-length", "multiple of 32", SHARED + "All(); DataCopy(t, ub(), 24);", ("24", "32")),
    # Alignment, bounds and overlap
    case("inside a fractal", "alignment", "multiple of 512", f"LoadData(a2()[16], a1(), {ONE});", ("a2()[16], a1()", "a2(), a1()[16]")),
    case("inside a fractal of sums", "alignment", "multiple of 1024", "Mmad(co()[128], a2(), b2(), Sizes(16, 16, 16));", ("128", "256")),
    case("inside a block of channels", "alignment", "kStartPt", MAP + "p.kStartPt = 8; LoadData(a2(), a1(), p);", ("= 8", "= 16")),
    case("NZ in GM", "alignment", "in NZ", DONE + "p.dstStride = 64;" + NZ.replace("(), co", "()[4], co"), ("[4]", "[8]")),
    case("rows past GM", "gm-bounds", "of x", "DataCopy(a1(), E(), Nd2NzParams(1, 2, 16, 0, 16369, 16, 1, 0));", ("69", "68")),
    case("fractals before GM", "gm-bounds", "of x", "LoadData(a1(), A(), {0, 2, 1, 0, 0, false, 1});", ("{0", "{1")),
    case("result past GM", "gm-bounds", "of y", DONE + "p.dstStride = 792;" + STORE, ("792", "791")),
    case("strips past L1", "ub-bounds", "destination", "DataCopy(a1(), A(), Nd2NzParams(1, 16, 17, 0, 17, 1009, 1, 0));", ("1009", "1008")),
    case("fractal past L1", "ub-bounds", "source", "LoadData(a2(), a1(), {63, 2, 1, 0, 0, false, 0});", ("63", "62")),
    case("map past L1", "ub-bounds", "source", MAP + "p.l1W = 993; LoadData(a2(), a1(), p);", ("993", "992")),
    case("filling past L0A", "ub-bounds", "destination", "Fill(a2(), {2, 1, 63, 0});", ("63", "62")),
    case("left past L0A", "ub-bounds", "left matrix", "Mmad(co(), a2(), b2(), Sizes(17, 16, 513));", ("513", "512")),
    case("sums past L0C", "ub-bounds", "result", "Mmad(co(), a2(), b2(), Sizes(129, 128, 16));", ("129", "128")),
    case("bias past its tensor", "ub-bounds", "bias", "Mmad(co(), a2(), b2(), bt(), Sizes(16, 129, 16, false));", ("129", "128")),
    case("strips collide", "overlap", "twice", "DataCopy(a1(), A(), Nd2NzParams(1, 17, 32, 0, 32, 16, 1, 0));", ("17", "16")),
    case("squares collide", "overlap", "twice", "LoadDataWithTranspose(b2<int8_t>(), b1<int8_t>(), {0, 2, 1, 0, 0});", ("1, 0, 0}", "1, 1, 0}")),
    case("rows collide", "overlap", "twice", DONE + "p.dstStride = 31;" + STORE),
    # Values that nothing set
    case("padding along k", "uninitialised", "output y", "Left(16, 32); Cut(b1(), B(), 20, 16); LoadData(b2(), b1(), {0, 2, 1, 0, 0, true, 0}); Times(16, 16, 32);\n" + "Fixpipe(Y<float>(), co(), Rows(16, 16));", ("16, 16, 32", "16, 16, 20")),
    case("padding of integers", "uninitialised", "output y", "using T = int8_t; Left<T>(16, 21); Cut(b1<T>(), B<T>(), 20, 32); LoadDataWithTranspose(b2<T>(), b1<T>(), {0, 1, 0, 0, 0}); Times<T, int32_t>(16, 32, 32);\n" + "Fixpipe(Y<int32_t>(), co<int32_t>(), Rows(16, 32));", ("21", "20")),
    case("padding along m", "uninitialised", "output y", "Product(30, 32, 32);\nFixpipe(Y<float>(), co(), Rows(31, 32));", ("31", "30")),
    case("padding along n", "uninitialised", "output y", "Product(32, 30, 32);\nFixpipe(Y<float>(), co(), Rows(32, 31));"),
    case("adding to nothing", "uninitialised", "output y", LOADED + "Mmad(co(), a2(), b2(), Sizes(32, 32, 32, false)); All();\nFixpipe(Y<float>(), co(), Rows(32, 32));"),
    case("unwritten scales", "uninitialised", "output y", SUMS + "p.quantPre = VDEQF16; Fixpipe(Y(), co<int32_t>(), c1<uint64_t>()[36], p);", ("36", "32")),
    case("no feature map", "uninitialised", "SetFmatrix", "LoadData(a2(), a1(), LoadData3DParamsV2Pro());"),
    case("no matrix count", "uninitialised", "SetFixpipeNz2ndFlag", DONE + "DataCopy(Y<float>(), co(), {32, 32, 32, 32, NoQuant, 0, false, true});"),
    case("no scale", "uninitialised", "SetFixpipePreQuantFlag", SUMS + "DataCopy(Y(), co<int32_t>(), {32, 32, 32, 32, DEQF16, 0, false, false});"),
    case("no scales", "uninitialised", "tensor of scales", SUMS + "p.quantPre = VDEQF16; Fixpipe(Y(), co<int32_t>(), p);"),
    # Ordering
    case("L1 still arriving", "hazard", "MTE2_MTE1", f"DataCopy(a1(), A(), 256); /**/\nLoadData(a2(), a1(), {ONE});", ("/**/", "Pass<HardEvent::MTE2_MTE1>();")),
    case("L1 still in use", "hazard", "MTE1_MTE2", MAP + "LoadData(a2(), a1(), p);\nDataCopy(a1(), A(), Nd2NzParams(1, 16, 16, 0, 16, 16, 1, 0));"),
    case("L1 still being filled", "barrier", "PIPE_MTE2", "Fill(a1(), {1, 16, 0, 0});\nDataCopy(a1(), A(), 16);"),
    case("L0A still arriving", "hazard", "MTE1_M ", f"LoadData(a2(), a1(), {ONE}); /**/\nMmad(co(), a2(), b2(), Sizes(16, 16, 16));", ("/**/", "Pass<HardEvent::MTE1_M>();")),
    case("bias still arriving", "hazard", "MTE1_M ", "DataCopy(bt(), c1<float>(), 16);\nMmad(co(), a2(), b2(), {16, 16, 16, 0, true, false});"),
    case("L0B still in use", "hazard", "M_MTE1", f"Mmad(co(), a2(), b2(), Sizes(16, 16, 16)); /**/\nLoadData(b2(), b1(), {ONE});", ("/**/", "Pass<HardEvent::M_MTE1>();")),
    case("sums still arriving", "hazard", "M_FIX", FLAGGED + "Fixpipe(Y<float>(), co(), Rows(32, 32, NoQuant, 0));", ("0));", "3));")),
    case("sums still leaving", "hazard", "FIX_M ", DRAINED + "Mmad(co(), a2(), b2(), Sizes(32, 32, 32, true, 0));", ("0));", "2));")),
    case("result still leaving", "hazard", "FIX_MTE2", DRAINED + "Mmad(co(), a2(), b2(), Sizes(32, 32, 32, true, 2)); Pass<HardEvent::M_MTE2>();\nDataCopy(c1(), Y(), 16);", ("M_MTE2", "FIX_MTE2")),
    case("scales still arriving", "hazard", "MTE2_FIX", SUMS + "DataCopy(c1(), E(), 256); p.quantPre = VDEQF16;\nFixpipe(Y(), co<int32_t>(), c1<uint64_t>(), p);"),
    case("UB still arriving", "hazard", "MTE2_MTE3", SHARED + "/**/ DataCopy(t, ub(), Nd2NzParams(1, 16, 32, 0, 32, 16, 1, 0));", ("/**/", "Pass<HardEvent::MTE2_V>();")),
    case("flag never set", "flag", "hangs", DONE + "p.unitFlag = 3;" + STORE),
    case("flag already taken", "flag", "hangs", DRAINED + "Fixpipe(Y<float>()[1024], co(), Rows(32, 32, NoQuant, 2 + 1));", ("NoQuant, 3", "NoQuant, 2")),
    case("flags left set", "flag", "hangs", FLAGGED + "Fixpipe(Y<float>(), co(), Rows(32, 16, NoQuant, 3)); /**/\nMmad(co(), a2(), b2(), Sizes(32, 32, 32, true, 2));", ("/**/", "SetFixPipeConfig(co(), true);")),
]
WARNINGS = [
    case("flags set at the end", "flag", "kernel ends", "Mmad(co(), a2(), b2(), Sizes(16, 16, 16, true, 3));", ("3));", "3)); SetFixPipeConfig(co(), true);")),
    case("small products in a row", "barrier", "PIPE_M>", "Mmad(co(), a2(), b2(), Sizes(48, 48, 16));\nMmad(co(), a2(), b2(), Sizes(48, 48, 16, false));", ("48, 48", "32, 80")),
    case("scales just loaded", "barrier", "PIPE_FIX", SUMS + "DataCopy(fb(), c1<uint64_t>(), 32); SetFixPipeConfig(fb());\nDataCopy(Y(), co<int32_t>(), {32, 32, 32, 32, VDEQF16, 0, false, false});", ("(fb());", "(fb()); PipeBarrier<PIPE_FIX>();")),
    case("bias ignored", "range", "ignores its bias", "Mmad(co(), a2(), b2(), bt(), Sizes(16, 16, 16));"),
    case("transposing from GM", "unsupported", "ignores ifTranspose", "LoadData(a2(), A(), {0, 1, 0, 0, 0, true, 0});"),
    case("empty product", "zero-count", "does nothing", "Mmad(co(), a2(), b2(), Sizes(0, 16, 16));"),
    case("part of a strip", "range", "rounded up", DONE + "p.nSize = 30; p.dstStride = 64;" + NZ),
    case("unsigned by default", "range", "bit 46", SUMS + "p.quantPre = REQ8; p.deqScalar = 0x3F800000; Fixpipe(Y<int8_t>(), co<int32_t>(), p);"),
]
# fmt: on
GAPS = {
    "L1 to L0C": "DataCopy(co(), c1<float>(), DataCopyParams(1, 1, 0, 0), DataCopyEnhancedParams());",
    "narrower than the others": MAP + "p.channelSize = 20; LoadData(a2(), a1(), p);",
    "several rows of them along k": MAP + "SetLoadDataRepeat({1, 2, 1}); LoadData(a2(), a1(), p);",
    "into UB": "DataCopy(ub(), A(), Nd2NzParams(2, 2, 16, 32, 16, 2, 1, 32));",
}
ONES = np.ones(4096, np.int8)


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    planted = [code for param in FAULTS + WARNINGS for code in param.values[2:] if code]
    snippets = [*(code for code, _, _ in VALUES.values()), *planted, *GAPS.values()]
    return CubeBench(tmp_path_factory.mktemp("cube"), snippets)


@pytest.mark.parametrize("name", VALUES)
def test_values(bench, name):
    code, inputs, expected = VALUES[name]
    y = bench.run(code, *inputs, strict=True).outputs["y"].view(expected.dtype)
    np.testing.assert_array_equal(y[: expected.size], expected.ravel())
    assert not y[expected.size :].any()


@pytest.mark.parametrize(("kind", "words", "wrong", "right"), FAULTS)
def test_planted_fault(bench, kind, words, wrong, right):
    with pytest.raises(FaultError, match=words) as caught:
        bench.run(wrong, ONES, ONES)
    assert (caught.value.finding.kind, caught.value.finding.line) == (kind, bench.marked_line(wrong))
    if right:
        assert not bench.run(right, ONES, ONES).warnings


@pytest.mark.parametrize(("kind", "words", "code", "right"), WARNINGS)
def test_warning(bench, kind, words, code, right):
    [warning] = bench.run(code).warnings
    assert (warning.kind, warning.line) == (kind, bench.marked_line(code))
    assert words in warning.message
    if right:
        assert not bench.run(right).warnings


@pytest.mark.parametrize("words", GAPS)
def test_what_the_manual_leaves_open_is_not_modelled(bench, words):
    with pytest.raises(NotModelledError, match=words):
        bench.run(GAPS[words])
