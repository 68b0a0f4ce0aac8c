"""Each rule of the model, with a planted fault that trips it. Most come with the nearest code that is right."""

import pytest
from model_bench import Bench, Snippet

from opgen.model import FaultError
from opgen.model.unmodelled import NotModelledError

QUEUES = "pipe.InitBuffer(in, 1, 256); pipe.InitBuffer(out, 1, 256); auto t = in.AllocTensor<float>();\n"
TAKEN = QUEUES + "DataCopy(t, x, 64); in.EnQue(t); t = in.DeQue<float>();\n"
TOP = "pipe.InitBuffer(extra, 180000);\n"
FULL = "pipe.InitBuffer(extra, 184064);\n"  # all that GetCoreMemSize reports
COMPACT = "uint64_t n; GatherMask(c, a, 1, false, 0, {1, 2, 8, 0}, n); All();"
PLACED = "LocalTensor<float> p(TPosition::VECIN, 16384, 64), q(TPosition::VECOUT, 16640, 64);\n"


def case(name, kind, words, code, right=None, **options):
    """`right` is a pair (old, new) that turns the code into one without any finding."""
    wrong = Snippet(code if "// <-" in code else code + " // <-", **options)
    assert right is None or right[0] in code
    return pytest.param(kind, words, wrong, right and Snippet(code.replace(*right), **options), id=name)


# fmt: off
FAULTS = [
    # What the chip has
    case("element type", "unsupported", "no Div for int32_t", "auto i = As<int32_t>(a); Div(i, i, i, 8);", ("Div", "Mul")),
    case("api", "unsupported", "no SetAtomicMax", "SetAtomicMax<float>();", soc="ascend310b"),
    case("queue at CO2", "position", "has the position CO2", "TQue<TPosition::CO2, 1> q; pipe.InitBuffer(q, 1, 256); auto t = q.AllocTensor<float>(); Abs(t, a, 8); q.FreeTensor(t);", ("CO2", "VECIN")),
    case("padded copy on 310P", "unsupported", "no DataCopyPad", "DataCopyPad(y, a, DataCopyExtParams{1, 4, 0, 0, 0});", soc="ascend310p"),
    case("cast pair", "unsupported", "int8_t to float", "Cast(c, As<int8_t>(a), RoundMode::CAST_NONE, 8);", ("int8_t", "half")),
    case("round mode", "unsupported", "with CAST_NONE", "Cast(As<int32_t>(c), a, RoundMode::CAST_NONE, 8);", ("NONE", "RINT")),
    case("scaled cast", "unsupported", "go through float", "Cast(As<half>(c), As<int32_t>(a), RoundMode::CAST_NONE, 8);"),
    case("int order", "unsupported", "EQ only", "CompareScalar(As<uint8_t>(c), As<int32_t>(a), 1, CMPMODE::LT, 64);", ("::LT", "::EQ")),
    case("bare maximum on 310P", "unsupported", "index", "WholeReduceMax(c, a, 64, 1, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);", ("ONLY_VALUE", "VALUE_INDEX"), soc="ascend310p"),
    # Alignment
    case("slice", "alignment", "4 bytes into", "Add(c, a[1], b, 8);", ("[1]", "[8]")),
    case("copy target", "alignment", "multiple of 32", "DataCopy(c[4], x, 8);", ("c[4], x", "c, x[4]")),
    case("view", "alignment", "multiple of 32", "buffers[0].GetWithOffset<float>(8, 16);", ("16", "32")),
    case("pair", "alignment", "multiple of 8", "WholeReduceMax(c[1], a, 64, 1, 1, 1, 8);", ("Max", "Sum")),
    case("gather offset", "alignment", "count bytes", "Duplicate(As<uint32_t>(b), 2u, 8); All(); Gather(c, a, As<uint32_t>(b), 0, 8);", ("2u", "4u")),
    # Bounds in UB
    case("count", "ub-bounds", "0 to 4100", "Abs(c, a, 1025);", ("1025", "1024")),
    case("stride", "ub-bounds", "source", "Abs(c, a, 64, 2, {1, 1, 8, 121});", ("121", "120")),
    case("burst padding", "ub-bounds", "destination", "DataCopyPad(c[1016], x, {2, 4, 0, 0, 0}, DataCopyPadExtParams<float>());", ("1016", "1008")),
    case("compacted source", "ub-bounds", "source", "uint64_t n; GatherMask(c, a, 1, false, 0, {1, 17, 8, 0}, n); ResetMask();", ("17", "16")),
    case("unwritten pattern", "uninitialised", "pattern", "uint64_t n; GatherMask(b, a, As<uint32_t>(c), false, 0, {1, 1, 8, 0}, n); ResetMask();", ("(c)", "(a)")),
    case("compacting in part", "overlap", "source and destination", "uint64_t n; GatherMask(a[8], a, 1, false, 0, {1, 1, 8, 0}, n); ResetMask();", ("a[8]", "a")),
    case("pattern 7", "range", "pattern", "uint64_t n; GatherMask(c, a, 7, false, 0, {1, 1, 8, 0}, n); ResetMask();", ("7", "6"), soc="ascend310p"),
    case("brcb group", "ub-bounds", "groups of 8", "Brcb(c, a[1016], 2, {1, 8});", ("1016", "1008")),
    case("index slot", "ub-bounds", "index", "ReduceMax(c[1023], a, b, 64, true);", ("true", "false")),
    case("reduction work", "ub-bounds", "work space", "ReduceMax(c, a, b[1016], 1024);", ("1016", "992")),
    case("gathered element", "ub-bounds", "gathered", "Duplicate(As<uint32_t>(b), 4096u, 8); All(); Gather(c, a, As<uint32_t>(b), 0, 8);", ("4096", "4092")),
    case("scalar index", "ub-bounds", "element", "a.GetValue(1024);", ("1024", "1023")),
    # Allocation
    case("beyond UB", "ub-overflow", "the chip has 196608", "pipe.InitBuffer(in, 1, 190000);", ("190000", "170000")),
    case("used beyond UB", "ub-overflow", "past the end of UB", "pipe.InitBuffer(extra, 190000);\nDuplicate(extra.Get<float>()[46080], 0.0f, 8);"),
    case("library scratch", "ub-overflow", "leave 128", FULL + "Erf(c, a, 8);", ("184064", "170000")),
    case("no scratch for Sigmoid", "ub-overflow", "leave 0", "pipe.InitBuffer(extra, 184192);\nSigmoid(c, a, 8);", ("184192", "170000")),
    case("short scratch", "ub-bounds", "scratch space", "Atan(c, a, As<uint8_t>(b)[3584], 8);", ("3584", "2816")),
    case("scratch without a pipe", "allocation", "none is alive", "pipe.Destroy(); " + PLACED + "Duplicate(p, 1.0f, 64); All(); Sinh(q, p);", ("Sinh", "Log")),
    case("library on 310B", "unsupported", "no Ceil", "Ceil(c, a, 8);", ("Ceil", "Floor"), soc="ascend310b"),
    case("garbage times zero", "uninitialised", "only such memory is Muls at", "Muls(As<half>(c), As<half>(c), half(0), 16); All(); Abs(b, c, 8); All();\nDataCopy(y, b, 8);"),
    case("fused into garbage", "uninitialised", "GetValue", "FusedMulAdd(c, a, b, 8); All(); c.GetValue(0);", ("FusedMulAdd", "AddRelu")),
    case("indices", "ub-bounds", "destination", "CreateVecIndex(c, 0.0f, 1025);", ("1025", "1024")),
    case("dump", "ub-bounds", "DumpTensor", "DumpTensor(a[1016], 0, 16);", ("0, 16", "0, 8")),
    case("dump of GM", "gm-bounds", "DumpTensor", "DumpTensor(x[1016], 0, 16);", ("0, 16", "0, 8")),
    case("placed off a block", "alignment", "byte 28", "LocalMemAllocator<> ub; ub.Alloc<float, 7>(); ub.Alloc<float>(8);", ("7", "8")),
    case("placed beyond UB", "ub-overflow", "the chip has", "LocalTensor<float> t(TPosition::VECIN, 196608, 8);", ("196608", "16384")),
    case("placed bounds", "ub-bounds", "destination", PLACED + "Duplicate(p, 1.0f, 65);", ("65", "64")),
    case("placed and unset", "uninitialised", "GetValue", PLACED + "p.SetValue(0, 1.0f); q.GetValue(0);", ("q.Get", "p.Get")),
    case("placed over another", "overlap", "partly", PLACED + "LocalTensor<float> t(TPosition::VECCALC, 16416, 64); Abs(t, p, 64);", ("16416", "16384")),
    case("placed without flags", "hazard", "MTE2_V", PLACED + "DataCopy(p, x, 64); Abs(q, p, 64);", ("Abs", "All(); Abs")),
    case("second allocator", "allocation", "second", "LocalMemAllocator<> one; LocalMemAllocator<> two;", ("LocalMemAllocator<> one;", "{ LocalMemAllocator<> one; }")),
    case("65th buffer", "allocation", "at most 64", "for (int i = 0; i < 62; ++i) pipe.InitBuffer(extra, 32);", ("62", "61")),
    case("two pipes allocate", "allocation", "same memory", "TPipe other; other.InitBuffer(extra, 32);"),
    case("no buffer", "allocation", "InitBuffer comes first", "extra.Get<float>();"),
    # Queues
    case("depth", "queue", "full", "pipe.InitBuffer(in, 2, 32); in.EnQue(in.AllocTensor<float>());\nin.EnQue(in.AllocTensor<float>());"),
    case("empty queue", "queue", "empty", "pipe.InitBuffer(in, 1, 32); in.DeQue<float>();"),
    case("none free", "queue", "spins", QUEUES + "t = in.AllocTensor<float>(); in.FreeTensor(t);", ("\nt =", "\nin.FreeTensor(t); t =")),
    case("freed and given out again", "queue", "out again", "pipe.InitBuffer(in, 2, 32); auto t = in.AllocTensor<float>(); in.FreeTensor(t); in.AllocTensor<float>(); in.AllocTensor<float>(); Abs(t, a, 8);"),
    case("other values", "hazard", "MTE3_V", "DataCopy(y, a, 8);\nAbs(a, b[8], 8);", ("\n", "All();")),
    case("leftovers past a short write", "uninitialised", "nothing wrote", TAKEN + "in.FreeTensor(t); t = in.AllocTensor<float>(); Abs(t, a, 8); All(); t.GetValue(8);"),
    case("freed too early", "hazard", "V_MTE2", TAKEN + "in.FreeTensor(t); Abs(c, t, 8);\nDataCopy(in.AllocTensor<float>(), x, 8);"),
    case("double free", "queue", "already freed", QUEUES + "in.FreeTensor(t);\nin.FreeTensor(t);"),
    case("foreign tensor", "queue", "did not give out", QUEUES + "out.FreeTensor(t);", ("out.Free", "in.Free")),
    # Memory that nothing wrote
    case("fresh UB to output", "uninitialised", "element 4 of output y", "Abs(c, a, 4); All(); Adds(b, c, 1.0f, 8); All();\nDataCopy(y, b, 8);", ("a, 4", "a, 8")),
    case("filler in a sum", "uninitialised", "padding", "DataCopyPad(c, x, {1, 12, 0, 0, 0}, DataCopyPadExtParams<float>{false, 0, 5, 0}); All();\nReduceSum(b, c, b, 8);", ("false", "true")),
    case("filler without padding", "uninitialised", "padding", "DataCopyPad(c, x, {1, 12, 0, 0, 0}, DataCopyPadExtParams<float>{true, 0, 0, 0}); All();\nc.GetValue(3);", ("GetValue(3)", "GetValue(2)")),
    case("reallocated", "uninitialised", "GetValue", TAKEN.replace("in, 1", "in, 2") + "for (int i = 0; i < 2; ++i) { in.FreeTensor(t); t = in.AllocTensor<float>(); } All();\nt.GetValue(0);"),
    case("work space", "uninitialised", "GetValue", "ReduceMax(c, a, b, 64); All(); b.GetValue(0);", ("b.Get", "c.Get")),
    case("workspace", "uninitialised", "workspace", "w.GetValue(0);", ("w.Get", "w.SetValue(0, 1); w.Get")),
    case("through a mask", "uninitialised", "element 3 of", "Abs(c, a, 3); All(); CompareScalar(As<uint8_t>(b), c, 0.0f, CMPMODE::GT, 64); All();\nSelect(c, As<uint8_t>(b), a, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64); All();\nDataCopy(y, c, 8);", ("a, 3", "a, 8")),
    # Order between pipes
    case("TBuf as a copy target", "hazard", "MTE2_V", "DataCopy(c, x, 8);\nAbs(b, c, 8);", ("\n", "SetFlag<HardEvent::MTE2_V>(0); WaitFlag<HardEvent::MTE2_V>(0);")),
    case("VECIN copied out", "hazard", "MTE2_MTE3", TAKEN + "DataCopy(y, t, 64); in.FreeTensor(t);"),
    case("result copied early", "hazard", "V_MTE3", "Abs(c, a, 8);\nDataCopy(y, c, 8);", ("\n", "SetFlag<HardEvent::V_MTE3>(0); WaitFlag<HardEvent::V_MTE3>(0);")),
    case("wrong flag", "hazard", "V_MTE3", "Abs(c, a, 8); SetFlag<HardEvent::V_MTE2>(0); WaitFlag<HardEvent::V_MTE2>(0);\nDataCopy(y, c, 8);"),
    case("flag set too early", "hazard", "V_MTE3", "SetFlag<HardEvent::V_MTE3>(0); Abs(c, a, 8); WaitFlag<HardEvent::V_MTE3>(0);\nDataCopy(y, c, 8);"),
    case("overwritten while read", "hazard", "still be reading", "Abs(c, a, 8);\nDataCopy(a, x, 8);", ("(a, x", "(a[8], x")),
    case("GM read back", "hazard", "MTE3_MTE2", "DataCopy(w, a, 8);\nDataCopy(c, w, 8);", ("\n", "All();")),
    case("scalar store to GM after a copy", "hazard", "MTE3_S", "DataCopy(w, a, 8);\nw.SetValue(0, 1.0f);"),
    case("two copies out", "barrier", "PIPE_MTE3", "DataCopy(y, a, 16);\nDataCopy(y[8], b, 8);", ("\n", "PipeBarrier<PIPE_MTE3>();")),
    case("two copies in", "barrier", "PIPE_MTE2", "DataCopy(c, x, 16);\nDataCopy(c[8], x, 8);", ("\n", "PipeBarrier<PIPE_MTE2>();")),
    # Flags and modes
    case("wait without set", "flag", "hangs", "WaitFlag<HardEvent::V_S>(0);"),
    case("one wait for two sets", "flag", "next operator", "SetFlag<HardEvent::V_S>(0);\nSetFlag<HardEvent::V_S>(0); WaitFlag<HardEvent::V_S>(0);"),
    case("wait takes the older set", "hazard", "MTE2_V", "SetFlag<HardEvent::MTE2_V>(0); DataCopy(c, x, 8); SetFlag<HardEvent::MTE2_V>(0); WaitFlag<HardEvent::MTE2_V>(0); Abs(a, c, 8);"),
    case("leftover set", "flag", "next operator", "SetFlag<HardEvent::V_S>(0);"),
    case("scalar barrier", "flag", "illegal", "PipeBarrier<PIPE_S>();"),
    case("atomics left on", "mode", "atomic", "SetAtomicAdd<float>();", (";", "; SetAtomicNone();")),
    case("mask after GatherMask", "mode", "left at zero", COMPACT + "\nAbs<float, false>(b, c, MASK_PLACEHOLDER, 1, {});", ("\n", "ResetMask();")),
    case("mask after GatherMask on 310P", "mode", "left at zero", COMPACT + "\nAbs<float, false>(b, c, MASK_PLACEHOLDER, 1, {});", ("\n", "Abs(b, a, 8); All();"), soc="ascend310p"),
    case("Compare does not restore it", "mode", "left at zero", COMPACT + "Compare(As<uint8_t>(b), a, a, CMPMODE::LT, 64); All();\nAbs<float, false>(b, c, MASK_PLACEHOLDER, 1, {});", ("\n", "SetVectorMask<float>(64);")),
    case("counter mode left on", "mode", "counter", "SetMaskCount();", (";", "; SetMaskNorm();")),
    # Copies
    case("ragged DataCopy", "copy-length", "drops the last 8", "DataCopy(c, x, 10);", ("10", "16")),
    case("part of an element", "copy-length", "whole number", "DataCopyPad(y, a, DataCopyExtParams{1, 6, 0, 0, 0});", ("6", "8")),
    case("read past the end", "gm-bounds", "reads bytes 4068 to 4100 of x", "DataCopy(c, x[1017], 8);", ("1017", "1016")),
    case("write past the end", "gm-bounds", "writes bytes", "DataCopyPad(y[1023], a, DataCopyExtParams{1, 8, 0, 0, 0});", ("1, 8", "1, 4")),
    case("gap past the end", "gm-bounds", "of x", "DataCopyPad(c, x, {2, 4, 4092, 0, 0}, DataCopyPadExtParams<float>());", ("4092", "4088")),
    case("before the start", "gm-bounds", "bytes -4", "x.GetValue(-1);"),
    case("workspace on 310B", "gm-bounds", "starts after 16777216", "DataCopy(w, a, 8);", soc="ascend310b"),
    case("only the system's workspace", "gm-bounds", "asks for 16777208 bytes", "DataCopy(w, a, 8);", workspace=-8),
    case("compare that runs into its mask", "ub-bounds", "the source", "CompareScalar(As<uint8_t>(c), b[1016], 0.0f, CMPMODE::GT, 8, 1, {1, 1, 8, 8});", ("1016", "960")),
    case("past the workspace", "gm-bounds", "workspace", "DataCopy(w[1024], a, 8);", ("1024", "1016")),
    case("unset GlobalTensor", "gm-bounds", "SetGlobalBuffer", "GlobalTensor<float> g; DataCopy(c, g, 8);"),
    # Ranges
    case("256 repeats", "range", "repeats is 256", "Abs(c, a, 1, 256, {1, 1, 0, 0});", ("256", "255")),
    case("block stride 0", "range", "block stride is 0", "Abs(c, a, 64, 1, {0, 1, 8, 8});", ("{0, 1", "{1, 0")),
    case("bursts", "range", "bursts is 4096", "DataCopy(c, x, DataCopyParams{4096, 1, 0, 0});"),
    case("padding", "range", "padding in bytes is 36", "DataCopyPad(c, x, {1, 4, 0, 0, 0}, DataCopyPadExtParams<float>{true, 0, 9, 0});", ("9", "8")),
    case("mask", "range", "mask is 65", "Abs(c, a, 65, 1, {});", ("65", "64")),
    case("gather repeats", "range", "repeats is 256", "Gather(c, a, As<uint32_t>(b), 0, 256 * 64);"),
    case("zero count", "zero-count", "no elements", "Abs(c, a, 0);", soc="ascend310p"),
    case("empty reduction", "range", "count is 0", "ReduceSum(c, a, b, 0);"),
    # Overlap
    case("across repeats", "overlap", "earlier repeat", "Abs(a[64], a, 128);", ("128", "64")),
    case("accumulating in src0", "overlap", "earlier repeat", "Add(a, a, b, 64, 4, {1, 1, 1, 0, 0, 8});", ("a, b, 64, 4, {1, 1, 1, 0, 0, 8}", "b, a, 64, 4, {1, 1, 1, 0, 8, 0}")),
    case("widening in place", "overlap", "widening", "Cast(a, As<half>(a), RoundMode::CAST_NONE, 128);", ("a, As<half>(a)", "As<half>(a), a")),
    case("broadcast in place", "overlap", "source and destination", "uint32_t to[] = {2, 8}, from[] = {2, 1}; Broadcast<float, 2, 1>(a, a, to, from);", ("(a, a", "(c, a")),
    case("library in place", "overlap", "a source", "Asin(a, a, 8);", ("Asin", "Gelu")),
    case("clamp in place", "overlap", "a source", "ClampMax(a, a, 1.0f, 8);", ("(a, a", "(c, a")),
    case("library scratch overlap", "overlap", "scratch", "Erf(c, a, As<uint8_t>(a), 8);", ("(a), 8", "(b), 8")),
    # Between cores
    case("same bytes", "race", "is lost", "DataCopy(y[GetBlockIdx() * 7], a, 8);", ("* 7", "* 8"), blocks=2),
    case("same cache line", "race", "cache line", "y.SetValue(GetBlockIdx() * 8, 1);", ("* 8", "* 16"), blocks=2),
    case("no SyncAll", "race", "no SyncAll", "DataCopy(w[GetBlockIdx() * 8], a, 8); All(); DataCopy(c, w, 16);", ("All()", "SyncAll()"), blocks=2),
    case("plain write among atomics", "race", "is lost", "if (GetBlockIdx() == 0) SetAtomicAdd<float>(); DataCopy(y, a, 8); SetAtomicNone();", ("== 0", ">= 0"), blocks=2),
    case("atomic add to unset memory", "uninitialised", "does not zero", "SetAtomicAdd<float>(); DataCopy(w, a, 8); SetAtomicNone();", ("(w,", "(y,")),
    case("store still cached", "cache", "still sits", "w.SetValue(0, 1); All(); DataCopy(c, w, 8);", ("All();", "DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(w); All();")),
    case("stale cache line", "cache", "from before", "y.GetValue(0); All(); DataCopy(y, a, 8); All(); y.GetValue(1);", (" y.GetValue(1)", "DataCacheCleanAndInvalid<float, CacheLine::ENTIRE_DATA_CACHE>(y); y.GetValue(1)")),
    case("skipped SyncAll", "sync-all", "core 1 ends", "if (GetBlockIdx() != 1) SyncAll();", ("!= 1", "!= 9"), blocks=3),
    case("SyncAll in waves", "sync-all", "49 blocks", "SyncAll();", blocks=49),
    case("SyncAll without workspace", "sync-all", "workspace", "SyncAll();", workspace=0),
    case("SyncAll on 310B", "unsupported", "SyncAll", "SyncAll();", soc="ascend310b"),
    case("soft SyncAll flags", "sync-all", "zero", "GlobalTensor<int32_t> f; f.SetGlobalBuffer((int32_t*)w.GetPhyAddr()); SyncAll(f, As<int32_t>(c));", ("w.Get", "y.Get"), blocks=2),
    case("assertion", "assertion", "1 > 2", "ascendc_assert(1 > 2, \"no\");", (">", "<")),
]

WARNINGS = [
    case("unused queue at CO2", "position", "gets no memory", "TQue<TPosition::CO2, 1> q; pipe.InitBuffer(q, 1, 256);", ("CO2", "VECIN")),
    case("write to an input", "gm-bounds", "read-only", "DataCopy(x, a, 8);", ("(x", "(y")),
    case("little scratch", "ub-overflow", "tiny pieces", "Sigmoid(c, a, As<uint8_t>(b)[3968], 64);", ("3968", "3840")),
    case("unused beyond UB", "ub-overflow", "the chip has 196608", "pipe.InitBuffer(extra, 190000); extra.Get<float>(47500);", ("190000); extra.Get<float>(47500", "170000); extra.Get<float>(8")),
    case("tensor of a reset pipe", "allocation", "lie over it", "pipe.Reset(); pipe.InitBuffer(extra, 32); Duplicate(a, 0.0f, 8);", ("(a,", "(b,")),
    case("same values again", "hazard", "values that were there", "DataCopy(y, a, 8);\nAbs(a, b, 8);", ("\n", "All();")),
    case("leftover values", "queue", "earlier use", TAKEN + "in.FreeTensor(t); t = in.AllocTensor<float>();\nAbs(t, t, 8); All(); t.GetValue(0); in.FreeTensor(t);", ("(t, t", "(t, a")),
    case("top of UB", "ub-overflow", "scratch space", "pipe.InitBuffer(extra, 180000);", ("180000", "176128")),
    case("read after write", "barrier", "PIPE_V", "Abs(c, a, 8);\nAbs(b, c, 8);", ("\n", "PipeBarrier<PIPE_V>();")),
    case("write after read", "barrier", "still be reading", "Abs(c, a, 8);\nAbs(a, b, 8);", ("(a, b", "(a[8], b")),
    case("GetValue of a result", "hazard", "V_S", "Abs(c, a, 8);\nc.GetValue(0);", ("\n", "SetFlag<HardEvent::V_S>(0); WaitFlag<HardEvent::V_S>(0);")),
    case("an element that nothing takes", "hazard", "operator() reads", "DataCopy(c, x, 8);\nc(0); // <-\nAbs(b, c, 8);", ("c(0);", "All();")),
    case("Brcb on 310B", "unsupported", "the manual lists no Brcb", "Brcb(c, a, 1, {1, 8});", ("Brcb(c, a, 1, {1, 8})", "DataCopy(c, a, 8)"), soc="ascend310b"),
    case("scalar GM after a copy", "hazard", "MTE3_S", "DataCopy(w, a, 8);\nw.GetValue(0);", ("\n", "SetFlag<HardEvent::MTE3_S>(0); WaitFlag<HardEvent::MTE3_S>(0);")),
    case("SetValue before a copy", "hazard", "S_MTE3", "a.SetValue(0, 1.0f);\nDataCopy(y, a, 8);", ("\n", "SetFlag<HardEvent::S_MTE3>(0); WaitFlag<HardEvent::S_MTE3>(0);")),
    case("mask left at zero", "mode", "ResetMask", COMPACT, ("All();", "ResetMask();")),
    case("empty buffer", "allocation", "empty", "pipe.InitBuffer(extra, 0);", ("0", "1")),
    case("event ids", "queue", "event id", "pipe.InitBuffer(in, 9, 32);", ("9", "8")),
    case("leak", "queue", "never freed", "pipe.InitBuffer(in, 1, 32); auto t = in.AllocTensor<float>();", (">();", ">(); in.FreeTensor(t);")),
    case("doubled set", "flag", "set again", "SetFlag<HardEvent::MTE2_V>(0); DataCopy(c, x, 8);\nSetFlag<HardEvent::MTE2_V>(0); WaitFlag<HardEvent::MTE2_V>(0); WaitFlag<HardEvent::MTE2_V>(0); Abs(a, c, 8);", ("(0); WaitFlag<HardEvent::MTE2_V>(0)", "(1); WaitFlag<HardEvent::MTE2_V>(1)")),
    case("literal id of a queue", "flag", "set again", QUEUES + "in.EnQue(t);\nSetFlag<HardEvent::MTE2_V>(0); WaitFlag<HardEvent::MTE2_V>(0); t = in.DeQue<float>(); in.FreeTensor(t);", ("(0)", "(1)")),
    case("use after free", "queue", "after FreeTensor", TAKEN + "in.FreeTensor(t); Abs(c, t, 8);", ("in.FreeTensor(t); Abs(c, t, 8);", "Abs(c, t, 8); in.FreeTensor(t);")),
    case("second pipe", "allocation", "second TPipe", "TPipe other;", ("TPipe", "pipe.Destroy(); TPipe")),
    case("zero count", "zero-count", "does nothing", "Abs(c, a, 0);", ("0", "1")),
]
# fmt: on


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    snippets = [snippet for row in FAULTS + WARNINGS for snippet in row.values[2:] if snippet]
    return Bench(tmp_path_factory.mktemp("bench"), snippets)


def assert_found(finding, bench, kind, words, snippet):
    assert (finding.kind, finding.file, finding.line) == (kind, "op_kernel/bench.cpp", bench.marked_line(snippet)), (
        finding
    )
    assert words in finding.message
    assert finding.core in range(snippet.blocks)


@pytest.mark.parametrize(("kind", "words", "wrong", "right"), FAULTS)
def test_fault(bench, kind, words, wrong, right):
    with pytest.raises(FaultError) as caught:
        bench.run(wrong)
    assert_found(caught.value.finding, bench, kind, words, wrong)
    if right:
        assert bench.run(right).warnings == ()


@pytest.mark.parametrize(("kind", "words", "wrong", "right"), WARNINGS)
def test_warning_is_a_fault_only_when_strict(bench, kind, words, wrong, right):
    (warning,) = bench.run(wrong).warnings
    assert_found(warning, bench, kind, words, wrong)
    with pytest.raises(FaultError, match=rf"fault \[{kind}\]"):
        bench.run(wrong, strict=True)
    assert bench.run(right, strict=True).warnings == ()


@pytest.mark.parametrize(
    ("code", "soc"),
    [("TQue<TPosition::CO2, 1> q; pipe.InitBuffer(q, 1, 256);", "ascend310p"), ("Gelu(c, a, 8);", "ascend310b")],
)
def test_what_another_chip_may_do_is_no_fault(tmp_path, code, soc):
    with pytest.raises(NotModelledError):
        Bench(tmp_path, [Snippet(code, soc)]).run(Snippet(code, soc))


def test_one_warning_of_each_kind_stands_for_all_that_auto_sync_covers(tmp_path):
    snippet = Snippet("Abs(c, a, 8); // <-\nAbs(b, c, 8);\nAbs(a, b, 8);\na.GetValue(0);\nAbs(c, a, 1025);")
    bench = Bench(tmp_path, [snippet])
    with pytest.raises(FaultError) as caught:
        bench.run(snippet)
    barrier, note, hazard, fault = str(caught.value).splitlines()
    assert ("[barrier]" in barrier, "[hazard]" in hazard, "[ub-bounds]" in fault) == (True, True, True)
    assert note == f"note: auto-sync is needed likewise at bench.cpp:{bench.marked_line(snippet) + 2}"


def test_keep_going_passes_a_foreign_tensor_through_a_queue(tmp_path):
    snippet = Snippet("""
        pipe.InitBuffer(out, 1, 256);
        for (int i = 0; i < 20; ++i) {
            Adds(c, a[8 * i], 1.0f, 8);
            out.EnQue(c); // <-
            auto t = out.DeQue<float>();
            DataCopy(y[8 * i], t, 8);
            out.FreeTensor(t);
            All();
        }
    """)
    bench = Bench(tmp_path, [snippet])
    result = bench.run(snippet, keep_going=True)
    assert_found(result.faults[0], bench, "queue", "did not give out", snippet)
    assert [fault.message.split()[0] for fault in result.faults] == ["EnQue", "FreeTensor"]
    assert result.outputs["y"][:160].tolist() == list(range(1, 161))


def test_launch_parameters(bench):
    with pytest.raises(FaultError, match="block dim to 0"):
        bench.run(Snippet("", blocks=0), key=0)
    with pytest.raises(FaultError, match="key 9999, but TILING_KEY_IS"):
        bench.run(Snippet(""), key=9999)


def test_every_output_byte_must_be_written(tmp_path):
    short = Snippet("DataCopyPad(y, a, DataCopyExtParams{1, 4092, 0, 0, 0});")
    raw = Snippet(short.code + "All(); y.GetPhyAddr()[1023] = 7;")
    overrun = Snippet("Out(a, 1024); y.GetPhyAddr()[1024] = 7;")
    bench = Bench(tmp_path, [short, raw, overrun], zeroed=False)
    with pytest.raises(FaultError, match="element 1023 of the 1024 in output y is never written"):
        bench.run(short)
    assert bench.run(raw).outputs["y"][-2:].tolist() == [1022, 7]
    with pytest.raises(FaultError, match="raw pointer wrote past the end of y"):
        bench.run(overrun)


def test_kernel_type(tmp_path):
    vector_only = Snippet("KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY); SyncAll();", blocks=2)
    mixed = Snippet("KERNEL_TASK_TYPE(1, KERNEL_TYPE_MIX_AIV_1_0); SyncAll();", blocks=2)
    bench = Bench(tmp_path, [vector_only, mixed])
    with pytest.raises(FaultError, match="needs the kernel type KERNEL_TYPE_MIX_AIV_1_0"):
        bench.run(vector_only)
    assert bench.run(mixed).block_dim == 2
    with pytest.raises(FaultError, match="ascend310b stops at a kernel type"):
        bench.run(Snippet("", soc="ascend310b"), key=0)


CRASHES = {
    "null": Snippet("volatile int* p = nullptr;\n*p = 1; // <-"),
    "recursion": Snippet("volatile char pad[512] = {}; Case1(); pad[0] = 1; // <-"),
    "hang": Snippet("for (volatile int i = 0; i == 0;) {} // <-"),
    "busy hang": Snippet("for (;;) { Abs(c, a, 8); All(); } // <-"),
}


@pytest.mark.parametrize("name", CRASHES)
def test_crash_or_hang_is_reported(tmp_path, name):
    bench = Bench(tmp_path, CRASHES.values())
    with pytest.raises(FaultError) as caught:
        bench.run(CRASHES[name], timeout=0.3)
    finding = caught.value.finding
    assert (finding.kind, finding.file, finding.core) == (
        "hang" if "hang" in name else "crash",
        "op_kernel/bench.cpp",
        0,
    )
    if name in ("null", "hang") and "after the call" not in finding.message:  # the exact line needs addr2line
        assert finding.line == bench.marked_line(CRASHES[name])


# fmt: off
NOT_FOR_THE_DEVICE = {
    "half arithmetic": ("half h = 1.0f;\nhalf g = h * h;", "cannot compute with half"),
    "half with float": ("half h = 1.0f;\nh += 2.0f;", "cannot compute with half"),
    "bfloat16 arithmetic": ("bfloat16_t h = ToBfloat16(1.0f);\nauto g = h + h;", "bfloat16_t"),
    "bfloat16 conversion": ("bfloat16_t h = ToBfloat16(1.0f);\nfloat f = static_cast<float>(h);", "bfloat16_t"),
    "double": ("double d = 1;", "double"),
    "static_cast of unsigned": ("uint32_t n = a.GetSize();\nMuls(c, a, 1.0f / static_cast<float>(n), 8);", "unsigned"),
    "C cast of unsigned": ("uint32_t n = a.GetSize();\nMuls(c, a, (float)(n + 1), 8);", "unsigned"),
    "std": ("float f = std::exp(1.0f);", "std::exp"),
    "new": ("float* p = new float[4];", "heap"),
    "key expression": ("if (TILING_KEY_IS(1 + 1)) {}", "decimal literal"),
    "key constant": ("constexpr int K = 2;\nif (TILING_KEY_IS(K)) {}", "decimal literal"),
    "misspelt": ("Reluu(c, a, 8);", "Reluu"),
}
# fmt: on


@pytest.mark.parametrize("name", NOT_FOR_THE_DEVICE)
def test_source_that_the_device_compiler_rejects(tmp_path, name):
    code, words = NOT_FOR_THE_DEVICE[name]
    snippet = Snippet(code + " // <-")
    bench = Bench(tmp_path, [snippet])
    with pytest.raises(FaultError, match=words) as caught:
        bench.run(snippet)
    assert (caught.value.finding.file, caught.value.finding.line) == ("op_kernel/bench.cpp", bench.marked_line(snippet))


def test_function_without_aicore(tmp_path):
    snippet = Snippet("Abs(c, a, Twice(4));")
    with pytest.raises(FaultError, match=r"bench.cpp:4: .*Twice is called from the kernel but lacks __aicore__"):
        Bench(tmp_path, [snippet], prelude="inline int Twice(int n) { return 2 * n; }").run(snippet)


def test_the_scan_raises_no_false_alarm(tmp_path):
    prelude = """
        #define KEY 7
        inline double OnlyForTheHost(unsigned n) { return static_cast<float>(n) + *new double(1); }
        constexpr int Twice(int n) { return 2 * n; }
        constexpr uint32_t WIDTH = 8;
        __aicore__ inline float First(const float (&terms)[2]) { return terms[0]; }
        __aicore__ inline uint32_t Last(uint32_t terms) { return terms - 1; }
        struct Pair {
            __aicore__ inline Pair(int first) : first_{first}, second_(2) {}
            Pair(const Pair&) = delete;
            int first_, second_;
        };
    """
    snippet = Snippet("""
        // double, new and std::sqrt in a comment
        AscendC::printf("a new double %d\\n", Pair(3).first_);
        uint32_t n = a.GetSize();
        half h = 0.5;
        if constexpr (std::is_same_v<float, double>) {}
        if (TILING_KEY_IS(KEY)) {}
        Muls(c, a, static_cast<float>(static_cast<int32_t>(n)) * (float)WIDTH * static_cast<float>(h), Twice(4));
        Out(c, sizeof(float) * n / 512);
    """)
    result = Bench(tmp_path, [snippet], prelude=prelude).run(snippet, strict=True)
    assert result.outputs["y"][:2].tolist() == [0, 4096]
    assert result.printed == "a new double 3\n"
