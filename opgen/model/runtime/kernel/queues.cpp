// The TPipe, and the life of the buffers of its queues.
#include <algorithm>
#include <cstring>
#include <utility>

#include "recording.h"

namespace opgen_model {

namespace {

constexpr int MAX_BUFFERS = 64;
constexpr int64_t L1_MESSAGE_BYTES = 128; // at the very top, above the TSCM queues

void Poison(const Buffer& buffer) { std::memset(&core->shadow[buffer.begin], POISON, buffer.end - buffer.begin); }

Local View(int id) { return {id, core->buffers[id].lease, core->buffers[id].begin, core->buffers[id].end}; }

int Reserve(Position position, int queue, int64_t bytes, Site site)
{
    Issue({"InitBuffer", site});
    Record({"InitBuffer", site}, Action::QUEUE, Pipe::S);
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
    Reach(memory, bytes, shares ? allocated + core->sharedBytes + L1_MESSAGE_BYTES : allocated, site,
        queue < 0 && bytes <= Capacity(memory));
    const int id = AddBuffer(position, queue, address, rounded, site);
    const Buffer& buffer = core->buffers[id];
    std::memset(&core->ub[buffer.begin], GARBAGE, buffer.end - buffer.begin);
    Poison(buffer);
    return id;
}

void DropLeftover(const Buffer& buffer)
{
    auto& all = core->leftovers;
    all.erase(std::remove_if(all.begin(), all.end(), [&](const Leftover& kept) { return kept.begin == buffer.begin; }),
        all.end());
}

Buffer& HeldBuffer(int queue, Local tensor, Call call)
{
    if (tensor.buffer < 0 || core->buffers[tensor.buffer].queue != queue) {
        // The toolkit keeps the flag with the buffer, so any queue can pass any buffer on.
        (tensor.buffer < 0 ? Fault : Complain)(
            "queue", call.site, Format("%s of a tensor that this queue did not give out", call.api));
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

Event& FlagOf(const Buffer& buffer)
{
    return core
        ->events[static_cast<int>(buffer.signal.producer)][static_cast<int>(buffer.signal.consumer)][buffer.event];
}

// Records the wait that AllocTensor would make with another number of buffers, in place of its own.
void SupposeBuffers(const Queue& queue, const Buffer& buffer, Site site)
{
    if (buffer.event >= 0) {
        FlagOf(buffer).mark = -1;
    }
    RecordWait(site, queue.producer, queue.freed[machine.supposedBuffers - 1]);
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
    for (auto& flags : core->events) {
        for (auto& ids : flags) {
            for (Event& event : ids) {
                event.reserved = false;
            }
        }
    }
    core->leftovers.clear();
    core->sharedBytes = 0;
    core->allocatingPipe = nullptr;
    core->queueBuffers.clear();
}

} // namespace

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
    Record(call, Action::QUEUE, Pipe::S);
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

// It waits for what FreeTensor signalled, and drains nothing else.
void ResetPipe(Site site)
{
    Issue({"TPipe::Reset", site});
    RetireBuffers();
    ResetModes();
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
            if (machine.supposedBuffers != 0) {
                SupposeBuffers(queue, buffer, site);
            }
            Await(buffer, site);
            buffer.tile = core->tiles[static_cast<int>(queue.producer)] = queue.taken++;
            buffer.state = Buffer::ALLOCATED;
            buffer.changed = site;
            if (queue.buffers.size() == 1 && buffer.lease > 0 && !machine.sampling.on && !machine.timeOnly) {
                core->leftovers.push_back({buffer.begin, {&core->shadow[buffer.begin], &core->shadow[buffer.end]}});
            }
            if (!machine.timeOnly) {
                core->asleep ? MarkStale(View(candidate), buffer.end - buffer.begin) : Poison(buffer);
            }
            return View(candidate);
        }
    }
    Fault("queue", site,
        queue.buffers.size() == 1 ? "AllocTensor spins for ever: FreeTensor has not given back the queue's only buffer"
                                  : Format("AllocTensor spins for ever: none of the queue's %zu buffers has been freed",
                                        queue.buffers.size()));
}

// A kernel that reads a buffer before it writes to it counts on what it left there.
void TouchLeftovers(Call call, int64_t begin, int64_t end, bool write)
{
    for (auto kept = core->leftovers.begin(); kept != core->leftovers.end();) {
        const bool touched = begin < kept->begin + static_cast<int64_t>(kept->shadow.size()) && kept->begin < end;
        if (kept->written != 0 && kept->written != core->calls) {
            kept = core->leftovers.erase(kept);
        } else if (touched && !write) {
            Warn("queue", call.site,
                Format("%s reads what an earlier use left in the buffer that AllocTensor gave", call.api));
            std::copy(kept->shadow.begin(), kept->shadow.end(), &core->shadow[kept->begin]);
            kept = core->leftovers.erase(kept);
        } else {
            kept->written = touched ? core->calls : kept->written;
            ++kept;
        }
    }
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
    core->tiles[static_cast<int>(awaited.consumer)] = buffer.tile;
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
    Queue& queue = FindQueue(id, call);
    Buffer& buffer = HeldBuffer(id, tensor, call);
    if (buffer.queue < 0) { // no AllocTensor will wait for a TBuf's, and its tensors stay valid
        buffer.state = Buffer::STATIC;
        return;
    }
    Signal(buffer, {queue.consumer, queue.producer}, site);
    queue.freed[1] = std::exchange(queue.freed[0], FlagOf(buffer).mark);
    buffer.state = Buffer::FREE;
    buffer.changed = site;
    ++buffer.lease;
    DropLeftover(buffer);
}

int QueuedCount(int id) { return id < 0 ? 0 : static_cast<int>(core->queues[id].waiting.size()); }

int IdleCount(int id)
{
    const auto idle = [&](const Buffer& buffer) { return buffer.queue == id && buffer.state == Buffer::FREE; };
    return static_cast<int>(std::count_if(core->buffers.begin(), core->buffers.end(), idle));
}

} // namespace opgen_model
