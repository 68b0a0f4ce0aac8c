// Routines that move elements about and compute nothing. Whatever padding they do not define is unknown.
#include "opgen_model/kernel/routines/rearranging.h"

#include <algorithm>
#include <cstring>

#include "../routine/routine.h"

namespace opgen_model::rearranging {

using namespace routine;
using AscendC::DataFormat;

namespace {

constexpr std::initializer_list<Type> WORDS = {Type::I16, Type::U16, Type::F16, Type::I32, Type::U32, Type::F32};
constexpr int64_t SIDE = 16; // of a fractal

// The place of an element of a matrix of so many `rows` in NZ format.
int64_t InFractals(int64_t rows, int64_t row, int64_t column)
{
    return (column / SIDE * rows + row) * SIDE + column % SIDE;
}

void RequireDims(const Routine& routine, std::initializer_list<int64_t> dims)
{
    int64_t count = 1;
    for (const int64_t dim : dims) {
        routine.RequireWithin("length of a dim", dim, 1);
        routine.RequireWithin("number of elements", count *= dim, 1);
    }
}

void TransposeMatrix(Routine& routine, const Job& job, int64_t rows, int64_t columns)
{
    RequireDims(routine, {rows, columns});
    routine.Require(
        rows % SIDE == 0 && columns * SizeOf(job.src.type) % BLOCK == 0, "both dims must be multiples of 16");
    const Cells from = routine.ReadCells("source", job.src, rows * columns);
    Cells cells(from.size());
    for (int64_t i = 0; i < rows * columns; ++i) {
        cells[i % columns * rows + i / columns] = from[i];
    }
    routine.WriteCells("destination", job.dst, cells);
}

// A batch of [heads, length, depth], of which the heads may be merged into the depth.
struct Attention {
    int64_t heads, length, depth;

    int64_t PaddedDepth() const { return RoundUp(depth, SIDE); }
    int64_t Split() const { return heads * length * PaddedDepth(); }
    int64_t MergedWidth() const { return RoundUp(heads * depth, SIDE); }
    int64_t Merged() const { return length * MergedWidth(); }

    int64_t InSplitFractals(int64_t head, int64_t row, int64_t column) const
    {
        return head * length * PaddedDepth() + InFractals(length, row, column);
    }

    int64_t InResult(int kind, int64_t head, int64_t row, int64_t column) const
    {
        switch (kind) {
            case 1: return (row * heads + head) * depth + column;
            case 2: return row * heads * depth + InFractals(heads, head, column);
            case 3: return InSplitFractals(head, row, column);
            case 4: return (head * length + row) * PaddedDepth() + column;
            case 5: return row * MergedWidth() + head * depth + column;
            default: return InFractals(length, row, head * depth + column);
        }
    }
};

} // namespace

// Rows of whole blocks keep their place, and the filler goes after their real length. Others are widened.
void Pad(const Job& job, const AscendC::PadParams& params, const void* filler, const PadTiling& tiling)
{
    Routine routine(job.call);
    if (!routine.Begin(job.src.type, WORDS, {job.dst}, CountOf(job.src))) {
        return;
    }
    const int64_t rows = tiling.srcHeight, width = tiling.srcWidth, size = SizeOf(job.src.type);
    RequireDims(routine, {rows, width});
    const int64_t pitch = sizes::Padded(width, size);
    const bool widens = pitch != width;
    const int64_t length = widens ? width : tiling.srcOriWidth;
    routine.RequireWithin("length of a row before padding", length, pitch - BLOCK / size, pitch);
    routine.Require(widens || params.leftPad == 0, "rows of whole blocks take no padding on the left");
    routine.Require(
        params.leftPad + length + params.rightPad <= pitch, "the padding reaches past the row's last block");
    if (!widens) {
        routine.Allow(job.dst, job.src);
    }
    const Cells from = routine.ReadCells("source", job.src, rows * width);
    Cell fill = Known(0);
    std::memcpy(&fill.bits, filler, size);
    Cells cells = widens ? Cells(rows * pitch) : from;
    for (int64_t i = 0; i < rows; ++i) {
        std::fill_n(&cells[i * pitch], params.leftPad + length + params.rightPad, fill);
        std::copy_n(&from[i * width], length, &cells[i * pitch + params.leftPad]);
    }
    routine.WriteCells("destination", job.dst, cells);
    if (widens) {
        routine.Require(tiling.tmpBuffer1BlockNum != 0, "the tiling's scratch space was less than 1024 bytes");
        routine.UseScratch(job.scratch, AllOf(sizes::Pad(rows * width)));
    }
}

// The chip takes nothing off on the left.
void UnPad(const Job& job, const AscendC::UnPadParams& params, const UnPadTiling& tiling)
{
    Routine routine(job.call);
    if (!routine.Begin(job.src.type, WORDS, {job.dst}, CountOf(job.src))) {
        return;
    }
    const int64_t rows = tiling.srcHeight, width = tiling.srcWidth;
    RequireDims(routine, {rows, width});
    routine.RequireWholeBlocks("length of a row", width, job.src.type);
    routine.RequireWithin("padding on the right", params.rightPad, 0, width - 1);
    if (params.leftPad != 0) {
        Warn("unsupported", job.call.site, "UnPad ignores leftPad");
    }
    routine.Allow(job.dst, job.src);
    const int64_t length = width - params.rightPad;
    const Cells from = routine.ReadCells("source", job.src, Reach(rows, width, length));
    Cells cells(rows * length);
    for (int64_t i = 0; i < rows; ++i) {
        std::copy_n(&from[i * width], length, &cells[i * length]);
    }
    routine.WriteCells("destination", job.dst, cells);
}

// Kinds 1 and 2 swap heads and rows, 3 and 4 split the heads off, 5 and 6 merge them, and 7 transposes a matrix.
void Transpose(const Job& job, int kind, const ConfusionTransposeTiling& tiling)
{
    Routine routine(job.call);
    if (!routine.Begin(job.src.type, WORDS, {job.dst}, CountOf(job.src))) {
        return;
    }
    routine.Require(kind >= 1 && kind <= 7, "this chip has no such kind of transposition", "unsupported");
    routine.Require(tiling.param0 * SizeOf(job.src.type) == BLOCK, "the tiling is empty, or for another element type");
    if (kind == 7) {
        return TransposeMatrix(routine, job, tiling.param1, tiling.param2);
    }
    const int64_t batches = tiling.param1;
    const Attention shape{
        tiling.param2, kind <= 2 ? tiling.param4 : SIDE * (kind == 3 ? tiling.param7 : tiling.param6), tiling.param3};
    routine.Require(shape.length != 0, "the tiling was made for another kind of transposition");
    RequireDims(routine, {batches, shape.heads, shape.length, shape.depth});
    routine.Require(kind > 2 || shape.depth % SIDE == 0, "the tiling was made for another kind of transposition");
    const bool splits = kind == 3 || kind == 4;
    const int64_t fromBatch = splits ? shape.Merged() : shape.Split();
    const int64_t toBatch = kind >= 5 ? shape.Merged() : shape.Split();
    const Cells from = routine.ReadCells("source", job.src, batches * fromBatch);
    Cells cells(batches * toBatch);
    for (int64_t i = 0; i < batches * shape.heads * shape.length * shape.depth; ++i) {
        const int64_t column = i % shape.depth, row = i / shape.depth % shape.length;
        const int64_t head = i / shape.depth / shape.length % shape.heads;
        const int64_t batch = i / shape.depth / shape.length / shape.heads;
        const int64_t at = splits ? InFractals(shape.length, row, head * shape.depth + column)
                                  : shape.InSplitFractals(head, row, column);
        cells[batch * toBatch + shape.InResult(kind, head, row, column)] = from[batch * fromBatch + at];
    }
    routine.WriteCells("destination", job.dst, cells);
    const sizes::Span span = sizes::Transpose(kind, shape.length, SizeOf(job.src.type));
    routine.UseScratch(job.scratch, AtLeast(span.least / (kind <= 2 ? 1 : 2), span));
}

// In NCDHW each H x W plane is padded to whole blocks. In the other formats, missing channels and samples are zeros.
void TransData(const Job& job, AscendC::TransDataConfig config, const Volume& volume)
{
    Routine routine(job.call);
    if (!routine.Begin(job.src.type, {Type::I16, Type::U16, Type::F16, Type::BF16}, {job.dst}, CountOf(job.src))) {
        return;
    }
    const bool fromPlain = config.srcFormat == DataFormat::NCDHW;
    const DataFormat other = fromPlain ? config.dstFormat : config.srcFormat;
    const bool fractal = other == DataFormat::FRACTAL_Z_3D;
    routine.Require((fromPlain || config.dstFormat == DataFormat::NCDHW) && (fractal || other == DataFormat::NDC1HWC0),
        "it goes between NCDHW and either NDC1HWC0 or FRACTAL_Z_3D", "unsupported");
    RequireDims(routine, {volume.n, volume.c, volume.d, volume.h, volume.w});
    const int64_t area = volume.h * volume.w, plane = RoundUp(area, SIDE), groups = CeilDiv(volume.c, SIDE);
    const int64_t samples = fractal ? RoundUp(volume.n, SIDE) : volume.n.value;
    const int64_t planes = volume.n * volume.c * volume.d;
    const int64_t blocked = samples * volume.d * groups * area * SIDE;
    const Cells from = routine.ReadCells("source", job.src, fromPlain ? planes * plane : blocked);
    Cells cells = fromPlain ? Cells(blocked, Known(0)) : Cells(planes * plane);
    for (int64_t i = 0; i < planes; ++i) {
        const int64_t d = i % volume.d, c = i / volume.d % volume.c, n = i / volume.d / volume.c;
        for (int64_t point = 0; point < area; ++point) {
            const int64_t inSample = (d * groups + c / SIDE) * area + point;
            const int64_t at =
                (fractal ? inSample * samples + n : n * volume.d * groups * area + inSample) * SIDE + c % SIDE;
            cells[fromPlain ? at : i * plane + point] = from[fromPlain ? i * plane + point : at];
        }
    }
    routine.WriteCells("destination", job.dst, cells);
    const sizes::Span span = sizes::TransData(fromPlain, fractal, volume.n, volume.c, volume.d, area);
    routine.UseScratch(job.scratch, AtLeast(2 * volume.d * groups * SIDE * area, span));
}

} // namespace opgen_model::rearranging
