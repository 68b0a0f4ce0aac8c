// OpDef and its parts. They record what the operator declares; runtime/host reads the records back.
#pragma once

// The toolkit's header brings these in, and operators lean on that.
#include <algorithm>
#include <deque>
#include <iostream>
#include <map>
#include <memory>

#include "graph/operator.h"
#include "opgen_model/host/contexts.h"

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };
enum class FormatCheckOption { DEFAULT, STRICT };
enum class CommentSection { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class HcclServerType { AICPU, AICORE, CCU };

// A chainable setter: OPGEN_SETTER(Class, Name, (parameters), statement).
#define OPGEN_SETTER(Class, Name, parameters, ...) \
    Class& Name parameters \
    { \
        __VA_ARGS__; \
        return *this; \
    }

class OpParamDef {
public:
    explicit OpParamDef(const char* paramName) : name(paramName) {}
    OPGEN_SETTER(OpParamDef, ParamType, (Option value), kind = value)
    OPGEN_SETTER(OpParamDef, DataType, (std::vector<ge::DataType> list), dtypes = list, anyDtype = false)
    OPGEN_SETTER(OpParamDef, DataTypeList, (std::vector<ge::DataType> list), dtypes = list, anyDtype = true)
    OPGEN_SETTER(OpParamDef, Format, (std::vector<ge::Format> list), formats = list, anyFormat = false)
    OPGEN_SETTER(OpParamDef, FormatList, (std::vector<ge::Format> list), formats = list, anyFormat = true)
    OPGEN_SETTER(OpParamDef, UnknownShapeFormat, (std::vector<ge::Format> list), unknownFormats = list)
    OPGEN_SETTER(OpParamDef, ValueDepend, (Option need, DependScope scope = DependScope::ALL), valueDepend = true,
        valueOptional = need == OPTIONAL, valueForTiling = scope == DependScope::TILING)
    OPGEN_SETTER(OpParamDef, AutoContiguous, (), )
    OPGEN_SETTER(OpParamDef, IgnoreContiguous, (), )
    // These shape the aclnn function, or choose among binaries.
    OPGEN_SETTER(OpParamDef, Scalar, (), )
    OPGEN_SETTER(OpParamDef, ScalarList, (), )
    OPGEN_SETTER(OpParamDef, To, (ge::DataType), )
    OPGEN_SETTER(OpParamDef, To, (const char*), )
    OPGEN_SETTER(OpParamDef, Version, (uint32_t), )
    OPGEN_SETTER(OpParamDef, DataTypeForBinQuery, (std::vector<ge::DataType>), )
    OPGEN_SETTER(OpParamDef, FormatForBinQuery, (std::vector<ge::Format>), )
    OPGEN_SETTER(OpParamDef, Comment, (const char*), )
    OPGEN_SETTER(OpParamDef, InitValue, (uint64_t value), initialised = true, initialValue = value)
    OPGEN_SETTER(OpParamDef, OutputShapeDependOnCompute, (), shapeFromKernel = true)
    OPGEN_SETTER(
        OpParamDef, Follow, (const char* input, FollowType type = FollowType::ALL), follows = input, followType = type)

    std::string name, follows;
    Option kind = REQUIRED;
    std::vector<ge::DataType> dtypes;
    std::vector<ge::Format> formats, unknownFormats;
    bool anyDtype = false, anyFormat = false, valueDepend = false, initialised = false, shapeFromKernel = false;
    bool valueOptional = false, valueForTiling = false;
    uint64_t initialValue = 0;
    FollowType followType = FollowType::ALL;
};

class OpAttrDef {
public:
    explicit OpAttrDef(const char* attrName) : name(attrName) {}
    OPGEN_SETTER(OpAttrDef, AttrType, (Option value), required = value == REQUIRED)
    OPGEN_SETTER(OpAttrDef, Comment, (const char*), )
    OPGEN_SETTER(OpAttrDef, Version, (uint32_t), )

#define OPGEN_ATTR(Name, label, ...) \
    OpAttrDef& Name() \
    { \
        type = label; \
        return *this; \
    } \
    OpAttrDef& Name(__VA_ARGS__ value);
    OPGEN_ATTR(Int, "int", int64_t)
    OPGEN_ATTR(Float, "float", float)
    OPGEN_ATTR(Bool, "bool", bool)
    OPGEN_ATTR(String, "str", const char*)
    OPGEN_ATTR(ListInt, "list_int", std::vector<int64_t>)
    OPGEN_ATTR(ListFloat, "list_float", std::vector<float>)
    OPGEN_ATTR(ListBool, "list_bool", std::vector<bool>)
    OPGEN_ATTR(ListListInt, "list_list_int", std::vector<std::vector<int64_t>>)
#undef OPGEN_ATTR

    std::string name, type;
    std::string defaultJson = "null";
    bool required = true;
};

} // namespace ops

namespace opgen_model {

// Naming an entry again gives the same one. A deque keeps earlier references valid.
template <typename Entry>
Entry& Declare(std::deque<Entry>& entries, const char* name)
{
    for (Entry& entry : entries) {
        if (entry.name == name) {
            return entry;
        }
    }
    entries.emplace_back(name);
    return entries.back();
}

struct Parameters {
    ops::OpParamDef& Input(const char* name);
    ops::OpParamDef& Output(const char* name);
    std::deque<ops::OpParamDef> inputs, outputs;
};

} // namespace opgen_model

namespace ops {

class OpAICoreConfig : public opgen_model::Parameters {
public:
    OpAICoreConfig() = default;
    OpAICoreConfig(const char* soc); // with the flags of AddConfig(soc)
    OPGEN_SETTER(OpAICoreConfig, DynamicCompileStaticFlag, (bool on), flags[__func__] = on)
    OPGEN_SETTER(OpAICoreConfig, DynamicFormatFlag, (bool on), flags[__func__] = on)
    OPGEN_SETTER(OpAICoreConfig, DynamicRankSupportFlag, (bool on), flags[__func__] = on)
    OPGEN_SETTER(OpAICoreConfig, DynamicShapeSupportFlag, (bool on), flags[__func__] = on)
    OPGEN_SETTER(OpAICoreConfig, NeedCheckSupportFlag, (bool on), flags[__func__] = on)
    OPGEN_SETTER(OpAICoreConfig, PrecisionReduceFlag, (bool on), flags[__func__] = on)
    OPGEN_SETTER(OpAICoreConfig, ExtendCfgInfo, (const char* key, const char* value), extras[key] = value)

    std::map<std::string, bool> flags;
    std::map<std::string, std::string> extras;
};

class OpAICoreDef {
public:
    using TilingFunction = ge::graphStatus (*)(gert::TilingContext*);
    using GraphFunction = ge::graphStatus (*)(const ge::Operator&, ge::AscendString&);
    OPGEN_SETTER(OpAICoreDef, SetTiling, (TilingFunction function), tiling = function)
    OPGEN_SETTER(OpAICoreDef, SetOpSelectFormat, (GraphFunction function), selectFormat = function)
    OPGEN_SETTER(OpAICoreDef, SetCheckSupport, (GraphFunction function), checkSupport = function)
    OPGEN_SETTER(OpAICoreDef, LaunchWithZeroEleOutputTensors, (bool), ) // the model always does
    OpAICoreDef& AddConfig(const char* soc);
    OpAICoreDef& AddConfig(const char* soc, OpAICoreConfig& config);

    TilingFunction tiling = nullptr;
    GraphFunction selectFormat = nullptr, checkSupport = nullptr;
    std::vector<std::pair<std::string, OpAICoreConfig>> configs;
};

// Only a kernel that communicates between devices acts on these, and the model has no such calls.
class OpMC2Def {
public:
    OPGEN_SETTER(OpMC2Def, HcclGroup, (const char*), )
    OPGEN_SETTER(OpMC2Def, HcclGroup, (std::vector<const char*>), )
    void HcclServerType(enum HcclServerType, const char* = nullptr) {}
};

class OpDef : public opgen_model::Parameters {
public:
    using ShapeFunction = ge::graphStatus (*)(gert::InferShapeContext*);
    using RangeFunction = ge::graphStatus (*)(gert::InferShapeRangeContext*);
    using DtypeFunction = ge::graphStatus (*)(gert::InferDataTypeContext*);

    explicit OpDef(const char* type);
    OpAttrDef& Attr(const char* name);
    OpAICoreDef& AICore() { return opgenCore; }
    OpMC2Def& MC2() { return opgenGroups; }
    OPGEN_SETTER(OpDef, Comment, (CommentSection, const char*), )
    OPGEN_SETTER(OpDef, EnableFallBack, (), )
    OPGEN_SETTER(OpDef, SetInferShape, (ShapeFunction function), opgenInferShape = function)
    OPGEN_SETTER(OpDef, SetInferShapeRange, (RangeFunction function), opgenInferRange = function)
    OPGEN_SETTER(OpDef, SetInferDataType, (DtypeFunction function), opgenInferDtype = function)
    OPGEN_SETTER(OpDef, FormatMatchMode, (FormatCheckOption), ) // only aclnn's choice of a kernel depends on it

    std::string opgenType;
    std::deque<OpAttrDef> opgenAttrs;
    OpAICoreDef opgenCore;
    OpMC2Def opgenGroups;
    ShapeFunction opgenInferShape = nullptr;
    RangeFunction opgenInferRange = nullptr;
    DtypeFunction opgenInferDtype = nullptr;
};

#undef OPGEN_SETTER

} // namespace ops
