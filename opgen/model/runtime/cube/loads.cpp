// Loading whole fractals into L0A and L0B, as they are or transposed.
#include "fractals.h"

namespace opgen_model::cube {

using AscendC::LoadData2DParams;

namespace {

constexpr int64_t MAX_REPEATS = 255;

template <typename Params>
void RequireFields(Call call, const Params& p)
{
    RequireRange(call, "repeatTimes", p.repeatTimes, 1, MAX_REPEATS);
    RequireRange(call, "startIndex", p.startIndex, 0, UINT16_MAX);
    RequireStride(call, "srcStride", p.srcStride, p.repeatTimes, 0, UINT16_MAX);
    RequireStride(call, "dstGap", p.dstGap, p.repeatTimes, 0, UINT16_MAX);
}

// A square is the fewest fractals that have as many rows as columns: they lie one below the other, or side by side
// for 32-bit elements. Those of the destination are `pitch` bytes apart.
template <int64_t BITS>
void TransposeSquare(uint8_t* to, int64_t pitch, const uint8_t* from)
{
    constexpr int64_t ROW = BLOCK * 8 / BITS, SIZE = std::max(ROW, SIDE);
    const auto bit = [](int64_t row, int64_t column, int64_t fractalPitch) {
        return (row / SIDE + column / ROW) * fractalPitch * 8 + (row % SIDE * ROW + column % ROW) * BITS;
    };
    for (int64_t row = 0; row < SIZE; ++row) {
        for (int64_t column = 0; column < SIZE; ++column) {
            const int64_t target = bit(row, column, pitch), source = bit(column, row, FRACTAL);
            if constexpr (BITS == 4) {
                const int nibble = from[source / 8] >> source % 8 & 15;
                to[target / 8] = static_cast<uint8_t>(target % 8 == 0 ? nibble : to[target / 8] | nibble << 4);
            } else {
                std::memcpy(to + target / 8, from + source / 8, BITS / 8);
            }
        }
    }
}

void Transpose(int64_t to, int64_t pitch, int64_t from, Type type)
{
    const int64_t bits = BitsOf(type);
    const auto transpose = bits == 4 ? TransposeSquare<4>
        : bits == 8                  ? TransposeSquare<8>
        : bits == 16                 ? TransposeSquare<16>
                                     : TransposeSquare<32>;
    transpose(&core->ub[to], pitch, &core->ub[from]);
    transpose(&core->shadow[to], pitch, &core->shadow[from]);
}

} // namespace

void LoadFractals(Call call, Local dst, Local src, Type type, const LoadData2DParams& p)
{
    if (!Begin(call, type,
            {Type::I4, Type::I8, Type::U8, Type::I16, Type::U16, Type::F16, Type::BF16, Type::I32, Type::U32,
                Type::F32}) ||
        IsEmpty(call, {p.repeatTimes})) {
        return;
    }
    RequireFields(call, p);
    if (p.ifTranspose && BitsOf(type) != 16) {
        Fault("unsupported", call.site,
            Format("LoadData transposes only 16-bit elements: %s needs LoadDataWithTranspose", Name(type)));
    }
    const int64_t srcPitch = p.srcStride * FRACTAL, dstPitch = (p.dstGap + 1) * FRACTAL, start = p.startIndex * FRACTAL;
    Use(call, "source", Pipe::MTE1, Memory::L1, src, {start, FRACTAL, {{p.repeatTimes, srcPitch}}}, false);
    Use(call, "destination", Pipe::MTE1, OperandMemory(call, dst), dst, {0, FRACTAL, {{p.repeatTimes, dstPitch}}}, true,
        FRACTAL);
    for (int64_t i = 0; i < p.repeatTimes && !machine.timeOnly; ++i) {
        const int64_t from = src.address + start + i * srcPitch, to = dst.address + i * dstPitch;
        p.ifTranspose ? Transpose(to, FRACTAL, from, type) : Move(to, from, FRACTAL);
    }
}

void LoadFractals(Call call, Local dst, Global src, Type type, const LoadData2DParams& p)
{
    if (!Begin(call, type,
            {Type::I8, Type::U8, Type::I16, Type::U16, Type::F16, Type::BF16, Type::I32, Type::U32, Type::F32}) ||
        IsEmpty(call, {p.repeatTimes})) {
        return;
    }
    RequireFields(call, p);
    if (p.ifTranspose) {
        Warn("unsupported", call.site, "LoadData from GM ignores ifTranspose");
    }
    const bool toL1 = dst.buffer >= 0 && MemoryOf(dst) == Memory::L1; // the only route that heeds addrMode
    const int64_t srcPitch = p.srcStride * (toL1 && p.addrMode != 0 ? -FRACTAL : FRACTAL);
    const int64_t dstPitch = (p.dstGap + 1) * FRACTAL, start = p.startIndex * FRACTAL;
    const Region& region = UseGm(call, Pipe::MTE2, src, {start, FRACTAL, {{p.repeatTimes, srcPitch}}}, false);
    Use(call, "destination", Pipe::MTE2, toL1 ? Memory::L1 : OperandMemory(call, dst), dst,
        {0, FRACTAL, {{p.repeatTimes, dstPitch}}}, true, toL1 ? BLOCK : FRACTAL);
    for (int64_t i = 0; i < p.repeatTimes && !machine.timeOnly; ++i) {
        const int64_t to = dst.address + i * dstPitch;
        ReadGm(region, src.address - region.data + start + i * srcPitch, FRACTAL, &core->ub[to], &core->shadow[to]);
    }
}

void LoadSquares(Call call, Local dst, Local src, Type type, const AscendC::LoadData2dTransposeParams& p)
{
    if (!Begin(call, type, {Type::I4, Type::I8, Type::U8, Type::F16, Type::BF16, Type::I32, Type::U32, Type::F32}) ||
        IsEmpty(call, {p.repeatTimes})) {
        return;
    }
    const Memory memory = OperandMemory(call, dst);
    if (type == Type::I4 && memory == Memory::L0A) {
        Fault("unsupported", call.site, "LoadDataWithTranspose takes int4b_t to L0B only");
    }
    const int64_t fractals = std::max(RowLength(type) / SIDE, SIDE / RowLength(type)), square = fractals * FRACTAL;
    RequireFields(call, p);
    RequireStride(call, "dstFracGap", p.dstFracGap, fractals, 0, UINT16_MAX);
    const int64_t srcPitch = p.srcStride * square, start = p.startIndex * square;
    const int64_t dstPitch = (p.dstGap + 1) * FRACTAL, fractalPitch = (p.dstFracGap + 1) * FRACTAL;
    const Grid written{0, FRACTAL, {{fractals, fractalPitch}, {p.repeatTimes, dstPitch}}};
    Use(call, "source", Pipe::MTE1, Memory::L1, src, {start, square, {{p.repeatTimes, srcPitch}}}, false);
    Use(call, "destination", Pipe::MTE1, memory, dst, written, true, FRACTAL);
    RequireDisjoint(call, written);
    for (int64_t i = 0; i < p.repeatTimes && !machine.timeOnly; ++i) {
        Transpose(dst.address + i * dstPitch, fractalPitch, src.address + start + i * srcPitch, type);
    }
}

void LoadSparse(Call call, Local dst, Local src, Local indices, const LoadData2DParams& p)
{
    if (!Begin(call, Type::I8, {Type::I8}) || IsEmpty(call, {p.repeatTimes})) {
        return;
    }
    RequireRange(call, "repeatTimes", p.repeatTimes, 1, MAX_REPEATS);
    RequireRange(call, "startIndex", p.startIndex, 0, UINT16_MAX);
    const Grid weights{p.startIndex * FRACTAL, p.repeatTimes * FRACTAL};
    const Grid places{p.startIndex * INDEX_FRACTAL, p.repeatTimes * INDEX_FRACTAL};
    Use(call, "source", Pipe::MTE1, Memory::L1, src, weights, false);
    Use(call, "index tensor", Pipe::MTE1, Memory::L1, indices, places, false);
    Use(call, "destination", Pipe::MTE1, Memory::L0B, dst, {0, weights.length}, true, FRACTAL);
    Move(dst.address, src.address + weights.start, weights.length);
    SparseIndices& kept = CoreState<SparseIndices>();
    const int64_t to = (dst.address - Base(Memory::L0B)) / 4, from = indices.address + places.start;
    std::memcpy(&kept.data[to], &core->ub[from], places.length);
    std::memcpy(&kept.shadow[to], &core->shadow[from], places.length);
}

} // namespace opgen_model::cube
