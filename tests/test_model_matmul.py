"""The Matmul class and its host tiling: values against NumPy, and a planted fault for each rule."""

import numpy as np
import pytest
from matmul_bench import MatmulBench
from ml_dtypes import bfloat16

from opgen.model import FaultError, NotModelledError

RNG = np.random.default_rng(0)
M, N, K = 30, 40, 24


def small(*shape):
    """Whole numbers, whose products every type adds exactly."""
    return RNG.integers(-4, 4, shape).astype(np.float32)


def half(values):
    return values.astype(np.float16)


def nibbles(values):
    values = values.astype(np.int8)
    return values[:, 0::2] & 15 | values[:, 1::2] << 4


def nz(matrix, width):
    padded = np.pad(matrix, [(0, -matrix.shape[0] % 16), (0, -matrix.shape[1] % width)])
    return padded.reshape(len(padded), -1, width).swapaxes(0, 1)


def slots(order, product=None):
    """Tiles of 16 x 16 in this order, each packed at the start of 256 elements."""
    product = C if product is None else product
    tiles = [product[16 * row : 16 * row + 16, 16 * column : 16 * column + 16].ravel() for row, column in order]
    return np.concatenate([np.pad(tile, (0, 256 - tile.size)) for tile in tiles])


def corner(rows, columns):
    return np.pad(A[:rows, :10] @ B[:10, :columns], [(0, M - rows), (0, N - columns)])


def scale_words(scales, offset=0):
    return np.asarray(scales, np.float32).view(np.uint32).astype(np.uint64) | np.uint64(1 << 46 | offset << 37)


def sparse_case():
    places = np.sort(RNG.permuted(np.broadcast_to(np.arange(4), (N, 8, 4)), axis=-1)[..., :2])
    kept, dense, a = small(N, 8, 2), np.zeros((N, 8, 4), np.float32), small(M, 32)
    np.put_along_axis(dense, places, kept, axis=-1)
    index = ((places - [0, 1]).reshape(N, 4, 4) << np.arange(0, 8, 2)).sum(-1).astype(np.uint8)
    return (a.astype(np.int8), kept.astype(np.int8), nz(index, 8)), (a @ dense.reshape(N, 32).T).astype(np.int32)


A, B, BIAS = small(M, K), small(K, N), small(N)
C = A @ B
HALVES, BYTES = (half(A), half(B)), (A.astype(np.int8), B.astype(np.int8))
WIDE_A, WIDE_B = small(32, 32), small(32, 32)
WIDE, WIDE_C = (half(WIDE_A), half(WIDE_B)), WIDE_A @ WIDE_B
SCALES = 2.0 ** RNG.integers(-2, 2, N)
DOWN = [(0, 0), (1, 0), (0, 1), (1, 1), (0, 2), (1, 2)]
QUERIES, KEYS, BIASES = small(2, 8, 3, 16), small(2, 8, 3, 16), small(4, 8)  # in BSGD order
SCORES = np.einsum("bsgd,btgd->bsgt", QUERIES, KEYS)
LEFT, RIGHT = small(4, 8, 16), small(2, 16, 8)
ROUNDED = np.full((M, K), 1 + 2**-12 + 2**-13, np.float32)

ALL = "AB; mm.IterateAll(Y());"
PACKED = "AB; for (int i = 0; mm.Iterate(); ++i) { mm.GetTensorC(Y()[256 * i], 0, true); }"
TO_UB = "Shape(32, 32, 32); SERVED(H, H, UbF); AB; auto c = Ub(256);"
OUT = "All(); DataCopy(Y()[256 * i], c, 256); All();"
GROUPS = (
    "In<half, ND, false, LayoutMode::BSNGD>, In<half, ND, true, LayoutMode::BSNGD>, In<float, ND, false, LayoutMode::"
)
STACKS = ", ".join(f"In<{name}, ND, false, LayoutMode::NORMAL>" for name in ("half", "half", "float"))
BOTH = "mm.SetTensorA(A<half>()); mm.SetTensorB(B<half>(), true);"
POLICY = "H, H, F, F, CFG_NORM, MatmulCallBackFunc<nullptr, nullptr, nullptr>, Impl::Detail::"
# fmt: off
VALUES = {
    "served": ("SERVED(H, H, F); mm.SetBias(V());" + ALL + "mm.End();", (*HALVES, BIAS), C + BIAS),
    "owned": ("OWNED(H, H, F, H); mm.SetBias(V<half>());" + ALL, (*HALVES, half(BIAS)), C + BIAS),
    "a served bias lasts for one product": ("SERVED(H, H, F); mm.SetBias(V());" + ALL + ALL, (*HALVES, BIAS), C),
    "an owned bias stays": ("OWNED(H, H, F); mm.SetBias(V());" + ALL + ALL, (*HALVES, BIAS), C + BIAS),
    "a served product ends itself": ("Matmul<H, H, F> mm, other; REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &t, other, (void*)&t); if (GetBlockIdx() == 0) {" + ALL + "{ auto& mm = other; mm.SetTensorA(A<half>()); mm.SetTensorB(B<half>()); mm.IterateAll(Y(), 1); } }", HALVES, 2 * C),
    "bias disabled": ("OWNED(H, H, F); mm.SetBias(V()); mm.DisableBias();" + ALL, (*HALVES, BIAS), C),
    "float": ("OWNED(F, F, H); AB; mm.IterateAll(Y<half>());", (A, B), half(C)),
    "hf32": ("OWNED(F, F, F); mm.SetHF32(true);" + ALL, (ROUNDED, B), np.full((M, K), 1 + 2**-11, np.float32) @ B),
    "bfloat16": ("using T = In<bfloat16_t>; OWNED(T, T, T, F); AB; mm.IterateAll(Y<bfloat16_t>());", (A.astype(bfloat16), B.astype(bfloat16)), C.astype(bfloat16)),
    "int8": ("OWNED(In<int8_t>, In<int8_t>, In<int32_t>); mm.SetBias(V<int32_t>()); AB; mm.IterateAll(Y<int32_t>());", (*BYTES, BIAS.astype(np.int32) + 2**30), (C + BIAS).astype(np.int32) + 2**30),
    "int4": ("OWNED(In<int4b_t>, In<int4b_t>, In<int32_t>); AB; mm.IterateAll(Y<int32_t>());", (nibbles(A), nibbles(B)), C.astype(np.int32)),
    "one scale": ("OWNED(In<int8_t>, In<int8_t>, H); mm.SetQuantScalar(0x3F000000); AB; mm.IterateAll(Y<half>());", BYTES, half(C / 2)),
    "scales and offset": ("OWNED(H, H, In<int8_t>); mm.SetQuantVector(V<uint64_t>()); AB; mm.IterateAll(Y<int8_t>());", (*HALVES, scale_words(SCALES, 3)), np.clip(np.rint(C * SCALES) + 3, -128, 127).astype(np.int8)),
    "transposed": ("using T = In<half, ND, true>; OWNED(T, T, F); mm.SetTensorA(A<half>(), true); mm.SetTensorB(B<half>(), true); mm.IterateAll(Y());", (half(A.T), half(B.T)), C),
    "nz in": ("OWNED(In<half, NZ>, In<half, NZ, true>, F);" + BOTH + "while (mm.Iterate()) { mm.GetTensorC(Y()); }", (nz(half(A), 16), nz(half(B.T), 16)), C),
    "nz out": ("Shape(32, 32, 32); OWNED(H, H, In<float, NZ>);" + ALL, WIDE, nz(WIDE_C, 16)),
    "channel split": ("OWNED(H, H, In<float, NZ>, F, SPLIT);" + ALL, HALVES, nz(C, 8)),
    "nd_align": ("OWNED(H, H, In<float, CubeFormat::ND_ALIGN>); mm.SetOrgShape(30, 40, 24, 24, 35); mm.SetTail(-1, 35);" + ALL, HALVES, np.pad(C[:, :35], [(0, 0), (0, 5)])),
    "vector": ("Shape(1, 40, 24); OWNED(In<half, CubeFormat::VECTOR>, H, F);" + ALL, HALVES, C[0]),
    "scalar": ("Shape(1, 40, 24); OWNED(In<half, CubeFormat::SCALAR>, H, F); mm.SetTensorA(half(2)); mm.SetTensorB(B<half>()); mm.IterateAll(Y());", HALVES, 2 * B.sum(0)),
    "sparse": ("Shape(30, 40, 32); OWNED(In<int8_t>, SparseMatmulType<GM, GM, ND, int8_t, true>, In<int32_t>, In<int32_t>, CFG_MDL); mm.SetTensorA(A<int8_t>()); mm.SetTensorB(B<int8_t>(), true); mm.SetSparseIndex(V<uint8_t>()); mm.IterateAll(Y<int32_t>());", *sparse_case()),
    "tail": ("SERVED(H, H, F); mm.SetTail(17, 5, 10);" + ALL, HALVES, corner(17, 5)),
    "constant tiling": ("Matmul<H, H, F, F, FIXED> mm; REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, (TCubeTiling*)nullptr); if (GetBlockIdx() == 0) {" + ALL + "}", HALVES, C),
    "atomic add": ("EACH(H, H, F); AB; mm.IterateAll(Y(), 1);", HALVES, 2 * C),
    "atomic max": ("OWNED(H, H, F); AB; mm.IterateAll(Y(), 2);", HALVES, np.maximum(C, 0)),
    "order m": ("SERVED(H, H, F);" + PACKED, HALVES, slots(DOWN)),
    "order n": ("t.iterateOrder = 1; SERVED(H, H, F);" + PACKED, HALVES, slots(sorted(DOWN))),
    "order m in steps": ("t.stepN = 2; OWNED(H, H, F);" + PACKED, HALVES, slots([(0, 0), (0, 1), (1, 0), (1, 1), (0, 2), (1, 2)])),
    "all in sequence": ("SERVED(H, H, F); AB; mm.IterateAll(Y(), 0, true);", HALVES, slots(DOWN)),
    "partial sum": ("Shape(16, 16, 16); SERVED(H, H, F); mm.SetOrgShape(16, 32, 32, 32, 16); AB; mm.Iterate(); mm.SetTensorA(A<half>()[16]); mm.SetTensorB(B<half>()[512]); mm.Iterate(true); mm.GetTensorC(Y());", WIDE, WIDE_C[:16, :16]),
    "partial output": ("SERVED(H, H, F, F, PARTIAL); mm.SetTail(16, 16);" + PACKED, HALVES, np.stack([A[:16, :16] @ B[:16, :16], A[:16, 16:] @ B[16:, :16]])),
    "upper triangle": (f"OWNED({POLICY}TrianUpperMatmulPolicy);" + ALL, HALVES, C * (np.arange(M)[:, None] // 16 <= np.arange(N) // 16)),
    "tiles in ub": (TO_UB + "for (int i = 0; mm.Iterate(); ++i) { mm.GetTensorC(c, 0, true); Adds(c, c, 1.0f, 256);" + OUT + "}", WIDE, slots(DOWN[:4], WIDE_C + 1)),
    "tiles in ub, not waited for": (TO_UB + "mm.SetWorkspace(W()); mm.Iterate<false>(); for (int i = 0; i < 4; ++i) { mm.GetTensorC<false>(c);" + OUT + "}", WIDE, slots(DOWN[:4], WIDE_C)),
    "tiles in the workspace": (TO_UB + "mm.SetWorkspace(W()); mm.Iterate<false>(); for (int i = 0; i < 4; ++i) { DataCopy(c, mm.GetTensorC<false>(), 256);" + OUT + "}", WIDE, slots(DOWN[:4], WIDE_C)),
    "padded rows in ub": ("SERVED(H, H, MatmulType<TPosition::VECIN, CubeFormat::ND_ALIGN, float>); mm.SetTail(16, 13); AB; auto c = Ub(256); mm.Iterate(); mm.GetTensorC(c, 0, true); int i = 0;" + OUT, HALVES, np.pad(C[:16, :13], [(0, 0), (0, 3)])),
    "a from ub": ("SERVED(MatmulType<TPosition::VECOUT, ND, half>, H, F); auto a = Ub<half>(720); DataCopy(a, A<half>(), 720); All(); Muls(a, a, half(2), 720); mm.SetTensorA(a); mm.SetTensorB(B<half>()); mm.IterateAll(Y());", HALVES, 2 * C),
    "tile in gm and ub": ("Shape(16, 16, 16); SERVED(H, H, UbF); mm.SetOrgShape(16, 32, 32, 32, 16); AB; auto c = Ub(256); mm.Iterate(); mm.GetTensorC(W(), c); int i = 0;" + OUT, WIDE, WIDE_A[:16, :16] @ WIDE_B[:16, :16]),
    "a from l1": ("SERVED(MatmulType<TPosition::TSCM, NZ, half>, H, F); TSCM<GM, 1> l1; pipe.InitBuffer(l1, 1, 2048); auto a = l1.AllocTensor<half>(); DataCopy(a, A<half>(), 1024); l1.EnQue(a); mm.SetTensorA(l1.DeQue<half>()); mm.SetTensorB(B<half>()); mm.IterateAll(Y()); l1.FreeTensor(a);", (nz(half(A), 16), half(B)), C),
    "sums in the kernel's l0c": ("Shape(16, 16, 32); OWNED(H, H, MatmulType<TPosition::CO1, NZ, float>, F); mm.SetOrgShape(32, 32, 32); TQue<TPosition::CO1, 1> l0c; pipe.InitBuffer(l0c, 1, 1024); auto c = l0c.AllocTensor<float>(); AB; mm.Iterate(false, c); AB; mm.Iterate(true, c); l0c.EnQue(c); Fixpipe(Y(), l0c.DeQue<float>(), FixpipeParamsV220(16, 16, 16, 16, false)); l0c.FreeTensor(c);", WIDE, 2 * WIDE_C[:16, :16]),
    "waited for": ("SERVED(H, H, F); AB; mm.IterateAll<false>(W(), 0, false, true); mm.WaitIterateAll(); auto c = Ub(1200); DataCopy(c, W(), 1200); All(); DataCopy(Y(), c, 1200);", HALVES, C),
    "once for two vector cores": ("EACH(Shared, Shared, F); AB; mm.IterateAll(W()); auto c = Ub(600); DataCopy(c, W()[600 * GetBlockIdx()], 600); All(); DataCopy(Y()[600 * GetBlockIdx()], c, 600);", HALVES, C),
    "dual master": ("EACH(Shared, Shared, F, F, DUAL); AB; mm.IterateAll(W()); if ASCEND_IS_AIV { auto c = Ub(600); DataCopy(c, W()[600 * GetBlockIdx()], 600); All(); DataCopy(Y()[600 * GetBlockIdx()], c, 600); }", HALVES, C),
    "batches, broadcast": (f"Shape(8, 8, 16); SERVED({STACKS}, F); AB; mm.SetBias(V()); mm.IterateBatch(Y(), 4, 2, false);", (half(LEFT), half(RIGHT), BIASES), LEFT @ RIGHT.repeat(2, 0) + BIASES[:, None]),
    "batches on a cube core": (f"Shape(8, 8, 16); OWNED({STACKS}, F); AB; mm.SetBatchNum(2, 2); mm.IterateBatch(Y(), false, 0, false);", (half(LEFT), half(RIGHT)), LEFT[:2] @ RIGHT),
    "batches of groups": (f"Shape(8, 8, 16); Layout(1, 3, 3, 3); SERVED({GROUPS}BNGS1S2>, F);" + BOTH + "mm.IterateBatch(Y(), 3, 3, false);", (half(QUERIES), half(KEYS)), SCORES[0].swapaxes(0, 1)),
    "groups summed": (f"Shape(8, 8, 16); Layout(1, 3, 3, 1); SERVED({GROUPS}BNGS1S2>, F);" + BOTH + "mm.IterateBatch(Y(), 3, 3, false);", (half(QUERIES), half(KEYS)), SCORES[0].sum(1)),
    "rounds of batches": (f"Shape(8, 8, 16); Layout(2, 3, 3, 3); SERVED({GROUPS}BSNGD>, F, N_BATCH); mm.SetWorkspace(W());" + BOTH + "mm.IterateNBatch<false>(2, 3, 3, false); auto c = Ub(192); for (int i = 0; i < 2; ++i) { mm.GetBatchTensorC<false>(c, 3, 3); All(); DataCopy(Y()[192 * i], c, 192); All(); }", (half(QUERIES), half(KEYS)), SCORES),
}

USE, MARK = "SERVED(H, H, F);", " // <-\n"
FAULTS = {
    "a past its end": ("gm-bounds", "reads bytes .* of a", USE + "AB; mm.SetTensorA(A<half>()[7500]); mm.IterateAll(Y());"),
    "c past its end": ("gm-bounds", "writes bytes .* of y", USE + "AB; mm.IterateAll(Y()[7000]);"),
    "bias past its end": ("gm-bounds", "of v", USE + "mm.SetBias(V()[4060]);" + ALL),
    "tile past its tensor": ("ub-bounds", "C covers 1024 bytes", "SERVED(H, H, UbF); AB; mm.Iterate(); mm.GetTensorC(Ub(248), 0, true);"),
    "a past its tensor": ("ub-bounds", "A covers 1440 bytes", "SERVED(MatmulType<TPosition::VECOUT, ND, half>, H, F); mm.SetTensorA(Ub<half>(704)); mm.SetTensorB(B<half>()); mm.IterateAll(Y());"),
    "ub of a cube core": ("unsupported", "cannot reach", "OWNED(H, H, UbF); AB; mm.IterateAll(Ub(1200));"),
    "two cores, one c": ("race", "IterateAll writes", "EACH(H, H, F); AB; mm.SetTensorA(A<half>()[GetBlockIdx()]); mm.IterateAll(Y());"),
    "read before the wait": ("hazard", "IterateAll<false>", USE + "AB; mm.IterateAll<false>(W(), 0, false, true); DataCopy(Ub(8), W(), 8);"),
    "overwriting what is being read": ("hazard", "MTE2_MTE3", USE + "AB; DataCopy(Ub(8), Y(), 8); mm.IterateAll(Y());"),
    "tile over vector work": ("hazard", "V_MTE2", TO_UB + "mm.Iterate(); Duplicate(c, 0.0f, 256); mm.GetTensorC(c, 0, true);"),
    "own result as input": ("hazard", "FIX_MTE2", "OWNED(F, F, F); AB; mm.IterateAll(W()); mm.SetTensorA(W()); mm.IterateAll(Y());"),
    "poison in a": ("uninitialised", "element 0 of output y", USE + "AB; mm.SetTensorA(W<half>()); mm.IterateAll(Y());"),
    "poison in the bias": ("uninitialised", "element 0 of output y", USE + "mm.SetBias(W());" + ALL),
    "past a tail tile": ("uninitialised", "of output y", "SERVED(H, H, UbF); mm.SetTail(8, 16); AB; auto c = Ub(256); Duplicate(c, 0.0f, 256); All(); mm.Iterate(); mm.GetTensorC(c, 0, true); int i = 0;" + OUT),
    "atomic onto nothing": ("uninitialised", "accumulates into", USE + "AB; mm.IterateAll(W(), 1);"),
    "partial sum of nothing": ("uninitialised", "L0C holds none", "Shape(16, 16, 16);" + USE + "AB; mm.Iterate(true);"),
    "partial sum of many tiles": ("matmul", "one tile", USE + "AB; mm.Iterate(); mm.Iterate(true);"),
    "no tiling": ("matmul", "no tiling", "if ASCEND_IS_AIC { MatmulImpl<H, H, F> mm;" + ALL + "}"),
    "not registered": ("matmul", "was not given", "Matmul<H, H, F> mm; mm.Init(&t);" + ALL),
    "empty tiling": ("matmul", "baseM is 0", "t = {};" + USE + ALL),
    "no b": ("matmul", "before SetTensorB", USE + "mm.SetTensorA(A<half>()); mm.IterateAll(Y());"),
    "no scale": ("matmul", "before SetQuantScalar", "OWNED(In<int8_t>, In<int8_t>, H); AB; mm.IterateAll(Y<half>());"),
    "no new product": ("matmul", "another product", USE + ALL + "mm.IterateAll(Y());"),
    "no iterate": ("matmul", "no tile to take", USE + "AB; mm.GetTensorC(Y());"),
    "tile not taken": ("matmul", "L0C full", USE + "AB; mm.Iterate(); mm.Iterate();"),
    "no workspace": ("matmul", "before SetWorkspace", USE + "AB; mm.Iterate<false>();"),
    "too many tiles": ("matmul", "the 4 tiles", TO_UB + "mm.SetWorkspace(W()); mm.Iterate<false>(); for (int i = 0; i < 5; ++i) { mm.GetTensorC<false>(); }"),
    "wait for nothing": ("matmul", "hangs", USE + "AB; mm.IterateAll<false>(Y()); mm.WaitIterateAll();"),
    "partner stays away": ("matmul", "same call", "SERVED(Shared, Shared, F);" + ALL),
    "whole shape set late": ("matmul", "wiped out the SetTail", USE + "mm.SetTail(8, 8); mm.SetOrgShape(30, 40, 24);" + ALL),
    "bias not in the tiling": ("matmul", "EnableBias", "t.isBias = 0;" + USE + "mm.SetBias(V());" + ALL),
    "transpose not in the type": ("matmul", "ISTRANS", "OWNED(F, F, F); mm.SetTensorA(A<float>(), true);"),
    "l0a": ("matmul", "131072 bytes of L0A", "t.baseM = 256, t.baseK = 128, t.dbL0A = t.dbL0B = 2;" + USE + ALL),
    "l0b": ("matmul", "of L0B", "t.baseN = t.baseK = 256;" + USE + ALL),
    "l0c": ("matmul", "of L0C", "t.baseM = t.baseN = 256;" + USE + ALL),
    "l1": ("matmul", "of L1", "t.depthA1 = 1024;" + USE + ALL),
    "bias table": ("matmul", "biases", "t.baseN = 512;" + USE + "mm.SetBias(V());" + ALL),
    "long tail when shared": ("matmul", "at most 30", "SERVED(H, Shared, F, F, CFG_IBSHARE_NORM); mm.SetTail(31);" + ALL),
    "tail of a basic block": ("matmul", "no tails", "OWNED(H, H, F, F, MM_CFG_BB);" + ALL),
    "empty tail": ("range", "share of N", USE + "mm.SetTail(-1, 0);" + ALL),
    "long rows": ("range", "intrinsicsCheck", USE + "mm.SetOrgShape(30, 40, 65536);" + ALL),
    "odd int4 rows": ("alignment", "odd number", "Shape(30, 40, 23); OWNED(In<int4b_t>, In<int4b_t>, In<int32_t>); AB; mm.IterateAll(Y<int32_t>());"),
    "mixed types": ("unsupported", "for float", "OWNED(H, F, F);" + ALL),
    "all of a partial output": ("matmul", "isPartialOutput", "SERVED(H, H, F, F, PARTIAL);" + ALL),
    "tiles of a shared object": ("matmul", "only IterateAll", "SERVED(Shared, Shared, F); AB; mm.Iterate();"),
    "tiles of a batch": ("matmul", "takes IterateBatch", f"SERVED({STACKS}, F);" + ALL),
    "no dims for a layout": ("matmul", "SetALayout", f"SERVED({GROUPS}BSNGD>, F);" + BOTH + "mm.IterateBatch(Y(), 3, 3, false);"),
    "rounds without a workspace": ("matmul", "SetWorkspace", f"SERVED({GROUPS}BSNGD>, F, N_BATCH);" + BOTH + "mm.IterateNBatch(2, 3, 3, false);"),
    "no round to take": ("matmul", "no batch left", f"SERVED({GROUPS}BSNGD>, F, N_BATCH); mm.GetBatchTensorC<false>(3, 3);"),
    "uneven batches": ("matmul", "must divide", f"Shape(8, 8, 16); SERVED({STACKS}, F); AB; mm.IterateBatch(Y(), 3, 2, false);"),
    "batches without a layout": ("matmul", "LayoutMode", USE + "AB; mm.IterateBatch(Y(), 2, 2, false);"),
}
WARNINGS = {
    "at most 30": USE + "mm.SetTail(31);" + ALL,
    "4 Matmul objects": "Matmul<H, H, F> m[5]; REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), m[0], m[1], m[2], m[3], m[4]);",
    "ISTRANS": USE + "mm.SetTensorA(A<half>(), true);",
    "does nothing": "OWNED(H, H, F, F, NO_BIAS); mm.SetBias(V());",
    "no End": "OWNED(H, H, F);" + ALL + "{ MatmulImpl<H, H, F> mm; mm.Init(&t);" + ALL + "}",
}
GAPS = {
    "enableRelu": "OWNED(H, H, F, F, RELU);" + ALL,
    "policy": "OWNED(H, H, F, F, CFG_NORM, MatmulCallBackFunc<nullptr, nullptr, nullptr>, OwnPolicy);" + ALL,
    "MatmulCallBackFunc": "OWNED(H, H, F, F, CFG_NORM, MatmulCallBackFunc<nullptr, CopyA, nullptr>);" + ALL,
    "this CubeFormat": "OWNED(H, In<half, CubeFormat::COLUMN_MAJOR>, F);" + ALL,
}
# fmt: on
SHOW_TILING = """
    if (g_coreType == AIV && GetBlockIdx() == 0) {
        for (int i = 0; i < 33; ++i) { Y<int32_t>().SetValue(i, reinterpret_cast<int32_t*>(&host)[i]); }
    }
"""
FIELDS = {
    "cores": 0, "single_m": 5, "single_n": 6, "single_k": 7, "base_m": 8, "base_n": 9, "base_k": 10,
    "depth_a": 11, "depth_b": 12, "db_a": 30, "db_b": 31, "db_c": 32,
}  # fmt: skip
BY_HOST_TILING = """
    t = host;
    EACH(H, H, F);
    const int i = GetBlockIdx(), down = Ceil(t.M, t.singleCoreM), across = Ceil(t.N, t.singleCoreN);
    const int m = i % down * t.singleCoreM, n = i / down % across * t.singleCoreN, k = i / down / across * t.singleCoreK;
    const auto left = [](int all, int most) { return all < most ? all : most; };
    if (i < t.usedCoreNum) {
        mm.SetTail(left(t.M - m, t.singleCoreM), left(t.N - n, t.singleCoreN), left(t.Ka - k, t.singleCoreK));
        mm.SetTensorA(A<half>()[m * t.Ka + k]);
        mm.SetTensorB(B<half>()[k * t.N + n]);
        mm.IterateAll(Y()[m * t.N + n], t.singleCoreK < t.Ka);
    }
"""


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    planted = [code + MARK for code in [*(code for _, _, code in FAULTS.values()), *WARNINGS.values()]]
    snippets = [*(code for code, _, _ in VALUES.values()), *planted, *GAPS.values(), SHOW_TILING, BY_HOST_TILING]
    return MatmulBench(tmp_path_factory.mktemp("matmul"), snippets)


def assert_holds(result, expected):
    y = result.outputs["y"].view(expected.dtype)
    np.testing.assert_array_equal(y[: expected.size], expected.ravel())
    assert not y[expected.size :].any()
    assert not result.warnings


def tiling(bench, **asked):
    words = bench.run(SHOW_TILING, **asked).outputs["y"].view(np.int32)
    return {name: int(words[place]) for name, place in FIELDS.items()}


@pytest.mark.parametrize("name", VALUES)
def test_values(bench, name):
    code, inputs, expected = VALUES[name]
    assert_holds(bench.run(code, *inputs), expected)


@pytest.mark.parametrize("name", FAULTS)
def test_planted_fault(bench, name):
    kind, words, code = FAULTS[name]
    with pytest.raises(FaultError, match=words) as caught:
        bench.run(code + MARK, *HALVES)
    assert (caught.value.finding.kind, caught.value.finding.line) == (kind, bench.marked_line(code + MARK))


@pytest.mark.parametrize("words", WARNINGS)
def test_warning(bench, words):
    [warning] = bench.run(WARNINGS[words] + MARK).warnings
    assert (warning.kind, warning.line) == ("matmul", bench.marked_line(WARNINGS[words] + MARK))
    assert words in warning.message


@pytest.mark.parametrize("words", GAPS)
def test_an_option_that_changes_results_is_never_ignored(bench, words):
    with pytest.raises(NotModelledError, match=words):
        bench.run(GAPS[words])


def test_a_served_object_needs_the_system_workspace(bench):
    with pytest.raises(FaultError, match="GetLibApiWorkSpaceSize"):
        bench.run(VALUES["served"][0], system=0)


@pytest.mark.slow
def test_a_served_object_needs_both_kinds_of_core(tmp_path):
    code = "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);" + USE
    with pytest.raises(FaultError, match="define ASCENDC_CUBE_ONLY"):
        MatmulBench(tmp_path, [code]).run(code)


@pytest.mark.parametrize(
    ("m", "n", "k", "cores", "split_k"), [(1, 1, 1, 4, 0), (70, 100, 50, 6, 0), (64, 96, 64, 8, 0), (20, 9, 400, 7, 1)]
)
def test_cores_share_a_product_by_the_hosts_tiling(bench, m, n, k, cores, split_k):
    a, b = small(m, k), small(k, n)
    assert_holds(bench.run(BY_HOST_TILING, half(a), half(b), m=m, n=n, k=k, cores=cores, split_k=split_k), a @ b)


@pytest.mark.parametrize(("dtype", "bits"), [(0, 32), (1, 16), (2, 8), (29, 4)])
def test_a_tiling_covers_the_product_and_fits_the_chip(bench, dtype, bits):
    random = np.random.default_rng(dtype)
    for _ in range(3):
        m, n, k = (int(length) for length in 2 ** random.uniform(0, 15, 3))
        cores, l1 = int(random.integers(1, 49)), int(random.choice([64, 512])) << 10
        t = tiling(bench, m=m, n=n, k=k, cores=cores, dtype=dtype, l1=l1)
        tile_a, tile_b = (t[base] * t["base_k"] * bits // 8 for base in ("base_m", "base_n"))
        assert -(-m // t["single_m"]) * -(-n // t["single_n"]) == t["cores"] <= cores
        assert (t["single_k"], t["base_m"] % 16, t["base_n"] % 16, t["base_k"] * bits % 256) == (k, 0, 0, 0)
        assert max(tile_a * t["db_a"], tile_b * t["db_b"]) <= 64 << 10
        assert t["base_m"] * t["base_n"] * 4 * t["db_c"] <= 128 << 10
        assert tile_a * t["depth_a"] + tile_b * t["depth_b"] <= l1


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({"cores": 2}, {"cores": 2, "single_m": 384, "single_n": 768}),
        ({"cores": 40}, {"cores": 36, "single_m": 128, "single_n": 128}),  # rather than tails on all 40
        ({"base_m": 48, "base_n": 32}, {"base_m": 48, "base_n": 32}),
        ({"cores": 16, "single_m": 100, "single_n": 500}, {"cores": 16, "single_m": 100, "single_n": 500}),
        ({"m": 16, "n": 16, "cores": 4, "split_k": 1}, {"cores": 4, "single_k": 192}),
        ({"base_m": 256, "base_n": 256}, {"cores": 0}),  # L0C cannot hold that, so GetTiling fails
    ],
)
def test_a_tiling_follows_what_was_asked(bench, asked, expected):
    assert expected.items() <= tiling(bench, **({"m": 768, "n": 768, "k": 768} | asked)).items()
