// Transposes, which move elements with their shadows and never look at a value.
#include "opgen_model/kernel/transposes.h"

#include <cstring>

#include "../kernel/lanes.h"
#include "../kernel/recording.h"

namespace opgen_model::transposes {

namespace {

using AscendC::TransDataTo5HDParams;
using AscendC::TransposeType;

void Begin(Call call, Type type)
{
    Issue(call);
    RequireModelled(call, type, {Type::I8, Type::U8, Type::I16, Type::U16, Type::F16, Type::I32, Type::U32, Type::F32});
    ++machine.counts.vectorCalls;
}

// Column j of the source blocks goes to block j. It fills two blocks if it is of 32-bit elements, and half of one if
// it is of bytes.
void TransposeOnce(const int64_t* to, const int64_t* from, int64_t size, int64_t dstSkip, int64_t srcSkip)
{
    for (uint8_t* memory : {core->ub.get(), core->shadow.get()}) {
        uint8_t rows[ROWS][BLOCK];
        for (int i = 0; i < ROWS; ++i) {
            std::memcpy(rows[i], memory + from[i], BLOCK);
        }
        for (int j = 0; j < (size == 4 ? 8 : 16); ++j) {
            for (int i = 0; i < ROWS; ++i) {
                const int64_t at = size == 4 ? to[2 * j + i / 8] + i % 8 * 4 : to[j] + dstSkip + i * size;
                std::memcpy(memory + at, rows[i] + srcSkip + j * size, size);
            }
        }
    }
}

} // namespace

void Square(Call call, Operand dst, Local src)
{
    if (Skips(call, dst.at, Type::U16, ROWS * ROWS, ROWS * BLOCK)) {
        return;
    }
    const int64_t size = SizeOf(dst.type);
    Begin(call, size == 2 ? Type::U16 : dst.type);
    if (size != 2) {
        Complain("unsupported", call.site,
            Format("%s of 16 by 16 moves 16-bit elements, so it tears %s apart", call.api, Name(dst.type)));
    }
    UseUb(call, "source", Pipe::V, src, ROWS * BLOCK, false);
    UseUb(call, "destination", Pipe::V, dst.at, ROWS * BLOCK, true);
    if (dst.at.address != src.address) {
        RequireApart(call, "source and destination", src.address, ROWS * BLOCK, dst.at.address, ROWS * BLOCK);
    }
    int64_t to[ROWS], from[ROWS];
    for (int i = 0; i < ROWS; ++i) {
        to[i] = dst.at.address + i * BLOCK;
        from[i] = src.address + i * BLOCK;
    }
    TransposeOnce(to, from, 2, 0, 0);
}

void Images(Call call, Operand dst, Local src, Local scratch, const AscendC::TransposeParamsExt& params)
{
    const TransposeType kind = params.transposeType;
    if (kind == TransposeType::TRANSPOSE_ND2ND_B16 && params.hSize == ROWS && params.wSize == ROWS) {
        return Square(call, dst, src);
    }
    const int64_t elements = int64_t{params.nSize} * params.cSize * params.hSize * params.wSize;
    if (kind == TransposeType::TRANSPOSE_TYPE_NONE ||
        Skips(call, dst.at, dst.type, elements, elements * SizeOf(dst.type))) {
        return;
    }
    Begin(call, dst.type);
    const bool toChannelsLast = kind == TransposeType::TRANSPOSE_NCHW2NHWC;
    if (!toChannelsLast && kind != TransposeType::TRANSPOSE_NHWC2NCHW) {
        return Complain("unsupported", call.site,
            "Transpose takes NCHW2NHWC, NHWC2NCHW, or ND2ND_B16 of 16 by 16: this call writes nothing");
    }
    const int64_t size = SizeOf(dst.type);
    const int64_t channels = params.cSize;
    const int64_t pixels = params.hSize * params.wSize;
    RequireRange(call, "nSize", params.nSize, 0, UINT16_MAX);
    RequireRange(call, "cSize", channels, 0, 4095);
    RequireRange(call, "product of hSize and wSize", pixels, 0, 4095);
    const int64_t bytes = params.nSize * channels * pixels * size;
    if (SkipEmpty(call, bytes)) {
        return;
    }
    if (pixels * size % BLOCK != 0) {
        Complain("alignment", call.site,
            Format("Transpose: hSize * wSize elements are %lld bytes, which is not a multiple of 32",
                Long{pixels * size}));
    }
    UseUb(call, "source", Pipe::V, src, bytes, false);
    UseUb(call, "destination", Pipe::V, dst.at, bytes, true);
    RequireApart(call, "source and destination", src.address, bytes, dst.at.address, bytes);
    if (channels > 1) {
        const int64_t needed = (toChannelsLast ? channels + 2 : 2 * channels + 1) * (size == 1 ? 32 : 16) * BLOCK;
        UseUb(call, "scratch space", Pipe::V, scratch, needed, true);
        RequireApart(call, "scratch space and the source", scratch.address, needed, src.address, bytes);
        RequireApart(call, "scratch space and the destination", scratch.address, needed, dst.at.address, bytes);
        std::memset(&core->shadow[scratch.address], POISON, needed);
    }
    const int64_t rows = toChannelsLast ? channels : pixels;
    const int64_t columns = toChannelsLast ? pixels : channels;
    for (int64_t i = 0; i < bytes / size; ++i) {
        const int64_t within = i % (rows * columns);
        const int64_t to = dst.at.address + (i - within + within % columns * rows + within / columns) * size;
        std::memmove(&core->ub[to], &core->ub[src.address + i * size], size);
        std::memmove(&core->shadow[to], &core->shadow[src.address + i * size], size);
    }
}

void Blocks(Call call, Type type, const Local* dst, const Local* src, const TransDataTo5HDParams& params)
{
    if (Skips(call, dst[0], type, params.repeatTimes * ROWS * BLOCK / std::max<int64_t>(SizeOf(type), 2), BLOCK)) {
        for (int i = 0; i < ROWS && !core->isCube; ++i) {
            machine.timeOnly ? Forget(dst[i], (params.repeatTimes * params.dstRepStride + 1) * BLOCK)
                             : MarkStale(dst[i], machine.chip.ubBytes);
        }
        return;
    }
    BeginVectorCall(call, type);
    RequireRange(call, "number of repeats", params.repeatTimes, 0, UINT8_MAX);
    RequireRange(call, "repeat stride", params.dstRepStride, 0, UINT16_MAX);
    RequireRange(call, "repeat stride", params.srcRepStride, 0, UINT16_MAX);
    if (SkipEmpty(call, params.repeatTimes)) {
        return;
    }
    const int64_t size = SizeOf(type);
    const int64_t span = size == 1 ? BLOCK / 2 : BLOCK; // of each block
    const int64_t dstSkip = size == 1 && params.dstHighHalf ? span : 0;
    const int64_t srcSkip = size == 1 && params.srcHighHalf ? span : 0;
    const auto use = [&](const char* role, Local start, int64_t offset, int64_t skip, bool write) {
        const int64_t at = start.address + offset * BLOCK;
        RequireInside(call, role, Resolve(call, role, start), at + skip, at + skip + span);
        TouchUb(call, Pipe::V, at + skip, at + skip + span, write);
        return at;
    };
    std::vector<bool> written(machine.chip.ubBytes / BLOCK);
    for (int64_t repeat = 0; repeat < params.repeatTimes; ++repeat) {
        const int64_t steps = params.repeatTimes == 1 ? 1 : repeat; // a lone repeat starts one stride on
        int64_t to[ROWS], from[ROWS];
        for (int i = 0; i < ROWS; ++i) {
            from[i] = use("source block", src[i], steps * params.srcRepStride, srcSkip, false);
            if (written[from[i] / BLOCK] && dstSkip == srcSkip) {
                Complain("overlap", call.site, Format("%s: a repeat reads what an earlier repeat wrote", call.api));
            }
        }
        for (int i = 0; i < ROWS; ++i) {
            to[i] = use("destination block", dst[i], steps * params.dstRepStride, dstSkip, true);
            written[to[i] / BLOCK] = true;
        }
        TransposeOnce(to, from, size, dstSkip, srcSkip);
    }
}

void Blocks(Call call, Type type, const uint64_t* dst, const uint64_t* src, const TransDataTo5HDParams& params)
{
    if (core->isCube) {
        return;
    }
    Local to[ROWS], from[ROWS];
    for (int i = 0; i < ROWS; ++i) {
        to[i] = LocateLocal(dst[i], call.site);
        from[i] = LocateLocal(src[i], call.site);
    }
    Blocks(call, type, to, from, params);
}

// The toolkit packs each table in place, with scalar code, which spoils its first block.
void BlocksByTables(Call call, Type type, Local dst, Local src, const TransDataTo5HDParams& params)
{
    if (core->isCube) {
        return;
    }
    Issue(call);
    uint64_t lists[2][ROWS];
    int side = 0;
    for (const Local table : {dst, src}) {
        UseUb(call, "table of addresses", Pipe::S, table, sizeof(lists[0]), false);
        if (!AllKnown(&core->shadow[table.address], sizeof(lists[0]))) {
            Fault("uninitialised", call.site,
                Format("%s uses an address that nothing wrote, or that an earlier call overwrote", call.api));
        }
        std::memcpy(lists[side++], &core->ub[table.address], sizeof(lists[0]));
        std::memset(&core->shadow[table.address], POISON, BLOCK);
    }
    Blocks(call, type, lists[0], lists[1], params);
}

} // namespace opgen_model::transposes
