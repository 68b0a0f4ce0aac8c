// The memories of a core: allocation, the life of queue buffers, bounds, and scalar access.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "machine.h"

namespace opgen_model {

namespace {

constexpr int MAX_BUFFERS = 64;
constexpr int64_t KIB = 1024;
constexpr int64_t SPACE_BYTES = 1040 * KIB;
constexpr struct {
    const char* name;
    int64_t base, bytes;
} LAYOUT[] = {{"GM", 0, 0}, {"UB", 0, 0}, {"L1", 256 * KIB, 512 * KIB}, {"L0A", 768 * KIB, 64 * KIB},
    {"L0B", 832 * KIB, 64 * KIB}, {"L0C", 896 * KIB, 128 * KIB}, {"the bias table", 1024 * KIB, KIB},
    {"the fixpipe buffer", 1028 * KIB, 7 * KIB}};
constexpr int64_t L1_MESSAGE_BYTES = 128; // at the very top, above the TSCM queues

std::vector<uint8_t*> idleSpaces;

void Poison(const Buffer& buffer) { std::memset(&core->shadow[buffer.begin], POISON, buffer.end - buffer.begin); }

Local View(int id) { return {id, core->buffers[id].lease, core->buffers[id].begin, core->buffers[id].end}; }

int Reserve(Position position, int queue, int64_t bytes, Site site)
{
    Issue({"InitBuffer", site});
    if (!core->pipeOpen) {
        Fault("allocation", site, "InitBuffer on a TPipe that is no longer alive");
    }
    if (bytes < 0) {
        Fault("allocation", site, Format("InitBuffer of %lld bytes", Long{bytes}));
    }
    if (bytes == 0) {
        Warn("allocation", site, "the manual allows no empty buffer; it does no harm while nothing uses it");
    }
    const auto counts = [](const Buffer& buffer) { return !buffer.retired && !buffer.placed && buffer.pool < 0; };
    if (std::count_if(core->buffers.begin(), core->buffers.end(), counts) == MAX_BUFFERS) {
        Fault("allocation", site, Format("a kernel has at most %d buffers", MAX_BUFFERS));
    }
    const Memory memory = GetPhyType(position);
    const int64_t rounded = RoundUp(std::min(bytes, INT64_MAX / 256), BLOCK);
    int64_t& allocated = UsageOf(memory).allocated;
    int64_t address = allocated;
    if (position == Position::TSCM) {
        core->sharedBytes += rounded;
        address = Capacity(memory) - L1_MESSAGE_BYTES - core->sharedBytes;
    } else {
        allocated += rounded;
    }
    const bool shares = memory == Memory::L1 && core->sharedBytes > 0;
    Reach(memory, bytes, shares ? allocated + core->sharedBytes + L1_MESSAGE_BYTES : allocated, site, queue < 0);
    const int id = AddBuffer(position, queue, address, rounded, site);
    const Buffer& buffer = core->buffers[id];
    std::memset(&core->ub[buffer.begin], GARBAGE, buffer.end - buffer.begin);
    Poison(buffer);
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

Buffer& HeldBuffer(int queue, Local tensor, Call call)
{
    if (tensor.buffer < 0 || core->buffers[tensor.buffer].queue != queue) {
        Fault("queue", call.site, Format("%s of a tensor that this queue did not give out", call.api));
    }
    Buffer& buffer = core->buffers[tensor.buffer];
    if (buffer.state == Buffer::FREE) {
        Fault("queue", call.site, Format("%s of a tensor that was already freed", call.api));
    }
    if (buffer.lease != tensor.lease) {
        ReportOldLease(call, Format("%s: the tensor", call.api), buffer, tensor);
    }
    if (buffer.state == Buffer::QUEUED) {
        Fault("queue", call.site,
            Format("%s of a tensor that is still in its queue, since %s", call.api, Where(buffer.changed).c_str()));
    }
    return buffer;
}

void Signal(Buffer& buffer, Route route, Site site)
{
    buffer.signal = route;
    buffer.event = FindEvent(route.producer, route.consumer, true, site);
    SetEvent(route.producer, route.consumer, buffer.event, site);
}

// What a TPipe does to the registers when it starts or is reset.
void ResetModes()
{
    core->atomic = core->counterMode = false;
    core->mask[0] = core->mask[1] = ~uint64_t{0};
    core->emptiedMask = {};
}

void RetireBuffers()
{
    for (Buffer& buffer : core->buffers) {
        if (buffer.retired || (buffer.placed && buffer.queue < 0)) {
            continue;
        }
        if (buffer.state == Buffer::QUEUED) {
            Complain("queue", buffer.changed, "this tensor is never taken from its queue, so its flag stays set");
        } else if (buffer.state == Buffer::ALLOCATED || buffer.state == Buffer::DEQUEUED) {
            Warn("queue", buffer.changed, "this tensor is never freed");
        }
        Await(buffer, buffer.changed);
        buffer.retired = true;
    }
    for (Usage& usage : core->usage) {
        usage.allocated = 0;
    }
    core->sharedBytes = 0;
    core->allocatingPipe = nullptr;
    core->queueBuffers.clear();
}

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
    if (memory == Memory::GM) {
        Fault("position", site, "a buffer cannot be at a position in GM");
    }
    if (memory != Memory::UB && !machine.chip.Has("whole_api")) {
        NotModelled(site, Format("a buffer in %s on %s", Name(memory), machine.chip.name.c_str()));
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

Route RouteOf(Position from, Position to)
{
    const Memory target = GetPhyType(to);
    switch (GetPhyType(from)) {
        case Memory::GM:
            return {Pipe::MTE2, target == Memory::UB ? Pipe::V : target == Memory::L1 ? Pipe::MTE1 : Pipe::M};
        case Memory::UB:
            return target == Memory::GM ? Route{Pipe::V, Pipe::MTE3}
                : target == Memory::UB  ? Route{Pipe::MTE2, Pipe::MTE3}
                                        : Route{Pipe::MTE3, Pipe::MTE1};
        case Memory::L1:
            return {Pipe::MTE1, target == Memory::UB ? Pipe::V : target == Memory::FIXBUF ? Pipe::FIX : Pipe::M};
        default: return {Pipe::M, Pipe::FIX};
    }
}

int AddQueue(Position from, Position to, int depth)
{
    const Route route = RouteOf(from, to);
    core->queues.push_back({route.producer, route.consumer, depth, {}, {}});
    return static_cast<int>(core->queues.size()) - 1;
}

Queue& FindQueue(int id, Call call)
{
    Issue(call);
    if (id < 0 || core->queues[id].buffers.empty() || core->buffers[core->queues[id].buffers[0]].retired) {
        Fault("queue", call.site, Format("%s on a queue that has no buffers: InitBuffer comes first", call.api));
    }
    return core->queues[id];
}

void Await(Buffer& buffer, Site site)
{
    if (buffer.event >= 0) {
        WaitEvent(buffer.signal.producer, buffer.signal.consumer, buffer.event, site);
        ReleaseEvent(buffer.signal.producer, buffer.signal.consumer, buffer.event, site);
        buffer.event = -1;
    }
}

void OpenPipe(Site site)
{
    Issue({"TPipe", site});
    if (++core->pipes > 1) {
        Warn("allocation", site,
            Format("a second TPipe, while the one from %s is alive: the manual allows one",
                Where(core->pipeSite).c_str()));
    }
    core->pipeOpen = true;
    core->pipeSite = site;
    ResetModes();
}

void AllocateFrom(const void* pipe, Site site)
{
    if (core->allocatingPipe != nullptr && core->allocatingPipe != pipe) {
        Fault("allocation", site, "InitBuffer on a second TPipe, which hands out the same memory as the first");
    }
    core->allocatingPipe = pipe;
}

void ResetPipe(Site site)
{
    Issue({"TPipe::Reset", site});
    RetireBuffers();
    ResetModes();
    BarrierAll();
}

void ClosePipe(const void* pipe, bool drain)
{
    core->pipeOpen = pipe != nullptr && --core->pipes > 0;
    if (!core->pipeOpen || core->allocatingPipe == pipe) {
        RetireBuffers();
    }
    if (drain) {
        BarrierAll();
    }
}

int InitBuffer(Position position, int64_t bytes, Site site) { return Reserve(position, -1, bytes, site); }

int InitQueue(Position from, Position to, int depth, int64_t buffers, int64_t bytes, Site site)
{
    RequireRange({"InitBuffer", site}, "number of buffers", buffers, 1, MAX_BUFFERS);
    const Position home = GetPhyType(to) == Memory::GM ? from : to;
    const int64_t total = from == Position::GM || to == Position::GM ? core->queueBuffers[home] += buffers : 0;
    if ((home == Position::VECIN || home == Position::VECOUT) && total > machine.chip.eventIds) {
        Warn("queue", site,
            Format("the %s queues now have %lld buffers; each one in use needs an event id, and there are %lld",
                home == Position::VECIN ? "VECIN" : "VECOUT", Long{total}, Long{machine.chip.eventIds}));
    }
    const int id = AddQueue(from, to, depth);
    for (int64_t i = 0; i < buffers; ++i) {
        Reserve(home, id, bytes, site);
    }
    return id;
}

Local ViewBuffer(int buffer, int64_t offset, int64_t bytes, Site site)
{
    const Call call{"TBuf::Get", site};
    if (buffer < 0) {
        Fault("allocation", site, "Get on a TBuf that has no memory: InitBuffer comes first");
    }
    Local view = View(buffer);
    view.address += offset;
    view.end = bytes < 0 ? view.end : view.address + bytes;
    if (const Buffer& whole = ResolveIn(call, "view", MemoryOf(view), view); !whole.cut) {
        RequireInside(call, "view", whole, view.address, view.end);
    }
    return view;
}

Local Allocate(int id, Site site)
{
    Queue& queue = FindQueue(id, {"AllocTensor", site});
    for (size_t tried = 0; tried < queue.buffers.size(); ++tried) {
        const int candidate = queue.buffers[queue.next++ % queue.buffers.size()];
        Buffer& buffer = core->buffers[candidate];
        if (buffer.state == Buffer::FREE) {
            Await(buffer, site);
            buffer.state = Buffer::ALLOCATED;
            buffer.changed = site;
            core->asleep ? MarkStale(View(candidate), buffer.end - buffer.begin) : Poison(buffer);
            if (queue.buffers.size() > 1 && buffer.position != Position::VECCALC) {
                core->work->overlappedTiles = std::max<int64_t>(core->work->overlappedTiles, queue.next);
            }
            return View(candidate);
        }
    }
    Fault("queue", site,
        Format("AllocTensor spins for ever: none of the queue's %zu buffers has been freed", queue.buffers.size()));
}

void Enqueue(int id, Local tensor, const Route* route, Site site)
{
    const Call call{"EnQue", site};
    Queue& queue = FindQueue(id, call);
    Buffer& buffer = HeldBuffer(id, tensor, call);
    if (queue.depth > 0 && static_cast<int>(queue.waiting.size()) >= queue.depth) {
        Fault("queue", site, Format("EnQue on a full queue: its depth is %d", queue.depth));
    }
    Signal(buffer, route != nullptr ? *route : Route{queue.producer, queue.consumer}, site);
    buffer.state = Buffer::QUEUED;
    buffer.changed = site;
    queue.waiting.push_back(tensor.buffer);
}

Local TakeFromQueue(Queue& queue, size_t place, const Route* route, Site site)
{
    const int id = queue.waiting[place];
    queue.waiting.erase(queue.waiting.begin() + place);
    Buffer& buffer = core->buffers[id];
    const Route awaited = route != nullptr ? *route : Route{queue.producer, queue.consumer};
    if (awaited.producer != buffer.signal.producer || awaited.consumer != buffer.signal.consumer) {
        Fault("queue", site,
            Format("DeQue waits for %s_%s and hangs: the EnQue at %s set %s_%s", Name(awaited.producer),
                Name(awaited.consumer), Where(buffer.changed).c_str(), Name(buffer.signal.producer),
                Name(buffer.signal.consumer)));
    }
    Await(buffer, site);
    buffer.state = Buffer::DEQUEUED;
    buffer.changed = site;
    return View(id);
}

Local Dequeue(int id, const Route* route, Site site)
{
    Queue& queue = FindQueue(id, {"DeQue", site});
    if (queue.waiting.empty()) {
        Fault("queue", site, "DeQue on an empty queue");
    }
    return TakeFromQueue(queue, 0, route, site);
}

void Release(int id, Local tensor, Site site)
{
    const Call call{"FreeTensor", site};
    const Queue& queue = FindQueue(id, call);
    Buffer& buffer = HeldBuffer(id, tensor, call);
    Signal(buffer, {queue.consumer, queue.producer}, site);
    buffer.state = Buffer::FREE;
    buffer.changed = site;
    ++buffer.lease;
}

int QueuedCount(int id) { return id < 0 ? 0 : static_cast<int>(core->queues[id].waiting.size()); }

int IdleCount(int id)
{
    const auto idle = [&](const Buffer& buffer) { return buffer.queue == id && buffer.state == Buffer::FREE; };
    return static_cast<int>(std::count_if(core->buffers.begin(), core->buffers.end(), idle));
}

Position PositionOf(Local at) { return at.buffer < 0 ? Position::MAX : core->buffers[at.buffer].position; }

const Buffer& ResolveIn(Call call, const char* role, Memory memory, Local at, int64_t alignment)
{
    if (at.buffer < 0 || (core->buffers[at.buffer].retired && core->buffers[at.buffer].queue >= 0)) {
        Fault("allocation", call.site, Format("%s: the %s has no memory behind it", call.api, role));
    }
    const Buffer& buffer = core->buffers[at.buffer];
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
        Fault("ub-overflow", call.site,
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

void LoadLocal(Local at, void* value, int bytes, Site site)
{
    const Call call{"GetValue", site};
    Issue(call);
    if (core->isCube && MemoryOf(at) == Memory::UB) {
        std::memset(value, 0, bytes);
        return;
    }
    CountScalarAccess();
    UseUb(call, "element", Pipe::S, at, bytes, false, bytes);
    std::memcpy(value, &core->ub[at.address], bytes);
    const bool known = AllKnown(&core->shadow[at.address], bytes);
    if (machine.sampling.on) {
        PassToScalarCode(value, bytes, known && !IsStale(at.address, at.address + bytes));
    } else if (!known) {
        Complain(
            "uninitialised", site, "GetValue reads a value that comes from padding or from memory that nothing wrote");
    }
}

void StoreLocal(Local at, const void* value, int bytes, Site site)
{
    const Call call{"SetValue", site};
    Issue(call);
    if (core->isCube && MemoryOf(at) == Memory::UB) {
        return;
    }
    CountScalarAccess();
    UseUb(call, "element", Pipe::S, at, bytes, true, bytes);
    std::memcpy(&core->ub[at.address], value, bytes);
    std::memset(&core->shadow[at.address], KNOWN, bytes);
}

} // namespace opgen_model
