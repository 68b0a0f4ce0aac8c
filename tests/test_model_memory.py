"""The memories, queues, pools, composed copies and scalar calls of the model: their values, and planted faults."""

import numpy as np
import pytest
from model_bench import Bench, Snippet
from test_model_faults import assert_found, case

import opgen
from opgen.model import FaultError, NotModelledError

X = np.arange(1024, dtype=np.float32)
PRELUDE = """
class Scattered {
public:
    template <typename Queue>
    __aicore__ inline void InitBuffer(Queue& queue, uint8_t count, uint32_t bytes)
    {
        queue.InitStartBufHandle(GetBufHandle(0), count, bytes);
        for (int i = 0; i < count; ++i) {
            queue.InitBufHandle(this, i, GetBufHandle(i), GetCurAddr() + 2 * i * bytes, bytes);
        }
    }
    EXTERN_IMPL_BUFPOOL(Scattered, TPosition::VECCALC, 4);
};
constexpr TQueConfig TUNED = {false, false, false, 0, 1};
constexpr TQueConfig LOOPED = {false, false, false, 0, 1, 0, {}, false, true};
"""
POOL = "TBufPool<TPosition::VECCALC, 2> p, q; pipe.InitBufPool(p, 1024);\n"
BOUND = (
    "TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> q; pipe.InitBuffer(q, 1, 32); auto t = q.AllocTensor<float>();\n"
)
ROUTED = BOUND + "DataCopy(t, x[8], 8); q.EnQue<TPosition::GM, TPosition::VECIN>(t);\n"
IN_PLACE = "TQue<TPosition::VECIN, 0> q; pipe.InitBuffer(q, 2, 32); LocalTensor<float> s, t; q.AllocTensor(s); q.AllocTensor(t);\n"
ROWS = "SliceInfo gm[] = {{3, 23, 5, 1, 40}, {1, 5, 1, 1, 8}}, ub[] = {{0, 15, 0, 1, 16}, {0, 2, 0, 1, 3}};\n"
PICKED = (40 * np.array([1, 3, 5])[:, None] + np.r_[3:11, 16:24]).ravel()


def numbers(*expressions):
    return "".join(f"c.SetValue({i}, (float)(int32_t)({text}));" for i, text in enumerate(expressions)) + (
        f"All(); DataCopyPad(y, c, DataCopyExtParams{{1, {4 * len(expressions)}, 0, 0, 0}});"
    )


def scattered(places, values):
    expected = np.zeros(max(places) + 1)
    expected[places] = values
    return expected


# fmt: off
VALUES = {
    "routed queue": (ROUTED + """t = q.DeQue<TPosition::GM, TPosition::VECIN, float>(); Adds(t, t, 1.0f, 8);
        q.EnQue<TPosition::VECOUT, TPosition::GM>(t); t = q.DeQue<TPosition::VECOUT, TPosition::GM, float>();
        DataCopy(y, t, 8); q.FreeTensor(t); q.FreeAllEvent();""", X[8:16] + 1),
    "queue of depth 0": (IN_PLACE + """DataCopy(s, x, 8); DataCopy(t, x[16], 8); q.EnQue(s); q.EnQue(t); q.DeQue(t); q.DeQue(s);
        Add(c, s, t, 8); q.FreeTensor(s); q.FreeTensor(t); Out(c);""", X[:8] + X[16:24]),
    "VECCALC queue orders copies": ("""TQue<TPosition::VECCALC, 1, &TUNED> q; pipe.InitBuffer(q, 1, 32); auto t = q.AllocTensor<float>();
        DataCopy(t, x[5], 8); q.EnQue(t); t = q.DeQue<float>(); DataCopy(y, t, 8); q.FreeTensor(t);""", X[5:13]),
    "shared pools": (POOL + """pipe.InitBufPool(q, 512, p); TBuf<> u, v; p.InitBuffer(u, 64); q.InitBuffer(v, 32);
        DataCopy(u.Get<float>(), x[3], 16); p.Reset(); Out(v.Get<float>());""", X[3:11]),
    "nested pool": (POOL + "TBuf<> u; p.InitBuffer(u, 33); p.InitBufPool(q, 64); q.InitBuffer(extra, 32);"
        + numbers("(uint32_t)extra.Get<float>().GetPhyAddr(2)"), [3 * 4096 + 64 + 8]),
    "own pool": ("""Scattered p; pipe.InitBufPool(p, 256); p.InitBuffer(in, 2, 64); auto s = in.AllocTensor<float>(), t = in.AllocTensor<float>();"""
        + numbers("s.GetPhyAddr()", "t.GetPhyAddr()") + "in.FreeTensor(s); in.FreeTensor(t);", [12288, 12288 + 128]),
    "queue at given addresses": ("pipe.InitBuffer(in, Std::make_tuple(20480, 64), Std::make_tuple(32768, 96)); auto s = in.AllocTensor<float>(), t = in.AllocTensor<float>();"
        + numbers("t.GetPhyAddr()", "t.GetSize()") + "in.FreeTensor(s); in.FreeTensor(t);", [32768, 24]),
    "stack": ("LocalTensor<float> s; PopStackBuffer<float, TPosition::LCM>(s);" + numbers("s.GetPhyAddr()", "s.GetSize()"), [12288, (196608 - 128 - 12288) // 4]),
    "pipe reused": ("pipe.Destroy(); pipe.Init(); pipe.InitBuffer(extra, 32); auto t = extra.Get<float>(); DataCopy(t, x[2], 8); Out(t);", X[2:10]),
    "tensors outlive their pipe": ("pipe.Destroy(); LocalTensor<float> t; t.SetAddr(a[16].address_); Out(t);", X[16:24]),
    "Reset frees event ids": ("for (int i = 0; i < 9; ++i) { pipe.AllocEventID<HardEvent::V_S>(); pipe.Reset(); }" + numbers("pipe.FetchEventID(HardEvent::V_S) + 1"), [1]),
    "raw pointer": ("auto p = (__ubuf__ float*)c.GetPhyAddr(); for (int i = 0; i < 8; ++i) p[i] = 2 * i; Out(c);", 2 * X[:8]),
    "pointer copies": ("auto p = (__ubuf__ float*)c.GetPhyAddr(8); DataCopyGM2UBImpl(p, x.GetPhyAddr(3), DataCopyParams{1, 1, 0, 0}); Out(c[8]);", X[3:11]),
    "address set by hand": ("""LocalTensor<float> t; t.InitBuffer(4096 + 64, 8); t.address_.logicPos = (uint8_t)TPosition::VECIN;
        Out(t, t.GetSize());""", X[16:24]),
    "tensor's own facts": ("uint32_t dims[] = {3, 5}; a.SetShapeInfo(ShapeInfo(2, dims)); a.SetUserTag(7);"
        + numbers("GetShapeSize(a[8].GetShapeInfo())", "buffers[0].Get<half>().GetUserTag()", "a.GetPosition()", "As<int4b_t>(a).GetSize()"), [15, 7, 11, 8192]),
    "int4": ("auto n = As<int4b_t>(b); n.SetValue(2, 5); n.SetValue(3, -3);" + numbers("As<uint8_t>(b).GetValue(1)", "n[2].GetValue(1)"), [0xD5, -3]),
    "element updates": ("auto n = As<int32_t>(b); n(0) = 6; n(0) |= 1; n(0) <<= 1; n(1) = n(0)++;" + numbers("n(0)", "n(1)"), [15, 14]),
    "layouts": ("""auto flat = MakeLayout(MakeShape(Std::Int<4>{}, Std::Int<16>{}), MakeStride(Std::Int<16>{}, Std::Int<1>{}));
        auto nested = MakeLayout(MakeShape(MakeShape(2, 3), 4), MakeStride(MakeStride(1, 8), 2));
        LocalTensor<TensorTrait<float, TPosition::VECIN, decltype(flat)>> t(16384); GlobalTensor<float> g;"""
        + numbers("t.GetSize()", "flat(MakeCoord(2, 3))", "nested(MakeCoord(5, 1))", "nested.GetSize()"), [64, 35, 19, 24]),
    "slice in": (ROWS + "DataCopy(c, x, ub, gm, 2); Out(c, 48);", X[PICKED]),
    "slice out": (ROWS + "DataCopy(y, a, gm, ub, 2);", scattered(PICKED, X[:48])),
    "NZ to ND": ("DataCopy(y, a, Nz2NdParamsFull{2, 4, 32, 1, 4, 32, 128});", X.reshape(4, 256)[:2, :128].reshape(2, 2, 4, 16).transpose(0, 2, 1, 3).ravel()),
    "enhanced copy": ("DataCopy(c, x, DataCopyParams{2, 1, 1, 0}, DataCopyEnhancedParams()); Out(c, 16);", X[np.r_[0:8, 16:24]]),
    "pad value": ("SetPadValue(9.0f); DataCopyPad(c, x[1], {1, 12, 0, 0, 0}, DataCopyPadExtParams<float>{false, 1, 2, 0}); Out(c);", [9, 1, 2, 3, 9, 9, 9, 9]),
    "atomic type": ("Out(a); All(); SetAtomicAdd<int32_t>(); SetAtomicType<float>(); DataCopy(y, a, 8); SetAtomicNone();", 2 * X[:8]),
    "atomic add onto padding": ("""c.SetValue(0, 2.0f); All(); DataCopy(w, c, 8); All(); SetAtomicAdd<float>(); DataCopy(w, a[8], 8); SetAtomicNone(); All();"""
        + numbers("w.GetValue(0)"), [10]),
    "filling GM": ("InitOutput(y, 3, 4.0f); InitOutput(y[3], 2, 4.0f); All(); auto rest = y[5]; Fill(rest, 6, 1.0f);", [4] * 5 + [1] * 6),
    "spilling": ("pipe.InitSpmBuffer(w, 256); pipe.WriteSpmBuffer(a[8], 16, 8); pipe.ReadSpmBuffer(c, DataCopyParams{1, 1, 0, 0}, 16); DataCopy(y, c, 8);", X[16:24]),
    "bfloat16 cast in dead code": ("bfloat16_t h = ToBfloat16(3.0f);" + numbers("sizeof(h) == 2 ? ToFloat(h) : (float)h"), [3]),
    "bits": (numbers("GetBitCount<1>(0xF3)", "ScalarGetCountOfValue<0>(0xF3)", "GetSFFValue<1>(40)", "ScalarGetSFFValue<0>(~0ull)", "CountLeadingZero(5)",
        "CountBitsCntSameAsSignBit(-4)", "CountBitsCntSameAsSignBit(0)"), [6, 58, 3, -1, 61, 61, -1]),
    "scalar casts": (numbers(*(f"(Cast<float, int32_t, RoundMode::CAST_{mode}>(-2.5f))" for mode in ("RINT", "ROUND", "FLOOR", "CEIL")),
        "(float)ScalarCast<float, half, RoundMode::CAST_ODD>(2049.0f)", "Cast(Cast(259.0f))"), [-2, -3, -3, -2, 2050, 260]),
    "built-ins": ("int u, v; Std::tie(u, v) = Std::make_tuple(3, 4);" + numbers("min(u, v)", "max(u, 9l)", "abs(-u)", "sqrt(17)", "8 * sqrt(6.25f)", "CeilDivision(7, 0)", "Ceil(7, 2)",
        "NumericLimits<int8_t>::Lowest()", "NumericLimits<uint16_t>::Max()", "(float)NumericLimits<half>::Max()"), [3, 9, 3, 4, 20, 0, 4, -128, 65535, 65504]),
}
CONSTANTS = [0.1, -0.0, 65519.9, 65520.0, 6e-8, 2.9e-8, 2049.0, 2051.0, 1e30, 6.1e-5]
VALUES["half constants"] = (
    f"static constexpr half H[] = {{{', '.join(map(str, CONSTANTS))}}};" + numbers(*(f"GetScalarBitcodeValue(H[{i}])" for i in range(len(CONSTANTS)))),
    np.clip(CONSTANTS, -1e5, 1e5),
)

FAULTS = [
    case("vector call outside UB", "position", "is in L1, and must be in UB", "Abs(c, LocalTensor<float>(TPosition::A1, 0, 8), 8);", ("A1", "VECIN")),
    case("copy to L0A", "position", "between GM and L0A", "DataCopy(LocalTensor<float>(TPosition::A2, 0, 8), x, 8);", ("A2", "VECIN")),
    case("beyond L0C", "ub-overflow", "brings L0C to 131104", "TBuf<TPosition::CO1> l; pipe.InitBuffer(l, 131073);", ("73", "72")),
    case("TSCM meets L1", "ub-overflow", "brings L1", "TBuf<TPosition::A1> l; TSCM<TPosition::GM> s; pipe.InitBuffer(l, 500000); pipe.InitBuffer(s, 2, 16384);", ("2, 16", "1, 16")),
    case("other route", "queue", "set MTE2_V", ROUTED + "t = q.DeQue<float>(); q.FreeTensor(t);", ("<float>(); q.F", "<TPosition::GM, TPosition::VECIN, float>(); q.F")),
    case("bound queue leaves V out", "hazard", "MTE2_V", BOUND + "DataCopy(t, x, 8); q.EnQue(t); t = q.DeQue<float>(); Abs(c, t, 8); q.FreeTensor(t);", ("Abs(c", "DataCopy(y")),
    case("not queued", "queue", "not in the queue", IN_PLACE + "q.EnQue(s); q.DeQue(t); q.FreeTensor(s); q.FreeTensor(t);", ("DeQue(t)", "DeQue(s)")),
    case("left in its queue", "queue", "never taken", "pipe.InitBuffer(in, 1, 32); in.EnQue(in.AllocTensor<float>());"),
    case("ids run out", "flag", "event ids of V_MTE2", "pipe.InitBuffer(in, 9, 32); for (int i = 0; i < 9; ++i) { auto t = in.AllocTensor<float>(); in.FreeTensor(t); }"),
    case("pool too small", "ub-overflow", "it has 1024", POOL + "p.InitBuffer(in, 2, 513);", ("513", "512")),
    case("pool's buffers", "allocation", "room for 2", POOL + "p.InitBuffer(in, 3, 32);", ("3, 32", "2, 32")),
    case("pool without memory", "allocation", "InitBufPool comes first", POOL + "q.InitBuffer(extra, 32);", ("q.InitBuffer", "p.InitBuffer")),
    case("larger than the shared pool", "ub-overflow", "shared pool", POOL + "pipe.InitBufPool(q, 1056, p);", ("1056", "1024")),
    case("shared pools race", "hazard", "MTE2_V", POOL + "pipe.InitBufPool(q, 64, p); TBuf<> u, v; p.InitBuffer(u, 32); q.InitBuffer(v, 32); DataCopy(u.Get<float>(), x, 8); Duplicate(v.Get<float>(), 0.0f, 8);", ("Dupl", "All(); Dupl")),
    case("no drain", "hazard", "MTE2_V", "DataCopy(c, x, 8); pipe.DestroyWithoutPipeAll(); Duplicate(LocalTensor<float>(TPosition::VECIN, 8192, 8), 0.0f, 8);", ("WithoutPipeAll", "")),
    case("Reset drains nothing", "hazard", "MTE2_V", "DataCopy(a, x, 8); pipe.Reset(); pipe.InitBuffer(extra, 32); Duplicate(extra.Get<float>(), 0.0f, 8);", ("Reset();", "Destroy(); pipe.Init();")),
    case("TQueSync", "flag", "nothing has set", "TQueSync<PIPE_V, PIPE_MTE3> s; s.WaitFlag(1);", ("s.W", "s.SetFlag(1); s.W")),
    case("stack is unwritten", "uninitialised", "nothing wrote", "LocalTensor<float> s; PopStackBuffer<float, TPosition::LCM>(s); s.GetValue(0);"),
    case("padding stays unknown in a sum", "uninitialised", "no value", "DataCopy(w, c, 8); All(); SetAtomicAdd<float>(); DataCopy(w, a, 8); SetAtomicNone(); All(); w.GetValue(0);", ("w, c", "w, b")),
    case("half a byte", "uninitialised", "nothing wrote", "As<int4b_t>(c).SetValue(0, 1); As<uint8_t>(c).GetValue(0);", ("; As<u", "; As<int4b_t>(c).SetValue(1, 1); As<u")),
    case("slice past its tensor", "gm-bounds", "of x", ROWS + "DataCopy(c, x[801], ub, gm, 2);", ("801", "800")),
    case("unlike slices", "range", "2 rows", ROWS + "ub[1].endIndex = 1; DataCopy(c, x, ub, gm, 2);", ("= 1;", "= 2;")),
    case("slice's gap in UB", "alignment", "4 bytes apart", ROWS + "ub[0].stride = 1; DataCopy(c, x, ub, gm, 2);", ("= 1;", "= 0;")),
    case("NZ past its tensor", "ub-bounds", "source", "DataCopy(y, a, Nz2NdParamsFull{1, 4, 32, 1, 61, 32, 1});", ("61", "60")),
    case("fill past the end", "gm-bounds", "of y", "InitOutput(y, 1025, 0.0f);", ("1025", "1024")),
    case("fill after fill", "hazard", "MTE3_V", "InitOutput(y, 8, 1.0f); InitOutput(y[8], 8, 2.0f);", ("2.0f", "1.0f")),
    case("fill, then copy", "barrier", "PIPE_MTE3", "InitOutput(y, 8, 1.0f); DataCopy(y, a, 8);", ("InitOutput", "InitGlobalMemory")),
    case("spill past its space", "gm-bounds", "gave it 64", "pipe.InitSpmBuffer(w, 64); pipe.WriteSpmBuffer(a, 16, 8);", ("16, 8", "8, 8")),
    case("scalar round mode", "unsupported", "CAST_TRUNC", "ScalarCast<float, int32_t, RoundMode::CAST_TRUNC>(1.5f);", ("TRUNC", "FLOOR")),
]
BOOLS = Snippet("GlobalTensor<bool> g; g.SetGlobalBuffer((bool*)x.GetPhyAddr()); DataCopy(As<bool>(c), g, 32); Out(c);")
POLLING = Snippet("""auto flag = (__gm__ int32_t*)y.GetPhyAddr(64); if (GetBlockIdx() == 2) { DataCopy(w, a[8], 8); All(); WriteGmByPassDCache(flag, 1); }
    if (GetBlockIdx() == 0) { while (ReadGmByPassDCache(flag) == 0) {} DataCopy(c, w, 8); Out(c); }""", blocks=3)
REFRESH = "DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(y[64]);"
CACHED_POLLING = Snippet(f"""if (GetBlockIdx() == 2) {{ DataCopy(w, a[8], 8); All(); y.SetValue(64, 1); {REFRESH} }}
    if (GetBlockIdx() == 0) {{ do {{ {REFRESH} }} while (y.GetValue(64) == 0); DataCopy(c, w, 8); Out(c); }}""", blocks=3)
UNDRAINED = Snippet(POLLING.code.replace("All(); Write", "Write"), blocks=3)
UNANSWERED = Snippet(POLLING.code, blocks=2)
LOOP = Snippet("TQue<TPosition::VECIN, 1, &LOOPED> q; pipe.InitBuffer(q, 1, 32);")
# fmt: on


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    snippets = [Snippet(code) for code, _ in VALUES.values()]
    snippets += [snippet for row in FAULTS for snippet in row.values[2:] if snippet]
    return Bench(
        tmp_path_factory.mktemp("bench"),
        [*snippets, BOOLS, LOOP, POLLING, CACHED_POLLING, UNDRAINED, UNANSWERED],
        prelude=PRELUDE,
    )


@pytest.mark.parametrize("name", VALUES)
def test_values(bench, name):
    code, expected = VALUES[name]
    if name == "half constants":
        with np.errstate(over="ignore"):
            expected = expected.astype(np.float16).view(np.uint16)
    y = bench.run(Snippet(code), strict=True).outputs["y"]
    np.testing.assert_array_equal(y, np.pad(expected, (0, 1024 - len(expected))))


@pytest.mark.parametrize(("kind", "words", "wrong", "right"), FAULTS)
def test_fault(bench, kind, words, wrong, right):
    with pytest.raises(FaultError) as caught:
        bench.run(wrong)
    assert_found(caught.value.finding, bench, kind, words, wrong)
    if right:
        assert bench.run(right).warnings == ()


def test_a_copy_of_bool_moves_the_bytes_with_a_warning(bench):
    result = bench.run(BOOLS)
    assert [warning.kind for warning in result.warnings] == ["unsupported"]
    np.testing.assert_array_equal(result.outputs["y"][:8], X[:8])


def test_a_core_can_poll_for_a_word_past_the_cache(bench):
    np.testing.assert_array_equal(bench.run(POLLING, strict=True).outputs["y"][:8], X[8:16])
    with pytest.raises(FaultError, match=r"\[race\]"):
        bench.run(UNDRAINED)
    with pytest.raises(FaultError, match="another core to change this word"):
        bench.run(UNANSWERED)


def test_polling_through_the_cache_runs_with_a_warning(bench):
    result = bench.run(CACHED_POLLING)
    np.testing.assert_array_equal(result.outputs["y"][:8], X[8:16])
    assert [warning.kind for warning in result.warnings] == ["race"]


def test_a_loop_of_queues_is_our_gap(bench):
    with pytest.raises(NotModelledError, match="enableLoopQueue"):
        bench.run(LOOP)


OWN_LIST = """
#include "acl/acl.h"
#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"
__global__ __vector__ void show(__gm__ uint64_t* table)
{
    AscendC::ListTensorDesc list(table);
    AscendC::TensorDesc<uint64_t> member;
    uint64_t dims[2];
    member.SetShapeAddr(dims);
    list.GetDesc(member, 1);
    AscendC::printf("%d %d %d\\n", (int)list.GetSize(), (int)member.GetShape(1), (int)member.GetDataObj().GetValue(0));
    list.GetDataPtr<uint64_t>(2);
}
int main()
{
    aclInit(nullptr);
    aclrtSetDevice(0);
    uint64_t* table;
    aclrtMalloc((void**)&table, 72, ACL_MEM_MALLOC_HUGE_FIRST);
    const uint64_t words[] = {56, 2, 3, 4, 1ull << 32 | 2, 5, 6, 0, (uint64_t)(table + 5)};
    aclrtMemcpy(table, 72, words, 72, ACL_MEMCPY_HOST_TO_DEVICE);
    show<<<1, 0, nullptr>>>(table);
    aclrtSynchronizeDevice();
}
"""


@pytest.mark.slow
def test_a_program_can_build_its_own_tensor_list(tmp_path):
    (tmp_path / "list.asc").write_text(OWN_LIST)
    result = opgen.run_program(tmp_path / "list.asc")
    assert "2 6 5" in result.printed
    assert [(fault.kind, "member 2" in fault.message) for fault in result.faults] == [("gm-bounds", True)]
