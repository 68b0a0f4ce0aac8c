// LocalTensor and GlobalTensor.
#pragma once

#include "types.h"

namespace opgen_model {

// An index that remembers where it was written.
struct Index {
    int64_t value;
    Site site;
    template <typename T>
    Index(T index, Site where = Site::Here()) : value(static_cast<int64_t>(index)), site(where)
    {
    }
};

// What `tensor(i)` gives: it reads or writes through the checked accessors.
template <typename Tensor, typename T>
struct ElementRef {
    Tensor tensor;
    Index index;
    operator T() const { return tensor.GetValue(index.value, index.site); }
    template <typename U, typename = std::enable_if_t<std::is_same_v<T, half> && std::is_arithmetic_v<U>>>
    operator U() const
    {
        return static_cast<U>(tensor.GetValue(index.value, index.site));
    }
    void operator+=(T value) { *this = static_cast<T>(*this) + value; }
    void operator-=(T value) { *this = static_cast<T>(*this) - value; }
    void operator*=(T value) { *this = static_cast<T>(*this) * value; }
    void operator/=(T value) { *this = static_cast<T>(*this) / value; }
    void operator=(T value) { tensor.SetValue(index.value, value, index.site); }
    void operator=(const ElementRef& other) { *this = static_cast<T>(other); }
};

} // namespace opgen_model

namespace AscendC {

template <typename T>
class LocalTensor {
public:
    using PrimType = T;
    LocalTensor() = default;
    explicit LocalTensor(opgen_model::Local place) : at(place) {}
    LocalTensor(TPosition position, uint32_t address, uint32_t length, OPGEN_SITE)
        : at(opgen_model::PlaceTensor(
              static_cast<opgen_model::Position>(position), address, length * static_cast<int64_t>(sizeof(T)), site))
    {
    }

    LocalTensor operator[](int64_t offset) const
    {
        LocalTensor slice = *this;
        slice.at.address += offset * static_cast<int64_t>(sizeof(T));
        return slice;
    }
    opgen_model::ElementRef<LocalTensor, T> operator()(opgen_model::Index index) const { return {*this, index}; }
    T GetValue(int64_t index, OPGEN_SITE) const
    {
        T value;
        opgen_model::LoadLocal((*this)[index].at, &value, sizeof(T), site);
        return value;
    }
    template <typename U>
    void SetValue(int64_t index, U value, OPGEN_SITE) const
    {
        const T element = static_cast<T>(value);
        opgen_model::StoreLocal((*this)[index].at, &element, sizeof(T), site);
    }
    template <typename U>
    LocalTensor<U> ReinterpretCast() const
    {
        return LocalTensor<U>(at);
    }
    uint32_t GetSize() const { return static_cast<uint32_t>((at.end - at.address) / sizeof(T)); }
    uint32_t GetLength() const { return static_cast<uint32_t>(at.end - at.address); }
    void SetSize(uint32_t size) { at.end = at.address + size * static_cast<int64_t>(sizeof(T)); }
    T* GetPhyAddr(int64_t offset = 0) const { return static_cast<T*>(opgen_model::RawAddress((*this)[offset].at)); }

    opgen_model::Operand Strided(int64_t blockStride = 1, int64_t repeatStride = 8) const
    {
        return {at, opgen_model::TypeOf<T>(), blockStride, repeatStride};
    }

    opgen_model::Local at;
};

// Hands out UB back to back, with no TPipe. It does not round lengths up, and orders nothing.
template <Hardware memory = Hardware::UB>
class LocalMemAllocator {
public:
    LocalMemAllocator(OPGEN_SITE) { opgen_model::CountAllocators(1, site); }
    ~LocalMemAllocator() { opgen_model::CountAllocators(-1, {}); }
    uint32_t GetCurAddr() const { return next_; }
    template <TPosition position, typename T>
    LocalTensor<T> Alloc(uint32_t length, OPGEN_SITE)
    {
        const uint32_t address = next_;
        next_ += length * sizeof(T);
        return LocalTensor<T>(position, address, length, site);
    }
    template <TPosition position, typename T, uint32_t length>
    LocalTensor<T> Alloc(OPGEN_SITE)
    {
        return Alloc<position, T>(length, site);
    }
    template <typename T>
    LocalTensor<T> Alloc(uint32_t length, OPGEN_SITE)
    {
        return Alloc<TPosition::VECCALC, T>(length, site);
    }
    template <typename T, uint32_t length>
    LocalTensor<T> Alloc(OPGEN_SITE)
    {
        return Alloc<TPosition::VECCALC, T>(length, site);
    }

private:
    uint32_t next_ = 0;
};

template <typename T>
class GlobalTensor {
public:
    using PrimType = T;
    void SetGlobalBuffer(T* buffer, uint64_t size = 0)
    {
        at = opgen_model::Locate(buffer);
        size_ = size;
    }
    GlobalTensor operator[](uint64_t offset) const
    {
        GlobalTensor slice = *this;
        slice.at.address += static_cast<int64_t>(offset * sizeof(T));
        slice.size_ -= size_ == 0 ? 0 : offset;
        return slice;
    }
    opgen_model::ElementRef<GlobalTensor, T> operator()(opgen_model::Index index) const { return {*this, index}; }
    T GetValue(int64_t index, OPGEN_SITE) const
    {
        T value;
        opgen_model::LoadGlobal((*this)[index].at, &value, sizeof(T), site);
        return value;
    }
    void SetValue(int64_t index, T value, OPGEN_SITE) const
    {
        opgen_model::StoreGlobal((*this)[index].at, &value, sizeof(T), site);
    }
    uint64_t GetSize() const { return size_; }
    T* GetPhyAddr(int64_t offset = 0) const { return reinterpret_cast<T*>((*this)[offset].at.address); }
    void SetL2CacheHint(CacheMode) {}

    opgen_model::Global at;

private:
    uint64_t size_ = 0;
};

} // namespace AscendC
