// Which bytes a vector call covers, given its mask, repeats and strides.
#pragma once

#include <vector>

#include "machine.h"
#include "numbers.h"
#include "opgen_model/kernel/vector_abi.h"

namespace opgen_model {

// Lanes [first, first + count) of one repeat, which lie side by side in every operand.
struct Run {
    int64_t repeat, first, count;
};

class Lanes {
public:
    // What a count covers. It is one long run, or cut into repeats; Copy alone takes it anew in each repeat.
    enum Count { ONE_RUN, BY_REPEAT, IN_EACH_REPEAT };
    // The widest operand sets the lanes of a repeat.
    Lanes(Call call, Extent extent, std::initializer_list<const Operand*> operands, int64_t maxRepeat = 255,
        Count counting = ONE_RUN);

    bool Empty() const { return runs.empty(); }
    int64_t Address(const Operand& operand, int64_t repeat, int64_t lane) const;
    int64_t Address(const Operand& operand, const Run& run) const { return Address(operand, run.repeat, run.first); }
    // The run's place among all lanes of the call, masked or not, as bit masks count them.
    int64_t Position(const Run& run) const { return run.repeat * perRepeat + run.first; }

    // Checks alignment and bounds, and records the access.
    void Use(const char* role, const Operand& operand, bool write) const;
    // The general rule: within a repeat, the same bytes or none; and no repeat reads what an earlier one wrote.
    void CheckOverlap(const Operand& dst, const Operand& src, bool mayAccumulate) const;
    void RequireApart(const char* what, const Operand& operand, int64_t begin, int64_t bytes) const;
    void RequireStrides(const Operand& operand, bool write, int64_t maxBlockStride, int64_t maxRepeatStride) const;

    std::vector<Run> runs;
    int64_t perRepeat = 0;
    int64_t repeats = 0;

private:
    void AddRepeat(int64_t repeat, const uint64_t* mask, int64_t piece);
    std::pair<int64_t, int64_t> Hull(const Operand& operand) const;

    Call call_;
    bool dense_ = false; // the count form, which has no strides
};

// Gives each of `count` elements the value POISON where the matching source element is not fully known.
void Taint(uint8_t* shadow, int64_t size, const uint8_t* source, int64_t sourceSize, int64_t count);
void BeginVectorCall(Call call, Type type);
// Puts the mask register and its mode as a call of this extent leaves them.
void LeaveMask(const Extent& extent);

// What a vector call reads, beside its lanes' own sources, and what it writes.
struct Flow {
    std::initializer_list<const Operand*> sources; // at most two; null for one that is absent
    std::initializer_list<Local> tables = {};
    int64_t resultBytes = -1; // for each repeat, where the destination has no lanes of its own
    bool countsEachRepeat = false;
};
// skipping.cpp. Records the call for the clock, and tells whether it is left out: on a cube core, for which the toolkit
// compiles none, on a sleeping one, or where only the time counts and a source has no values.
bool Skips(Call call, const Operand& dst, const Extent& extent, const Flow& flow);
// For a call on so many elements that writes so many bytes, and leaves the mask alone.
bool Skips(Call call, Local dst, Type type, int64_t elements, int64_t bytes);

// For what the manual forbids and shipped code does, as it works.
void WarnOfOverlap(Call call, const char* what);

// A value that scalar code can fetch after a call, as raw bits.
struct Reading {
    uint64_t bits = 0;
    bool known = false;
};

// The vector unit's registers, beside its mask.
struct Registers {
    uint8_t compared[16] = {}, comparedShadow[16] = {}; // what Select goes by
    Reading sum, extreme, kept;
    bool saturatesFloats = false, saturatesCasts = true;
};
Registers& VectorRegisters();

// While it lives, half results saturate if the running core has asked for that.
class CoreSaturation {
public:
    CoreSaturation() : before_(saturateHalf) { saturateHalf |= VectorRegisters().saturatesFloats; }
    ~CoreSaturation() { saturateHalf = before_; }

private:
    bool before_;
};

// conditions.cpp. `bits` and `shadow` have a bit for each lane, and Select takes the positions modulo `wrap` + 1.
void CompareInto(Call call, const Lanes& lanes, uint8_t* bits, uint8_t* shadow, const Operand& a, const Operand* b,
    const void* scalar, Relation relation);
void SelectBy(const Lanes& lanes, const Operand& dst, const uint8_t* bits, const uint8_t* shadow, int64_t wrap,
    const Operand& a, const Operand* b, const void* scalar);
void SelectByTensor(Call call, const Lanes& lanes, const Operand& dst, Local bits, const Operand& a, const Operand* b,
    const void* scalar);

} // namespace opgen_model
