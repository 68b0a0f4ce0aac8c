// Tiling data defined by macros. The fields describe themselves, so that the model can write the struct that the
// kernel sees, as the real build does.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace optiling {

class TilingDef {
public:
    TilingDef() = default;
    TilingDef(const TilingDef&) = delete;
    size_t GetDataSize() const { return (end_ + 7) / 8 * 8; }
    void SaveToBuffer(void* buffer, size_t capacity) const;
    // Appends a JSON object for this struct, after those of the structs inside it.
    void OpgenDescribe(std::vector<std::string>& structs) const;

protected:
    struct Field {
        const char* type;
        const char* name;
        size_t count; // 0 unless it is an array
        size_t bytes, alignment;
        const void* data;
        const TilingDef* nested;
        size_t offset;
    };
    bool OpgenAdd(Field field);

    const char* opgenName_ = "";

private:
    std::vector<Field> fields_;
    size_t end_ = 0;
};

} // namespace optiling

namespace opgen_model {
bool RegisterTiling(const char* op, optiling::TilingDef* (*create)());
}

#define BEGIN_TILING_DATA_DEF(Name) \
    class Name : public ::optiling::TilingDef { \
    public: \
        Name() { opgenName_ = #Name; }

#define TILING_DATA_FIELD_DEF(Type, name) \
public: \
    void set_##name(Type value) { name##_ = value; } \
    Type get_##name() const { return name##_; } \
\
private: \
    Type name##_ = 0; \
    bool name##Added_ = OpgenAdd({#Type, #name, 0, sizeof(Type), sizeof(Type), &name##_, nullptr, 0});

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name) \
public: \
    void set_##name(const Type* values) { std::memmove(name##_, values, sizeof(name##_)); } \
    Type* get_##name() { return name##_; } \
\
private: \
    Type name##_[count] = {}; \
    bool name##Added_ = OpgenAdd({#Type, #name, count, sizeof(name##_), sizeof(Type), name##_, nullptr, 0});

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) \
public: \
    Type name; \
\
private: \
    bool name##Added_ = OpgenAdd({#Type, #name, 0, name.GetDataSize(), 8, nullptr, &name, 0});

#define END_TILING_DATA_DEF \
    } \
    ;

#define REGISTER_TILING_DATA_CLASS(Op, Name) \
    static const bool opgenRegistered##Op##Name = \
        ::opgen_model::RegisterTiling(#Op, []() -> ::optiling::TilingDef* { return new Name; });
