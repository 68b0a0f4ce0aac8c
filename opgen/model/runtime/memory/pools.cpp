// TBufPool, and the rarer calls of a queue.
#include <algorithm>

#include "../kernel/machine.h"

namespace opgen_model::memory {

namespace {

struct Pool {
    Memory memory;
    int64_t start, bytes;
    int mostBuffers;
    int64_t used = 0;
    int buffers = 0;
};
using Pools = std::vector<Pool>;

Pool& FindPool(int id, Call call)
{
    Issue(call);
    if (id < 0) {
        Fault(
            "allocation", call.site, Format("%s on a TBufPool that has no memory: InitBufPool comes first", call.api));
    }
    return CoreState<Pools>()[id];
}

// Gives the address of the next `bytes` of a pool.
int64_t Carve(int id, Position position, int64_t bytes, Call call)
{
    Pool& pool = FindPool(id, call);
    RequireRange(call, "length in bytes", bytes, 1, UINT32_MAX);
    if (GetPhyType(position) != pool.memory) {
        Fault("position", call.site,
            Format("%s: the pool is in %s, not in %s", call.api, Name(pool.memory), Name(GetPhyType(position))));
    }
    const int64_t address = pool.start + pool.used;
    pool.used += RoundUp(bytes, BLOCK);
    if (pool.used > pool.bytes) {
        Complain("ub-overflow", call.site,
            Format("%s of %lld bytes brings a TBufPool to %lld bytes, and it has %lld", call.api, Long{bytes},
                Long{pool.used}, Long{pool.bytes}));
    }
    return address;
}

int CarveBuffer(int id, int queue, Position position, int64_t bytes, Site site)
{
    const int64_t address = Carve(id, position, bytes, {"InitBuffer", site});
    Pool& pool = CoreState<Pools>()[id];
    if (++pool.buffers > pool.mostBuffers) {
        Complain("allocation", site,
            Format(
                "this TBufPool has room for %d buffers: its second template argument says how many", pool.mostBuffers));
    }
    return PlaceBuffer(id, queue, position, address, bytes, site);
}

} // namespace

int OpenPool(const int* parent, const int* shared, Position position, int64_t bytes, int mostBuffers, Site site)
{
    const Call call{"InitBufPool", site};
    RequireRange(call, "length in bytes", bytes, 1, UINT32_MAX);
    Pool pool{GetPhyType(position), 0, RoundUp(bytes, BLOCK), mostBuffers};
    if (shared != nullptr) {
        const Pool& other = FindPool(*shared, call);
        if (other.memory != pool.memory || pool.bytes > other.bytes) {
            Complain("ub-overflow", site,
                Format("InitBufPool: %lld bytes of %s do not fit into the shared pool, which has %lld of %s",
                    Long{pool.bytes}, Name(pool.memory), Long{other.bytes}, Name(other.memory)));
        }
        pool.start = other.start;
        pool.bytes = other.bytes;
    } else if (parent != nullptr) {
        pool.start = Carve(*parent, position, bytes, call);
    } else {
        int64_t& allocated = UsageOf(pool.memory).allocated;
        pool.start = allocated;
        allocated += pool.bytes;
        Reach(pool.memory, bytes, allocated, site);
    }
    CoreState<Pools>().push_back(pool);
    return static_cast<int>(CoreState<Pools>().size()) - 1;
}

// The pool's buffers stay. As in the toolkit, it forgets where it starts: new buffers come from address 0.
void ResetPool(int id, Site site)
{
    if (id < 0) {
        return;
    }
    Pool& pool = CoreState<Pools>()[id];
    for (Buffer& buffer : core->buffers) {
        if (buffer.pool == id && buffer.state == Buffer::FREE) {
            Await(buffer, site);
        }
    }
    pool.start = pool.used = pool.buffers = 0;
}

int64_t PoolStart(int id) { return CoreState<Pools>()[id].start; }

int InitPoolQueue(int pool, Position from, Position to, int depth, int64_t buffers, int64_t bytes, Site site)
{
    RequireRange({"InitBuffer", site}, "number of buffers", buffers, 1, UINT8_MAX);
    const int queue = AddQueue(from, to, depth);
    for (int64_t i = 0; i < buffers; ++i) {
        CarveBuffer(pool, queue, GetPhyType(to) == Memory::GM ? from : to, bytes, site);
    }
    return queue;
}

int InitPoolBuffer(int pool, Position position, int64_t bytes, Site site)
{
    return CarveBuffer(pool, -1, position, bytes, site);
}

int OpenEmptyQueue(Position from, Position to, int depth) { return AddQueue(from, to, depth); }

void DequeueInPlace(int id, Local tensor, Site site)
{
    Queue& queue = FindQueue(id, {"DeQue", site});
    const auto found = std::find(queue.waiting.begin(), queue.waiting.end(), tensor.buffer);
    if (found == queue.waiting.end()) {
        Fault("queue", site, "DeQue hangs: this tensor is not in the queue");
    }
    TakeFromQueue(queue, found - queue.waiting.begin(), nullptr, site);
}

void AwaitFreedBuffers(int id, Site site)
{
    for (const int buffer : FindQueue(id, {"FreeAllEvent", site}).buffers) {
        if (core->buffers[buffer].state == Buffer::FREE) {
            Await(core->buffers[buffer], site);
        }
    }
}

} // namespace opgen_model::memory
