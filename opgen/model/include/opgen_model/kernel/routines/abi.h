// What the headers of the library routines call in the runtime. A null `scratch` stands for the unallocated UB.
#pragma once

#include "../vector_abi.h"

namespace opgen_model::routine {

void MapLanes(Call call, Op op, Operand dst, Operand a, const Operand* b, const void* scalar, const Local* scratch,
    int64_t count, bool reuse);
void Broadcast(Call call, Operand dst, Operand src, const uint32_t* dstShape, const uint32_t* srcShape, int rank,
    int axis, const Local* scratch);

} // namespace opgen_model::routine

// Most routines come in two forms, of which one takes its scratch space. FORM gets the space as the runtime wants it,
// and then the parameter with its comma.
#define OPGEN_BOTH_FORMS(FORM) \
    FORM(nullptr, ) \
    FORM(&scratch.at, const LocalTensor<uint8_t>& scratch, )
#define OPGEN_TENSOR const LocalTensor<T>&
