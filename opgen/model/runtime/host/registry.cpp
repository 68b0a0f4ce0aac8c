// What OP_ADD, REG_OP and REGISTER_TILING_DATA_CLASS have registered, and its description in JSON.
#include "registry.h"

#include <cmath>
#include <stdexcept>

#include "graph/operator_reg.h"
#include "register/tilingdata_base.h"

namespace opgen_model {

namespace {

// Functions, because registration runs before main and in no fixed order.
std::vector<ops::OpDef* (*)()>& Factories()
{
    static std::vector<ops::OpDef* (*)()> factories;
    return factories;
}

// What IMPL_OP has registered takes the place of what the OpDef sets.
const ops::OpDef* Complete(ops::OpDef* op)
{
    const Implementation& parts = ImplementationOf(op->opgenType.c_str());
    op->opgenInferShape = parts.inferShape ? parts.inferShape : op->opgenInferShape;
    op->opgenInferRange = parts.inferRange ? parts.inferRange : op->opgenInferRange;
    op->opgenInferDtype = parts.inferDtype ? parts.inferDtype : op->opgenInferDtype;
    op->opgenCore.tiling = parts.tiling ? parts.tiling : op->opgenCore.tiling;
    for (size_t i = 0; i < op->inputs.size() && i < 64; ++i) {
        if (!op->inputs[i].valueDepend && (parts.valuesNeeded | parts.valuesForTiling) >> i & 1) {
            const ops::DependScope scope =
                parts.valuesNeeded >> i & 1 ? ops::DependScope::ALL : ops::DependScope::TILING;
            op->inputs[i].ValueDepend(ops::OPTIONAL, scope);
        }
    }
    return op;
}

const std::vector<const ops::OpDef*>& Operators()
{
    static std::vector<const ops::OpDef*> operators;
    while (operators.size() < Factories().size()) {
        operators.push_back(Complete(Factories()[operators.size()]()));
    }
    return operators;
}

std::map<std::string, ops::OpDef>& Prototypes()
{
    static std::map<std::string, ops::OpDef> prototypes;
    return prototypes;
}

std::string JsonBool(bool value) { return value ? "true" : "false"; }

std::string JsonFloat(float value)
{
    return std::isnan(value) ? "NaN"
        : std::isinf(value)  ? (value > 0 ? "Infinity" : "-Infinity")
                             : Format("%.8e", value);
}

std::string JsonInts(const std::vector<int64_t>& values) { return JsonList(values, JsonInt); }

std::string DescribeParameter(const ops::OpParamDef& p)
{
    return "{\"name\":" + Quote(p.name) + ",\"kind\":" + JsonInt(p.kind) +
        ",\"dtypes\":" + JsonList(p.dtypes, JsonInt) + ",\"formats\":" + JsonList(p.formats, JsonInt) +
        ",\"unknown_formats\":" + JsonList(p.unknownFormats, JsonInt) + ",\"any_dtype\":" + JsonBool(p.anyDtype) +
        ",\"any_format\":" + JsonBool(p.anyFormat) + ",\"value_depend\":" + JsonBool(p.valueDepend) +
        ",\"value_optional\":" + JsonBool(p.valueOptional) + ",\"value_for_tiling\":" + JsonBool(p.valueForTiling) +
        ",\"shape_from_kernel\":" + JsonBool(p.shapeFromKernel) +
        ",\"initial\":" + (p.initialised ? std::to_string(p.initialValue) : "null") +
        ",\"follows\":" + Quote(p.follows) + ",\"follow_type\":" + JsonInt(static_cast<int>(p.followType)) + "}";
}

std::string DescribeParameters(const Parameters& parameters)
{
    return "\"inputs\":" + JsonList(parameters.inputs, DescribeParameter) +
        ",\"outputs\":" + JsonList(parameters.outputs, DescribeParameter);
}

std::string DescribeAttr(const ops::OpAttrDef& attr)
{
    return "{\"name\":" + Quote(attr.name) + ",\"type\":" + Quote(attr.type) +
        ",\"required\":" + JsonBool(attr.required) + ",\"default\":" + attr.defaultJson + "}";
}

std::string DescribeConfig(const std::pair<std::string, ops::OpAICoreConfig>& config)
{
    const auto pair = [](const auto& extra) { return "[" + Quote(extra.first) + "," + Quote(extra.second) + "]"; };
    const auto flag = [](const auto& each) { return "[" + Quote(each.first) + "," + JsonBool(each.second) + "]"; };
    return "{\"soc\":" + Quote(config.first) + ",\"flags\":" + JsonList(config.second.flags, flag) +
        ",\"extras\":" + JsonList(config.second.extras, pair) + "," + DescribeParameters(config.second) + "}";
}

// Appends an object for this struct, after those of the structs inside it.
void DescribeStruct(const optiling::TilingDef& tiling, std::vector<std::string>& structs)
{
    const std::string fields = JsonList(tiling.opgenFields, [&](const optiling::TilingDef::Field& field) {
        const optiling::TilingDef* nested = tiling.OpgenNested(field);
        if (nested != nullptr) {
            DescribeStruct(*nested, structs);
        }
        return "[" + Quote(nested ? nested->opgenName : field.type) + "," + Quote(field.name) + "," +
            JsonInt(field.count) + "]";
    });
    structs.push_back("{\"name\":" + Quote(tiling.opgenName) + ",\"file\":" + Quote(tiling.opgenFile) +
        ",\"fields\":" + fields + "}");
}

std::string DescribeOperator(const ops::OpDef* op)
{
    std::vector<std::string> structs, keys;
    for (const TilingClass* each = TilingClass::First(); each != nullptr; each = each->next) {
        const std::string name = each->op;
        // `Type_7` has the struct of tiling key 7.
        const std::string suffix = name.rfind(op->opgenType, 0) == 0 ? name.substr(op->opgenType.size()) : "?";
        if (suffix.empty() || (suffix[0] == '_' && suffix.find_first_not_of("0123456789", 1) == std::string::npos)) {
            const optiling::TilingDef* tiling = each->create();
            DescribeStruct(*tiling, structs);
            keys.push_back("[" + Quote(suffix) + "," + Quote(tiling->opgenName) + "]");
        }
    }
    const auto same = [](const std::string& json) { return json; };
    return "{\"type\":" + Quote(op->opgenType) + "," + DescribeParameters(*op) +
        ",\"attrs\":" + JsonList(op->opgenAttrs, DescribeAttr) +
        ",\"configs\":" + JsonList(op->opgenCore.configs, DescribeConfig) +
        ",\"infers_shape\":" + JsonBool(op->opgenInferShape != nullptr) +
        ",\"infers_range\":" + JsonBool(op->opgenInferRange != nullptr) +
        ",\"infers_dtype\":" + JsonBool(op->opgenInferDtype != nullptr) +
        ",\"tiles\":" + JsonBool(op->opgenCore.tiling != nullptr) +
        ",\"selects\":" + JsonBool(op->opgenCore.selectFormat != nullptr) +
        ",\"checks_support\":" + JsonBool(op->opgenCore.checkSupport != nullptr) +
        ",\"structs\":" + JsonList(structs, same) + ",\"struct_keys\":" + JsonList(keys, same) + "}";
}

std::string DescribePrototype(const std::pair<const std::string, ops::OpDef>& prototype)
{
    return "{\"type\":" + Quote(prototype.first) + "," + DescribeParameters(prototype.second) +
        ",\"attrs\":" + JsonList(prototype.second.opgenAttrs, DescribeAttr) +
        ",\"infers\":" + JsonBool(HasInference(prototype.first)) + "}";
}

} // namespace

bool RegisterPrototype(ops::OpDef (*declare)())
{
    const ops::OpDef declared = declare();
    return Prototypes().emplace(declared.opgenType, declared).second;
}

const ops::OpDef& FindPrototype(const std::string& type) { return Prototypes().at(type); }

bool RegisterOperator(ops::OpDef* (*create)())
{
    Factories().push_back(create);
    return true;
}

Implementation& ImplementationOf(const char* type)
{
    static std::map<std::string, Implementation> implementations;
    return implementations[type];
}

ge::graphStatus CopyFirstDataType(gert::InferDataTypeContext* context)
{
    for (size_t i = 0; i < context->GetComputeNodeOutputNum(); ++i) {
        context->SetOutputDataType(i, context->GetInputDataType(0));
    }
    return ge::GRAPH_SUCCESS;
}

const ops::OpDef& FindOperator(const std::string& type)
{
    for (const ops::OpDef* op : Operators()) {
        if (op->opgenType == type) {
            return *op;
        }
    }
    throw std::invalid_argument(type);
}

std::string DescribeOperators()
{
    return "{\"operators\":" + JsonList(Operators(), DescribeOperator) +
        ",\"prototypes\":" + JsonList(Prototypes(), DescribePrototype) + "}";
}

ops::OpParamDef& Parameters::Input(const char* name) { return Declare(inputs, name); }
ops::OpParamDef& Parameters::Output(const char* name) { return Declare(outputs, name); }

} // namespace opgen_model

namespace ops {

using namespace opgen_model;

OpDef::OpDef(const char* type) : opgenType(type) {}
OpAttrDef& OpDef::Attr(const char* name) { return Declare(opgenAttrs, name); }

OpAICoreConfig::OpAICoreConfig(const char*)
{
    DynamicCompileStaticFlag(true).DynamicFormatFlag(true).DynamicRankSupportFlag(true);
    DynamicShapeSupportFlag(true).NeedCheckSupportFlag(false).PrecisionReduceFlag(true);
}

OpAICoreDef& OpAICoreDef::AddConfig(const char* soc)
{
    OpAICoreConfig config(soc);
    return AddConfig(soc, config);
}

OpAICoreDef& OpAICoreDef::AddConfig(const char* soc, OpAICoreConfig& config)
{
    configs.emplace_back(soc, config);
    return *this;
}

#define OPGEN_DEFAULT(Name, json, ...) \
    OpAttrDef& OpAttrDef::Name(__VA_ARGS__ value) \
    { \
        defaultJson = json; \
        return Name(); \
    }
OPGEN_DEFAULT(Int, JsonInt(value), int64_t)
OPGEN_DEFAULT(Float, JsonFloat(value), float)
OPGEN_DEFAULT(Bool, JsonBool(value), bool)
OPGEN_DEFAULT(String, Quote(value), const char*)
OPGEN_DEFAULT(ListInt, JsonInts(value), std::vector<int64_t>)
OPGEN_DEFAULT(ListFloat, JsonList(value, JsonFloat), std::vector<float>)
OPGEN_DEFAULT(ListBool, JsonList(value, JsonBool), std::vector<bool>)
OPGEN_DEFAULT(ListListInt, JsonList(value, JsonInts), std::vector<std::vector<int64_t>>)

} // namespace ops
