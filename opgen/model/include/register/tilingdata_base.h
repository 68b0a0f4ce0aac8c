// Tiling data defined by macros. The fields describe themselves, so that the model can write the struct that the
// kernel sees, as the real build does. It needs no part of the runtime.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "securec.h"

namespace optiling {

class TilingDef {
public:
    struct Field {
        const char* type;
        const char* name;
        size_t count; // 0 unless it is an array
        size_t bytes;
        bool nested;
        size_t member; // where its value is, from the start of this object
        size_t offset; // in the struct that the kernel sees
    };

    size_t GetDataSize() const { return (end_ + 7) / 8 * 8; }
    const char* GetTilingClassName() const { return opgenName; }

    // Does nothing after SetDataPtr, or where there is too little room.
    void SaveToBuffer(void* buffer, size_t capacity) const
    {
        if (opgenBuffer_ != nullptr || GetDataSize() > capacity) {
            return;
        }
        std::memset(buffer, 0, GetDataSize());
        for (const Field& field : opgenFields) {
            char* place = static_cast<char*>(buffer) + field.offset;
            field.nested ? OpgenNested(field)->SaveToBuffer(place, field.bytes)
                         : static_cast<void>(std::memcpy(place, OpgenMember(field), field.bytes));
        }
    }

    // From now on, setters write straight into the buffer.
    void SetDataPtr(void* buffer)
    {
        opgenBuffer_ = static_cast<char*>(buffer);
        for (const Field& field : opgenFields) {
            if (field.nested && buffer != nullptr) {
                OpgenNested(field)->SetDataPtr(opgenBuffer_ + field.offset);
            }
        }
    }

    TilingDef* OpgenNested(const Field& field) const
    {
        return field.nested ? static_cast<TilingDef*>(OpgenMember(field)) : nullptr;
    }

    const char* opgenName = "";
    const char* opgenFile = "";
    std::vector<Field> opgenFields;

protected:
    // Gives the field's offset.
    size_t OpgenAdd(const char* type, const char* name, size_t count, size_t size, bool nested, const void* member)
    {
        const size_t alignment = nested ? 8 : size, offset = (end_ + alignment - 1) / alignment * alignment;
        const size_t place = static_cast<const char*>(member) - reinterpret_cast<const char*>(this);
        opgenFields.push_back({type, name, count, count == 0 ? size : count * size, nested, place, offset});
        end_ = offset + opgenFields.back().bytes;
        return offset;
    }
    void* OpgenPlace(size_t offset, void* member) { return opgenBuffer_ == nullptr ? member : opgenBuffer_ + offset; }

private:
    void* OpgenMember(const Field& field) const
    {
        return const_cast<char*>(reinterpret_cast<const char*>(this)) + field.member;
    }

    char* opgenBuffer_ = nullptr;
    size_t end_ = 0;
};

} // namespace optiling

namespace opgen_model {

// A link in the list of what REGISTER_TILING_DATA_CLASS has named.
struct TilingClass {
    TilingClass(const char* type, optiling::TilingDef* (*make)()) : op(type), create(make), next(First())
    {
        First() = this;
    }
    static const TilingClass*& First()
    {
        static const TilingClass* first = nullptr;
        return first;
    }

    const char* op;
    optiling::TilingDef* (*create)();
    const TilingClass* next;
};

} // namespace opgen_model

#define BEGIN_TILING_DATA_DEF(Name) \
    class Name : public ::optiling::TilingDef { \
    public: \
        Name() \
        { \
            opgenName = #Name; \
            opgenFile = __FILE__; \
        } \
        explicit Name(void* buffer) : Name() { SetDataPtr(buffer); }

#define TILING_DATA_FIELD_DEF(Type, name) \
public: \
    void set_##name(Type value) { *static_cast<Type*>(OpgenPlace(name##At_, &name##_)) = name##_ = value; } \
    Type get_##name() const { return name##_; } \
\
private: \
    Type name##_ = 0; \
    size_t name##At_ = OpgenAdd(#Type, #name, 0, sizeof(Type), false, &name##_);

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name) \
public: \
    void set_##name(const Type* values) { std::memmove(get_##name(), values, sizeof(name##_)); } \
    Type* get_##name() { return static_cast<Type*>(OpgenPlace(name##At_, name##_)); } \
\
private: \
    Type name##_[count] = {}; \
    size_t name##At_ = OpgenAdd(#Type, #name, count, sizeof(Type), false, name##_);

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) \
public: \
    Type name; \
\
private: \
    size_t name##At_ = OpgenAdd(#Type, #name, 0, name.GetDataSize(), true, &name);

#define END_TILING_DATA_DEF \
    } \
    ;

#define REGISTER_TILING_DATA_CLASS(Op, Name) \
    static const ::opgen_model::TilingClass opgenRegistered##Op##Name( \
        #Op, []() -> ::optiling::TilingDef* { return new Name; });
