// The state of the modelled chip. Calls run at once and in program order; what the real pipes would do
// concurrently is judged afterwards from clocks, in sync.cpp.
#pragma once

#include <array>
#include <functional>
#include <iosfwd>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "../report.h"
#include "cover.h"
#include "opgen_model/kernel/abi.h"
#include "range_map.h"
#include "steps.h"

namespace opgen_model {

constexpr int64_t BLOCK = 32;
constexpr int64_t REPEAT = 256;
constexpr int64_t CACHE_LINE = 64;
constexpr int PIPES = 7;
constexpr int MEMORIES = static_cast<int>(Memory::MAX);
constexpr int MAX_EVENTS = 8;
constexpr uint8_t GARBAGE = 0xCD; // what memory holds before anything writes it
// Every byte of UB and of writable GM has a shadow byte, with a set bit for each bit that holds a real value.
constexpr uint8_t KNOWN = 0xFF;
constexpr uint8_t POISON = 0;

using Long = long long; // for printf
constexpr int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t RoundUp(int64_t a, int64_t b) { return CeilDiv(a, b) * b; }

// For each pipe, the number of its latest call that is known to have finished.
using Clock = std::array<uint64_t, PIPES>;

struct Access {
    uint64_t number;
    Call call;
    bool interlocked; // two such accesses need no flag between them
};

struct History {
    RangeMap<Access> reads[PIPES];
    RangeMap<Access> writes[PIPES];
    Clock latest{};
};

struct Event {
    bool reserved = false;
    bool set = false;
    Clock clock{};
    Site site{};
    bool setAgain = false;
    int64_t mark = -1; // in a timed launch
};

struct Buffer {
    enum State { STATIC, FREE, ALLOCATED, QUEUED, DEQUEUED } state;
    int64_t begin, end;
    Position position;
    int queue;
    Site site; // its InitBuffer
    Site changed{}; // the call that gave it its state
    uint32_t lease = 0;
    int32_t tile = 0; // its place among all that its queue has given out
    int event = -1;
    Route signal{}; // the flag that `event` is an id of, from the pipe that sets it to the one that waits
    int pool = -1;
    int32_t userTag = -1;
    bool cut = false; // short, where its memory ends
    bool placed = false; // at an address of the kernel's choice
    bool retired = false;
    int64_t staleBegin = INT64_MAX, staleEnd = 0; // what skipped calls would have written
    struct Written { // by calls that scalar code has not waited for, in a timed launch
        Pipe pipe;
        uint64_t call;
        int64_t begin, end;
    } written{};
};

struct Queue {
    Pipe producer, consumer;
    int depth;
    std::vector<int> buffers;
    std::vector<int> waiting;
    size_t next = 0;
    int32_t taken = 0; // by AllocTensor
    int64_t freed[2] = {-1, -1}; // in a timed launch, the marks of the last FreeTensor and of the one before
};

struct GmTouch {
    int64_t begin, end, core;
    Call call;
    bool write, atomic;
    Pipe pipe;
    uint64_t number; // among the calls of its core
};

// How one core has been reading or writing one tensor of a sampled launch.
struct Walk {
    int64_t offset = 0, step = 0;
    int64_t nextLandmark = 1; // in units of 2^31 bytes
    bool sawEnd = false;
    int wraps = 0;
    int64_t landing = 0; // of the last wrap
};

// A vector call's write to bytes that a copy out may still be reading. It does no harm if it leaves them as they were.
struct Overwrite {
    Site site;
    std::string message;
    int64_t begin;
    std::vector<uint8_t> before;
};

// The shadow that a queue's only buffer had before AllocTensor, until something touches the buffer.
struct Leftover {
    int64_t begin;
    std::vector<uint8_t> shadow;
    uint64_t written = 0; // the call that first wrote to it
};

// How much of one memory is in use, in bytes from its start.
struct Usage {
    int64_t allocated = 0; // by the TPipe
    int64_t reached = 0; // by any tensor so far, with or without a TPipe
    int allocators = 0;
};

// All memories of a core lie in one space, which starts with UB at a multiple of 2^32.
struct ReturnSpace {
    void operator()(uint8_t* space) const;
};
using Space = std::unique_ptr<uint8_t[], ReturnSpace>;
Space TakeSpace();

struct Core {
    int64_t index = 0; // among all cores of the launch: the vector cores, then the cube cores
    int64_t block = 0, subBlock = 0; // a block of a mixed kernel is a cube core with its vector cores
    bool isCube = false;
    std::map<const void*, std::shared_ptr<void>> states; // see CoreState
    Space ub = TakeSpace(), shadow = TakeSpace();

    bool pipeOpen = false;
    int pipes = 0;
    const void* allocatingPipe = nullptr;
    Site pipeSite{};
    Usage usage[MEMORIES];
    int64_t& allocated = usage[static_cast<int>(Memory::UB)].allocated;
    int64_t placed = 0; // the UB that tensors without a TPipe reach
    int64_t sharedBytes = 0; // what TSCM queues take from the top of L1
    std::vector<Buffer> buffers;
    std::vector<Queue> queues;
    std::map<Position, int64_t> queueBuffers;

    uint64_t calls = 0;
    Call latest{};
    int32_t tiles[PIPES] = {}; // that of the queue buffer that each pipe took last
    int64_t syncAlls = 0;
    Clock finished[PIPES] = {};
    Event events[PIPES][PIPES][MAX_EVENTS];
    History ubHistory, gmHistory;
    std::vector<Overwrite> overwrites; // of the latest call
    std::vector<Leftover> leftovers;
    std::vector<GmTouch> gmTouches; // since the last SyncAll
    std::map<int64_t, uint64_t> cachedLines; // line -> when it was fetched

    bool atomic = false;
    Fold atomicFold = Fold::SUM;
    Type atomicType = Type::F32;
    Site atomicSite{};
    bool padSet = false; // by SetPadValue
    uint64_t padValue = 0;
    bool counterMode = false;
    Site counterSite{};
    uint64_t mask[2] = {~uint64_t{0}, ~uint64_t{0}};
    Site emptiedMask{}; // the GatherMask that left it at zero, until something sets it again

    // In a sampled launch.
    bool watched = false; // it wakes for some tiles
    bool asleep = false, hasSlept = false, rawPointer = false;
    int64_t window = 0; // the bytes of GM traffic that it has yet to stay awake for
    uint64_t pacedCalls = 0;
    std::vector<std::array<Walk, 2>> walks; // by region: its reads and its writes
};

struct GmWrite {
    Site site;
    int64_t core;
    uint64_t time;
    bool scalar;
};

// One kernel argument.
struct Member {
    uint8_t* data;
    std::vector<uint64_t> dims;
};

struct Bursts {
    int64_t offset, count, length, gap;
    int64_t End() const { return offset + count * (length + gap) - gap; }
};

// Along a dim of `size`, the data repeats after `period`. The innermost dim counts bytes.
struct Period {
    int64_t size, period;
};

struct Use {
    Cover cover; // with the gaps between the bursts of a copy
    int64_t bytes = 0;
};

struct Sparse {
    std::vector<Period> periods;
    std::vector<uint8_t> pattern; // one period of an input
    Use read, written;
    int64_t pitch = 0; // of the rows that `columns` is for, or 0 if it is out of date
    Cover columns; // in which some row has computed bytes
};

struct Region {
    enum Role { INPUT, OUTPUT, IN_PLACE, SHAPES, WORKSPACE, TILING } role;
    std::string name, path;
    Type type;
    int64_t bytes;
    uint8_t* data = nullptr; // as the kernel has it
    uint8_t* store =
        nullptr; // where the bytes are. Only a sparse region has them elsewhere, out of a raw pointer's reach
    std::unique_ptr<Sparse> sparse;
    uint8_t* shadow = nullptr; // null where every byte is known
    bool blank = false; // it holds no value so far, in a launch that is only timed
    RangeMap<GmWrite> writes;
    std::vector<Member> members; // of a list, whose table this region holds
    int64_t shapeSlot = -1; // of an output whose shape the kernel reports
    int64_t spareBytes = 0; // what that shape leaves unused
};

struct Chip {
    std::string name;
    int64_t cores = 0, ubBytes = 0, ubSafeBytes = 0, eventIds = 0;
    std::set<std::string> traits;
    std::map<std::string, uint32_t, std::less<>> apiTypes; // API -> a bit for each Type
    std::map<std::pair<Type, Type>, uint32_t> castModes; // (from, to) -> a bit for each Rounding
    bool Has(const char* trait) const { return traits.count(trait) != 0; }
};

struct Counts {
    int64_t gmRead = 0, gmWritten = 0, copies = 0, vectorCalls = 0, scalarAccesses = 0, ubBytes = 0;
    int64_t gmBursts = 0, syncAlls = 0;
    std::vector<int64_t> coreBytes;
};

struct Sampling {
    bool on = false;
    double calls = 0, bytes = 0; // the calls that the launch may make while it moves so many bytes
    int filler = -1; // the byte that scalar code gets for an unknown one. Without it, it gets what was there before
    bool fillsKnown = false; // it gets the filler for every byte
    std::vector<int64_t> cores; // those that run, in order
};

struct Machine {
    Sampling sampling;
    Chip chip;
    std::function<void()> entry; // what each core runs
    bool keepGoing = false;
    bool tracesOrigins = false;
    bool timed = false; // its steps are recorded for the clock
    bool timeOnly = false; // and it computes only what follows from the values that it is given
    int supposedBuffers = 0; // if 1 or 2, the launch is timed as if each queue had so many
    int64_t complaints = 0;
    int64_t blockDim = 0;
    uint64_t tilingKey = 0;
    std::string kernelType;
    int64_t workspaceRequest = 0;
    uint64_t orderSeed = 0;
    double seconds = 0;
    std::vector<Region> regions;
    std::vector<uint8_t*> arguments;
    Counts counts;
    std::map<int64_t, Call> blindReads; // by core: its first vector call on a source that has no value at all
};

extern Machine machine;
extern Core* core; // the one that is running

// The running core's own T, for state that only one part of the runtime knows of.
template <typename T>
T& CoreState()
{
    static const char key = 0;
    std::shared_ptr<void>& state = core->states[&key];
    if (state == nullptr) {
        state = std::make_shared<T>();
    }
    return *static_cast<T*>(state.get());
}

// chip.cpp
// Takes a line of `describe_chip` in opgen/model/job.py, and ignores any other.
void ReadChipLine(const std::string& key, std::istream& line);

// faults.cpp
[[noreturn]] void Fault(const char* kind, Site site, const std::string& message);
// A fault after which the run can go on, as it does under --keep-going.
void Complain(const char* kind, Site site, const std::string& message);
[[noreturn]] void NotModelled(Site site, const std::string& what);
// For a call that the model has for A2 and A3 alone.
void RequireModelled(Call call, Type type, std::initializer_list<Type> types);
void Warn(const char* kind, Site site, const std::string& message);
std::string Where(Site site);
std::string LibraryCallers(Site site); // the stack of a call in a folder named lib, whose own line says little
void RequireApi(Call call, Type type);
void RequireRange(Call call, const char* what, int64_t value, int64_t least, int64_t most);
bool SkipEmpty(Call call, int64_t count);

// sync.cpp
const char* Name(Pipe pipe);
void Issue(Call call);
bool HasPipe(Pipe pipe); // on the running core
// The addresses may be those of any memory of the core.
void TouchUb(Call call, Pipe pipe, int64_t begin, int64_t end, bool write, bool interlocked = false);
void TouchOwnGm(Call call, Pipe pipe, int64_t begin, int64_t end, bool write, bool atomic);
void CheckEventsAtExit();

// buffers.cpp
const char* Name(Memory memory);
int64_t Base(Memory memory);
int64_t Capacity(Memory memory);
inline Usage& UsageOf(Memory memory) { return core->usage[static_cast<int>(memory)]; }
// A buffer of `bytes` takes the memory up to `end`, from its start. What no tensor had reached before holds no value.
// Going past the end of UB is only a warning for a buffer that `mayBeUnused`.
void Reach(Memory memory, int64_t bytes, int64_t end, Site site, bool mayBeUnused = false);
int AddBuffer(Position position, int queue, int64_t address, int64_t bytes, Site site);
void ReportOldLease(Call call, const std::string& what, const Buffer& buffer, Local at);
const Buffer& ResolveIn(Call call, const char* role, Memory memory, Local at, int64_t alignment = BLOCK);
const Buffer& Resolve(Call call, const char* role, Local at, int64_t alignment = BLOCK); // in UB
void RequireInside(Call call, const char* role, const Buffer& buffer, int64_t begin, int64_t end);
// Resolves, bounds and records an access to the `bytes` at `at`.
void UseUb(Call call, const char* role, Pipe pipe, Local at, int64_t bytes, bool write, int64_t alignment = BLOCK);
void UseLocal(Call call, const char* role, Pipe pipe, Memory memory, Local at, int64_t bytes, bool write,
    int64_t alignment = BLOCK);
void RequireReservedScratch(Call call);
void RequireApart(Call call, const char* what, int64_t a, int64_t aBytes, int64_t b, int64_t bBytes);
bool AllKnown(const uint8_t* shadow, int64_t bytes);

// queues.cpp
int AddQueue(Position from, Position to, int depth);
Queue& FindQueue(int id, Call call);
void Await(Buffer& buffer, Site site);
void TouchLeftovers(Call call, int64_t begin, int64_t end, bool write);
Local TakeFromQueue(Queue& queue, size_t place, const Route* route, Site site);

// copies.cpp
// Takes each copy between the memories of a core but UB to UB. The cube part sets it, if it is linked.
extern void (*copyForCube)(Call call, Local dst, Local src, Type type, Transfer transfer);

// global_memory.cpp
void MapRegion(Region& region);
void Transport(const std::string& path, uint8_t* data, int64_t bytes, bool save);
void ReadGm(const Region& region, int64_t offset, int64_t bytes, uint8_t* data, uint8_t* shadow);
Region& BoundGm(Call call, Global at, int64_t bytes, bool write);
void TouchGm(Call call, Pipe pipe, Region& region, int64_t offset, int64_t bytes, bool write);
void PublishGmTouches();
void ForgetGmTouches();
void EndLaunch(); // which writes the caches back
void CheckOutputs();

// sparse_memory.cpp
void ReadSparse(const Region& region, int64_t offset, int64_t bytes, uint8_t* data, uint8_t* shadow);
void ForgetWritten(Region& region, Bursts bursts);
void SaveKnownElements(const Region& region);
std::string DescribeUses();

// sampling.cpp
void BeginSampledCore();
void RecordGm(Call call, Region& region, Bursts bursts, bool write);
// Records a copy between GM and UB, wakes the core or sends it to sleep, and tells whether the copy is left out.
bool SkipsCopy(Call call, Global at, Local tile, const Transfer& transfer, bool write);
void SkipVectorCall(Call call, const Operand& dst, const Extent& extent);
void MarkStale(Local at, int64_t bytes);
bool IsStale(int64_t begin, int64_t end);
// Scalar code cannot go on without a value, so it gets a guess for one that is not known.
void PassToScalarCode(void* value, int bytes, bool known);
void CountSyncAll();
void NoteRawPointer();
void ReportSampling();

// origins.cpp
void TraceLocal(Call call, int64_t begin, int64_t end, bool write);
void TraceStore(Call call, Region& region, int64_t offset, int64_t bytes, bool atomic);
void ReportOrigins();

// shapes.cpp
void MapList(Region& list);
void ReadReportedShapes();

// cores.cpp
void RunCores();
std::string DescribeCounts(); // as a member of a JSON object

} // namespace opgen_model
