// Quantisation, and the two ways back. Each step rounds to the type that the toolkit computes it in.
#include "opgen_model/kernel/routines/quantising.h"

#include <algorithm>
#include <cstring>

#include "../routine/routine.h"

namespace opgen_model::quantising {

using namespace routine;

namespace {

Reals ReadFactor(Routine& routine, const char* role, const Factor& factor, int64_t count)
{
    if (!factor.isTensor) {
        return Reals(count, factor.scalar);
    }
    if (factor.tensor.type != Type::U64) {
        return routine.Read(role, factor.tensor, count);
    }
    Reals values;
    for (const Cell cell : routine.ReadCells(role, factor.tensor, count)) { // the low half is a float
        values.emplace_back(0.0f, static_cast<uint32_t>(cell.shadow) == UINT32_MAX);
        std::memcpy(&values.back().value, &cell.bits, sizeof(float));
    }
    return values;
}

int64_t LengthOf(const Factor& factor) { return factor.count == WHOLE_SOURCE ? CountOf(factor.tensor) : factor.count; }

} // namespace

void Quant(Job job, int64_t count, const AscendC::AscendQuantConfig& config)
{
    Routine routine(job.call);
    if (!routine.Begin(job.src.type, REALS, {job.dst}, CountOf(job.src, count))) {
        return;
    }
    const bool fixed = config.calcCount != 0 && (job.scale.isTensor ? config.scaleCount : config.workLocalSize) != 0;
    count = fixed ? config.calcCount : count == WHOLE_SOURCE ? CountOf(job.src) : count;
    if (SkipEmpty(job.call, count)) {
        return;
    }
    const int64_t channels = fixed && job.scale.isTensor ? config.scaleCount : LengthOf(job.scale);
    routine.RequireWithin("count", count, 1);
    routine.RequireWithin("number of scales", channels, 1, count);
    routine.Require(count % channels == 0, "the count must be a multiple of the number of scales");
    routine.Require(
        fixed || !job.offset.isTensor || LengthOf(job.offset) == channels, "it needs an offset for each scale");
    if (job.scale.isTensor && count > channels) {
        routine.RequireWholeBlocks("number of scales", channels, Type::I8);
    }
    routine.Allow(job.dst, job.src);
    Reals values = routine.Read("source", job.src, count);
    const Reals scale = ReadFactor(routine, "scales", job.scale, channels);
    const Reals offset = ReadFactor(routine, "offsets", job.offset, channels);
    const auto narrow = [](Real value) { return Rounded(Type::F16, value); };
    for (int64_t i = 0; i < count; ++i) {
        values[i] = narrow(narrow(narrow(values[i]) * narrow(scale[i % channels])) + narrow(offset[i % channels]));
    }
    routine.Write("destination", job.dst, values);
    for (const Factor* factor : {&job.scale, &job.offset}) { // float ones become half where they are
        if (factor->isTensor && factor->tensor.type == Type::F32) {
            routine.Spoil("scales or offsets", {factor->tensor.at, Type::F16}, channels);
        }
    }
    routine.UseScratch(job.scratch, {64, sizes::Quant(count).least, 2 * (job.scale.isTensor ? channels : count)});
}

void Dequant(const Job& job, const AscendC::DequantParams* shape, int64_t count, AscendC::DeQuantMode mode)
{
    Routine routine(job.call);
    if (!routine.Begin(job.dst.type, {Type::F16, Type::BF16, Type::F32}, {job.dst},
            shape != nullptr ? int64_t{shape->m} * shape->n : CountOf(job.src, count))) {
        return;
    }
    const Type scaleType = job.scale.tensor.type;
    routine.Require(job.dst.type == Type::F16 ? scaleType == Type::U64 && job.scale.isTensor
                                              : scaleType == Type::F32 || scaleType == Type::BF16,
        "half takes a tensor of uint64_t scales, and float and bfloat16_t take float or bfloat16_t ones",
        "unsupported");
    int64_t width = shape != nullptr ? shape->n : LengthOf(job.scale);
    routine.RequireWithin("padded length of a row", width, 1);
    const int64_t length = shape != nullptr ? shape->calCount : width;
    routine.RequireWithin("length of a row", length, 1, width);
    count = shape != nullptr ? shape->m * width : count == WHOLE_SOURCE ? CountOf(job.src) : count;
    if (SkipEmpty(job.call, count)) {
        return;
    }
    routine.RequireWithin("count", count, 1);
    const int64_t size = SizeOf(job.dst.type);
    if (mode == AscendC::DeQuantMode::DEQUANT_WITH_SINGLE_ROW && count == width && length * size % BLOCK == 0 &&
        width % length == 0) {
        width = length;
    }
    const int64_t rows = CeilDiv(count, width);
    const int64_t pitch = sizes::Padded(width, size);
    routine.RequireWholeBlocks("padded length of a row", rows > 1 ? width : 0, job.src.type);
    routine.Tolerate(job.dst, job.src);
    const int64_t lastLength = std::min(length, count - (rows - 1) * width);
    const Reals x = routine.Read("source", job.src, Reach(rows, width, lastLength));
    const Reals scale = ReadFactor(routine, "scales", job.scale, length);
    Reals values(Reach(rows, pitch, lastLength));
    for (size_t i = 0; i < x.size(); ++i) {
        if (static_cast<int64_t>(i % width) < length) {
            values[i / width * pitch + i % width] = x[i] * scale[i % width];
        }
    }
    routine.Write("destination", job.dst, values);
    routine.UseScratch(job.scratch, AtLeast(4 * length, sizes::Dequant(rows, width)));
}

void AntiQuant(const Job& job, int64_t k, bool transposed, const AscendC::AntiQuantShapeInfo& shape,
    const AscendC::ShapeInfo& scaleShape)
{
    Routine routine(job.call);
    if (!routine.Begin(job.dst.type, {Type::F16, Type::BF16}, {job.dst}, CountOf(job.src))) {
        return;
    }
    RequireModelled(job.call, job.src.type, {Type::I8, Type::I4});
    const int64_t count = CountOf(job.src);
    routine.RequireWithin("count", count, 1);
    int64_t n = 1, groups = 1;
    if (job.scale.isTensor) {
        routine.RequireWithin("k", k, 1, count);
        routine.Require(count % k == 0, "the size of the source must be a multiple of k");
        n = count / k;
        routine.RequireWholeBlocks("length of a row", transposed ? k : n, Type::F16);
        const int axis = transposed ? 1 : 0;
        groups = transposed ? shape.scaleWidth : shape.scaleHeight;
        groups = groups != 0 ? groups : scaleShape.shapeDim == 2 ? scaleShape.shape[axis] : 1;
        routine.Require(groups != 0 && k % groups == 0, "k must be a multiple of the number of groups of scales");
    }
    Reals values = routine.Read("source", job.src, count);
    const Reals scale = ReadFactor(routine, "scales", job.scale, groups * n);
    const Reals offset = ReadFactor(routine, "offsets", job.offset, groups * n);
    const Type type = job.dst.type == Type::F16 ? Type::F16 : Type::F32;
    for (int64_t i = 0; i < count; ++i) {
        const int64_t at = !job.scale.isTensor ? 0 : transposed ? i / (k / groups) : i / n / (k / groups) * n + i % n;
        values[i] = Rounded(type, values[i] + offset[at]) * scale[at];
    }
    routine.Write("destination", job.dst, values);
    const sizes::Span span = sizes::AntiQuant(count, transposed ? n : k, groups * n, transposed, type == Type::F16);
    routine.UseScratch(job.scratch, AtLeast(std::min<int64_t>(span.least, 128), span));
}

} // namespace opgen_model::quantising
