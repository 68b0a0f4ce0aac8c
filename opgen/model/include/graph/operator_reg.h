// Legacy prototypes. Each link of a REG_OP chain ends one member's initialiser and starts the next, with the accessors
// in between, so constructing the class records what it declares.
#pragma once

#include "register/op_def.h"

namespace ge {

struct TensorType {
    explicit TensorType(DataType dtype) : dtypes{dtype} {}
    TensorType(std::initializer_list<DataType> list) : dtypes(list) {}
    std::vector<DataType> dtypes;
};

} // namespace ge

namespace opgen_model {

class Link {
public:
    explicit Link(ops::OpDef& def) : def_(def) {}
    bool Input(const char* name, ops::Option kind, const ge::TensorType& type);
    bool Output(const char* name, ops::Option kind, const ge::TensorType& type);
    template <typename Setter>
    bool Attr(const char* name, ops::Option presence, Setter setter)
    {
        setter(def_.Attr(name).AttrType(presence));
        return true;
    }
    bool End() { return true; }

private:
    ops::OpDef& def_;
};

template <typename Value>
const Value& AsDefault(const Value& value)
{
    return value;
}

inline const char* AsDefault(const std::string& value) { return value.c_str(); }

bool RegisterPrototype(ops::OpDef (*declare)());
bool RegisterInference(const char* type, ge::graphStatus (*infer)(ge::Operator&));

} // namespace opgen_model

// clang-format off
// Beside an OpDef, nothing reads a prototype. The toolkit does not evaluate its dtypes, and some do not exist.
#ifdef OPGEN_LEGACY_PROTOTYPES
#define OPGEN_DTYPES(...) __VA_ARGS__
#else
#define OPGEN_DTYPES(...) ::ge::TensorType(::ge::DT_UNDEFINED)
#endif
#define OPGEN_NEXT_LINK(member) const bool member = ::opgen_model::Link(opgenDef)
#define REG_OP(Type) \
    namespace op { \
    struct Type : Operator { \
        ::ops::OpDef opgenDef{#Type}; \
        OPGEN_NEXT_LINK(opgenFirst)
#define OP_END_FACTORY_REG(Type) \
        End(); \
    }; \
    static const bool opgenPrototype##Type = ::opgen_model::RegisterPrototype([] { return Type().opgenDef; }); \
    }

#define OPGEN_SINGLE_INPUT(name, kind, ...) \
    Input(#name, ::ops::kind, OPGEN_DTYPES(__VA_ARGS__)); \
    TensorDesc get_input_desc_##name() const { return Operator::GetInputDescByName(#name); } \
    OPGEN_NEXT_LINK(opgenInput_##name)
#define INPUT(name, ...) OPGEN_SINGLE_INPUT(name, REQUIRED, __VA_ARGS__)
#define OPTIONAL_INPUT(name, ...) OPGEN_SINGLE_INPUT(name, OPTIONAL, __VA_ARGS__)
#define DYNAMIC_INPUT(name, ...) \
    Input(#name, ::ops::DYNAMIC, OPGEN_DTYPES(__VA_ARGS__)); \
    TensorDesc get_dynamic_input_desc_##name(uint32_t i) const { return Operator::GetDynamicInputDesc(#name, i); } \
    OPGEN_NEXT_LINK(opgenInput_##name)
#define OUTPUT(name, ...) \
    Output(#name, ::ops::REQUIRED, OPGEN_DTYPES(__VA_ARGS__)); \
    TensorDesc get_output_desc_##name() const { return Operator::GetOutputDescByName(#name); } \
    graphStatus update_output_desc_##name(const TensorDesc& opgenDesc) \
    { \
        return Operator::UpdateOutputDesc(#name, opgenDesc); \
    } \
    OPGEN_NEXT_LINK(opgenOutput_##name)
#define DYNAMIC_OUTPUT(name, ...) \
    Output(#name, ::ops::DYNAMIC, OPGEN_DTYPES(__VA_ARGS__)); \
    TensorDesc get_dynamic_output_desc_##name(uint32_t i) const { return Operator::GetDynamicOutputDesc(#name, i); } \
    graphStatus update_dynamic_output_desc_##name(uint32_t i, const TensorDesc& opgenDesc) \
    { \
        return Operator::UpdateDynamicOutputDesc(#name, i, opgenDesc); \
    } \
    OPGEN_NEXT_LINK(opgenOutput_##name)

#define DATATYPE(name, ...) End(); OPGEN_NEXT_LINK(opgenType_##name)

#ifdef OPGEN_LEGACY_PROTOTYPES
#define OPGEN_ATTR_LINK(name, Type, presence, ...) \
    Attr(#name, ::ops::presence, [](::ops::OpAttrDef& attr) { attr.Type(__VA_ARGS__); }); \
    Op##Type get_attr_##name() const \
    { \
        Op##Type value{}; \
        Operator::GetAttr(#name, value); \
        return value; \
    } \
    OPGEN_NEXT_LINK(opgenAttr_##name)
#else
#define OPGEN_ATTR_LINK(name, ...) End(); OPGEN_NEXT_LINK(opgenAttr_##name)
#endif
#define ATTR(name, Type, ...) OPGEN_ATTR_LINK(name, Type, OPTIONAL, ::opgen_model::AsDefault(Op##Type(__VA_ARGS__)))
#define REQUIRED_ATTR(name, Type) OPGEN_ATTR_LINK(name, Type, REQUIRED, )

#define IMPLEMT_INFERFUNC(Type, function) static graphStatus function(op::Type& op)
#define IMPLEMT_COMMON_INFERFUNC(function) static graphStatus function(Operator& op)
#define OPGEN_INFERENCE(Type, Seen, function) \
    static const bool opgenInference##Type = ::opgen_model::RegisterInference(#Type, [](Operator& node) { \
        Seen seen; \
        seen.opgenNode = node.opgenNode; \
        return function(seen); \
    })
#define INFER_FUNC_REG(Type, function) OPGEN_INFERENCE(Type, op::Type, function)
#define COMMON_INFER_FUNC_REG(Type, function) OPGEN_INFERENCE(Type, Operator, function)
// clang-format on
