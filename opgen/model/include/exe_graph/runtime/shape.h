// Shapes, and ranges of them.
#pragma once

#include <initializer_list>
#include <limits>

#include "graph/types.h"

namespace gert {

struct Shape {
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = std::numeric_limits<int64_t>::min();

    Shape() = default;
    Shape(const std::initializer_list<int64_t>& dims)
    {
        for (const int64_t dim : dims) {
            AppendDim(dim);
        }
    }
    bool operator==(const Shape& other) const
    {
        bool equal = rank_ == other.rank_;
        for (size_t i = 0; equal && i < rank_; ++i) {
            equal = dims_[i] == other.dims_[i];
        }
        return equal;
    }
    bool operator!=(const Shape& other) const { return !(*this == other); }
    int64_t GetShapeSize() const
    {
        int64_t size = 1;
        for (size_t i = 0; i < rank_; ++i) {
            if (__builtin_mul_overflow(size, dims_[i], &size)) {
                return kInvalidDimValue;
            }
        }
        return size;
    }
    bool IsScalar() const { return rank_ == 0; }
    void SetScalar() { rank_ = 0; }
    size_t GetDimNum() const { return rank_; }
    void SetDimNum(size_t rank) { rank_ = rank; }
    int64_t GetDim(size_t i) const { return i < kMaxDimNum ? dims_[i] : int64_t{kInvalidDimValue}; }
    const int64_t& operator[](size_t i) const { return dims_[i]; }
    int64_t& operator[](size_t i) { return dims_[i]; }
    void SetDim(size_t i, int64_t dim)
    {
        if (i < kMaxDimNum) {
            dims_[i] = dim;
            rank_ = rank_ < i ? i : rank_; // as in the toolkit: it does not make the rank i + 1
        }
    }
    Shape& AppendDim(int64_t dim)
    {
        if (rank_ < kMaxDimNum) {
            dims_[rank_++] = dim;
        }
        return *this;
    }

private:
    size_t rank_ = 0;
    int64_t dims_[kMaxDimNum] = {};
};

struct StorageShape {
    StorageShape() = default;
    StorageShape(const std::initializer_list<int64_t>& origin, const std::initializer_list<int64_t>& storage)
        : origin_(origin), storage_(storage)
    {
    }
    const Shape& GetShape() const { return origin_; }
    const Shape& GetOriginShape() const { return origin_; }
    const Shape& GetStorageShape() const { return storage_; }
    Shape& MutableOriginShape() { return origin_; }
    Shape& MutableStorageShape() { return storage_; }
    bool operator==(const StorageShape& other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
    bool operator!=(const StorageShape& other) const { return !(*this == other); }

private:
    Shape origin_, storage_;
};

template <typename T>
class Range {
public:
    Range(T* least = nullptr, T* most = nullptr) : least_(least), most_(most) {}
    void SetMin(T* least) { least_ = least; }
    void SetMax(T* most) { most_ = most; }
    T* GetMin() { return least_; }
    T* GetMax() { return most_; }
    const T* GetMin() const { return least_; }
    const T* GetMax() const { return most_; }

private:
    T* least_;
    T* most_;
};

} // namespace gert
