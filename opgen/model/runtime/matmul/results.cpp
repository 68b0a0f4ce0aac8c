// From sums to C: its layout, its element type and scale, atomics, and the way into UB.
#include <cstring>

#include "../cube/numbers.h"
#include "../kernel/recording.h"
#include "object.h"

namespace opgen_model::matmul {

namespace {

bool InUb(Place at) { return at.isLocal && !core->isCube && (at.local.buffer < 0 || MemoryOf(at.local) == Memory::UB); }

int64_t StripOf(const Object& object)
{
    if (object.c.format != CubeFormat::NZ) {
        return 0;
    }
    return object.Config().isEnableChannelSplit ? FRACTAL / 2 : SizeOf(object.c.type) == 1 ? 2 * FRACTAL : FRACTAL;
}

int64_t PitchOf(const Object& object, int64_t columns)
{
    return object.c.format == CubeFormat::ND_ALIGN ? RoundUp(columns, PerBlock(object.c.type)) : columns;
}

// One for each column, or none if the sums are only rounded.
std::vector<Quantiser> ScalesOf(Call call, Object& object, Pipe pipe, Rect rect)
{
    if (!IsScaled(object)) {
        return {};
    }
    if (object.scale) {
        return std::vector<Quantiser>(rect.columns, Quantiser(*object.scale));
    }
    std::vector<uint64_t> words(rect.columns), shadow(rect.columns);
    ReadRaw(call, pipe, InputPlane(object, Role::SCALES), {0, rect.column, 1, rect.columns},
        reinterpret_cast<uint8_t*>(words.data()), reinterpret_cast<uint8_t*>(shadow.data()));
    std::vector<Quantiser> scales;
    for (int64_t i = 0; i < rect.columns; ++i) {
        scales.emplace_back(words[i]).isKnown = shadow[i] == ~uint64_t{0};
    }
    return scales;
}

void Encode(
    uint8_t* bytes, const double* sums, int64_t count, const Object& object, const std::vector<Quantiser>& scales)
{
    const auto wrapped = [](double sum) { return static_cast<int32_t>(static_cast<int64_t>(sum)); };
    if (object.c.type == Type::I32) {
        for (int64_t i = 0; i < count; ++i) {
            const int32_t sum = wrapped(sums[i]);
            std::memcpy(bytes + i * sizeof(sum), &sum, sizeof(sum));
        }
        return;
    }
    std::vector<float> values(sums, sums + count);
    for (size_t i = 0; i < scales.size(); ++i) {
        values[i] = (IsFloat(object.a.type) ? values[i] : scales[i].Widen(wrapped(sums[i]))) * scales[i].scale;
        bytes[i] = scales[i].ToByte(values[i]);
    }
    if (IsFloat(object.c.type)) {
        Store(bytes, values.data(), object.c.type, count);
    }
}

// ND_ALIGN fills each row in UB up with zeros.
void PadRows(Call call, const Plane& plane, Rect rect)
{
    const int64_t end = rect.column + rect.columns, missing = RoundUp(end, PerBlock(plane.type)) - end;
    if (InUb(plane.at) && plane.padded && missing > 0) {
        const std::vector<uint8_t> zeros(rect.rows * BLOCK, 0), known(zeros.size(), KNOWN);
        WriteRaw(call, Pipe::MTE2, plane, {rect.row, end, rect.rows, missing}, zeros.data(), known.data());
    }
}

} // namespace

Plane ResultPlane(const Object& object, Place at)
{
    const int64_t strip = StripOf(object);
    const int64_t rows = object.Config().isEnableChannelSplit ? RoundUp(object.wholeM, FRACTAL) : object.wholeM;
    return {"C", at, object.c.type, 0, strip != 0 ? rows : PitchOf(object, object.columnsOfC), strip, nullptr,
        object.c.format == CubeFormat::ND_ALIGN};
}

Plane TilePlane(const Object& object, Place at, Rect tile, int64_t offset)
{
    Plane plane = ResultPlane(object, at);
    plane.offset = offset;
    plane.pitch = plane.strip != 0 ? RoundUp(tile.rows, FRACTAL)
        : InUb(at)                 ? PitchOf(object, tile.columns)
                                   : tile.columns;
    return plane;
}

void Put(Call call, Object& object, Pipes pipes, const Plane& plane, bool atOrigin, int atomic)
{
    const Sums& sums = object.sums;
    const int64_t rows = sums.rect.rows, columns = sums.rect.columns, size = SizeOf(plane.type);
    const Rect rect = atOrigin ? Rect{0, 0, rows, columns} : sums.rect;
    if (machine.timed) {
        TimeResult(call, object, plane, rect);
    }
    if (machine.timeOnly) {
        return;
    }
    const std::vector<Quantiser> scales = ScalesOf(call, object, pipes.reads, sums.rect);
    std::vector<uint8_t> data(rows * columns * size), shadow(data.size(), KNOWN);
    for (int64_t row = 0; row < rows; ++row) {
        Encode(&data[row * columns * size], &sums.values[row * columns], columns, object, scales);
        for (int64_t column = 0; column < columns; ++column) {
            if (!sums.known[row * columns + column] || (!scales.empty() && !scales[column].isKnown)) {
                std::memset(&shadow[(row * columns + column) * size], POISON, size);
            }
        }
    }

    // The atomic mode is that of the cube core, and a call that sets it clears it again.
    RequireRange(call, "atomic mode", atomic, 0, 3);
    const auto own = std::tuple{core->atomic, core->atomicFold, core->atomicType};
    if (atomic != 0 || !core->isCube) {
        core->atomic = atomic != 0;
        core->atomicFold = atomic == 2 ? Fold::MAX : atomic == 3 ? Fold::MIN : Fold::SUM;
        core->atomicType = plane.type;
    }
    if (core->isCube) {
        Follow(Pipe::FIX, Pipe::MTE2);
    }
    WriteRaw(call, pipes.writes, plane, rect, data.data(), shadow.data());
    PadRows(call, plane, rect);
    std::tie(core->atomic, core->atomicFold, core->atomicType) = own;
    core->atomic &= atomic == 0 || !core->isCube;
}

void Move(Call call, const Plane& to, const Plane& from, Rect rect)
{
    Global at = from.at.global;
    at.address += ByteOf(from, rect.row, rect.column);
    RecordCopy(call, Pipe::MTE2, at, {rect.rows * rect.columns * SizeOf(to.type)}, false);
    if (machine.timeOnly) {
        return;
    }
    std::vector<uint8_t> data(rect.rows * rect.columns * SizeOf(to.type)), shadow(data.size());
    ReadRaw(call, Pipe::MTE2, from, rect, data.data(), shadow.data());
    WriteRaw(call, Pipe::MTE2, to, rect, data.data(), shadow.data());
    PadRows(call, to, rect);
}

void BeginResultInUb(Call call, Place to, bool poisons)
{
    if (!InUb(to)) {
        return;
    }
    const int64_t bytes = to.local.end - to.local.address;
    Follow(Pipe::S, Pipe::MTE3);
    Follow(Pipe::MTE2, Pipe::MTE2);
    UseUb(call, "destination", Pipe::MTE2, to.local, bytes, true);
    if (poisons) {
        std::memset(&core->shadow[to.local.address], POISON, bytes);
    }
}

void FinishResultInUb(Place to)
{
    if (InUb(to)) {
        AwaitCopies();
    }
}

} // namespace opgen_model::matmul
