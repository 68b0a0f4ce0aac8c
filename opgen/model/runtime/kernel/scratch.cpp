// The scratch space of library routines.
#include <algorithm>
#include <cstring>

#include "lanes.h"
#include "opgen_model/routines.h"

namespace opgen_model {

namespace {

constexpr int64_t MESSAGE_BYTES = 128; // the very top of UB on A2 and A3, which routines leave alone

int64_t RepeatsOf(Op op, bool isHalf)
{
#define OPGEN_CASE(Name, name, ofFloat, ofHalf, ...) \
    case Op::name: return isHalf ? ofHalf : ofFloat;
    switch (op) {
        OPGEN_ROUTINES(OPGEN_CASE)
        case Op::GELU:
        case Op::FASTER_GELU: return 3;
        case Op::ROUND:
        case Op::LOG2: return isHalf ? 1 : 0;
        case Op::FMOD: return isHalf ? 8 : 1;
        case Op::LN:
        case Op::LOG10:
        case Op::SILU:
        case Op::SWISH: return 0;
        case Op::POWER:
        case Op::SCALAR_TO_POWER: return 1;
        default: return -1;
    }
#undef OPGEN_CASE
}

} // namespace

ScratchNeed ScratchOf(Op op, Type type)
{
    const int64_t repeats = RepeatsOf(op, type == Type::F16);
    if (repeats < 0) { // the clamps keep only a mask there
        return {BLOCK, BLOCK};
    }
    const int64_t stated = REPEAT * (machine.chip.Has("register_routines") ? std::min<int64_t>(repeats, 1) : repeats);
    // Sigmoid goes through its input in pieces as large as whatever space it finds.
    return {op == Op::SIGMOID ? BLOCK : stated, stated};
}

void UseLibraryScratch(
    Call call, const Local* scratch, ScratchNeed need, std::initializer_list<std::pair<Local, int64_t>> operands)
{
    if (need.stated == 0) {
        return;
    }
    int64_t bytes = machine.chip.ubBytes - (machine.chip.Has("message_slot") ? MESSAGE_BYTES : 0) - core->allocated;
    if (scratch != nullptr) {
        bytes = std::max(need.least, scratch->end - scratch->address);
        UseUb(call, "scratch space", Pipe::V, *scratch, bytes, true);
        for (const auto& [operand, operandBytes] : operands) {
            RequireApart(call, "scratch space and an operand", scratch->address, bytes, operand.address, operandBytes);
        }
        std::memset(&core->shadow[scratch->address], POISON, bytes);
    } else if (!core->pipeOpen) {
        Fault("allocation", call.site,
            Format("%s asks the TPipe for its scratch space, and none is alive: pass the space", call.api));
    } else if (bytes < need.least) {
        Fault("ub-overflow", call.site,
            Format("%s takes its scratch space from unallocated UB, and needs %lld bytes; the kernel's buffers leave "
                   "%lld",
                call.api, Long{need.stated}, Long{std::max<int64_t>(bytes, 0)}));
    }
    if (bytes < need.stated) {
        Warn("ub-overflow", call.site,
            Format("%s has %lld bytes of scratch space, below the manual's least of %lld: it works, in tiny pieces",
                call.api, Long{bytes}, Long{need.stated}));
    }
}

} // namespace opgen_model
