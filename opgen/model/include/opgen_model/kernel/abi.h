// What the kernel headers call in the runtime. Integers are 64 bits wide here, so that the runtime sees a value
// before the device's narrower parameter would have wrapped it.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace AscendC {

// clang-format off
enum class TPosition : uint8_t {
    GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM, C2PIPE2GM,
    C2PIPE2LOCAL, MAX
};
// clang-format on
enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

constexpr Hardware GetPhyType(TPosition position)
{
    switch (position) {
        case TPosition::GM:
        case TPosition::CO2: return Hardware::GM;
        case TPosition::A1:
        case TPosition::B1:
        case TPosition::C1:
        case TPosition::SPM:
        case TPosition::TSCM: return Hardware::L1;
        case TPosition::A2: return Hardware::L0A;
        case TPosition::B2: return Hardware::L0B;
        case TPosition::CO1: return Hardware::L0C;
        case TPosition::C2: return Hardware::BIAS;
        case TPosition::C2PIPE2GM: return Hardware::FIXBUF;
        default: return Hardware::UB;
    }
}

} // namespace AscendC

namespace opgen_model {

struct Site {
    const char* file;
    int line;
    static Site Here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) { return {file, line}; }
};
#define OPGEN_SITE ::opgen_model::Site site = ::opgen_model::Site::Here()

enum class Type { I8, U8, I16, U16, I32, U32, I64, U64, F16, BF16, F32, F64, BOOL, I4 };
enum class Pipe { S, V, MTE2, MTE3, M, MTE1, FIX };
using Position = AscendC::TPosition;
using Memory = AscendC::Hardware;
enum class Rounding { NONE, RINT, FLOOR, CEIL, ROUND, TRUNC, ODD };
enum class Relation { LT, GT, EQ, LE, GE, NE };
enum class Fold { SUM, MAX, MIN };
enum class Order { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

// A place in one of the memories of a core. `lease` tells one use of a queue buffer from the next.
struct Local {
    int buffer = -1;
    uint32_t lease = 0;
    int64_t address = 0;
    int64_t end = 0;
};

// A place in GM, with the kernel argument that it was derived from.
struct Global {
    int region = -1;
    uint8_t* address = nullptr;
    bool readsPastL2 = false, writesPastL2 = false;
};

struct Operand {
    Local at;
    Type type = Type::U8;
    int64_t blockStride = 1;
    int64_t repeatStride = 8;
};

// The lanes that a vector call covers: the first `count`, or a mask applied to each of `repeat` repeats.
struct Extent {
    enum Form { COUNT, LEADING, BITS, REGISTER } form;
    int64_t count;
    uint64_t bits[2];
    int64_t repeat;
    bool keepsRegister = false; // the call neither sets the mask register nor restores it
};

inline Extent First(int64_t count) { return {Extent::COUNT, count, {0, 0}, 0}; }

constexpr int64_t WHOLE_SOURCE = INT64_MIN; // the count of a library call that gives none

struct Call {
    const char* api;
    Site site;
};

// Lengths and gaps in bytes. `pad` is null where the filler is arbitrary.
struct Transfer {
    enum Form { COUNT, BLOCKS, PADDED, PADDED_16_BIT } form;
    int64_t bursts, length, gmGap, ubGap, left, right;
    const void* pad;
};

// The pipe that fills the buffers of a queue, and the one that empties them.
struct Route {
    Pipe producer, consumer;
};

uint16_t ToHalfBits(double value);
float FromHalfBits(uint16_t bits);
uint16_t ToBfloatBits(float value);

// Cores
int64_t BlockIndex();
int64_t BlockCount();
uint64_t TilingKey();
void LoadTiling(void* to, size_t bytes, const uint8_t* from, Site site);
void SyncCoresSoftly(Global flags, Local work, int64_t cores, Site site);
[[noreturn]] void NotModelled(Site site, const char* what);
void FailAssertion(const char* condition, Site site);

// Tensor lists
uint32_t ListSize(const void* table, Site site);
void* ListMember(const void* table, uint32_t index, Site site);
uint64_t ListShape(const void* table, uint32_t index, uint64_t* dims, Site site);

// Buffers and queues
void OpenPipe(Site site);
void ResetPipe(Site site);
void ClosePipe(const void* pipe = nullptr, bool drain = true); // null closes all
void AllocateFrom(const void* pipe, Site site);
int InitQueue(Position from, Position to, int depth, int64_t buffers, int64_t bytes, Site site);
int InitBuffer(Position position, int64_t bytes, Site site);
Local ViewBuffer(int buffer, int64_t offset, int64_t bytes, Site site);
Local Allocate(int queue, Site site);
Route RouteOf(Position from, Position to);
// A null route stands for the queue's own.
void Enqueue(int queue, Local tensor, const Route* route, Site site);
Local Dequeue(int queue, const Route* route, Site site);
void Release(int queue, Local tensor, Site site);
int QueuedCount(int queue);
int IdleCount(int queue);
Position PositionOf(Local at);
inline Memory MemoryOf(Local at) { return GetPhyType(PositionOf(at)); }

namespace memory {
// `address` counts from the start of the position's memory.
Local PlaceTensor(Position position, int64_t address, int64_t bytes, Site site);
void CountAllocators(Memory memory, int change, Site site);
// For a tensor whose fields the kernel sets by hand. It may reach to the end of its memory.
Local Relocate(Local at, Position position, int64_t address);
int64_t ChipAddress(Local at);
Local PopStack(Site site);
// In UB it is a pointer whose low 32 bits are the chip's address. Elsewhere it is the chip's address alone.
uint64_t RawAddress(Local at);
Local LocateLocal(uint64_t address, Site site);
int32_t& UserTag(Local at, Site site);
void DequeueInPlace(int queue, Local tensor, Site site);
void AwaitFreedBuffers(int queue, Site site);
// A pool comes from the TPipe, from a parent pool, or lies over a shared one.
int OpenPool(const int* parent, const int* shared, Position position, int64_t bytes, int mostBuffers, Site site);
void ResetPool(int pool, Site site);
int64_t PoolStart(int pool);
int InitPoolQueue(int pool, Position from, Position to, int depth, int64_t buffers, int64_t bytes, Site site);
int InitPoolBuffer(int pool, Position position, int64_t bytes, Site site);
int OpenEmptyQueue(Position from, Position to, int depth);
// `pool` and `queue` are -1 for none.
int PlaceBuffer(int pool, int queue, Position position, int64_t address, int64_t bytes, Site site);
void SetSpillSpace(Global space, int64_t bytes);
} // namespace memory
using memory::LocateLocal;
using memory::PlaceTensor;
using memory::PopStack;

// Synchronisation
void Barrier(Pipe pipe, Site site);
void BarrierAll(Call call = {});
int FindEvent(Pipe from, Pipe to, bool reserve, Site site);
void ReleaseEvent(Pipe from, Pipe to, int id, Site site);
void SetEvent(Pipe from, Pipe to, int id, Site site);
void WaitEvent(Pipe from, Pipe to, int id, Site site);

// Scalar access and copies
Global Locate(const void* address);
// `type` only tells which kind of float the value is, if any.
void LoadLocal(Local at, void* value, int bytes, Type type, Site site);
// Orders the scalar pipe as a load would. Auto-sync does that for `tensor(i)` even where nothing takes the value.
void AwaitLocal(Local at, int bytes, Site site);
void StoreLocal(Local at, const void* value, int bytes, Site site);
void LoadGlobal(Global at, void* value, int bytes, Type type, Site site);
void StoreGlobal(Global at, const void* value, int bytes, Site site);
void FlushCache(Global at, bool whole);
namespace polling {
void Refresh(Global at, bool whole, Site site); // FlushCache, for a kernel that may be polling the line
}
void CopyToLocal(Call call, Local dst, Global src, Type type, Transfer transfer);
void CopyToGlobal(Call call, Global dst, Local src, Type type, Transfer transfer);
void CopyWithinLocal(Call call, Local dst, Local src, Type type, Transfer transfer);
void SetAtomic(Call call, Fold fold, Type type);
void ClearAtomic();

} // namespace opgen_model
