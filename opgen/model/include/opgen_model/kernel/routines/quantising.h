// Quantisation, and the two ways back.
#pragma once

#include "../tensor.h"
#include "abi.h"

namespace AscendC {

// Counts that are known at compile time. Those that are not 0 take the place of the arguments.
struct AscendQuantConfig {
    uint32_t calcCount = 0, offsetCount = 0, scaleCount = 0, workLocalSize = 0;
};
constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG{};

enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

struct DequantParams {
    uint32_t m, n, calCount;
};

struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0, offsetWidth = 0, scaleHeight = 0, scaleWidth = 0;
};

} // namespace AscendC

namespace opgen_model::quantising {

// A scale or an offset: one for the whole tensor, or a tensor of `count`.
struct Factor {
    bool isTensor;
    Operand tensor;
    float scalar;
    int64_t count;
};

template <typename T>
Factor FactorOf(const AscendC::LocalTensor<T>& tensor, int64_t count = WHOLE_SOURCE)
{
    return {true, tensor.Strided(), 0, count};
}

template <typename T>
Factor FactorOf(T scalar)
{
    if constexpr (std::is_same_v<T, bfloat16_t>) {
        return {false, {{}, Type::BF16}, AscendC::ToFloat(scalar), 1};
    } else {
        return {false, {{}, TypeOf<T>()}, static_cast<float>(scalar), 1};
    }
}

struct Job {
    Call call;
    Operand dst, src;
    Factor scale, offset;
    const Local* scratch;
};

void Quant(Job job, int64_t count, const AscendC::AscendQuantConfig& config);
// Without a shape, a row is as long as the scale, and `count` tells how much of the source to take.
void Dequant(const Job& job, const AscendC::DequantParams* shape, int64_t count, AscendC::DeQuantMode mode);
void AntiQuant(const Job& job, int64_t k, bool transposed, const AscendC::AntiQuantShapeInfo& shape,
    const AscendC::ShapeInfo& scaleShape);

} // namespace opgen_model::quantising

namespace AscendC {

#define OPGEN_FACTOR opgen_model::quantising::FactorOf
#define OPGEN_JOB(Name, space, scale, offset) \
    {{#Name, site}, dst.Strided(), src.Strided(), OPGEN_FACTOR scale, OPGEN_FACTOR offset, space}
#define OPGEN_QUANT(space, scale, offset, count, ...) \
    template <typename T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG> \
    void AscendQuant(const LocalTensor<int8_t>& dst, OPGEN_TENSOR src, __VA_ARGS__, OPGEN_SITE) \
    { \
        opgen_model::quantising::Quant(OPGEN_JOB(AscendQuant, space, scale, offset), count, config); \
    }
#define OPGEN_DEQUANT(space, shape, count, ...) \
    template <typename T, typename S, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW> \
    void AscendDequant(OPGEN_TENSOR dst, const LocalTensor<int32_t>& src, __VA_ARGS__, OPGEN_SITE) \
    { \
        opgen_model::quantising::Dequant(OPGEN_JOB(AscendDequant, space, (scale), (0)), shape, count, mode); \
    }
#define OPGEN_ANTIQUANT(space, offset, scaleShape, ...) \
    template <typename S, typename T, bool isTranspose> \
    void AscendAntiQuant(OPGEN_TENSOR dst, const LocalTensor<S>& src, __VA_ARGS__ uint32_t k, \
        const AntiQuantShapeInfo& shape = {}, OPGEN_SITE) \
    { \
        opgen_model::quantising::AntiQuant( \
            OPGEN_JOB(AscendAntiQuant, space, (scale), offset), k, isTranspose, shape, scaleShape); \
    }
#define OPGEN_WHOLE opgen_model::WHOLE_SOURCE
#define OPGEN_FORM(space, ...) \
    OPGEN_QUANT(space, (scale), (offset), count, __VA_ARGS__ float scale, float offset, int64_t count = OPGEN_WHOLE) \
    OPGEN_QUANT(space, (scale), (offset), OPGEN_WHOLE, __VA_ARGS__ OPGEN_TENSOR scale, T offset) \
    OPGEN_QUANT(space, (scale), (offset), OPGEN_WHOLE, __VA_ARGS__ OPGEN_TENSOR scale, OPGEN_TENSOR offset) \
    OPGEN_QUANT(space, (scale, scales), (offset), count, __VA_ARGS__ OPGEN_TENSOR scale, T offset, int64_t scales, \
        int64_t count) \
    OPGEN_QUANT(space, (scale, scales), (offset, offsets), count, __VA_ARGS__ OPGEN_TENSOR scale, OPGEN_TENSOR offset, \
        int64_t scales, int64_t offsets, int64_t count) \
    OPGEN_DEQUANT(space, &shape, 0, const LocalTensor<S>& scale, __VA_ARGS__ DequantParams shape) \
    OPGEN_DEQUANT(space, &shape, 0, S scale, __VA_ARGS__ DequantParams shape) \
    OPGEN_DEQUANT(space, nullptr, count, const LocalTensor<S>& scale, __VA_ARGS__ int64_t count = OPGEN_WHOLE) \
    OPGEN_ANTIQUANT(space, (offset), scale.GetShapeInfo(), OPGEN_TENSOR offset, OPGEN_TENSOR scale, __VA_ARGS__) \
    OPGEN_ANTIQUANT(space, (offset), {}, T offset, T scale, __VA_ARGS__)
OPGEN_BOTH_FORMS(OPGEN_FORM)
OPGEN_ANTIQUANT(&scratch.at, (0), scale.GetShapeInfo(), OPGEN_TENSOR scale, const LocalTensor<uint8_t>& scratch, )
OPGEN_ANTIQUANT(&scratch.at, (0), {}, T scale, const LocalTensor<uint8_t>& scratch, )
#undef OPGEN_FORM
#undef OPGEN_WHOLE
#undef OPGEN_ANTIQUANT
#undef OPGEN_DEQUANT
#undef OPGEN_QUANT
#undef OPGEN_JOB
#undef OPGEN_FACTOR

} // namespace AscendC
