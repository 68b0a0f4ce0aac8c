// The memories of a core: their buffers, bounds, and scalar access.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "recording.h"

namespace opgen_model {

namespace {

constexpr int64_t KIB = 1024;
constexpr int64_t SPACE_BYTES = 1040 * KIB;
constexpr struct {
    const char* name;
    int64_t base, bytes;
} LAYOUT[] = {{"GM", 0, 0}, {"UB", 0, 0}, {"L1", 256 * KIB, 512 * KIB}, {"L0A", 768 * KIB, 64 * KIB},
    {"L0B", 832 * KIB, 64 * KIB}, {"L0C", 896 * KIB, 128 * KIB}, {"the bias table", 1024 * KIB, KIB},
    {"the fixpipe buffer", 1028 * KIB, 7 * KIB}};

std::vector<uint8_t*> idleSpaces;

} // namespace

Space TakeSpace()
{
    static uintptr_t mapped = 0;
    if (idleSpaces.empty()) {
        void* const wanted = reinterpret_cast<void*>(++mapped << 32);
        void* const space = mmap(wanted, SPACE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (space == MAP_FAILED) {
            Fault("memory", {}, "this machine has no memory for the next core");
        }
        return Space(static_cast<uint8_t*>(space));
    }
    Space space(idleSpaces.back());
    idleSpaces.pop_back();
    return space;
}

void ReturnSpace::operator()(uint8_t* space) const { idleSpaces.push_back(space); }

const char* Name(Memory memory) { return LAYOUT[static_cast<int>(memory)].name; }
int64_t Base(Memory memory) { return LAYOUT[static_cast<int>(memory)].base; }

int64_t Capacity(Memory memory)
{
    return memory == Memory::UB ? machine.chip.ubBytes : LAYOUT[static_cast<int>(memory)].bytes;
}

void Reach(Memory memory, int64_t bytes, int64_t end, Site site, bool mayBeUnused)
{
    const char* chip = machine.chip.name.c_str();
    if (memory != Memory::UB && !machine.chip.Has("whole_api")) { // 310P and 310B have CO2 in UB
        NotModelled(site, Format("a buffer in %s on %s", memory == Memory::GM ? "GM or CO2" : Name(memory), chip));
    }
    if (memory == Memory::GM) {
        Warn("position", site,
            Format(
                "%s has the position CO2 in GM, so this buffer gets no memory; it does no harm while nothing uses it",
                chip));
        return;
    }
    if (end > Capacity(memory)) {
        const auto report = memory != Memory::UB ? Fault : mayBeUnused ? Warn : Complain;
        report("ub-overflow", site,
            Format("a buffer of %lld bytes brings %s to %lld bytes, and the chip has %lld", Long{bytes}, Name(memory),
                Long{end}, Long{Capacity(memory)}));
        end = Capacity(memory);
    }
    if (memory == Memory::UB) {
        if (end > machine.chip.ubSafeBytes && !core->isCube) {
            Warn("ub-overflow", site,
                Format("UB in use reaches %lld bytes; everything above %lld is scratch space for library calls",
                    Long{end}, Long{machine.chip.ubSafeBytes}));
        }
        machine.counts.ubBytes = std::max(machine.counts.ubBytes, end);
    }
    int64_t& reached = UsageOf(memory).reached;
    if (end > reached) { // what lies below keeps its values, since a tensor may be placed over another
        std::memset(&core->ub[Base(memory) + reached], GARBAGE, end - reached);
        std::memset(&core->shadow[Base(memory) + reached], POISON, end - reached);
        reached = end;
    }
}

int AddBuffer(Position position, int queue, int64_t address, int64_t bytes, Site site)
{
    const int id = static_cast<int>(core->buffers.size());
    const Memory memory = GetPhyType(position);
    const int64_t begin = Base(memory) + std::min(address, Capacity(memory));
    const int64_t end = Base(memory) + std::min(address + bytes, Capacity(memory));
    core->buffers.push_back({queue < 0 ? Buffer::STATIC : Buffer::FREE, begin, end, position, queue, site});
    core->buffers.back().cut = end - begin < bytes;
    if (queue >= 0) {
        core->queues[queue].buffers.push_back(id);
    }
    return id;
}

// On the chip a freed tensor is still an address. It names other data once its queue has gone on to another buffer.
void ReportOldLease(Call call, const std::string& what, const Buffer& buffer, Local at)
{
    const bool untouched = buffer.state == Buffer::FREE && buffer.lease == at.lease + 1;
    if (untouched || core->queues[buffer.queue].buffers.size() == 1) {
        Warn("queue", call.site, what + " is used after FreeTensor, from when its queue may refill it");
    } else {
        Complain("queue", call.site, what + " is used after FreeTensor, and its queue has given the buffer out again");
    }
}

Position PositionOf(Local at) { return at.buffer < 0 ? Position::MAX : core->buffers[at.buffer].position; }

const Buffer& ResolveIn(Call call, const char* role, Memory memory, Local at, int64_t alignment)
{
    if (at.buffer < 0 || (core->buffers[at.buffer].retired && core->buffers[at.buffer].queue >= 0)) {
        Fault("allocation", call.site, Format("%s: the %s has no memory behind it", call.api, role));
    }
    const Buffer& buffer = core->buffers[at.buffer];
    if (GetPhyType(buffer.position) == Memory::GM) {
        Fault("position", call.site,
            Format("%s: the %s has no memory, since %s has the position CO2 in GM", call.api, role,
                machine.chip.name.c_str()));
    }
    if (GetPhyType(buffer.position) != memory) {
        Fault("position", call.site,
            Format("%s: the %s is in %s, and must be in %s", call.api, role, Name(GetPhyType(buffer.position)),
                Name(memory)));
    }
    if (buffer.retired && Base(memory) + UsageOf(memory).allocated > at.address) { // a TBuf outlives its TPipe
        Warn("allocation", call.site,
            Format("%s: the %s is from before the TPipe was reset, and newer buffers lie over it", call.api, role));
    }
    if (buffer.lease != at.lease) {
        ReportOldLease(call, Format("%s: the %s", call.api, role), buffer, at);
    }
    if (at.address % alignment != 0) {
        Complain("alignment", call.site,
            Format("%s: the %s starts %lld bytes into its buffer, which is not a multiple of %lld", call.api, role,
                Long{at.address - buffer.begin}, Long{alignment}));
    }
    return buffer;
}

const Buffer& Resolve(Call call, const char* role, Local at, int64_t alignment)
{
    return ResolveIn(call, role, Memory::UB, at, alignment);
}

void RequireInside(Call call, const char* role, const Buffer& buffer, int64_t begin, int64_t end)
{
    if (begin < buffer.begin || end > buffer.end) {
        const Memory memory = GetPhyType(buffer.position);
        if (buffer.cut && end > buffer.end) {
            Fault("ub-overflow", call.site,
                Format("%s: the %s reaches past the end of %s, as its buffer does (allocated at %s)", call.api, role,
                    Name(memory), Where(buffer.site).c_str()));
        }
        const bool inMemory = begin >= Base(memory) && end <= Base(memory) + Capacity(memory);
        (inMemory ? Complain : Fault)("ub-bounds", call.site,
            Format("%s: the %s covers bytes %lld to %lld of a buffer of %lld bytes (allocated at %s)", call.api, role,
                Long{begin - buffer.begin}, Long{end - buffer.begin}, Long{buffer.end - buffer.begin},
                Where(buffer.site).c_str()));
    }
}

void UseLocal(
    Call call, const char* role, Pipe pipe, Memory memory, Local at, int64_t bytes, bool write, int64_t alignment)
{
    RequireInside(call, role, ResolveIn(call, role, memory, at, alignment), at.address, at.address + bytes);
    if (!core->asleep) {
        TouchUb(call, pipe, at.address, at.address + bytes, write);
    }
}

void UseUb(Call call, const char* role, Pipe pipe, Local at, int64_t bytes, bool write, int64_t alignment)
{
    UseLocal(call, role, pipe, Memory::UB, at, bytes, write, alignment);
}

void RequireReservedScratch(Call call)
{
    const int64_t used = std::max(core->allocated, core->placed);
    if (used > machine.chip.ubSafeBytes) {
        Complain("ub-overflow", call.site,
            Format("%s writes to the UB above %lld bytes, but the kernel's buffers reach %lld", call.api,
                Long{machine.chip.ubSafeBytes}, Long{used}));
    }
}

void RequireApart(Call call, const char* what, int64_t a, int64_t aBytes, int64_t b, int64_t bBytes)
{
    if (a < b + bBytes && b < a + aBytes) {
        Complain("overlap", call.site, Format("%s: the %s overlap, which this call does not allow", call.api, what));
    }
}

bool AllKnown(const uint8_t* shadow, int64_t bytes)
{
    // Comparing the bytes with themselves, one apart, lets memcmp do the scanning.
    return bytes <= 0 || (shadow[0] == KNOWN && std::memcmp(shadow, shadow + 1, bytes - 1) == 0);
}

void LoadLocal(Local at, void* value, int bytes, Type type, Site site)
{
    const Call call{"GetValue", site};
    Issue(call);
    if (core->isCube && MemoryOf(at) == Memory::UB) {
        std::memset(value, 0, bytes);
        return;
    }
    ++machine.counts.scalarAccesses;
    RecordScalar(call, at);
    UseUb(call, "element", Pipe::S, at, bytes, false, bytes);
    std::memcpy(value, &core->ub[at.address], bytes);
    const bool known = AllKnown(&core->shadow[at.address], bytes);
    if (machine.sampling.on) {
        PassToScalarCode(value, bytes, known && !IsStale(at.address, at.address + bytes));
    } else if (!known && machine.timeOnly) {
        Guess(value, bytes, type, site);
    } else if (!known) {
        Complain(
            "uninitialised", site, "GetValue reads a value that comes from padding or from memory that nothing wrote");
    }
}

void AwaitLocal(Local at, int bytes, Site site)
{
    if (at.buffer >= 0 && !core->isCube) {
        const Call call{"operator()", site};
        Issue(call);
        TouchUb(call, Pipe::S, at.address, at.address + bytes, false);
    }
}

void StoreLocal(Local at, const void* value, int bytes, Site site)
{
    const Call call{"SetValue", site};
    Issue(call);
    if (core->isCube && MemoryOf(at) == Memory::UB) {
        return;
    }
    ++machine.counts.scalarAccesses;
    RecordScalar(call, at);
    UseUb(call, "element", Pipe::S, at, bytes, true, bytes);
    std::memcpy(&core->ub[at.address], value, bytes);
    std::memset(&core->shadow[at.address], KNOWN, bytes);
}

} // namespace opgen_model
