// Takes the raw pointers of intrinsics back to buffers, so that they get the checks of the calls on tensors.
#include <algorithm>

#include "../kernel/lanes.h"
#include "opgen_model/kernel/raw_abi.h"
#include "opgen_model/kernel/vector_abi.h"

namespace opgen_model::intrinsics {

namespace {

struct Atomics {
    Fold fold = Fold::SUM;
};

struct Addresses {
    uint64_t words[8 * 8] = {};
};

} // namespace

// A bare number is an address too: in the UB that is set aside for scratch, or anywhere if there is no TPipe.
Local PlaceAt(uint64_t address, Site site)
{
    if (core->isCube) {
        return {};
    }
    RequireModelled({"an intrinsic", site}, Type::F32, {Type::F32});
    const int64_t offset = static_cast<uint32_t>(address);
    const bool isScratch = offset >= machine.chip.ubSafeBytes;
    const auto holds = [offset](const Buffer& b) { return !b.retired && b.begin <= offset && offset < b.end; };
    if ((isScratch || core->allocated == 0) && offset < machine.chip.ubBytes &&
        std::none_of(core->buffers.begin(), core->buffers.end(), holds)) {
        const int64_t begin = offset / BLOCK * BLOCK;
        const int64_t end = isScratch ? machine.chip.ubBytes : machine.chip.ubSafeBytes;
        if (isScratch) {
            AddBuffer(Position::VECCALC, -1, begin, end - begin, site);
        } else {
            PlaceTensor(Position::VECCALC, begin, end - begin, site);
        }
    }
    return LocateLocal(address, site);
}

void CopyIn(Call call, const void* dst, const void* src, Type type, Transfer transfer)
{
    if (!core->isCube) {
        CopyToLocal(call, At(dst, call.site), Locate(src), type, transfer);
    }
}

void CopyOut(Call call, const void* dst, const void* src, Type type, Transfer transfer)
{
    if (!core->isCube) {
        CopyToGlobal(call, Locate(dst), At(src, call.site), core->atomic ? core->atomicType : type, transfer);
    }
}

uint64_t* AddressRegister(int number, int count, Site site)
{
    RequireRange({"an intrinsic", site}, "address register", number, 0, 8 - count / 8);
    return CoreState<Addresses>().words + 8 * number;
}

void SetAtomicFold(Fold fold) { core->atomicFold = CoreState<Atomics>().fold = fold; }

void SetAtomicType(Type type, Site site) { SetAtomic({"SetAtomicAdd", site}, CoreState<Atomics>().fold, type); }

void Compact(Call call, Local dst, Operand src, int64_t pattern, Operand bits, int64_t repeat)
{
    const bool counted = core->counterMode;
    const uint64_t low = core->mask[0], high = core->mask[1];
    CompactLanes(call, dst, src, pattern, bits, counted, counted ? low : 0, repeat);
    core->counterMode = counted;
    SetMaskRegister(high, low);
}

} // namespace opgen_model::intrinsics
