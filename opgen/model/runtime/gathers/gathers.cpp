// Gatherb, and BilinearInterpolation, which is a weighted sum of gathered blocks.
#include "opgen_model/kernel/gathers.h"

#include <algorithm>
#include <cstring>

#include "../kernel/lanes.h"

namespace opgen_model::gathers {

namespace {

// The addresses of the blocks that a table of byte offsets picks. One that is not known is negative.
std::vector<int64_t> FindBlocks(Call call, Local src, Local offsets, int64_t count)
{
    UseUb(call, "table of offsets", Pipe::V, offsets, count * 4, false);
    const Buffer& source = Resolve(call, "source", src);
    std::vector<int64_t> blocks(count, -1);
    for (int64_t i = 0; i < count; ++i) {
        if (!AllKnown(&core->shadow[offsets.address + i * 4], 4)) {
            if (!machine.sampling.on) {
                Complain("uninitialised", call.site, Format("%s uses an offset that nothing wrote", call.api));
            }
            continue;
        }
        uint32_t offset;
        std::memcpy(&offset, &core->ub[offsets.address + i * 4], 4);
        if (offset % BLOCK != 0) {
            Complain("alignment", call.site,
                Format("%s: offsets count bytes, and %lld is not a multiple of 32", call.api, Long{offset}));
        }
        blocks[i] = src.address + offset;
        RequireInside(call, "gathered block", source, blocks[i], blocks[i] + BLOCK);
        TouchUb(call, Pipe::V, blocks[i], blocks[i] + BLOCK, false);
    }
    return blocks;
}

} // namespace

void GatherBlocks(Call call, Operand dst, Local src, Local offsets, int64_t repeat)
{
    if (Skips(call, dst.at, dst.type, repeat * REPEAT / SizeOf(dst.type), repeat * dst.repeatStride * BLOCK)) {
        return;
    }
    Issue(call);
    RequireModelled(call, dst.type, {Type::U16, Type::U32});
    ++machine.counts.vectorCalls;
    RequireRange(call, "number of repeats", repeat, 0, UINT8_MAX);
    RequireRange(call, "destination's block stride", dst.blockStride, 0, UINT8_MAX);
    RequireRange(call, "repeat stride", dst.repeatStride, 0, UINT16_MAX);
    if (SkipEmpty(call, repeat)) {
        return;
    }
    const std::vector<int64_t> blocks = FindBlocks(call, src, offsets, repeat * 8);
    const Buffer& buffer = Resolve(call, "destination", dst.at);
    const std::set<int64_t> read(blocks.begin(), blocks.end());
    for (int64_t i = 0; i < repeat * 8; ++i) {
        const int64_t block = i / 8 * dst.repeatStride + i % 8 * std::max<int64_t>(dst.blockStride, 1);
        const int64_t to = dst.at.address + block * BLOCK;
        RequireInside(call, "destination", buffer, to, to + BLOCK);
        TouchUb(call, Pipe::V, to, to + BLOCK, true);
        RequireApart(call, "offsets and destination", to, BLOCK, offsets.address, repeat * BLOCK);
        if (read.count(to) != 0) {
            RequireApart(call, "source and destination", to, BLOCK, to, BLOCK);
        }
        if (blocks[i] < 0) {
            std::memset(&core->shadow[to], POISON, BLOCK);
        } else {
            std::memmove(&core->ub[to], &core->ub[blocks[i]], BLOCK);
            std::memmove(&core->shadow[to], &core->shadow[blocks[i]], BLOCK);
        }
    }
}

void Interpolate(Call call, Operand dst, Local src, Local offsets, Local weights, Local scratch, Extent extent,
    const Interpolation& shape)
{
    constexpr int64_t SIZE = 2, PER_BLOCK = BLOCK / SIZE;
    core->counterMode = false;
    if (Skips(call, dst, extent, {{}, {src, offsets, weights}})) {
        return;
    }
    Issue(call);
    RequireModelled(call, dst.type, {Type::F16});
    ++machine.counts.vectorCalls;
    const int64_t repeats = shape.across * shape.down;
    RequireRange(call, "hRepeat", shape.across, 1, UINT8_MAX);
    RequireRange(call, "product of hRepeat and vRepeat", repeats, 1, UINT8_MAX);
    RequireRange(call, "vROffset", shape.rowPitch, 128, UINT16_MAX - 1);
    if (shape.rowPitch % PER_BLOCK != 0) {
        Complain("alignment", call.site, Format("%s: vROffset must be a whole number of blocks", call.api));
    }
    dst.repeatStride = shape.rowPitch / PER_BLOCK;
    const Lanes lanes(call, extent, {&dst});
    if (lanes.Empty()) {
        return;
    }
    const std::vector<int64_t> blocks = FindBlocks(call, src, offsets, repeats * 8);
    UseUb(call, "tensor of weights", Pipe::V, weights, repeats * (shape.weightPerBlock ? 8 : 1) * SIZE, false);
    // It holds the gathered blocks, and a block for each element of the tensor of weights.
    const int64_t needed = repeats * REPEAT + (weights.end - weights.address) / SIZE / 8 * REPEAT;
    UseUb(call, "scratch space", Pipe::V, scratch, needed, true);
    std::memset(&core->shadow[scratch.address], POISON, needed);
    lanes.RequireStrides(dst, true, UINT16_MAX, UINT8_MAX);
    lanes.Use("destination", dst, true);
    std::vector<std::pair<float, bool>> sums; // with whether each is known
    for (const Run& run : lanes.runs) {
        for (int64_t lane = run.first; lane < run.first + run.count; ++lane) {
            auto& [sum, known] = sums.emplace_back(0.0f, true);
            for (int64_t repeat = run.repeat * shape.across; repeat < (run.repeat + 1) * shape.across; ++repeat) {
                const int64_t block = repeat * 8 + lane / PER_BLOCK;
                const int64_t value = std::max<int64_t>(blocks[block], 0) + lane % PER_BLOCK * SIZE;
                const int64_t weight = weights.address + (shape.weightPerBlock ? block : repeat) * SIZE;
                float x, y;
                Load(&x, &core->ub[value], dst.type, 1);
                Load(&y, &core->ub[weight], dst.type, 1);
                sum = RoundTo(dst.type, sum + RoundTo(dst.type, x * y));
                known &=
                    blocks[block] >= 0 && AllKnown(&core->shadow[value], SIZE) && AllKnown(&core->shadow[weight], SIZE);
            }
        }
    }
    auto next = sums.begin();
    for (const Run& run : lanes.runs) {
        for (int64_t i = 0, to = lanes.Address(dst, run); i < run.count; ++i, ++next, to += SIZE) {
            Store(&core->ub[to], &next->first, dst.type, 1);
            std::memset(&core->shadow[to], next->second ? KNOWN : POISON, SIZE);
        }
    }
}

void Lacking(Call call)
{
    if (!core->isCube) {
        RequireModelled(call, Type::F32, {Type::F32});
        Complain("unsupported", call.site,
            Format("%s has no %s: the call would write nothing", machine.chip.name.c_str(), call.api));
    }
}

} // namespace opgen_model::gathers
