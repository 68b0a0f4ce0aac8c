// What InferShape, InferShapeRange, InferDataType and tiling functions are given.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "exe_graph/runtime/shape.h"
#include "graph/ge_error_codes.h"
#include "tiling/platform/platform_ascendc.h"

namespace gert {

struct StorageFormat {
    ge::Format GetOriginFormat() const { return format; }
    ge::Format GetStorageFormat() const { return format; }
    ge::Format format;
};

class CompileTimeTensorDesc {
public:
    ge::DataType GetDataType() const { return dtype; }
    const StorageFormat& GetFormat() const { return format; }
    ge::Format GetOriginFormat() const { return format.format; }
    ge::Format GetStorageFormat() const { return format.format; }

    ge::DataType dtype;
    StorageFormat format;
};

enum TensorPlacement { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p };

struct TensorPlacementUtils {
    static bool IsOnHost(TensorPlacement place) { return place == kOnHost || place == kFollowing; }
    static bool IsOnDevice(TensorPlacement place) { return !IsOnHost(place); }
};

class Tensor : public CompileTimeTensorDesc {
public:
    int64_t GetShapeSize() const { return shape.GetStorageShape().GetShapeSize(); }
    size_t GetSize() const { return static_cast<size_t>(GetShapeSize()) * ge::GetSizeByDataType(dtype); }
    const StorageShape& GetShape() const { return shape; }
    const Shape& GetOriginShape() const { return shape.GetOriginShape(); }
    const Shape& GetStorageShape() const { return shape.GetStorageShape(); }
    TensorPlacement GetPlacement() const { return hasValue ? kOnHost : kOnDeviceHbm; }
    // Null unless the input is a value dependency whose value is known.
    const void* GetAddr() const { return hasValue ? value.data() : nullptr; }
    template <typename T>
    const T* GetData() const
    {
        return static_cast<const T*>(GetAddr());
    }

    StorageShape shape;
    Shape largest; // with `shape` as the least, the range of shapes
    Range<Shape> range;
    Range<Tensor> tensorRange;
    bool hasValue = false;
    bool absent = false; // it only holds the place of an optional input
    std::vector<char> value;
};

using TensorRange = Range<Tensor>;

class ContinuousVector {
public:
    size_t GetSize() const { return size; }
    size_t GetCapacity() const { return size; }
    const void* GetData() const { return bytes.data(); }

    size_t size = 0;
    std::vector<char> bytes;
};

template <typename T>
class TypedContinuousVector : private ContinuousVector {
public:
    using ContinuousVector::GetSize;
    const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
};

class ContinuousVectorVector {
public:
    size_t GetSize() const { return lists.size(); }
    const ContinuousVector* Get(size_t index) const { return &lists[index]; }

    std::vector<ContinuousVector> lists;
};

class RuntimeAttrs {
public:
    template <typename T>
    const T* GetAttrPointer(size_t index) const
    {
        return index < values.size() ? static_cast<const T*>(values[index]) : nullptr;
    }
    const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
    const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
    const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
    const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
    const TypedContinuousVector<int64_t>* GetListInt(size_t index) const
    {
        return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
    }
    const TypedContinuousVector<float>* GetListFloat(size_t index) const
    {
        return GetAttrPointer<TypedContinuousVector<float>>(index);
    }
    const ContinuousVectorVector* GetListListInt(size_t index) const
    {
        return GetAttrPointer<ContinuousVectorVector>(index);
    }
    size_t GetAttrNum() const { return values.size(); }

    std::vector<const void*> values;
};

class AnchorInstanceInfo {
public:
    size_t GetInstanceStart() const { return start; }
    size_t GetInstanceNum() const { return count; }

    size_t start, count;
};

class TilingData {
public:
    static constexpr size_t CAPACITY = 65536;
    size_t GetCapacity() const { return CAPACITY; }
    size_t GetDataSize() const { return size_; }
    void SetDataSize(size_t size) { size_ = size; }
    void* GetData() { return bytes_.data(); }
    const void* GetData() const { return bytes_.data(); }
    template <typename T>
    ge::graphStatus Append(const T* values, size_t count)
    {
        if (size_ + count * sizeof(T) > CAPACITY) {
            return ge::GRAPH_FAILED;
        }
        std::memcpy(&bytes_[size_], values, count * sizeof(T));
        size_ += count * sizeof(T);
        return ge::GRAPH_SUCCESS;
    }
    template <typename T>
    ge::graphStatus Append(const T& value)
    {
        return Append(&value, 1);
    }

private:
    size_t size_ = 0;
    std::vector<unsigned char> bytes_ = std::vector<unsigned char>(size_t{CAPACITY}, 0xCD); // nothing clears it
};

} // namespace gert

namespace opgen_model {

// One call of an operator. `inputs` and `outputs` hold the tensors that are present, and any that hold a place.
struct Node {
    std::string type;
    std::vector<gert::Tensor> inputs, outputs;
    std::vector<gert::AnchorInstanceInfo> declared, declaredOutputs;
    gert::RuntimeAttrs attrs;
    fe::PlatFormInfos platform;

    gert::TilingData tiling;
    uint64_t tilingKey = 0;
    uint32_t blockDim = 0, scheduleMode = 0, localMemory = 0;
    void* compileInfo = nullptr;
    bool needAtomic = false;
    std::vector<size_t> workspaces;
};

} // namespace opgen_model

// Each property of an input has four getters: by instance, and by declared position for the three kinds of input.
#define OPGEN_INPUT_GETTERS(Type, Property, none, present) \
    Type GetInput##Property(size_t index) const \
    { \
        const Tensor* tensor = index < node_->inputs.size() ? &node_->inputs[index] : nullptr; \
        return tensor == nullptr ? none : present; \
    } \
    Type GetDynamicInput##Property(size_t declared, size_t member) const \
    { \
        const AnchorInstanceInfo* info = GetIrInputInstanceInfo(declared); \
        return info == nullptr || member >= info->count ? none : GetInput##Property(info->start + member); \
    } \
    Type GetRequiredInput##Property(size_t declared) const { return GetDynamicInput##Property(declared, 0); } \
    Type GetOptionalInput##Property(size_t declared) const { return GetDynamicInput##Property(declared, 0); }

namespace gert {

class ComputeNodeInfo {
public:
    size_t GetInputsNum() const { return node->inputs.size(); }
    size_t GetOutputsNum() const { return node->outputs.size(); }
    size_t GetIrInputsNum() const { return node->declared.size(); }
    size_t GetIrOutputsNum() const { return node->declaredOutputs.size(); }
    const AnchorInstanceInfo* GetInputInstanceInfo(size_t declared) const { return At(node->declared, declared); }
    const AnchorInstanceInfo* GetOutputInstanceInfo(size_t declared) const
    {
        return At(node->declaredOutputs, declared);
    }
    const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const { return At(node->inputs, index); }
    const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return At(node->outputs, index); }
    const RuntimeAttrs* GetAttrs() const { return &node->attrs; }
    const char* GetNodeType() const { return node->type.c_str(); }
    const char* GetNodeName() const { return node->type.c_str(); }

    const opgen_model::Node* node;

private:
    template <typename T>
    static const T* At(const std::vector<T>& items, size_t index)
    {
        return index < items.size() ? &items[index] : nullptr;
    }
};

class ExtendedKernelContext {
public:
    explicit ExtendedKernelContext(opgen_model::Node* node) : node_(node), info_{node} {}
    const ComputeNodeInfo* GetComputeNodeInfo() const { return &info_; }
    OPGEN_INPUT_GETTERS(const CompileTimeTensorDesc*, Desc, nullptr, tensor)
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return Output(index); }
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t declared) const
    {
        return declared < node_->declared.size() ? &node_->declared[declared] : nullptr;
    }
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t declared) const
    {
        return declared < node_->declaredOutputs.size() ? &node_->declaredOutputs[declared] : nullptr;
    }
    size_t GetComputeNodeInputNum() const { return node_->inputs.size(); }
    size_t GetComputeNodeOutputNum() const { return node_->outputs.size(); }
    const RuntimeAttrs* GetAttrs() const { return &node_->attrs; }
    const char* GetNodeType() const { return node_->type.c_str(); }
    const char* GetNodeName() const { return node_->type.c_str(); }

protected:
    Tensor* Output(size_t index) const { return index < node_->outputs.size() ? &node_->outputs[index] : nullptr; }
    opgen_model::Node* node_;
    ComputeNodeInfo info_;
};

class InferShapeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;
    OPGEN_INPUT_GETTERS(const Shape*, Shape, nullptr, &tensor->GetOriginShape())
    OPGEN_INPUT_GETTERS(const Tensor*, Tensor, nullptr, tensor)
    Shape* GetOutputShape(size_t index) { return Output(index) ? &Output(index)->shape.MutableOriginShape() : nullptr; }
};

class InferShapeRangeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;
    OPGEN_INPUT_GETTERS(const Range<Shape>*, ShapeRange, nullptr, &tensor->range)
    OPGEN_INPUT_GETTERS(const TensorRange*, TensorRange, nullptr, &tensor->tensorRange)
    Range<Shape>* GetOutputShapeRange(size_t index) { return Output(index) ? &Output(index)->range : nullptr; }
};

class InferDataTypeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;
    OPGEN_INPUT_GETTERS(ge::DataType, DataType, ge::DT_UNDEFINED, tensor->dtype)
    ge::DataType GetOutputDataType(size_t index) const
    {
        return Output(index) ? Output(index)->dtype : ge::DT_UNDEFINED;
    }
    ge::graphStatus SetOutputDataType(size_t index, ge::DataType dtype)
    {
        if (Output(index) == nullptr) {
            return ge::GRAPH_FAILED;
        }
        Output(index)->dtype = dtype;
        return ge::GRAPH_SUCCESS;
    }
};

class TilingParseContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;
    fe::PlatFormInfos* GetPlatformInfo() const { return &node_->platform; }
    const char* GetCompiledJson() const { return "{}"; }
    template <typename T>
    T* GetCompiledInfo()
    {
        return static_cast<T*>(node_->compileInfo);
    }
};

class TilingContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;
    OPGEN_INPUT_GETTERS(const StorageShape*, Shape, nullptr, (tensor->absent ? nullptr : &tensor->shape))
    OPGEN_INPUT_GETTERS(const Tensor*, Tensor, nullptr, (tensor->absent ? nullptr : tensor))
    const StorageShape* GetOutputShape(size_t index) const { return Output(index) ? &Output(index)->shape : nullptr; }
    fe::PlatFormInfos* GetPlatformInfo() const { return &node_->platform; }
    int32_t GetDeterministic() const { return 0; }
    int32_t GetDeterministicLevel() const { return 0; }
    // What TilingParse has filled in, or null if there is none.
    const void* GetCompileInfo() const { return node_->compileInfo; }
    template <typename T>
    const T* GetCompileInfo() const
    {
        return static_cast<const T*>(node_->compileInfo);
    }

    ge::graphStatus SetTilingKey(uint64_t key) { return Set(node_->tilingKey, key); }
    ge::graphStatus SetBlockDim(uint32_t blocks) { return Set(node_->blockDim, blocks); }
    ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return SetBlockDim(blocks); }
    ge::graphStatus SetScheduleMode(uint32_t mode) { return Set(node_->scheduleMode, mode); }
    ge::graphStatus SetNeedAtomic(bool atomic) { return Set(node_->needAtomic, atomic); }
    // Only the 950 acts on it, to divide UB between a kernel and its threads' cache.
    ge::graphStatus SetLocalMemorySize(uint32_t bytes) { return Set(node_->localMemory, bytes); }
    ge::graphStatus SetDynUBufSize(uint32_t bytes) { return SetLocalMemorySize(bytes); }
    uint32_t GetLocalMemorySize() const { return node_->localMemory; }
    uint32_t GetSimdNumBlocks() const { return node_->blockDim; }
    uint64_t GetTilingKey() const { return node_->tilingKey; }
    uint32_t GetBlockDim() const { return node_->blockDim; }
    uint32_t GetScheduleMode() const { return node_->scheduleMode; }
    bool NeedAtomic() const { return node_->needAtomic; }

    TilingData* GetRawTilingData() { return &node_->tiling; }
    template <typename T>
    T* GetTilingData()
    {
        if (sizeof(T) > node_->tiling.GetCapacity()) {
            return nullptr;
        }
        node_->tiling.SetDataSize(sizeof(T));
        return static_cast<T*>(node_->tiling.GetData());
    }
    size_t* GetWorkspaceSizes(size_t count)
    {
        node_->workspaces.reserve(16);
        node_->workspaces.resize(count);
        return node_->workspaces.data();
    }
    size_t GetWorkspaceNum() const { return node_->workspaces.size(); }

private:
    template <typename T>
    static ge::graphStatus Set(T& field, T value)
    {
        field = value;
        return ge::GRAPH_SUCCESS;
    }
};

} // namespace gert

#undef OPGEN_INPUT_GETTERS
