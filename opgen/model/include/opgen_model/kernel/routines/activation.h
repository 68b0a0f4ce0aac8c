// Elementwise routines that no vector call stands behind, and those that fill or filter a tensor.
#pragma once

#include "../tensor.h"
#include "abi.h"

namespace AscendC {

// A mask has a byte or a bit for each element, and its rows are padded where the name says MISALIGN.
constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 1, DROPOUT_MODE_BYTE_ALIGN = 2;
constexpr uint32_t DROPOUT_MODE_BIT_ALIGN = 3, DROPOUT_MODE_BIT_MISALIGN = 4;

struct DropOutShapeInfo {
    uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};

struct SelectWithBytesMaskShapeInfo {
    uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};

} // namespace AscendC

namespace opgen_model::activation {

enum class Function { FASTER_GELU_V2, LGAMMA, DIGAMMA, EXP };
enum class Gate { SWISH, GELU, RELU };

void Apply(Call call, Function function, Operand dst, Operand src, const Local* scratch, int64_t count, bool reuse,
    int terms = 0);
void Glu(Call call, Gate gate, Operand dst, Operand a, Operand b, float beta, const Local* scratch, int64_t count);
void Xor(Call call, Operand dst, Operand a, Operand b, const Local* scratch, int64_t count);
void Axpy(Call call, Operand dst, Operand src, float factor, const Local* scratch, int64_t count);
void Arange(Call call, Operand dst, const void* first, const void* step, int64_t count);
void DropOut(Call call, Operand dst, Operand src, Operand mask, const Local* scratch, float keep,
    const AscendC::DropOutShapeInfo& shape, int64_t mode);
void Select(Call call, Operand dst, Operand src, const void* scalar, bool scalarFirst, Operand mask,
    const Local* scratch, const AscendC::SelectWithBytesMaskShapeInfo& shape, bool reuseMask);

} // namespace opgen_model::activation

namespace AscendC {

#define OPGEN_APPLY(Name, function, space, ...) \
    opgen_model::activation::Apply({#Name, site}, opgen_model::activation::Function::function, dst.Strided(), \
        src.Strided(), space, count, __VA_ARGS__)
#define OPGEN_GLU(Name, gate, beta, space) \
    opgen_model::activation::Glu({#Name, site}, opgen_model::activation::Gate::gate, dst.Strided(), a.Strided(), \
        b.Strided(), beta, space, count)
#define OPGEN_COUNT int64_t count = opgen_model::WHOLE_SOURCE, OPGEN_SITE
#define OPGEN_FORM(space, ...) \
    template <typename T, bool highPrecision = false, bool highPerformance = false> \
    void FasterGeluV2(OPGEN_TENSOR dst, OPGEN_TENSOR src, __VA_ARGS__ int64_t count, OPGEN_SITE) \
    { \
        OPGEN_APPLY(FasterGeluV2, FASTER_GELU_V2, space, false); \
    } \
    template <typename T, bool isReuseSource = false> \
    void Lgamma(OPGEN_TENSOR dst, OPGEN_TENSOR src, __VA_ARGS__ int64_t count, OPGEN_SITE) \
    { \
        OPGEN_APPLY(Lgamma, LGAMMA, space, isReuseSource); \
    } \
    template <typename T, bool isReuseSource = false> \
    void Digamma(OPGEN_TENSOR dst, OPGEN_TENSOR src, __VA_ARGS__ int64_t count, OPGEN_SITE) \
    { \
        OPGEN_APPLY(Digamma, DIGAMMA, space, isReuseSource); \
    } \
    template <typename T, uint8_t taylorExpandLevel, bool isReuseSource = false> \
    void Exp(OPGEN_TENSOR dst, OPGEN_TENSOR src, __VA_ARGS__ uint32_t count, OPGEN_SITE) \
    { \
        OPGEN_APPLY(Exp, EXP, space, isReuseSource, taylorExpandLevel); \
    } \
    template <typename T, bool isReuseSource = false> \
    void SwiGLU(OPGEN_TENSOR dst, OPGEN_TENSOR a, OPGEN_TENSOR b, float beta, __VA_ARGS__ OPGEN_COUNT) \
    { \
        OPGEN_GLU(SwiGLU, SWISH, beta, space); \
    } \
    template <typename T, bool isReuseSource = false> \
    void GeGLU(OPGEN_TENSOR dst, OPGEN_TENSOR a, OPGEN_TENSOR b, __VA_ARGS__ OPGEN_COUNT) \
    { \
        OPGEN_GLU(GeGLU, GELU, 0, space); \
    } \
    template <typename T, bool isReuseSource = false> \
    void ReGlu(OPGEN_TENSOR dst, OPGEN_TENSOR a, OPGEN_TENSOR b, __VA_ARGS__ int64_t count, OPGEN_SITE) \
    { \
        OPGEN_GLU(ReGlu, RELU, 0, space); \
    } \
    template <typename T, bool isReuseSource = false> \
    void Xor(OPGEN_TENSOR dst, OPGEN_TENSOR a, OPGEN_TENSOR b, __VA_ARGS__ OPGEN_COUNT) \
    { \
        opgen_model::activation::Xor({"Xor", site}, dst.Strided(), a.Strided(), b.Strided(), space, count); \
    } \
    template <typename T, bool isInitBitMode = false, uint32_t mode = 0> \
    void DropOut(OPGEN_TENSOR dst, OPGEN_TENSOR src, const LocalTensor<uint8_t>& mask, __VA_ARGS__ float keep, \
        const DropOutShapeInfo& shape, OPGEN_SITE) \
    { \
        opgen_model::activation::DropOut( \
            {"DropOut", site}, dst.Strided(), src.Strided(), mask.Strided(), space, keep, shape, mode); \
    }
OPGEN_BOTH_FORMS(OPGEN_FORM)
#undef OPGEN_FORM
#undef OPGEN_COUNT
#undef OPGEN_GLU
#undef OPGEN_APPLY

template <typename T, typename U, bool isReuseSource = false>
void Axpy(OPGEN_TENSOR dst, const LocalTensor<U>& src, U factor, const LocalTensor<uint8_t>& scratch, int64_t count,
    OPGEN_SITE)
{
    opgen_model::activation::Axpy({"Axpy", site}, dst.Strided(), src.Strided(), factor, &scratch.at, count);
}

#define OPGEN_ARANGE(Name) \
    template <typename T> \
    void Name(OPGEN_TENSOR dst, T first, T step, int64_t count, OPGEN_SITE) \
    { \
        opgen_model::activation::Arange({#Name, site}, dst.Strided(), &first, &step, count); \
    }
OPGEN_ARANGE(Arange)
OPGEN_ARANGE(ArithProgression)
#undef OPGEN_ARANGE

#define OPGEN_SELECT(Name, scalarFirst, ...) \
    template <typename T, typename U, bool isReuseMask = true> \
    void Name(OPGEN_TENSOR dst, __VA_ARGS__, const LocalTensor<U>& mask, const LocalTensor<uint8_t>& scratch, \
        const SelectWithBytesMaskShapeInfo& shape, OPGEN_SITE) \
    { \
        opgen_model::activation::Select({#Name, site}, dst.Strided(), src.Strided(), &scalar, scalarFirst, \
            mask.Strided(), &scratch.at, shape, isReuseMask); \
    }
OPGEN_SELECT(Select, false, OPGEN_TENSOR src, T scalar)
OPGEN_SELECT(Select, true, T scalar, OPGEN_TENSOR src)
OPGEN_SELECT(SelectWithBytesMask, false, OPGEN_TENSOR src, T scalar)
OPGEN_SELECT(SelectWithBytesMask, true, T scalar, OPGEN_TENSOR src)
#undef OPGEN_SELECT

} // namespace AscendC
