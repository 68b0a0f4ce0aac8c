// Reading and writing parts of a matrix, wherever it lies, under the checks that copies have.
#include <algorithm>
#include <cstring>

#include "object.h"

namespace opgen_model::matmul {

namespace {

struct Bytes {
    uint8_t* data;
    uint8_t* shadow; // null where every byte is known
};

int64_t BytesIn(const Plane& plane, int64_t count) { return CeilDiv(count * BitsOf(plane.type), 8); }

// Calls visit(begin, end) for each stretch of bytes that the chip moves.
template <typename Visit>
void ForStretches(const Plane& plane, Rect rect, Visit visit)
{
    if (plane.strip != 0) {
        for (int64_t at = rect.column / plane.strip * plane.strip; at < rect.column + rect.columns; at += plane.strip) {
            visit(ByteOf(plane, rect.row, at), ByteOf(plane, rect.row + rect.rows, at));
        }
        return;
    }
    const int64_t joined = plane.pitch == rect.columns ? rect.rows : 1;
    for (int64_t row = rect.row; row < rect.row + rect.rows; row += joined) {
        const int64_t begin = ByteOf(plane, row, rect.column);
        visit(begin, begin + BytesIn(plane, joined * rect.columns));
    }
}

// Calls visit(byte in the plane, byte in the packed rect, bytes) for each run of a row.
template <typename Visit>
void ForRuns(const Plane& plane, Rect rect, Visit visit)
{
    const int64_t rowBytes = BytesIn(plane, rect.columns);
    for (int64_t row = 0; row < rect.rows; ++row) {
        for (int64_t column = 0; column < rect.columns;) {
            const int64_t left = rect.columns - column;
            const int64_t count =
                plane.strip == 0 ? left : std::min(left, plane.strip - (rect.column + column) % plane.strip);
            visit(ByteOf(plane, rect.row + row, rect.column + column), row * rowBytes + BytesIn(plane, column),
                BytesIn(plane, count));
            column += count;
        }
    }
}

Bytes UseLocalPlane(Call call, Pipe pipe, const Plane& plane, Rect rect, int64_t low, int64_t high, bool write)
{
    const Local at = plane.at.local;
    const Memory memory = at.buffer < 0 ? Memory::L1 : MemoryOf(at);
    if (memory == Memory::UB && core->isCube) {
        Fault(
            "unsupported", call.site, Format("%s: %s is in UB, which a cube core cannot reach", call.api, plane.role));
    }
    if (memory == Memory::UB && high > at.end - at.address) {
        Fault("ub-bounds", call.site,
            Format("%s: %s covers %lld bytes of a tensor of %lld", call.api, plane.role, Long{high},
                Long{at.end - at.address}));
    }
    if (plane.snapshot != nullptr) {
        return {const_cast<uint8_t*>(plane.snapshot->data.data()), const_cast<uint8_t*>(plane.snapshot->shadow.data())};
    }
    RequireInside(call, plane.role, ResolveIn(call, plane.role, memory, at), at.address + low, at.address + high);
    if (core->isCube) { // a vector core's messages keep their order
        const Pipe user = memory == Memory::L0C ? Pipe::M : write ? pipe : Pipe::MTE1;
        ForStretches(plane, rect, [&](int64_t begin, int64_t end) {
            TouchUb(call, user, at.address + begin, at.address + end, write, memory == Memory::L0C);
        });
    }
    return {&core->ub[at.address], &core->shadow[at.address]};
}

Bytes Use(Call call, Pipe pipe, const Plane& plane, Rect rect, bool write)
{
    int64_t low = INT64_MAX, high = INT64_MIN;
    ForStretches(
        plane, rect, [&](int64_t begin, int64_t end) { low = std::min(low, begin), high = std::max(high, end); });
    if (plane.at.isLocal) {
        return UseLocalPlane(call, pipe, plane, rect, low, high, write);
    }
    const Global at = plane.at.global;
    Region& region = BoundGm(call, {at.region, at.address == nullptr ? nullptr : at.address + low}, high - low, write);
    const int64_t start = at.address - region.data;
    ForStretches(plane, rect,
        [&](int64_t begin, int64_t end) { TouchGm(call, pipe, region, start + begin, end - begin, write); });
    ++machine.counts.copies;
    return {region.data + start, region.shadow == nullptr ? nullptr : region.shadow + start};
}

template <typename Lane>
void Accumulate(uint8_t* target, const uint8_t* source, Type type, int64_t count)
{
    std::vector<Lane> old(count), fresh(count);
    Load(old.data(), target, type, count);
    Load(fresh.data(), source, type, count);
    for (int64_t i = 0; i < count; ++i) {
        old[i] = core->atomicFold == Fold::SUM ? old[i] + fresh[i]
            : core->atomicFold == Fold::MAX    ? std::max(old[i], fresh[i])
                                               : std::min(old[i], fresh[i]);
    }
    Store(target, old.data(), type, count);
}

void Decode(float* values, const uint8_t* bytes, Type type, int64_t count)
{
    if (IsFloat(type)) {
        return Load(values, bytes, type, count);
    }
    for (int64_t i = 0; i < count; ++i) {
        values[i] = type == Type::I4 ? static_cast<int8_t>(bytes[i / 2] << (i % 2 == 0 ? 4 : 0)) >> 4
                                     : static_cast<int8_t>(bytes[i]);
    }
}

} // namespace

int64_t ByteOf(const Plane& plane, int64_t row, int64_t column)
{
    const int64_t within = plane.strip == 0
        ? row * plane.pitch + column
        : (column / plane.strip * plane.pitch + row) * plane.strip + column % plane.strip;
    return (plane.offset + within) * BitsOf(plane.type) / 8;
}

double NumberAt(const uint8_t* bytes, Type type)
{
    float real = 0;
    int64_t whole = 0;
    IsFloat(type) ? Load(&real, bytes, type, 1) : Load(&whole, bytes, type, 1);
    return IsFloat(type) ? double{real} : static_cast<double>(whole);
}

void ReadRaw(Call call, Pipe pipe, const Plane& plane, Rect rect, uint8_t* data, uint8_t* shadow)
{
    const Bytes from = Use(call, pipe, plane, rect, false);
    ForRuns(plane, rect, [&](int64_t at, int64_t packed, int64_t bytes) {
        std::memcpy(data + packed, from.data + at, bytes);
        from.shadow != nullptr ? std::memcpy(shadow + packed, from.shadow + at, bytes)
                               : std::memset(shadow + packed, KNOWN, bytes);
    });
}

Panel Read(Call call, Pipe pipe, const Plane& plane, Rect rect)
{
    const int64_t rowBytes = BytesIn(plane, rect.columns), bits = BitsOf(plane.type);
    if (plane.type == Type::I4 && (rect.columns % 2 != 0 || (plane.strip == 0 && plane.pitch % 2 != 0))) {
        Fault(
            "alignment", call.site, Format("%s: a row of %s has an odd number of int4 elements", call.api, plane.role));
    }
    const Bytes from = Use(call, pipe, plane, rect, false);
    Panel panel{rect.rows, rect.columns, rect.columns, 1, std::vector<float>(rect.rows * rect.columns),
        std::vector<uint8_t>(rect.rows, true), std::vector<uint8_t>(rect.columns, true)};
    ForRuns(plane, rect, [&](int64_t at, int64_t packed, int64_t bytes) {
        Decode(&panel.values[packed * 8 / bits], from.data + at, plane.type, bytes * 8 / bits);
        if (from.shadow == nullptr || AllKnown(from.shadow + at, bytes)) {
            return;
        }
        panel.rowKnown[packed / rowBytes] = false;
        for (int64_t i = 0; i < bytes * 8 / bits; ++i) {
            panel.columnKnown[packed % rowBytes * 8 / bits + i] &=
                AllKnown(from.shadow + at + i * bits / 8, CeilDiv(bits, 8));
        }
    });
    return panel;
}

void WriteRaw(Call call, Pipe pipe, const Plane& plane, Rect rect, const uint8_t* data, const uint8_t* shadow)
{
    const Bytes to = Use(call, pipe, plane, rect, true);
    const Type type = core->atomicType;
    ForRuns(plane, rect, [&](int64_t at, int64_t packed, int64_t bytes) {
        if (!core->atomic || plane.at.isLocal) {
            std::memcpy(to.data + at, data + packed, bytes);
        } else if (AllKnown(to.shadow + at, bytes)) {
            (IsFloat(type) ? Accumulate<float> : Accumulate<int64_t>)(to.data + at, data + packed, type,
                bytes / SizeOf(type));
        } else {
            Fault("uninitialised", call.site,
                Format("%s accumulates into %s, which nothing has set: the chip does not zero it", call.api,
                    machine.regions[plane.at.global.region].name.c_str()));
        }
        std::memcpy(to.shadow + at, shadow + packed, bytes);
    });
}

} // namespace opgen_model::matmul
