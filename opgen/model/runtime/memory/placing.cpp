// Tensors at addresses of the kernel's choice, and raw addresses.
#include <algorithm>
#include <cstring>

#include "../kernel/machine.h"
#include "opgen_model/kernel/tensor.h"

namespace opgen_model::memory {

namespace {

constexpr int64_t MESSAGE_BYTES = 128; // at the very top of UB

// The buffer of each placed tensor, so that a loop which places one again and again makes no new ones.
using Placed = std::map<std::tuple<Position, int64_t, int64_t>, int>;

void RequireAligned(Memory memory, int64_t address, Site site)
{
    if (address % BLOCK != 0 || address < 0) {
        Fault("alignment", site,
            Format(
                "a tensor is placed at byte %lld of %s, which is not a multiple of 32", Long{address}, Name(memory)));
    }
}

Local Place(Position position, int64_t address, int64_t bytes, Site site)
{
    const int64_t rounded = RoundUp(bytes, BLOCK);
    const auto [entry, fresh] = CoreState<Placed>().try_emplace({position, address, rounded});
    if (fresh) {
        entry->second = AddBuffer(position, -1, address, rounded, site);
        core->buffers.back().placed = true;
    }
    const int64_t begin = core->buffers[entry->second].begin;
    return {entry->second, 0, begin, begin + bytes};
}

void Claim(Position position, int64_t address, int64_t bytes, Site site)
{
    const Memory memory = GetPhyType(position);
    RequireAligned(memory, address, site);
    const int64_t end = address + RoundUp(bytes, BLOCK);
    Reach(memory, bytes, end, site);
    core->placed = std::max(core->placed, memory == Memory::UB ? end : 0);
}

// All of a memory from `address` up to `top`, of which the kernel need not use much.
Local PlaceRest(Position position, int64_t address, int64_t top, Site site)
{
    const Memory memory = GetPhyType(position);
    int64_t& reached = UsageOf(memory).reached;
    if (reached < top) {
        std::memset(&core->ub[Base(memory) + reached], GARBAGE, top - reached);
        std::memset(&core->shadow[Base(memory) + reached], POISON, top - reached);
        reached = top;
    }
    return Place(position, address, std::max<int64_t>(top - address, 0), site);
}

Site LatestSite() { return {progress.file, progress.line}; }

} // namespace

Local PlaceTensor(Position position, int64_t address, int64_t bytes, Site site)
{
    Issue({"LocalTensor", site});
    Claim(position, address, bytes, site);
    return Place(position, address, bytes, site);
}

int PlaceBuffer(int pool, int queue, Position position, int64_t address, int64_t bytes, Site site)
{
    site = site.file != nullptr ? site : LatestSite();
    RequireRange({"InitBuffer", site}, "length in bytes", bytes, 1, UINT32_MAX);
    Claim(position, address, bytes, site);
    const int id = AddBuffer(position, queue, address, RoundUp(bytes, BLOCK), site);
    core->buffers[id].pool = pool;
    return id;
}

void CountAllocators(Memory memory, int change, Site site)
{
    if ((UsageOf(memory).allocators += change) > 1) {
        Complain("allocation", site,
            Format("a second LocalMemAllocator, which hands out the same %s as the one that is alive", Name(memory)));
    }
}

Local PopStack(Site site)
{
    Issue({"PopStackBuffer", site});
    if (!core->pipeOpen) {
        Fault("allocation", site, "this call asks the TPipe for its unallocated UB, and none is alive");
    }
    const int64_t top = machine.chip.ubBytes - (machine.chip.Has("message_slot") ? MESSAGE_BYTES : 0);
    return PlaceRest(Position::VECCALC, core->allocated, top, site);
}

int64_t ChipAddress(Local at) { return at.address - Base(MemoryOf(at)); }

Local Relocate(Local at, Position position, int64_t address)
{
    Local moved{-1, 0, address, address};
    if (position != Position::MAX) {
        const Memory memory = GetPhyType(position);
        RequireRange({"a tensor's address_", LatestSite()}, "address", address, 0, Capacity(memory) - 1);
        moved = PlaceRest(position, 0, Capacity(memory), LatestSite());
        moved.address += address;
    }
    moved.end = moved.address + at.end - at.address;
    return moved;
}

uint64_t RawAddress(Local at)
{
    const Memory memory = MemoryOf(at);
    const Buffer& buffer = ResolveIn({"GetPhyAddr", LatestSite()}, "tensor", memory, at, 1);
    if (memory != Memory::UB) {
        return ChipAddress(at);
    }
    // A raw pointer escapes every check, so whatever lies behind it has to count as written.
    if (!machine.timeOnly) {
        std::memset(&core->shadow[buffer.begin], KNOWN, buffer.end - buffer.begin);
    }
    if (machine.sampling.on) {
        NoteRawPointer();
    }
    return reinterpret_cast<uintptr_t>(core->ub.get()) + at.address;
}

Local LocateLocal(uint64_t address, Site site)
{
    const int64_t offset = static_cast<uint32_t>(address);
    if (!core->pipeOpen && core->placed == 0) { // a kernel that has no tensors, only addresses
        PlaceRest(Position::VECCALC, 0, machine.chip.ubBytes, site);
    }
    Local found;
    for (size_t id = 0; id < core->buffers.size(); ++id) { // of buffers that overlap, the one that reaches furthest
        const Buffer& buffer = core->buffers[id];
        if (!buffer.retired && buffer.begin <= offset && offset < buffer.end && buffer.end > found.end) {
            found = {static_cast<int>(id), buffer.lease, offset, buffer.end};
        }
    }
    if (found.buffer < 0 || offset >= machine.chip.ubBytes) {
        Fault("ub-bounds", site, Format("the address %lld lies in no buffer of UB", Long{offset}));
    }
    return found;
}

int32_t& UserTag(Local at, Site site)
{
    ResolveIn({"a user tag", site}, "tensor", MemoryOf(at), at, 1);
    return core->buffers[at.buffer].userTag;
}

void StoreHalfByte(Local at, int64_t half, uint8_t value, Site site)
{
    if (core->isCube) {
        return;
    }
    RequireInside(
        {"SetValue", site}, "element", Resolve({"SetValue", site}, "element", at, 1), at.address, at.address + 1);
    const uint8_t mask = 15 << 4 * half;
    const uint8_t known = core->shadow[at.address] | mask;
    const uint8_t byte = (core->ub[at.address] & ~mask) | value << 4 * half;
    StoreLocal(at, &byte, 1, site);
    core->shadow[at.address] = known;
}

void StoreHalfByte(Global at, int64_t half, uint8_t value, Site site)
{
    const Region& region = BoundGm({"SetValue", site}, at, 1, true);
    const int64_t offset = at.address - region.data;
    const uint8_t mask = 15 << 4 * half;
    const uint8_t known = region.shadow[offset] | mask;
    const uint8_t byte = (region.store[offset] & ~mask) | value << 4 * half;
    StoreGlobal(at, &byte, 1, site);
    region.shadow[offset] = known;
}

} // namespace opgen_model::memory
