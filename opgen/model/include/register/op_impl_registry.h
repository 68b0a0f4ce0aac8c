// An operator's functions, registered apart from its OpDef. runtime/host joins them to it by the operator's type.
#pragma once

// A header of tiling data that a kernel shares may include this one.
#if !defined(__CCE_AICORE__) || defined(__NPU_DEVICE__)

#include "opgen_model/host/contexts.h"
#include "securec.h"

namespace gert {

enum TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };
class KernelContext;

} // namespace gert

namespace opgen_model {

struct Implementation {
    ge::graphStatus (*inferShape)(gert::InferShapeContext*);
    ge::graphStatus (*inferRange)(gert::InferShapeRangeContext*);
    ge::graphStatus (*inferDtype)(gert::InferDataTypeContext*);
    ge::graphStatus (*tiling)(gert::TilingContext*);
    ge::graphStatus (*parse)(gert::TilingParseContext*);
    void* (*createCompileInfo)();
    std::vector<const void*> privateAttrs; // they follow the OpDef's, with their defaults
    uint64_t valuesNeeded, valuesForTiling; // a bit for each declared input
};

Implementation& ImplementationOf(const char* type);
ge::graphStatus CopyFirstDataType(gert::InferDataTypeContext* context);

} // namespace opgen_model

namespace gert {

class OpImplRegisterV2 {
public:
    using InferShapeKernelFunc = ge::graphStatus (*)(InferShapeContext*);
    using InferShapeRangeKernelFunc = ge::graphStatus (*)(InferShapeRangeContext*);
    using InferDataTypeKernelFunc = ge::graphStatus (*)(InferDataTypeContext*);
    using TilingKernelFunc = ge::graphStatus (*)(TilingContext*);
    using TilingParseFunc = ge::graphStatus (*)(TilingParseContext*);
    using Positions = std::initializer_list<int32_t>;

    explicit OpImplRegisterV2(const char* type) : parts_(opgen_model::ImplementationOf(type)) {}
    OpImplRegisterV2& InferShape(InferShapeKernelFunc function) { return Set(parts_.inferShape, function); }
    OpImplRegisterV2& InferShapeRange(InferShapeRangeKernelFunc function) { return Set(parts_.inferRange, function); }
    OpImplRegisterV2& InferDataType(InferDataTypeKernelFunc function) { return Set(parts_.inferDtype, function); }
    OpImplRegisterV2& InferOutDataTypeSameWithFirstInput() { return InferDataType(opgen_model::CopyFirstDataType); }
    OpImplRegisterV2& Tiling(TilingKernelFunc function, size_t = 0) { return Set(parts_.tiling, function); }
    template <typename CompileInfo>
    OpImplRegisterV2& TilingParse(TilingParseFunc function)
    {
        parts_.createCompileInfo = []() -> void* { return new CompileInfo(); };
        return Set(parts_.parse, function);
    }
    template <typename CompileInfo>
    OpImplRegisterV2& TilingParse(ge::graphStatus (*function)(KernelContext*))
    {
        return TilingParse<CompileInfo>(reinterpret_cast<TilingParseFunc>(function));
    }
    OpImplRegisterV2& InputsDataDependency(Positions inputs) { return Mark(parts_.valuesNeeded, inputs); }
    OpImplRegisterV2& TilingInputsDataDependency(Positions inputs, std::initializer_list<TilingPlacement> = {})
    {
        return Mark(parts_.valuesForTiling, inputs);
    }
    OpImplRegisterV2& PrivateAttr(const char*, int64_t value) { return Append(new int64_t(value)); }
    OpImplRegisterV2& PrivateAttr(const char*, float value) { return Append(new float(value)); }
    OpImplRegisterV2& PrivateAttr(const char*, bool value) { return Append(new bool(value)); }
    OpImplRegisterV2& PrivateAttr(const char*, const char* value) { return Append((new std::string(value))->c_str()); }
    OpImplRegisterV2& PrivateAttr(const char*, const std::vector<int64_t>& values) { return AppendList(values); }
    OpImplRegisterV2& PrivateAttr(const char*, const std::vector<float>& values) { return AppendList(values); }

    // Only a graph's compiler acts on these. The kernel's arguments follow the OpDef.
    OpImplRegisterV2& OutputShapeDependOnCompute(Positions) { return *this; }
    OpImplRegisterV2& HostInputs(Positions) { return *this; }
    OpImplRegisterV2& NullableOutputs(Positions) { return *this; }
    OpImplRegisterV2& GenSimplifiedKey(ge::graphStatus (*)(TilingContext*, char*)) { return *this; }

private:
    template <typename Function>
    OpImplRegisterV2& Set(Function& slot, Function function)
    {
        slot = function;
        return *this;
    }
    OpImplRegisterV2& Append(const void* value)
    {
        parts_.privateAttrs.push_back(value);
        return *this;
    }
    template <typename T>
    OpImplRegisterV2& AppendList(const std::vector<T>& values)
    {
        ContinuousVector* list = new ContinuousVector;
        list->size = values.size();
        list->bytes.assign(
            reinterpret_cast<const char*>(values.data()), reinterpret_cast<const char*>(values.data() + list->size));
        return Append(list);
    }
    OpImplRegisterV2& Mark(uint64_t& bits, Positions positions)
    {
        for (const int32_t position : positions) {
            bits |= uint64_t{1} << position;
        }
        return *this;
    }

    opgen_model::Implementation& parts_;
};

} // namespace gert

#define OPGEN_IMPLEMENT(Type, number) \
    static ::gert::OpImplRegisterV2 opgenImpl##number = ::gert::OpImplRegisterV2(#Type)
#define OPGEN_IMPLEMENT_AS(Type, number) OPGEN_IMPLEMENT(Type, number)
#define IMPL_OP(Type) OPGEN_IMPLEMENT_AS(Type, __COUNTER__)
#define IMPL_OP_INFERSHAPE(Type) IMPL_OP(Type)
#define IMPL_OP_OPTILING(Type) IMPL_OP(Type)

#endif
