// A node of a graph, as format selection, support checks and legacy inference see it.
#pragma once

#include "graph/tensor.h"

namespace ops {
class OpDef;
}

namespace opgen_model {
struct GraphNode;
}

namespace ge {

// A tensor that is absent has a default description. Outputs exist in full only for legacy inference.
class Operator {
public:
    using OpInt = int64_t;
    using OpFloat = float;
    using OpBool = bool;
    using OpString = std::string;
    using OpListInt = std::vector<int64_t>;
    using OpListFloat = std::vector<float>;
    using OpListBool = std::vector<bool>;
    using OpListListInt = std::vector<std::vector<int64_t>>;

    size_t GetInputsSize() const;
    size_t GetOutputsSize() const;
    TensorDesc GetInputDesc(uint32_t index) const;
    TensorDesc GetInputDescByName(const char* name) const;
    graphStatus TryGetInputDesc(const char* name, TensorDesc& desc) const;
    graphStatus GetInputConstData(const char* name, Tensor& data) const;
    int32_t GetDynamicInputNum(const char* name) const;
    TensorDesc GetDynamicInputDesc(const char* name, uint32_t member) const;

    TensorDesc GetOutputDesc(uint32_t index) const;
    TensorDesc GetOutputDescByName(const char* name) const;
    graphStatus UpdateOutputDesc(const char* name, const TensorDesc& desc);
    int32_t GetDynamicOutputNum(const char* name) const;
    TensorDesc GetDynamicOutputDesc(const char* name, uint32_t member) const;
    graphStatus UpdateDynamicOutputDesc(const char* name, uint32_t member, const TensorDesc& desc);

    // Each fails for an attribute of another type.
    graphStatus GetAttr(const char* name, OpInt& value) const;
    graphStatus GetAttr(const char* name, OpFloat& value) const;
    graphStatus GetAttr(const char* name, OpBool& value) const;
    graphStatus GetAttr(const char* name, OpString& value) const;
    graphStatus GetAttr(const char* name, AscendString& value) const;
    graphStatus GetAttr(const char* name, OpListInt& value) const;
    graphStatus GetAttr(const char* name, OpListFloat& value) const;
    graphStatus GetAttr(const char* name, OpListBool& value) const;
    graphStatus GetAttr(const char* name, OpListListInt& value) const;

    opgen_model::GraphNode* opgenNode = nullptr;
};

} // namespace ge
