// An input that is a list of tensors arrives as one pointer, to a table of their shapes and addresses.
#pragma once

#include "kernel_operator.h"

namespace AscendC {

template <typename T>
class TensorDesc {
public:
    void SetShapeAddr(uint64_t* shape) { shape_ = shape; }
    uint64_t GetDim() { return rank_; }
    uint64_t GetIndex() { return index_; }
    uint64_t GetShape(uint32_t axis, OPGEN_SITE)
    {
        if (axis >= rank_) {
            opgen_model::FailAssertion("the axis of GetShape is below GetDim()", site);
        }
        return shape_[axis];
    }
    T* GetDataPtr() { return data_; }
    GlobalTensor<T> GetDataObj()
    {
        uint64_t size = 1;
        for (uint64_t i = 0; i < rank_; ++i) {
            size *= shape_[i];
        }
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data_, size);
        return tensor;
    }

private:
    friend class ListTensorDesc;
    uint64_t rank_ = 0, index_ = 0;
    uint64_t* shape_ = nullptr;
    T* data_ = nullptr;
};

class ListTensorDesc {
public:
    ListTensorDesc() = default;
    ListTensorDesc(void* table, uint32_t bytes = UINT32_MAX, uint32_t count = UINT32_MAX, OPGEN_SITE)
    {
        Init(table, bytes, count, site);
    }
    void Init(void* table, uint32_t = UINT32_MAX, uint32_t = UINT32_MAX, OPGEN_SITE)
    {
        table_ = table;
        count_ = opgen_model::ListSize(table, site);
    }
    uint32_t GetSize() { return count_; }
    template <typename T>
    T* GetDataPtr(uint32_t index, OPGEN_SITE)
    {
        return static_cast<T*>(opgen_model::ListMember(table_, index, site));
    }
    template <typename T>
    void GetDesc(TensorDesc<T>& desc, uint32_t index, OPGEN_SITE)
    {
        desc.data_ = GetDataPtr<T>(index, site);
        desc.index_ = index;
        desc.rank_ = opgen_model::ListShape(table_, index, desc.shape_, site);
    }

private:
    void* table_ = nullptr;
    uint32_t count_ = 0;
};

} // namespace AscendC
