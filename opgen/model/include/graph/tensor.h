// Shapes and tensors as a graph describes them.
#pragma once

#include <utility>
#include <vector>

#include "graph/ascend_string.h"
#include "graph/ge_error_codes.h"
#include "graph/types.h"

namespace ge {

class Shape {
public:
    Shape() = default;
    explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}
    size_t GetDimNum() const { return dims_ == std::vector<int64_t>{UNKNOWN_DIM_NUM} ? 0 : dims_.size(); }
    int64_t GetDim(size_t axis) const { return axis < dims_.size() ? dims_[axis] : 0; }
    std::vector<int64_t> GetDims() const { return dims_; }
    graphStatus SetDim(size_t axis, int64_t dim)
    {
        if (axis >= dims_.size()) {
            return GRAPH_FAILED;
        }
        dims_[axis] = dim;
        return GRAPH_SUCCESS;
    }
    // -1 if it is not known, and 0 for no dims.
    int64_t GetShapeSize() const
    {
        int64_t size = dims_.empty() ? 0 : 1;
        for (const int64_t dim : dims_) {
            if (dim < 0 || __builtin_mul_overflow(size, dim, &size)) {
                return -1;
            }
        }
        return size;
    }

private:
    std::vector<int64_t> dims_;
};

class TensorDesc {
public:
    using Ranges = std::vector<std::pair<int64_t, int64_t>>;

    TensorDesc() = default;
    explicit TensorDesc(Shape shape, Format format = FORMAT_ND, DataType dtype = DT_FLOAT)
        : shape_(shape), format_(format), dtype_(dtype)
    {
    }
    Shape GetShape() const { return shape_; }
    Shape GetOriginShape() const { return origin_; }
    Format GetFormat() const { return format_; }
    Format GetOriginFormat() const { return format_; }
    DataType GetDataType() const { return dtype_; }
    void SetShape(const Shape& shape) { shape_ = shape; }
    void SetOriginShape(const Shape& shape) { origin_ = shape; }
    void SetFormat(Format format) { format_ = format; }
    void SetDataType(DataType dtype) { dtype_ = dtype; }
    graphStatus GetShapeRange(Ranges& ranges) const
    {
        ranges = ranges_;
        return GRAPH_SUCCESS;
    }
    graphStatus SetShapeRange(const Ranges& ranges)
    {
        ranges_ = ranges;
        return GRAPH_SUCCESS;
    }

private:
    Shape shape_, origin_;
    Format format_ = FORMAT_ND;
    DataType dtype_ = DT_FLOAT;
    Ranges ranges_;
};

class Tensor {
public:
    Tensor() = default;
    Tensor(const TensorDesc& desc, const std::vector<uint8_t>& data) : desc_(desc), data_(data) {}
    TensorDesc GetTensorDesc() const { return desc_; }
    DataType GetDataType() const { return desc_.GetDataType(); }
    const uint8_t* GetData() const { return data_.data(); }
    size_t GetSize() const { return data_.size(); }

private:
    TensorDesc desc_;
    std::vector<uint8_t> data_;
};

} // namespace ge
