"""The vector calls that generated kernels seldom make: their values against NumPy, and a planted fault for each rule."""

import numpy as np
import pytest
from model_bench import Bench, Snippet
from test_model_faults import assert_found, case

from opgen.model import FaultError, NotModelledError

X = np.arange(1024, dtype=np.float32)
BYTES = X.view(np.uint8)
SCORES = (X * 37 % 101)[:128]  # some are equal

PRELUDE = """
#define RAW(T, tile) ((__ubuf__ T*)(tile).GetPhyAddr())
#define SCORES for (int i = 0; i < 128; ++i) { a.SetValue(i, i * 37 % 101); As<int32_t>(b).SetValue(i, i); } All();
#define ROWS(T, to, from) LocalTensor<T> d[16], s[16]; \\
    for (int i = 0; i < 16; ++i) { d[i] = As<T>(to[8 * i]); s[i] = As<T>(from[8 * i]); }
#define WHOLES(T, tile, first) Adds(tile, tile, first, 256); All(); Cast(As<T>(tile), tile, RoundMode::CAST_RINT, 256); All();
"""
SORTED = "SCORES Sort32(c, a, As<uint32_t>(b), 4); All(); uint16_t n[] = {32, 32, 32, 32}; MrgSortSrcList<float> l(c, c[64], c[128], c[192]);\n"
TABLES = "auto t = As<uint64_t>(b); for (int i = 0; i < 16; ++i) { t.SetValue(i, c[8 * i].GetPhyAddr()); t.SetValue(16 + i, a[8 * i].GetPhyAddr()); } All();\n"
OFFSETS = "auto o = As<uint32_t>(b); for (int i = 0; i < 32; ++i) o.SetValue(i, (31 - i) * 32); All();\n"
SWAPS = "auto o = As<uint32_t>(b); for (int i = 0; i < 128; ++i) o.SetValue(i, (i ^ 1) * 4); All();\n"
HALVES = "auto h = As<half>(a); WHOLES(half, a, -128.0f)\n"
ZEROS = "Duplicate(c, 0.0f, 1024); All();\n"
TOP = "pipe.InitBuffer(extra, 180000);\n"


def records(scores, group):
    order = np.argsort(-scores.reshape(-1, group), axis=1, kind="stable") + np.arange(0, scores.size, group)[:, None]
    return np.stack([scores[order.ravel()].view(np.uint32), order.ravel().astype(np.uint32)], axis=1)


def taken_until_one_ends():
    groups = records(SCORES, 128)[:, 1] // 32
    stop = min(np.flatnonzero(groups == group)[-1] for group in range(4))
    return np.bincount(groups[: stop + 1]).astype(np.float32)


def nibbles(values):
    return (values[0::2] & 15 | (values[1::2] & 15) << 4).astype(np.uint8)


def in_halves(values, upper):
    blocks = np.zeros((values.size // 16, 2, 16), values.dtype)
    blocks[:, int(upper)] = values.reshape(-1, 16)
    return blocks


def interpolated():
    blocks = (X[:512] % 16).reshape(32, 16)[::-1] + np.arange(32)[::-1, None] % 3
    return (blocks.reshape(2, 2, 128) * np.arange(4).reshape(2, 2, 1)).sum(axis=1).astype(np.float16)


CENTRED = X[:256] - 128
# fmt: off
VALUES = {
    "Sort32": (SORTED + "Out(c, 256);", records(SCORES, 32)),
    "Sort32 of half": ("SCORES Cast(As<half>(a), a, RoundMode::CAST_NONE, 32); All(); Sort32(As<half>(c), As<half>(a), As<uint32_t>(b), 1); Out(c, 64);",
        np.stack([records(SCORES[:32], 32)[:, 0].view(np.float32).astype(np.float16).view(np.uint16), records(SCORES[:32], 32)[:, 1]], axis=1)),
    "MrgSort": (SORTED + "MrgSort(a, l, {n, false, 15, 1}); Out(a, 256);", records(SCORES, 128)),
    "MrgSort of two": (SORTED + "MrgSort(a, l, {n, false, 3, 1}); Out(a, 128);", records(SCORES[:64], 64)),
    "GetMrgSortResult": (SORTED + "MrgSort(a, l, {n, true, 15, 1}); GetMrgSortResult(n[0], n[1], n[2], n[3]); Put(b, n[0], n[1], n[2], n[3]); Out(b);", taken_until_one_ends()),
    "Transpose": ("Transpose(As<half>(a), As<half>(a)); Out(a, 128);", X[:128].view(np.uint16).reshape(16, 16).T),
    "NCHW to NHWC": ("Transpose(c, a, As<uint8_t>(b), {2, 3, 2, 4, TransposeType::TRANSPOSE_NCHW2NHWC}); Out(c, 48);", X[:48].reshape(2, 3, 8).transpose(0, 2, 1)),
    "NHWC to NCHW": ("Transpose(c, a, As<uint8_t>(b), {2, 3, 2, 4, TransposeType::TRANSPOSE_NHWC2NCHW}); Out(c, 48);", X[:48].reshape(2, 8, 3).transpose(0, 2, 1)),
    "5HD of floats": ("ROWS(float, c, a) TransDataTo5HD(d, s, {false, false, 2, 16, 16}); Out(c, 256);", X[:256].reshape(2, 16, 8).transpose(0, 2, 1)),
    "5HD starts a lone repeat one stride on": ("ROWS(float, c, a) TransDataTo5HD(d, s, {false, false, 1, 0, 16}); Out(c, 128);", X[128:256].reshape(16, 8).T),
    "5HD of bytes": (ZEROS + "ROWS(uint8_t, c, a) TransDataTo5HD(d, s, {false, true, 1, 0, 0}); Out(c, 128);", in_halves(BYTES[:512].reshape(16, 32)[:, 16:].T, False)),
    "5HD by address": ("uint64_t d[16], s[16]; for (int i = 0; i < 16; ++i) { d[i] = c[8 * i].GetPhyAddr(); s[i] = a[8 * i].GetPhyAddr(); }\nTransDataTo5HD<half>(d, s, {}); Out(c, 128);", X[:128].view(np.uint16).reshape(16, 16).T),
    "5HD by tables": (TABLES + "TransDataTo5HD<float>(t, t[16], {}); Out(c, 128);", X[:128].reshape(16, 8).T),
    "scaled Cast": ("WHOLES(int32_t, a, 100000.0f) SetDeqScale(half(0.25)); Cast(As<half>(c), As<int32_t>(a), RoundMode::CAST_ROUND, 256); Out(c, 128);", ((X[:256] + 100000) / 4).astype(np.float16)),
    "CastDeq": (ZEROS + "WHOLES(int16_t, a, -128.0f) SetDeqScale(1.5f, -3, true); CastDeq<int8_t, int16_t, false, true>(As<int8_t>(c), As<int16_t>(a), 256); Out(c, 128);", in_halves(np.clip(np.rint(CENTRED * 1.5) - 3, -128, 127).astype(np.int8), True)),
    "CastDeq by lane": (ZEROS + "WHOLES(int16_t, a, 0.0f) VdeqInfo v; for (int i = 0; i < 16; ++i) { v.vdeqScale[i] = 0.25f * i; v.vdeqOffset[i] = i; }\nSetDeqScale(As<uint64_t>(b), v); All(); CastDequant<uint8_t, int16_t, true, true, false>(As<uint8_t>(c), As<int16_t>(a), 128, 1, {}); Out(c, 64);", in_halves(np.clip(np.rint(X[:128] * (X[:128] % 16) / 4) + X[:128] % 16, 0, 255).astype(np.uint8), False)),
    "AddDeqRelu": ("WHOLES(int32_t, a, -128.0f) WHOLES(int32_t, b, 1.0f) SetDeqScale(half(0.5)); AddDeqRelu(As<half>(c), As<int32_t>(a), As<int32_t>(b), 256); Out(c, 128);", np.maximum((CENTRED + X[:256] + 1) / 2, 0).astype(np.float16)),
    "AddReluCast": (HALVES + "AddReluCast(As<int8_t>(c), h, h, 256); Out(c, 64);", np.clip(2 * CENTRED, 0, 127).astype(np.int8)),
    "SubReluCast": ("Muls(b, b, 0.25f, 64); All(); SubReluCast(As<half>(c), a, b[8], 32, 1, {1, 1, 1, 4, 8, 8}); Out(c, 16);", np.maximum(X[:32] - X[8:40] / 4, 0).astype(np.float16)),
    "MulCast": (HALVES + "MulCast(As<uint8_t>(c), h, h, 256); Out(c, 64);", np.clip(CENTRED**2, 0, 255).astype(np.uint8)),
    "to int4": (HALVES + "Muls(h, h, half(0.125), 256); All(); Cast(As<int4b_t>(c), h, RoundMode::CAST_FLOOR, 256); Out(c, 32);", nibbles(np.clip(CENTRED // 8, -8, 7).astype(int))),
    "from int4": ("Cast(As<half>(c), As<int4b_t>(a), RoundMode::CAST_NONE, 128, 2, {1, 1, 8, 2}); Out(c, 128);", ((np.stack([BYTES[:128] & 15, BYTES[:128] >> 4], axis=1).astype(int) ^ 8) - 8).astype(np.float16)),
    "Compare into the register": ("Duplicate(b, 9.5f, 128); All(); Compare(a, b, CMPMODE::LT, 64, {}); Select<float, SELMODE::VSEL_CMPMASK_SPR>(c, a, b, 2, {}); Out(c, 128);", np.where(X[:128] % 64 < 10, X[:128], np.float32(9.5))),
    "GetCmpMask": ("Duplicate(b, 9.5f, 64); All(); Compare(a, b, CMPMODE::GE, 64, {}); All(); GetCmpMask(As<uint8_t>(a)); All(); DataCopyPad(y, a, DataCopyExtParams{1, 16, 0, 0, 0});", np.packbits((X[:128] > 9) & (X[:128] < 64), bitorder="little")),
    "Select with the scalar in the register": ("Duplicate(As<uint16_t>(b), uint16_t{0x5555}, 16); All(); SetCmpMask(a[8]); Select(c, As<uint8_t>(b), a, 2, {}); Out(c, 128);", np.where(X[:128] % 2 == 0, X[:128], 8)),
    "Select with the address in the register": ("Duplicate(As<uint16_t>(b), uint16_t{0x5555}, 16); Duplicate(As<uint32_t>(b[8]), uint32_t(b.GetPhyAddr()), 8); All();\nSetCmpMask(b[8]); Select<float, SELMODE::VSEL_TENSOR_TENSOR_MODE>(c, a, a[128], 2, {}); Out(c, 128);", X[:128] + X[:128] % 2 * 128),
    "PairReduceSum": ("PairReduceSum(c, a, 2, 64, 1, 1, 8); Out(c, 64);", X[:128].reshape(-1, 2).sum(1)),
    "ReducePairElem": (ZEROS + "ReducePairElem<ReduceType::SUM>(c, a, 5, 1, 1, 1, 8); Out(c);", np.float32([1, 5, 4, 0])),
    "RepeatReduceSum": ("RepeatReduceSum(c, a, 8, 10, 0, 1, 1, 2); Out(c);", X[:128].reshape(8, 16)[:, :10].sum(1)),
    "ReduceRepeat": ("ReduceRepeat<ReduceType::MAX>(c, a, 10, 8, 1, 1, 2, ReduceOrder::ORDER_ONLY_VALUE); Out(c);", X[9:128:16]),
    "ReduceDataBlock": ("ReduceDataBlock<ReduceType::MIN>(c, a, 64, 2, 1, 1, 8); Out(c, 16);", X[:128:8]),
    "rows that nothing wrote": ("Abs(c, a, 128); All(); WholeReduceSum(b, c, 16, 16, 1, 1, 2); Out(b);", X[:128].reshape(8, 16).sum(1)),
    "ReduceSum waits for its result": ("ReduceSum(b, a, c, 100); DataCopy(y, b, 8);", np.float32([4950, 1])),
    "results in registers": ("ReduceSum(c, a, b, 100); float sum = GetAccVal<float>(), most, at; WholeReduceMax(c, a, 64, 3, 1, 1, 8); GetReduceRepeatMaxMinSpr(most, at);\nuint64_t n; GatherMask(c[64], a, 3, false, 0, {1, 2, 8, 0}, n); ResetMask(); Put(b, sum, most, *(int32_t*)&at, GetGatherMaskRemainCount()); Out(b);", np.float32([4950, 191, 191, 32])),
    "count forms by the register": ("SetMaskCount(); SetVectorMask<float, MaskMode::COUNTER>(100); Adds<float, false>(a, a, 1.0f, 0); All(); ReduceSum<float, false>(b, a, c, 0); SetMaskNorm(); ResetMask(); Out(b);", np.float32([5050])),
    "Compare ignores the counter": ("SetMaskCount(); SetVectorMask<float, MaskMode::COUNTER>(8); Compare<float, uint8_t, false>(As<uint8_t>(c), a, b, CMPMODE::EQ, MASK_PLACEHOLDER, 4, {}); SetMaskNorm(); Out(c);", np.full(32, 255, np.uint8)),
    "Copy counts each repeat": ("SetMaskCount(); SetVectorMask<float, MaskMode::COUNTER>(80); Copy<float, false>(c, a, MASK_PLACEHOLDER, 2, {1, 2, 10, 1}); SetMaskNorm(); Out(c, 160);", X[:160].reshape(10, 2, 8).transpose(1, 0, 2)),
    "Select always sets its mask": (ZEROS + "Select<float, uint8_t, false>(c, As<uint8_t>(c[512]), a, 7.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 3, 1, {}); Out(c);", np.float32([7, 7, 7, 0])),
    "padding by an intrinsic": ("set_mov_pad_val(0x3F800000); copy_gm_to_ubuf_align_b32(RAW(float, c), x.GetPhyAddr(5), 0, 1, 8, 1, 5, 0, 0); Out(c);", np.float32([1, 5, 6, 1, 1, 1, 1, 1])),
    "saturating floats": (HALVES + "SetSaturationFlag<SaturationMode::FLOAT>(true); Muls(As<half>(c), h, half(1024), 256); SetCtrlSpr<48, 48>(1); Muls(As<half>(c)[256], h, half(1024), 16); Out(c, 136);", np.concatenate([np.clip(CENTRED * 1024, -65504, 65504), np.full(16, -np.inf)]).astype(np.float16)),
    "saturating bfloat16": ("Put(a, NaN, __builtin_inff(), -__builtin_inff(), 1); AscendCUtils::SetOverflow(0); Cast(As<bfloat16_t>(c), a, RoundMode::CAST_RINT, 16); Out(c);", np.uint16([0, 0x7F7F, 0xFF7F, 0x3F80])),
    "wrapping casts": (HALVES + "SetSaturationFlag<SaturationMode::CAST>(false); Cast(As<uint8_t>(c), h, RoundMode::CAST_RINT, 256); Out(c, 64);", CENTRED.astype(np.int8)),
    "an element as the scalar": ("Duplicate(c, a(3), 8); All(); Muls(c, c, a(5), 8); All(); Adds<float>(c, c, x(2), 8); Out(c);", np.full(8, 17, np.float32)),
    "5HD by pointer": ("float *d[16], *s[16]; for (int i = 0; i < 16; ++i) { d[i] = RAW(float, c[8 * i]); s[i] = RAW(float, a[8 * i]); }\nTransDataTo5HDImpl<float>(d, s, {}); Out(c, 128);", X[:128].reshape(16, 8).T),
    "control register": ("set_ctrl(get_ctrl() & ~(1ll << 48)); Put(a, GetSaturationFlag<SaturationMode::FLOAT>(), GetCtrlSpr<48, 48>()); Out(a);", np.float32([1, 0])),
    "zeros from unwritten integers": ("auto i = As<int32_t>(c); Sub(i, i, i, 16); Muls(i[16], i[16], 0, 16); All(); And(As<int16_t>(c[32]), As<int16_t>(c), As<int16_t>(c[32]), 16); Out(c, 40);", np.zeros(40, np.int32)),
    "registers as raw bits": ("ReduceSum(c, a, b, 100); uint64_t sum = GetAccVal(); uint32_t most, at; WholeReduceMax(c, a, 64, 3, 1, 1, 8); GetReduceMaxMinCount<float>(most, at); Put(b, *(float*)&sum, *(float*)&most, int32_t(at)); Out(b);", np.float32([4950, 191, 191])),
    # The operands and results of these two are the manual's samples.
    "Reciprocal": ("float v[] = {-7.152f, -7.24f, 1.771f, -1.339f, 4.473f}; auto h = As<half>(a); for (int i = 0; i < 5; ++i) h.SetValue(i, v[i]); All(); Reciprocal(h, h, 5); Out(a);", np.float16([-0.1396, -0.1382, 0.5645, -0.748, 0.2231])),
    "Rsqrt": ("float v[] = {0.8335f, 2.2f, 2.672f, 2.312f, 5.36f}; auto h = As<half>(a); for (int i = 0; i < 5; ++i) h.SetValue(i, v[i]); All(); Rsqrt(h, h, 5); Out(a);", np.float16([1.094, 0.676, 0.6113, 0.6562, 0.4316])),
    "5HD by address registers": ("uint64_t r[32]; for (int i = 0; i < 16; ++i) { r[i] = c[8 * i].GetPhyAddr(); r[16 + i] = a[8 * i].GetPhyAddr(); }\nfor (int i = 0; i < 4; ++i) set_va_reg_sb(ub_addr8_t(i), r + 8 * i);\nscatter_vnchwconv_b32(VA0, VA2, 1, 0, 0); DuplicateImpl(RAW(float, c[128]), 2.0f, 8); Out(c, 136);", np.concatenate([X[:128].reshape(16, 8).T.ravel(), np.full(8, 2, np.float32)])),
    "CreateVecIndex": (ZEROS + "CreateVecIndex(c, 5.0f, 8, 2, 1, 1); Out(c, 16);", np.concatenate([X[5:13], X[69:77]])),
    "rounded shift": ("WHOLES(int32_t, a, -128.0f) ShiftRight(As<int32_t>(c), As<int32_t>(a), 3, 64, 4, {}, true); Out(c, 256);", np.floor(CENTRED / 8 + 0.5).astype(np.int32)),
    "Gatherb": (OFFSETS + "Gatherb(As<uint32_t>(c), As<uint32_t>(a), o, 4, {1, 8}); Out(c, 256);", X[:256].reshape(32, 8)[::-1]),
    "BilinearInterpolation": (OFFSETS + "auto h = As<half>(a), k = h[512]; k.SetSize(8); for (int i = 0; i < 520; ++i) h.SetValue(i, i < 512 ? i % 16 + i / 16 % 3 : i - 512); All();\nBilinearInterpolation(As<half>(c), h, o, k, 128, 2, false, 1, 128, 2, As<uint8_t>(b[256])); Out(c, 128);", interpolated()),
    "operators": ("c = a * b; All(); c = c - a; All(); b = c + a; All(); Adds(a, a, 1.0f, 1024); All(); c = b / a; Out(c, 1024);", X * X / (X + 1)),
    "operators on words": ("auto i = As<int32_t>(a), j = As<int32_t>(b), k = As<int32_t>(c); Duplicate(j, 0x00F00000, 1024); All(); k = i & j; All(); j = k | i; Out(c, 1024);", X.view(np.int32) & 0x00F00000),
    "comparing operators": ("Duplicate(b, 500.0f, 1024); All(); auto bits = As<uint8_t>(c); bits = a <= b; Out(c, 32);", np.packbits(X <= 500, bitorder="little")),
    "intrinsics": ("""
        copy_gm_to_ubuf_align_b32(RAW(float, c), x.GetPhyAddr(3), 0, 1, 400, 0, 0, 0, 0); All();
        set_mask_count(); set_vector_mask(0, 100);
        vmuls(RAW(float, c), RAW(float, c), 0.5f, 1, 1, 1, 8, 8); pipe_barrier(PIPE_V);
        vadd(RAW(float, c), RAW(float, c), RAW(float, a), 1, 1, 1, 1, 8, 8, 8); pipe_barrier(PIPE_V);
        vconv_f322s32f(RAW(int32_t, b), RAW(float, c), 1, 1, 1, 8, 8); set_mask_norm(); All();
        copy_ubuf_to_gm_align_b32(y.GetPhyAddr(), RAW(float, b), 0, 1, 400, 0, 0, 0, 0);""", np.floor((X[:100] + 3) / 2 + X[:100]).astype(np.int32)),
    "intrinsics on scratch": ("""
        auto* top = (__ubuf__ float*)(184 * 1024);
        vector_dup(top, 70.0f, 1, 1, 1, 8, 0); All(); vcmpvs_lt(RAW(uint8_t, b), RAW(float, a), 9.0f, 1, 1, 1, 8, 8); All();
        set_cmpmask(top); vsel(RAW(float, c), RAW(float, a), RAW(void, b), 1, 1, 1, 1, 8, 8, 8, 1); All();
        vcadd(nullptr, RAW(float, c), 1, 1, 1, 8, true); int64_t sum = get_acc_val(); Put(b, *(float*)&sum); Out(b);""", np.float32([36 + 55 * 70])),
    "atomic intrinsics": ("set_atomic_add(); set_atomic_f32(); for (int i = 0; i < 2; ++i) copy_ubuf_to_gm(y.GetPhyAddr(), RAW(float, a), 0, 2, 1, 1, 0); set_atomic_none();", 2 * X[:32].reshape(2, 16)[:, :8]),
}

# These draw a warning, and still give the chip's values.
TOLERATED = {
    "Gather in place": (SWAPS + "Gather(a, a, o, 0, 128); Out(a, 128);", "overlap", X[:128].reshape(-1, 2)[:, ::-1]),
    "Gather over its offsets": (SWAPS + "Gather(b, a, o, 0, 128); Out(b, 128);", "overlap", X[:128].reshape(-1, 2)[:, ::-1]),
    "widening from the upper half": ("Cast(As<half>(c)[512], a, RoundMode::CAST_NONE, 512); All(); Cast(c, As<half>(c)[512], RoundMode::CAST_NONE, 512); Out(c, 512);", "overlap", X[:512]),
    "widening one repeat in place": ("Cast(As<half>(a), a, RoundMode::CAST_NONE, 64); All(); Cast(a, As<half>(a), RoundMode::CAST_NONE, 64); Out(a, 64);", "overlap", X[:64]),
    "Compare in place": ("CompareScalar(As<uint8_t>(a), a, 99.0f, CMPMODE::GT, 256); Out(a);", "overlap", np.packbits(X[:256] > 99, bitorder="little")),
    "shifting down": ("Abs(a, a[8], 512); Out(a, 512);", "overlap", X[8:520]),
    "ragged Compare": ("CompareScalar(As<uint8_t>(c), a, 99.0f, CMPMODE::GT, 300); Out(c);", "compare-length", np.packbits(X[:256] > 99, bitorder="little")),
    "And of words": ("Duplicate(As<int32_t>(b), 0, 16); All(); And(As<int32_t>(a), As<int32_t>(a), As<int32_t>(b), 16); Out(a, 16);", "unsupported", X[:16] * (X[:16] >= 8)),
    "mask of 128 floats": ("Muls(a, a, 2.0f, 128, 1, {}); Out(a, 128);", "range", np.where(X[:128] < 64, 2 * X[:128], X[:128])),
    "high mask word": ("uint64_t m[2] = {5, 1}; Muls(a, a, 2.0f, m, 1, {}); Out(a, 72);", "range", np.where(X[:72] == 2, 4, X[:72])),
    "Brcb in place": ("Brcb(a, a, 1, {1, 8}); Out(a, 64);", "overlap", X[:8].repeat(8)),
    "compacting longs": ("uint64_t n; GatherMask(As<int64_t>(c), As<int64_t>(a), 1, false, 0, {1, 1, 8, 0}, n); ResetMask(); Out(c, 32);", "unsupported", X[:64:2]),
    "Select beside an idle buffer": (TOP + "Select(c, As<uint8_t>(a), a, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 8); Out(c);", "ub-overflow", 0 * X[:8]),
}

FAULTS = [
    case("sorted type", "unsupported", "no Sort32 for int32_t", "Sort32(As<int32_t>(c), As<int32_t>(a), As<uint32_t>(b), 1);"),
    case("records take 8 bytes", "ub-bounds", "8 bytes for each score", "Sort32(c, a, As<uint32_t>(b), 17);", ("17", "16")),
    case("sorted garbage", "uninitialised", "output y", "Abs(c, a, 31); All(); Sort32(a, c, As<uint32_t>(b), 1); All();\nDataCopy(y, a, 8);", ("31", "32")),
    case("sorted too early", "hazard", "MTE2_V", "DataCopy(a, x, 8);\nSort32(c, a, As<uint32_t>(b), 1);", ("\n", "All();")),
    case("valid lists", "range", "validBit is 5", SORTED + "MrgSort(a, l, {n, false, 5, 1});", ("5, 1", "7, 1")),
    case("list length", "range", "4096", SORTED + "n[1] = 4096; MrgSort(a, l, {n, false, 15, 1});"),
    case("repeats of uneven lists", "range", "back to back", SORTED + "n[1] = 31; MrgSort(a, l, {n, false, 15, 2});", ("15, 2", "15, 1")),
    case("list off a record", "alignment", "multiple of 8", SORTED + "l.src2 = c[63]; MrgSort(a, l, {n, false, 15, 1});", ("63", "62")),
    case("merged past the end", "ub-bounds", "destination", SORTED + "MrgSort(a[776], l, {n, false, 15, 1});", ("776", "768")),
    case("merged in place", "overlap", "destination and a list", SORTED + "MrgSort(c[248], l, {n, false, 15, 1});", ("248", "256")),
    case("merged garbage", "uninitialised", "GetValue", SORTED + "n[3] = 33; MrgSort(a, l, {n, false, 15, 1}); All(); a.GetValue(256);"),
    case("no merge", "uninitialised", "no MrgSort", "uint16_t n; GetMrgSortResult(n, n, n, n);"),
    case("square of floats", "unsupported", "16-bit", "Transpose(c, a);"),
    case("square in part", "overlap", "source and destination", "Transpose(As<half>(a[8]), As<half>(a));", ("[8]", "[128]")),
    case("image rows", "alignment", "hSize * wSize", "Transpose(c, a, As<uint8_t>(b), {1, 2, 3, 4, TransposeType::TRANSPOSE_NCHW2NHWC});", ("3, 4", "4, 4")),
    case("image scratch", "ub-bounds", "scratch", "Transpose(c, a, As<uint8_t>(b), {1, 7, 2, 4, TransposeType::TRANSPOSE_NCHW2NHWC});", ("7", "6")),
    case("image kind", "unsupported", "writes nothing", "Transpose(c, a, As<uint8_t>(b), {1, 2, 2, 4, TransposeType::TRANSPOSE_ND2ND_B16});"),
    case("5HD repeats", "range", "repeats is 256", "ROWS(float, c, a) TransDataTo5HD(d, s, {false, false, 256, 0, 0});", ("256", "255")),
    case("5HD lone stride", "ub-bounds", "destination block", "ROWS(float, c, a) TransDataTo5HD(d, s, {false, false, 1, 113, 0});", ("113", "112")),
    case("5HD row", "alignment", "multiple of 32", "ROWS(float, c, a) s[3] = a[4]; TransDataTo5HD(d, s, {});", ("[4]", "[8]")),
    case("5HD chained", "overlap", "earlier repeat", "ROWS(float, a, a) TransDataTo5HD(d, s, {false, false, 2, 16, 0});", ("16, 0", "16, 16")),
    case("5HD tables twice", "uninitialised", "earlier call", TABLES + "TransDataTo5HD<float>(t, t[16], {}); All();\nTransDataTo5HD<float>(t, t[16], {});"),
    case("no scale", "unsupported", "SetDeqScale(half)", "SetDeqScale(1.0f, 0, true); Cast(As<half>(c), As<int32_t>(a), RoundMode::CAST_NONE, 8);", ("1.0f, 0, true", "half(1)")),
    case("no table of scales", "unsupported", "VdeqInfo", "SetDeqScale(1.0f, 0, true); CastDeq<int8_t, int16_t, true>(As<int8_t>(c), As<int16_t>(a), 16);", ("t, true>", "t, false>")),
    case("half blocks", "ub-bounds", "destination", "SetDeqScale(1.0f, 0, true); CastDeq<int8_t, int16_t, false>(As<int8_t>(c[1016]), As<int16_t>(a), 32);", ("32", "16")),
    case("spoiled source", "uninitialised", "GetValue", "SetDeqScale(half(1)); AddDeqRelu(As<half>(c), As<int32_t>(a), As<int32_t>(b), 8); All(); a.GetValue(0);", ("a.Get", "b.Get")),
    case("narrowing pair", "unsupported", "float to int8_t", "MulCast(As<int8_t>(c), a, b, 8);", ("a, b", "As<half>(a), As<half>(b)")),
    case("narrowed garbage", "uninitialised", "GetValue", "AddReluCast(As<half>(b), a, c, 8); All(); b.GetValue(0);", ("a, c", "a, a")),
    case("odd nibbles", "range", "whole pairs", "Cast(As<int4b_t>(c), As<half>(a), RoundMode::CAST_RINT, 7);", ("7", "8")),
    case("nibble rounding", "unsupported", "CAST_RINT", "Cast(As<half>(c), As<int4b_t>(a), RoundMode::CAST_RINT, 8);", ("RINT", "NONE")),
    case("nibbles in place", "overlap", "earlier repeat", "Cast(As<half>(a), As<int4b_t>(a), RoundMode::CAST_NONE, 256);", ("half>(a", "half>(c")),
    case("dropped bits", "uninitialised", "element 64 of", ZEROS + "Compare(As<uint8_t>(c), a, b, CMPMODE::LT, 72); All(); Select(a, As<uint8_t>(c), b, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, 72); All();\nDataCopy(y, a, 72);", ("LT, 72", "LT, 128")),
    case("empty register", "uninitialised", "no SetCmpMask", "Select(c, As<uint8_t>(b), a, 1, {});", ("Select", "SetCmpMask(a); Select")),
    case("register source", "alignment", "multiple of 16", "SetCmpMask(a[2]);", ("2", "4")),
    case("Select over data", "ub-overflow", "Select writes", TOP + "Duplicate(extra.Get<float>(), 0.0f, 45000); Select(c, As<uint8_t>(a), b, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 8);"),
    case("no sum", "uninitialised", "no call has left", "WholeReduceSum(c, a, 64, 1, 1, 1, 8); GetAccVal<float>();", ("WholeReduceSum(c, a, 64, 1, 1, 1, 8)", "ReduceSum(c, a, b, 8)")),
    case("pairs past the end", "ub-bounds", "destination", "PairReduceSum(c[1000], a, 1, 64, 1, 1, 8);", ("1000", "992")),
    case("a row of garbage", "uninitialised", "element 7 of", "Abs(c, a, 127); All(); WholeReduceSum(b, c, 16, 8, 1, 1, 2); All();\nDataCopy(y, b, 8);", ("127", "128")),
    case("spreading over later sources", "overlap", "source and destination", "Brcb(a, a, 2, {1, 8});", ("(a,", "(c,")),
    case("an unwritten float may be NaN", "uninitialised", "GetValue", "Sub(c, c, c, 8); All(); c.GetValue(0);"),
    case("Or with zeros settles nothing", "uninitialised", "GetValue", "Or(As<int16_t>(c), As<int16_t>(c), As<int16_t>(a), 2); All(); c.GetValue(0);", ("Or", "And")),
    case("repeat stride", "range", "stride is 256", "Abs(c, a, 1, 1, {1, 1, 8, 256});", ("256", "255")),
    case("Compare into later lanes", "overlap", "mask and a source", "Compare(As<uint8_t>(a[64]), a, b, CMPMODE::LT, 128);", ("128", "64")),
    case("Select over its mask", "overlap", "mask and the destination", "Select(b, As<uint8_t>(b), a, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 8);", ("(b, As", "(c, As")),
    case("Sort32 in place", "overlap", "destination and the scores", "Sort32(a, a, As<uint32_t>(b), 1);", ("(a, a", "(c, a")),
    case("half a list of addresses", "range", "address register is 7", "scatter_vnchwconv_b16(VA7, VA7, 1, 0, 0);"),
    case("mode without a scalar", "unsupported", "write nothing", "Select<float, SELMODE::VSEL_TENSOR_SCALAR_MODE>(c, a, b, 1, {});"),
    case("widening two repeats in place", "overlap", "widening", "Cast(a, As<half>(a), RoundMode::CAST_NONE, 65);", ("(a, As", "(c, As")),
    case("shifting up", "overlap", "partly", "Abs(a[8], a, 64);", ("[8]", "[64]")),
    case("gathering what it wrote", "overlap", "earlier repeat", "Duplicate(As<uint32_t>(b), 0u, 72); All(); Gather(a, a, As<uint32_t>(b), 0, 72);", ("(a, a", "(c, a")),
    case("block offset", "alignment", "multiple of 32", OFFSETS + "o.SetValue(3, 4); All(); Gatherb(As<uint32_t>(c), As<uint32_t>(a), o, 1, {});", ("3, 4", "3, 64")),
    case("block past the end", "ub-bounds", "gathered block", OFFSETS + "Gatherb(As<uint32_t>(c), As<uint32_t>(a[776]), o, 1, {});", ("776", "768")),
    case("blocks in place", "overlap", "source and destination", OFFSETS + "Gatherb(As<uint32_t>(a), As<uint32_t>(a), o, 4, {});", ("o, 4", "o, 2")),
    case("interpolation scratch", "ub-bounds", "scratch", OFFSETS + "BilinearInterpolation(As<half>(c), As<half>(a), o, As<half>(a[512]), 128, 2, false, 1, 128, 2, As<uint8_t>(b[256]));", ("512", "1016")),
    case("Scatter", "unsupported", "no Scatter", "Scatter(c, a, As<uint32_t>(b), 0, 8);"),
    case("VectorPadding", "unsupported", "no VectorPadding", "VectorPadding(c, a, 0, true, 8);"),
    case("operator takes the length of its target", "ub-bounds", "second source", "c = a * b[8];", ("[8]", "")),
    case("intrinsic past the end", "ub-bounds", "source", "vabs(RAW(float, c), RAW(float, a) + 968, 1, 1, 1, 8, 8);", ("968", "960")),
    case("intrinsic too early", "hazard", "MTE2_V", "copy_gm_to_ubuf(RAW(float, a), x.GetPhyAddr(), 0, 1, 8, 0, 0);\nvabs(RAW(float, c), RAW(float, a), 1, 1, 1, 8, 8);", ("\n", "All();")),
    case("intrinsic in no buffer", "ub-bounds", "no buffer", "vector_dup((__ubuf__ float*)16384, 0, 1, 1, 1, 8, 0);", ("16384", "8192")),
]

ON_310B = {
    "ragged Compare": (ZEROS + "CompareScalar(As<uint8_t>(c), a, 99.0f, CMPMODE::GT, 200); Out(c);", "compare-length", np.packbits(X[:200] > 99, bitorder="little")),
    "Abs of words": ("WHOLES(int32_t, a, -128.0f) Abs(As<int32_t>(c), As<int32_t>(a), 256); Out(c, 256);", "unsupported", np.abs(CENTRED).astype(np.int32)),
}
# fmt: on
STRAYING = Snippet("Duplicate(As<uint32_t>(c), 4116u, 8); All(); Gather(c[8], a, As<uint32_t>(c), 0, 8); Out(c[8]);")
ELSEWHERE = Snippet("Sort32(c, a, As<uint32_t>(b), 1);", soc="ascend310p")


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    snippets = [Snippet(row[0]) for row in (*VALUES.values(), *TOLERATED.values(), *ON_310B.values())]
    snippets += [snippet for row in FAULTS for snippet in row.values[2:] if snippet]
    return Bench(tmp_path_factory.mktemp("vectors"), [*snippets, STRAYING, ELSEWHERE], prelude=PRELUDE)


def assert_starts_with(result, expected):
    expected = np.ascontiguousarray(expected).ravel()
    np.testing.assert_array_equal(result.outputs["y"].view(expected.dtype)[: expected.size], expected)


@pytest.mark.parametrize("name", VALUES)
def test_values(bench, name):
    code, expected = VALUES[name]
    assert_starts_with(bench.run(Snippet(code), strict=True), expected)


@pytest.mark.parametrize("name", TOLERATED)
def test_what_the_manual_forbids_and_the_chip_does(bench, name):
    code, kind, expected = TOLERATED[name]
    result = bench.run(Snippet(code))
    assert {warning.kind for warning in result.warnings} == {kind}
    assert_starts_with(result, expected)


@pytest.mark.parametrize(("kind", "words", "wrong", "right"), FAULTS)
def test_fault(bench, kind, words, wrong, right):
    with pytest.raises(FaultError) as caught:
        bench.run(wrong)
    assert_found(caught.value.finding, bench, kind, words, wrong)
    if right:
        assert bench.run(right).warnings == ()


def test_going_on_from_a_gather_into_the_next_buffer_gives_its_values(bench):
    result = bench.run(STRAYING, keep_going=True)
    assert [fault.kind for fault in result.faults] == ["ub-bounds"]
    assert_starts_with(result, np.full(8, 5, np.float32))


@pytest.mark.slow
@pytest.mark.parametrize("name", ON_310B)
def test_what_310b_does_beyond_its_manual(bench, name):
    code, kind, expected = ON_310B[name]
    result = bench.run(Snippet(code, soc="ascend310b"), key=bench.snippets.index(Snippet(code)))
    assert {warning.kind for warning in result.warnings} == {kind}
    assert_starts_with(result, expected)


@pytest.mark.slow
def test_another_chip_is_not_blamed(bench):
    with pytest.raises(NotModelledError, match="Sort32"):
        bench.run(ELSEWHERE)
