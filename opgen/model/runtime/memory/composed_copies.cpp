// The copies that the toolkit composes from plain ones: slices, NZ to ND, filling GM, and spilling.
#include <algorithm>
#include <cstring>
#include <utility>

#include "../kernel/machine.h"
#include "../kernel/numbers.h"
#include "opgen_model/kernel/more_copies.h"

namespace opgen_model::memory {

namespace {

constexpr int64_t STRIP = 16; // the columns of one strip of an NZ matrix
constexpr int64_t MAX_BURSTS = 4095;
constexpr int64_t MAX_SLICE_ROWS = 1536;

struct SpillSpace {
    Global at;
    int64_t bytes = 0;
};

Local Shifted(Local at, int64_t bytes) { return {at.buffer, at.lease, at.address + bytes, at.end}; }
Global Shifted(Global at, int64_t bytes) { return {at.region, at.address + bytes, at.readsPastL2, at.writesPastL2}; }

void Order(Pipe from, Pipe to, Site site)
{
    const int id = FindEvent(from, to, false, site);
    SetEvent(from, to, id, site);
    WaitEvent(from, to, id, site);
}

// The element at which each row of a slice starts.
std::vector<int64_t> RowStarts(Call call, Slice slice, int64_t rank, bool ownSizes)
{
    std::vector<int64_t> starts{slice.dims[0].startIndex};
    int64_t pitch = 1;
    for (int64_t dim = 1; dim < rank; ++dim) {
        if (!ownSizes && slice.shape.shapeDim < rank) {
            Fault("range", call.site,
                "DataCopy: the slice gives no shapeValue, and its tensor has no ShapeInfo of that rank");
        }
        pitch *= ownSizes ? slice.dims[dim - 1].shapeValue : slice.shape.shape[dim - 1];
        const AscendC::SliceInfo& info = slice.dims[dim];
        RequireRange(call, "burstLen of an outer dim", info.burstLen, 1, 1);
        RequireRange(call, "endIndex", info.endIndex, info.startIndex, UINT32_MAX);
        const std::vector<int64_t> inner = std::exchange(starts, {});
        for (int64_t index = info.startIndex; index <= info.endIndex; index += info.stride + int64_t{1}) {
            for (const int64_t start : inner) {
                starts.push_back(start + index * pitch);
            }
            RequireRange(call, "number of rows", starts.size(), 1, MAX_SLICE_ROWS);
        }
    }
    return starts;
}

} // namespace

void CopySlice(Call call, Local tile, Slice inUb, Global at, Slice inGm, int64_t rank, Type type, bool write)
{
    RequireModelled(
        call, type, {Type::I8, Type::U8, Type::I16, Type::U16, Type::I32, Type::U32, Type::F16, Type::BF16, Type::F32});
    RequireRange(call, "number of dims", rank, 1, 8);
    const AscendC::SliceInfo& row = (write ? inUb : inGm).dims[0];
    const std::vector<int64_t> ubRows = RowStarts(call, inUb, rank, row.shapeValue != 0);
    const std::vector<int64_t> gmRows = RowStarts(call, inGm, rank, row.shapeValue != 0);
    if (ubRows.size() != gmRows.size() || inUb.dims[0].burstLen != inGm.dims[0].burstLen) {
        Fault("range", call.site,
            Format(
                "DataCopy: the slice in UB has %zu rows in pieces of %u blocks, and the one in GM %zu in pieces of %u",
                ubRows.size(), inUb.dims[0].burstLen, gmRows.size(), inGm.dims[0].burstLen));
    }
    const int64_t size = SizeOf(type);
    const int64_t ubGap = inUb.dims[0].stride * size;
    if (ubGap % BLOCK != 0) {
        Fault("alignment", call.site,
            Format("DataCopy: the pieces of the slice in UB are %lld bytes apart, which is not a multiple of 32",
                Long{ubGap}));
    }
    RequireRange(call, "burstLen", row.burstLen, 1, UINT16_MAX);
    const int64_t length = row.burstLen * BLOCK;
    const int64_t pieces = (int64_t{row.endIndex} - row.startIndex + 1 + row.stride) / (length / size + row.stride);
    const Transfer transfer{Transfer::PADDED, pieces, length, inGm.dims[0].stride * size, ubGap, 0, 0, nullptr};
    for (size_t i = 0; i < ubRows.size(); ++i) {
        const Local local = Shifted(tile, ubRows[i] * size);
        const Global global = Shifted(at, gmRows[i] * size);
        write ? CopyToGlobal(call, global, local, type, transfer) : CopyToLocal(call, local, global, type, transfer);
    }
}

void CopyNzToNd(Call call, Global dst, Local src, Type type, const AscendC::Nz2NdParamsFull& params)
{
    RequireModelled(call, type, {Type::I16, Type::U16, Type::I32, Type::U32, Type::F16, Type::BF16, Type::F32});
    RequireRange(call, "ndNum", params.ndNum, 0, 4095);
    RequireRange(call, "nValue", params.nValue, 1, 8192);
    RequireRange(call, "dValue", params.dValue, 1, 8192);
    RequireRange(call, "srcNStride", params.srcNStride, 0, 4096);
    RequireRange(call, "dstDStride", params.dstDStride, 1, UINT16_MAX);
    if (params.ndNum > 1) {
        RequireRange(call, "srcNdMatrixStride", params.srcNdMatrixStride, 1, 512);
        RequireRange(call, "dstNdMatrixStride", params.dstNdMatrixStride, 1, UINT16_MAX);
    }
    const int64_t size = SizeOf(type);
    for (int64_t matrix = 0; matrix < params.ndNum; ++matrix) {
        for (int64_t column = 0; column < params.dValue; column += STRIP) {
            const int64_t width = std::min(STRIP, params.dValue - column);
            for (int64_t row = 0; row < params.nValue; row += MAX_BURSTS) {
                const int64_t from =
                    (matrix * params.srcNdMatrixStride * STRIP + row) * STRIP + column * params.srcNStride;
                const int64_t to = matrix * params.dstNdMatrixStride + row * params.dstDStride + column;
                CopyToGlobal(call, Shifted(dst, to * size), Shifted(src, from * size), type,
                    {Transfer::PADDED, std::min(MAX_BURSTS, params.nValue - row), width * size,
                        (params.dstDStride - width) * size, 0, 0, 0, nullptr});
            }
        }
    }
}

void FillGlobal(Call call, Global dst, Type type, int64_t count, const void* value, int64_t tileBytes)
{
    if (core->isCube) {
        return;
    }
    RequireModelled(call, type, {Type::I16, Type::U16, Type::I32, Type::U32, Type::F16, Type::BF16, Type::F32});
    RequireRange(call, "count", count, 0, UINT32_MAX);
    const Local tile = PopStack(call.site);
    const int64_t bytes = std::min(tileBytes, tile.end - tile.address);
    if (bytes == 0) {
        Fault("ub-overflow", call.site,
            Format("%s works in unallocated UB, and the kernel's buffers leave none", call.api));
    }
    const int64_t size = SizeOf(type);
    std::vector<uint8_t> filled(bytes);
    for (int64_t at = 0; at < bytes; at += size) {
        std::memcpy(&filled[at], value, size);
    }
    // Writing the same values again cannot disturb an earlier call's copy.
    if (!AllKnown(&core->shadow[tile.address], bytes) ||
        std::memcmp(&core->ub[tile.address], filled.data(), bytes) != 0) {
        UseUb(call, "unallocated UB", Pipe::V, tile, bytes, true);
        std::memcpy(&core->ub[tile.address], filled.data(), bytes);
        std::memset(&core->shadow[tile.address], KNOWN, bytes);
    }
    Order(Pipe::V, Pipe::MTE3, call.site);
    for (int64_t done = 0; done < count * size; done += bytes) {
        CopyToGlobal(call, Shifted(dst, done), tile, type,
            {Transfer::PADDED, 1, std::min(bytes, count * size - done), 0, 0, 0, 0, nullptr});
    }
}

void SetSpillSpace(Global space, int64_t bytes) { CoreState<SpillSpace>() = {space, bytes}; }

void Spill(Call call, Local tile, Type type, Transfer transfer, int64_t offset, bool write)
{
    const SpillSpace& space = CoreState<SpillSpace>();
    const int64_t begin = offset * SizeOf(type);
    const int64_t end = begin + transfer.bursts * (transfer.length + transfer.gmGap) - transfer.gmGap;
    if (begin < 0 || end > space.bytes) {
        Fault("gm-bounds", call.site,
            Format("%s covers bytes %lld to %lld, and InitSpmBuffer gave it %lld", call.api, Long{begin}, Long{end},
                Long{space.bytes}));
    }
    if (write) {
        Order(Pipe::V, Pipe::MTE3, call.site);
        Order(Pipe::MTE2, Pipe::MTE3, call.site);
        CopyToGlobal(call, Shifted(space.at, begin), tile, type, transfer);
        Order(Pipe::MTE3, Pipe::MTE2, call.site);
        Order(Pipe::MTE3, Pipe::V, call.site);
    } else {
        Order(Pipe::V, Pipe::MTE2, call.site);
        CopyToLocal(call, tile, Shifted(space.at, begin), type, transfer);
        Order(Pipe::MTE2, Pipe::V, call.site);
        Order(Pipe::MTE2, Pipe::MTE3, call.site);
    }
}

} // namespace opgen_model::memory
