// Copies that cut rows into fractals, copies from L1 to the small buffers, and filling.
#include "../kernel/recording.h"
#include "fractals.h"

namespace opgen_model::cube {

using AscendC::Nd2NzParams;

namespace {

constexpr int64_t MAX_ROWS = 16384;
constexpr int64_t MAX_FILL = 32767;

void BeginNd2Nz(Call call, Type type)
{
    Begin(call, type,
        {Type::I4, Type::I8, Type::U8, Type::I16, Type::U16, Type::F16, Type::BF16, Type::I32, Type::U32, Type::F32});
}

// Checks the parameters and the destination. Rows are cut into pieces of `piece` bytes.
void UseFractals(Call call, Pipe pipe, Memory memory, Local dst, int64_t size, int64_t piece, const Nd2NzParams& p)
{
    const int64_t pieces = CeilDiv(p.dValue * size, piece);
    RequireRange(call, "ndNum", p.ndNum, 1, 4095);
    RequireRange(call, "nValue", p.nValue, 1, MAX_ROWS);
    RequireRange(call, "dValue", p.dValue, 1, UINT16_MAX);
    RequireStride(call, "srcDValue", p.srcDValue, p.nValue, 0, UINT16_MAX);
    RequireStride(call, "srcNdMatrixStride", p.srcNdMatrixStride, p.ndNum, 0, UINT16_MAX);
    RequireStride(call, "dstNzNStride", p.dstNzNStride, p.nValue, 1, MAX_ROWS);
    RequireStride(call, "dstNzC0Stride", p.dstNzC0Stride, pieces, 1, MAX_ROWS);
    RequireStride(call, "dstNzMatrixStride", p.dstNzMatrixStride, p.ndNum, 0, UINT16_MAX);
    if (p.ndNum > 1 && p.dstNzMatrixStride * size % BLOCK != 0) {
        Fault("alignment", call.site,
            Format("%s: dstNzMatrixStride is %lld bytes, not a multiple of 32", call.api,
                Long{p.dstNzMatrixStride * size}));
    }
    const Grid grid{0, piece,
        {{p.nValue, p.dstNzNStride * BLOCK}, {pieces, p.dstNzC0Stride * BLOCK}, {p.ndNum, p.dstNzMatrixStride * size}}};
    Use(call, "destination", pipe, memory, dst, grid, true);
    RequireDisjoint(call, grid);
}

// read(offset, bytes, row) fetches a row of the source. The last piece of each is filled with zeros in L1.
template <typename Reader>
void CutRows(Local dst, int64_t size, int64_t piece, const Nd2NzParams& p, Reader read)
{
    const int64_t bytes = p.dValue * size, pieces = CeilDiv(bytes, piece);
    Bytes row(pieces * piece);
    if (MemoryOf(dst) == Memory::L1) {
        std::fill(row.data.begin(), row.data.end(), 0);
        std::fill(row.shadow.begin(), row.shadow.end(), KNOWN);
    }
    for (int64_t matrix = 0; matrix < p.ndNum; ++matrix) {
        for (int64_t i = 0; i < p.nValue; ++i) {
            read((matrix * p.srcNdMatrixStride + i * p.srcDValue) * size, bytes, row);
            int64_t to = dst.address + matrix * p.dstNzMatrixStride * size + i * p.dstNzNStride * BLOCK;
            for (int64_t j = 0; j < pieces; ++j, to += p.dstNzC0Stride * BLOCK) {
                std::memcpy(&core->ub[to], &row.data[j * piece], piece);
                std::memcpy(&core->shadow[to], &row.shadow[j * piece], piece);
            }
        }
    }
}

// Into UB the toolkit issues one padded copy for each column of pieces, and gets only the plain case right.
void RequirePlainInUb(Call call, int64_t piece, const Nd2NzParams& p)
{
    if (p.ndNum != 1 || p.srcNdMatrixStride != 0 || p.dstNzMatrixStride != 0 || p.dstNzNStride * BLOCK != piece ||
        (p.nValue > 255 && p.srcDValue != p.dValue)) {
        NotModelled(call.site, "DataCopy with Nd2NzParams into UB, other than of one matrix into adjacent rows");
    }
}

// The toolkit has this route, but the manual does not describe it.
void RefuseCopyToSums(Call call, Local dst)
{
    if (dst.buffer >= 0 && MemoryOf(dst) == Memory::L0C) {
        NotModelled(call.site, "DataCopy from L1 to L0C");
    }
}

// To the bias table, which may widen half to float, or to the fixpipe buffer.
void CopyToTable(Call call, Typed dst, Typed src, Transfer transfer)
{
    RefuseCopyToSums(call, dst.at);
    const bool bias = dst.at.buffer < 0 || MemoryOf(dst.at) != Memory::FIXBUF;
    if (dst.at.buffer >= 0 && bias && MemoryOf(dst.at) != Memory::BIAS) {
        Fault("position", call.site,
            Format("%s: the destination is in %s, but from L1 it reaches only the bias table and the fixpipe buffer",
                call.api, Name(MemoryOf(dst.at))));
    }
    const int64_t unit = bias ? 64 : 128;
    if (!Begin(call, dst.type, {dst.type}) || IsEmpty(call, {transfer.bursts, transfer.length})) {
        return;
    }
    if (transfer.form == Transfer::COUNT && transfer.length % unit != 0) {
        Complain("copy-length", call.site,
            Format("DataCopy of %lld bytes to %s, not a multiple of %lld: the chip drops the last %lld",
                Long{transfer.length}, bias ? "the bias table" : "the fixpipe buffer", Long{unit},
                Long{transfer.length % unit}));
    }
    const int64_t units = transfer.length / (transfer.form == Transfer::COUNT ? unit : BLOCK);
    RequireRange(call, "number of bursts", transfer.bursts, 1, 4095);
    RequireRange(call, "burst length", units, 1, UINT16_MAX);
    RequireStride(call, "source's gap", transfer.gmGap / BLOCK, transfer.bursts, 0, UINT16_MAX);
    RequireStride(call, "destination's gap", transfer.ubGap / BLOCK, transfer.bursts, 0, UINT16_MAX);
    if (!bias && transfer.bursts > 1) {
        NotModelled(call.site, "DataCopy of several bursts to the fixpipe buffer");
    }
    const int64_t read = units * unit, written = read * SizeOf(dst.type) / SizeOf(src.type);
    const int64_t srcPitch = read + transfer.gmGap, dstPitch = written + transfer.ubGap / BLOCK * unit;
    const Pipe pipe = bias ? Pipe::MTE1 : Pipe::FIX;
    Use(call, "source", pipe, Memory::L1, src.at, {0, read, {{transfer.bursts, srcPitch}}}, false);
    Use(call, "destination", pipe, bias ? Memory::BIAS : Memory::FIXBUF, dst.at,
        {0, written, {{transfer.bursts, dstPitch}}}, true, unit);
    for (int64_t i = 0; i < transfer.bursts; ++i) {
        const int64_t from = src.at.address + i * srcPitch, to = dst.at.address + i * dstPitch;
        if (written == read) {
            Move(to, from, read);
            continue;
        }
        ConvertLanes(&core->ub[to], Type::F32, &core->ub[from], Type::F16, Rounding::NONE, read / 2);
        for (int64_t j = 0; j < read / 2; ++j) {
            std::memset(&core->shadow[to + 4 * j], AllKnown(&core->shadow[from + 2 * j], 2) ? KNOWN : POISON, 4);
        }
    }
}

// A vector core cannot reach L1. It copies to GM, after waiting for its vector pipe, and has its cube core fetch that.
void UseStagedSource(Call call, Local src, const Transfer& staging)
{
    RequireRange(call, "number of bursts", staging.bursts, 1, 4095);
    RequireRange(call, "burst length in bytes", staging.length, 1, 2097151);
    RequireStride(call, "gap", staging.ubGap / BLOCK, staging.bursts, 0, UINT16_MAX);
    RequireStride(call, "gap", staging.gmGap, staging.bursts, 0, UINT16_MAX * BLOCK);
    const int event = FindEvent(Pipe::V, Pipe::MTE3, false, call.site);
    SetEvent(Pipe::V, Pipe::MTE3, event, call.site);
    WaitEvent(Pipe::V, Pipe::MTE3, event, call.site);
    const int64_t slot = RoundUp(staging.length, BLOCK);
    Use(call, "source", Pipe::MTE3, Memory::UB, src, {0, slot, {{staging.bursts, slot + staging.ubGap}}}, false);
}

void CopyFromUb(Call call, Local dst, Local src, Type type, Transfer transfer)
{
    if (Begin(call, type, {type}) || IsEmpty(call, {transfer.bursts, transfer.length})) {
        return;
    }
    if (transfer.length % BLOCK != 0) {
        Fault("copy-length", call.site,
            Format("DataCopy of %lld bytes, not a multiple of 32: the chip drops the last %lld", Long{transfer.length},
                Long{transfer.length % BLOCK}));
    }
    const int64_t srcPitch = transfer.length + transfer.gmGap, dstPitch = transfer.length + transfer.ubGap;
    std::swap(transfer.gmGap, transfer.ubGap); // here UB is the source
    UseStagedSource(call, src, transfer);
    Use(call, "destination", Pipe::MTE3, Memory::L1, dst, {0, transfer.length, {{transfer.bursts, dstPitch}}}, true);
    for (int64_t i = 0; i < transfer.bursts; ++i) {
        Move(dst.address + i * dstPitch, src.address + i * srcPitch, transfer.length);
    }
}

void CopyBetweenMemories(Call call, Local dst, Local src, Type type, Transfer transfer)
{
    if (MemoryOf(src) == Memory::UB) {
        return CopyFromUb(call, dst, src, type, transfer);
    }
    CopyToTable(call, {dst, type}, {src, type}, transfer);
}

const bool hooked = (copyForCube = CopyBetweenMemories, true);

} // namespace

void CopyToFractals(Call call, Local dst, Global src, Type type, const Nd2NzParams& p)
{
    BeginNd2Nz(call, type);
    const Memory memory = dst.buffer >= 0 && MemoryOf(dst) == Memory::UB ? Memory::UB : Memory::L1;
    const bool shared = dst.buffer >= 0 && PositionOf(dst) == Position::TSCM;
    if ((!shared && core->isCube != (memory == Memory::L1)) || IsEmpty(call, {p.ndNum, p.nValue, p.dValue})) {
        return;
    }
    const int64_t size = SizeOf(type); // int4b_t counts as bytes
    const int64_t piece = memory == Memory::UB && type == Type::F32 ? 2 * BLOCK : BLOCK;
    if (memory == Memory::UB) {
        RequirePlainInUb(call, piece, p);
    }
    UseFractals(call, Pipe::MTE2, memory, dst, size, piece, p);
    const Grid rows{0, p.dValue * size, {{p.nValue, p.srcDValue * size}, {p.ndNum, p.srcNdMatrixStride * size}}};
    const Region& region = UseGm(call, Pipe::MTE2, src, rows, false);
    if (machine.timeOnly) {
        return Forget(dst, memory == Memory::UB ? p.nValue * RoundUp(rows.length, piece) : 0);
    }
    CutRows(dst, size, piece, p, [&](int64_t offset, int64_t bytes, Bytes& row) {
        ReadGm(region, src.address - region.data + offset, bytes, row.data.data(), row.shadow.data());
    });
}

void CopyToFractals(Call call, Local dst, Local src, Type type, Transfer staging, const Nd2NzParams& p)
{
    BeginNd2Nz(call, type);
    if (core->isCube || IsEmpty(call, {staging.bursts, staging.length, p.nValue, p.dValue})) {
        return;
    }
    RequireRange(call, "ndNum", p.ndNum, 1, 1);
    UseStagedSource(call, src, staging);
    const int64_t size = SizeOf(type), slot = RoundUp(staging.length, BLOCK), pitch = staging.length + staging.gmGap;
    UseFractals(call, Pipe::MTE3, Memory::L1, dst, size, BLOCK, p);
    Bytes staged(std::max(staging.bursts * pitch, ((p.nValue - 1) * p.srcDValue + p.dValue) * size));
    for (int64_t i = 0; i < staging.bursts; ++i) {
        const int64_t from = src.address + i * (slot + staging.ubGap);
        std::memcpy(&staged.data[i * pitch], &core->ub[from], staging.length);
        std::memcpy(&staged.shadow[i * pitch], &core->shadow[from], staging.length);
    }
    CutRows(dst, size, BLOCK, p, [&](int64_t offset, int64_t bytes, Bytes& row) {
        std::memcpy(row.data.data(), &staged.data[offset], bytes);
        std::memcpy(row.shadow.data(), &staged.shadow[offset], bytes);
    });
}

void CopyBias(Call call, Typed dst, Typed src, Transfer transfer)
{
    RefuseCopyToSums(call, dst.at);
    if (dst.type != src.type && (dst.type != Type::F32 || src.type != Type::F16)) {
        Fault("unsupported", call.site,
            Format("DataCopy converts only half to float, not %s to %s", Name(src.type), Name(dst.type)));
    }
    if (core->isCube) {
        ResolveIn(call, "destination", Memory::BIAS, dst.at, 64);
    }
    CopyToTable(call, dst, src, transfer);
}

void FillBlocks(Call call, Typed dst, int64_t repeats, int64_t blocks, int64_t gap, const void* value)
{
    if (!Begin(call, dst.type, {Type::I16, Type::U16, Type::F16, Type::BF16, Type::I32, Type::U32, Type::F32}) ||
        IsEmpty(call, {repeats, blocks})) {
        return;
    }
    RequireRange(call, "repeatTimes", repeats, 1, MAX_FILL);
    RequireRange(call, "blockNum", blocks, 1, MAX_FILL);
    RequireStride(call, "dstGap", gap, repeats, 0, MAX_FILL);
    const bool inL1 = dst.at.buffer >= 0 && MemoryOf(dst.at) == Memory::L1;
    const int64_t unit = inL1 ? BLOCK : FRACTAL, size = SizeOf(dst.type);
    const Grid grid{0, blocks * unit, {{repeats, (blocks + gap) * unit}}};
    Use(call, "destination", inL1 ? Pipe::MTE2 : Pipe::MTE1, inL1 ? Memory::L1 : OperandMemory(call, dst.at), dst.at,
        grid, true, unit);
    ForRuns(grid, [&](int64_t offset, int64_t bytes) {
        const int64_t begin = dst.at.address + offset;
        for (int64_t at = begin; at < begin + bytes; at += size) {
            std::memcpy(&core->ub[at], value, size);
        }
        std::memset(&core->shadow[begin], KNOWN, bytes);
    });
}

} // namespace opgen_model::cube
