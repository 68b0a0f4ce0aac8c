// LocalTensor and GlobalTensor.
#pragma once

#include "../data_format.h"
#include "types.h"

#ifndef K_MAX_SHAPE_DIM
#define K_MAX_SHAPE_DIM 8
#endif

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
    mutable bool used = false;
    ~ElementRef()
    {
        if constexpr (std::is_same_v<decltype(tensor.at), Local>) {
            if (!used) {
                AwaitLocal(tensor[index.value].at, sizeof(T), index.site);
            }
        }
    }
    operator T() const
    {
        used = true;
        return tensor.GetValue(index.value, index.site);
    }
    template <typename U, typename = std::enable_if_t<std::is_same_v<T, half> && std::is_arithmetic_v<U>>>
    operator U() const
    {
        return static_cast<U>(operator T());
    }
    T operator=(T value) const
    {
        used = true;
        tensor.SetValue(index.value, value, index.site);
        return value;
    }
    T operator=(const ElementRef& other) const { return *this = static_cast<T>(other); }
#define OPGEN_UPDATE(op) \
    template <typename U> \
    T operator op## = (U value) const \
    { \
        return *this = static_cast<T>(static_cast<T>(*this) op value); \
    }
    OPGEN_UPDATE(+)
    OPGEN_UPDATE(-)
    OPGEN_UPDATE(*)
    OPGEN_UPDATE(/)
    OPGEN_UPDATE(%)
    OPGEN_UPDATE(&)
    OPGEN_UPDATE(|)
    OPGEN_UPDATE(^)
    OPGEN_UPDATE(<<)
    OPGEN_UPDATE(>>)
#undef OPGEN_UPDATE
    T operator++() const { return *this += 1; }
    T operator--() const { return *this -= 1; }
    T operator++(int) const { return ++*this - 1; }
    T operator--(int) const { return --*this + 1; }
};

// Scalar access to element `index` of a tensor, whose byte or bytes are `at`.
template <typename T, typename Place>
T ReadElement(void (*load)(Place, void*, int, Type, Site), Place at, int64_t index, Site site)
{
    constexpr Type type = std::is_same_v<T, float> ? Type::F32
        : std::is_same_v<T, half>                  ? Type::F16
        : std::is_same_v<T, bfloat16_t>            ? Type::BF16
                                                   : Type::U8;
    T value;
    load(at, &value, sizeof(T), type, site);
    if constexpr (std::is_same_v<T, int4b_t>) {
        value = value.storage >> index % 2 * 4;
    }
    return value;
}

namespace memory {
void StoreHalfByte(Local at, int64_t half, uint8_t value, Site site);
void StoreHalfByte(Global at, int64_t half, uint8_t value, Site site);
} // namespace memory

template <typename T, typename Place>
void WriteElement(void (*store)(Place, const void*, int, Site), Place at, int64_t index, T value, Site site)
{
    if constexpr (std::is_same_v<T, int4b_t>) {
        memory::StoreHalfByte(at, index % 2, value.storage, site);
    } else {
        store(at, &value, sizeof(T), site);
    }
}

// The fields of a LocalTensor's `address_`. Each lies over the tensor's place, and moves it when it is set.
union AddressFields {
    AddressFields() : logicPos{} {}
    struct {
        Local at;
        operator uint8_t() const { return static_cast<uint8_t>(PositionOf(at)); }
        void operator=(uint8_t to) { at = memory::Relocate(at, static_cast<Position>(to), memory::ChipAddress(at)); }
    } logicPos;
    struct {
        Local at;
        operator uint32_t() const { return memory::ChipAddress(at); }
        void operator=(uint32_t to) { at = memory::Relocate(at, PositionOf(at), to); }
    } bufferAddr;
    struct {
        Local at;
        operator uint32_t() const { return at.end - at.address; }
        void operator=(uint32_t bytes) { at.end = at.address + bytes; }
    } dataLen;
};

constexpr Position DefaultPosition(Memory memory)
{
    constexpr Position POSITIONS[] = {Position::GM, Position::VECCALC, Position::A1, Position::A2, Position::B2,
        Position::CO1, Position::C2, Position::C2PIPE2GM};
    return POSITIONS[static_cast<int>(memory)];
}

} // namespace opgen_model

namespace AscendC {

struct ShapeInfo {
    ShapeInfo() {}
    ShapeInfo(
        uint8_t rank, const uint32_t dims[], uint8_t originalRank, const uint32_t originalDims[], DataFormat format)
        : shapeDim(rank), originalShapeDim(originalRank), dataFormat(format)
    {
        __builtin_memcpy(shape, dims, (rank < 8 ? rank : 8) * sizeof(uint32_t));
        __builtin_memcpy(originalShape, originalDims, (originalRank < 8 ? originalRank : 8) * sizeof(uint32_t));
    }
    ShapeInfo(uint8_t rank, const uint32_t dims[], DataFormat format = DataFormat::ND)
        : ShapeInfo(rank, dims, rank, dims, format)
    {
    }
    uint8_t shapeDim = 0, originalShapeDim = 0;
    uint32_t shape[8], originalShape[8];
    DataFormat dataFormat = DataFormat::ND;
};

// What a tensor knows of its shape. layout.h has the form for a TensorTrait.
template <typename T>
class ShapedTensor {
public:
    void SetShapeInfo(const ShapeInfo& info) { shapeInfo_ = info; }
    ShapeInfo GetShapeInfo() const { return shapeInfo_; }

    ShapeInfo shapeInfo_;
};

using TTagType = int32_t;
using TBuffAddr = opgen_model::AddressFields;

template <typename T>
class LocalTensor : public ShapedTensor<T> {
public:
    using PrimType = PrimT<T>;
    LocalTensor() {}
    explicit LocalTensor(opgen_model::Local place) : at(place) {}
    LocalTensor(TPosition position, uint32_t address, uint32_t length, OPGEN_SITE)
        : at(opgen_model::PlaceTensor(position, address, opgen_model::BytesOf<T>(length), site))
    {
    }
    template <typename Trait = T, typename Layout = typename Trait::LiteLayoutType>
    LocalTensor(uint32_t address, OPGEN_SITE) : LocalTensor(Trait::tPos, address, Layout::size, site)
    {
    }
    template <typename Layout, typename Trait = T, typename = typename Trait::LiteType>
    LocalTensor(uint32_t address, const Layout& layout, OPGEN_SITE)
        : LocalTensor(Trait::tPos, address, layout.GetSize(), site)
    {
    }

    template <typename Expression, typename = typename Expression::TensorExpression>
    void operator=(const Expression& expression)
    {
        expression.AssignTo(*this);
    }
    LocalTensor operator[](int64_t offset) const
    {
        LocalTensor slice = *this;
        slice.at = At(offset);
        return slice;
    }
    opgen_model::ElementRef<LocalTensor, PrimType> operator()(opgen_model::Index index) const { return {*this, index}; }
    PrimType GetValue(int64_t index, OPGEN_SITE) const
    {
        return opgen_model::ReadElement<PrimType>(opgen_model::LoadLocal, At(index), index, site);
    }
    template <typename U>
    void SetValue(int64_t index, U value, OPGEN_SITE) const
    {
        opgen_model::WriteElement(opgen_model::StoreLocal, At(index), index, static_cast<PrimType>(value), site);
    }
    template <typename U>
    LocalTensor<U> ReinterpretCast() const
    {
        LocalTensor<U> cast(at);
        if constexpr (!std::is_same_v<T, PrimType> && !std::is_same_v<U, PrimT<U>>) {
            cast.SetTensorTrait(this->GetLayout());
        }
        return cast;
    }
    uint32_t GetSize() const { return static_cast<uint32_t>((at.end - at.address) * 2 / opgen_model::BytesOf<T>(2)); }
    uint32_t GetLength() const { return static_cast<uint32_t>(at.end - at.address); }
    void SetSize(uint32_t size) { at.end = at.address + opgen_model::BytesOf<T>(size); }
    void InitBuffer(uint32_t address, uint32_t length)
    {
        address_.bufferAddr = address;
        SetSize(length);
    }
    void SetAddr(const TBuffAddr& address) { address_ = address; }
    void SetBufferLen(uint32_t bytes) { at.end = at.address + bytes; }
    template <typename U>
    void SetAddrWithOffset(const LocalTensor<U>& other, uint32_t offset)
    {
        at = other[offset].at;
        at.end += opgen_model::BytesOf<U>(offset);
    }
    uint64_t GetPhyAddr(int64_t offset = 0) const { return opgen_model::memory::RawAddress(At(offset)); }
    int32_t GetPosition() const { return static_cast<int32_t>(opgen_model::PositionOf(at)); }
    void SetUserTag(TTagType tag, OPGEN_SITE) { opgen_model::memory::UserTag(at, site) = tag; }
    TTagType GetUserTag(OPGEN_SITE) const { return opgen_model::memory::UserTag(at, site); }

    opgen_model::Operand Strided(int64_t blockStride = 1, int64_t repeatStride = 8) const
    {
        return {at, opgen_model::TypeOf<T>(), blockStride, repeatStride};
    }

    union {
        opgen_model::Local at{};
        opgen_model::AddressFields address_;
    };

private:
    opgen_model::Local At(int64_t offset) const
    {
        return {at.buffer, at.lease, at.address + opgen_model::BytesOf<T>(offset), at.end};
    }
};

// Hands out a memory back to back, with no TPipe. It does not round lengths up, and orders nothing.
template <Hardware memory = Hardware::UB>
class LocalMemAllocator {
public:
    LocalMemAllocator(OPGEN_SITE) { opgen_model::memory::CountAllocators(memory, 1, site); }
    ~LocalMemAllocator() { opgen_model::memory::CountAllocators(memory, -1, {}); }
    uint32_t GetCurAddr() const { return next_; }
    template <TPosition position, typename T>
    LocalTensor<T> Alloc(uint32_t length, OPGEN_SITE)
    {
        static_assert(GetPhyType(position) == memory, "the position is not in this allocator's memory");
        const uint32_t address = next_;
        next_ += opgen_model::BytesOf<T>(length);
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
        return Alloc<opgen_model::DefaultPosition(memory), T>(length, site);
    }
    template <typename T, uint32_t length>
    LocalTensor<T> Alloc(OPGEN_SITE)
    {
        return Alloc<T>(length, site);
    }
    template <typename Trait>
    LocalTensor<Trait> Alloc(OPGEN_SITE)
    {
        return Alloc<Trait::tPos, Trait>(Trait::LiteLayoutType::size, site);
    }
    template <typename Trait, typename Layout, typename = decltype(Layout::size)>
    LocalTensor<Trait> Alloc(const Layout& layout, OPGEN_SITE)
    {
        return Alloc<Trait::tPos, Trait>(layout.GetSize(), site);
    }

private:
    uint32_t next_ = 0;
};

template <typename T>
class GlobalTensor : public ShapedTensor<T> {
public:
    using PrimType = PrimT<T>;
    GlobalTensor() {}
    void SetGlobalBuffer(PrimType* buffer) { at = opgen_model::Locate(buffer); }
    void SetGlobalBuffer(PrimType* buffer, uint64_t size)
    {
        SetGlobalBuffer(buffer);
        bufferSize_ = size;
    }
    GlobalTensor operator[](uint64_t offset) const
    {
        GlobalTensor slice = *this;
        slice.at = At(offset);
        return slice;
    }
    opgen_model::ElementRef<GlobalTensor, PrimType> operator()(opgen_model::Index index) const
    {
        return {*this, index};
    }
    PrimType GetValue(int64_t index, OPGEN_SITE) const
    {
        return opgen_model::ReadElement<PrimType>(opgen_model::LoadGlobal, At(index), index, site);
    }
    void SetValue(int64_t index, PrimType value, OPGEN_SITE) const
    {
        opgen_model::WriteElement(opgen_model::StoreGlobal, At(index), index, value, site);
    }
    uint64_t GetSize() const { return bufferSize_; } // as on the chip, a slice keeps the size of the whole
    PrimType* GetPhyAddr(int64_t offset = 0) const { return reinterpret_cast<PrimType*>(At(offset).address); }
    void SetAddr(uint64_t offset) { at = At(offset); }
    template <CacheRwMode access = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode mode)
    {
        at.readsPastL2 = access == CacheRwMode::WRITE ? at.readsPastL2 : mode == CacheMode::CACHE_MODE_DISABLE;
        at.writesPastL2 = access == CacheRwMode::READ ? at.writesPastL2 : mode == CacheMode::CACHE_MODE_DISABLE;
    }

    opgen_model::Global at;
    uint64_t bufferSize_ = 0;

private:
    opgen_model::Global At(int64_t offset) const
    {
        return {at.region, at.address + opgen_model::BytesOf<T>(offset), at.readsPastL2, at.writesPastL2};
    }
};

} // namespace AscendC
