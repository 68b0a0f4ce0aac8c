// ge::Operator over one call, and the questions that are asked through it.
#include "graph/operator_reg.h"
#include "registry.h"

namespace opgen_model {

struct GraphNode {
    const ops::OpDef& def;
    const Node& call;
    std::vector<ge::TensorDesc> inputs, outputs;
};

namespace {

std::map<std::string, ge::graphStatus (*)(ge::Operator&)>& Inferences()
{
    static std::map<std::string, ge::graphStatus (*)(ge::Operator&)> inferences;
    return inferences;
}

// A tensor with a largest shape stands for a range, in which a dim that is not fixed is unknown.
ge::TensorDesc Describe(const gert::Tensor& tensor)
{
    const gert::Shape& least = tensor.GetOriginShape();
    std::vector<int64_t> dims;
    ge::TensorDesc::Ranges ranges;
    for (size_t i = 0; i < least.GetDimNum(); ++i) {
        const bool ranged = i < tensor.largest.GetDimNum() && least[i] != ge::UNKNOWN_DIM_NUM;
        dims.push_back(ranged && least[i] != tensor.largest[i] ? ge::UNKNOWN_DIM : least[i]);
        if (ranged) {
            ranges.emplace_back(least[i], tensor.largest[i]);
        }
    }
    ge::TensorDesc desc(ge::Shape(dims), tensor.format.format, tensor.dtype);
    desc.SetOriginShape(desc.GetShape());
    desc.SetShapeRange(ranges);
    return desc;
}

gert::AnchorInstanceInfo Find(
    const std::deque<ops::OpParamDef>& declared, const std::vector<gert::AnchorInstanceInfo>& places, const char* name)
{
    for (size_t i = 0; i < declared.size() && i < places.size(); ++i) {
        if (declared[i].name == name) {
            return places[i];
        }
    }
    return {0, 0};
}

gert::AnchorInstanceInfo FindInput(const GraphNode* node, const char* name)
{
    return Find(node->def.inputs, node->call.declared, name);
}

gert::AnchorInstanceInfo FindOutput(const GraphNode* node, const char* name)
{
    return Find(node->def.outputs, node->call.declaredOutputs, name);
}

template <typename Stored, typename Use>
ge::graphStatus ReadAttr(const GraphNode* node, const char* name, const char* type, Use use)
{
    for (size_t i = 0; i < node->def.opgenAttrs.size(); ++i) {
        const Stored* stored = node->call.attrs.GetAttrPointer<Stored>(i);
        if (node->def.opgenAttrs[i].name == name && node->def.opgenAttrs[i].type == type && stored != nullptr) {
            use(stored);
            return ge::GRAPH_SUCCESS;
        }
    }
    return ge::GRAPH_FAILED;
}

template <typename Item>
std::vector<Item> Items(const gert::ContinuousVector* list)
{
    const Item* first = static_cast<const Item*>(list->GetData());
    return std::vector<Item>(first, first + list->GetSize());
}

std::string DescribeOutput(const ge::TensorDesc& desc)
{
    ge::TensorDesc::Ranges ranges;
    desc.GetShapeRange(ranges);
    const auto pair = [](const auto& ends) { return "[" + JsonInt(ends.first) + "," + JsonInt(ends.second) + "]"; };
    return "[" + JsonList(desc.GetShape().GetDims(), JsonInt) + "," + JsonInt(desc.GetDataType()) + "," +
        JsonList(ranges, pair) + "]";
}

} // namespace

bool RegisterInference(const char* type, ge::graphStatus (*infer)(ge::Operator&))
{
    Inferences()[type] = infer;
    return true;
}

bool HasInference(const std::string& type) { return Inferences().count(type) > 0; }

bool Link::Input(const char* name, ops::Option kind, const ge::TensorType& type)
{
    def_.Input(name).ParamType(kind).DataTypeList(type.dtypes);
    return true;
}

bool Link::Output(const char* name, ops::Option kind, const ge::TensorType& type)
{
    def_.Output(name).ParamType(kind).DataTypeList(type.dtypes);
    return true;
}

std::string AskGraph(const std::string& question, const Node& call, ge::graphStatus& status)
{
    GraphNode node{question == "legacy" ? FindPrototype(call.type) : FindOperator(call.type), call, {}, {}};
    std::transform(call.inputs.begin(), call.inputs.end(), std::back_inserter(node.inputs), Describe);
    std::transform(call.outputs.begin(), call.outputs.end(), std::back_inserter(node.outputs), Describe);
    ge::Operator op;
    op.opgenNode = &node;
    if (question == "legacy") {
        status = Inferences().at(call.type)(op);
        return JsonList(node.outputs, DescribeOutput);
    }
    ge::AscendString text;
    const ops::OpAICoreDef& core = node.def.opgenCore;
    const bool succeeded =
        (question == "select" ? core.selectFormat : core.checkSupport)(op, text) == ge::GRAPH_SUCCESS;
    status = ge::GRAPH_SUCCESS; // a failure has its text too
    return std::string(succeeded ? "[true,\"" : "[false,\"") + ToHex(text.GetString(), text.GetLength()) + "\"]";
}

} // namespace opgen_model

namespace ge {

using namespace opgen_model;

size_t Operator::GetInputsSize() const { return opgenNode->inputs.size(); }
size_t Operator::GetOutputsSize() const { return opgenNode->outputs.size(); }
TensorDesc Operator::GetInputDescByName(const char* name) const { return GetDynamicInputDesc(name, 0); }
TensorDesc Operator::GetOutputDescByName(const char* name) const { return GetDynamicOutputDesc(name, 0); }
int32_t Operator::GetDynamicInputNum(const char* name) const { return FindInput(opgenNode, name).count; }
int32_t Operator::GetDynamicOutputNum(const char* name) const { return FindOutput(opgenNode, name).count; }

// In a graph, an optional input that is absent keeps its index.
TensorDesc Operator::GetInputDesc(uint32_t index) const
{
    for (const gert::AnchorInstanceInfo& place : opgenNode->call.declared) {
        if (index < std::max<size_t>(place.count, 1)) {
            return place.count == 0 ? TensorDesc() : opgenNode->inputs[place.start + index];
        }
        index -= std::max<size_t>(place.count, 1);
    }
    return TensorDesc();
}

TensorDesc Operator::GetOutputDesc(uint32_t index) const
{
    return index < GetOutputsSize() ? opgenNode->outputs[index] : TensorDesc();
}

TensorDesc Operator::GetDynamicInputDesc(const char* name, uint32_t member) const
{
    const gert::AnchorInstanceInfo place = FindInput(opgenNode, name);
    return member < place.count ? opgenNode->inputs[place.start + member] : TensorDesc();
}

TensorDesc Operator::GetDynamicOutputDesc(const char* name, uint32_t member) const
{
    const gert::AnchorInstanceInfo place = FindOutput(opgenNode, name);
    return member < place.count ? opgenNode->outputs[place.start + member] : TensorDesc();
}

graphStatus Operator::TryGetInputDesc(const char* name, TensorDesc& desc) const
{
    if (GetDynamicInputNum(name) == 0) {
        return GRAPH_FAILED;
    }
    desc = GetInputDescByName(name);
    return GRAPH_SUCCESS;
}

graphStatus Operator::GetInputConstData(const char* name, Tensor& data) const
{
    const gert::AnchorInstanceInfo place = FindInput(opgenNode, name);
    if (place.count == 0 || !opgenNode->call.inputs[place.start].hasValue) {
        return GRAPH_FAILED;
    }
    const std::vector<char>& bytes = opgenNode->call.inputs[place.start].value;
    data = Tensor(GetInputDescByName(name), std::vector<uint8_t>(bytes.begin(), bytes.end()));
    return GRAPH_SUCCESS;
}

graphStatus Operator::UpdateOutputDesc(const char* name, const TensorDesc& desc)
{
    return UpdateDynamicOutputDesc(name, 0, desc);
}

graphStatus Operator::UpdateDynamicOutputDesc(const char* name, uint32_t member, const TensorDesc& desc)
{
    const gert::AnchorInstanceInfo place = FindOutput(opgenNode, name);
    if (member >= place.count) {
        return GRAPH_FAILED;
    }
    opgenNode->outputs[place.start + member] = desc;
    return GRAPH_SUCCESS;
}

#define OPGEN_GET_ATTR(Value, type, Stored, expression) \
    graphStatus Operator::GetAttr(const char* name, Value& value) const \
    { \
        return ReadAttr<Stored>(opgenNode, name, type, [&](const Stored* stored) { value = expression; }); \
    }
OPGEN_GET_ATTR(OpInt, "int", int64_t, *stored)
OPGEN_GET_ATTR(OpFloat, "float", float, *stored)
OPGEN_GET_ATTR(OpBool, "bool", bool, *stored)
OPGEN_GET_ATTR(OpString, "str", char, stored)
OPGEN_GET_ATTR(AscendString, "str", char, stored)
OPGEN_GET_ATTR(OpListInt, "list_int", gert::ContinuousVector, Items<int64_t>(stored))
OPGEN_GET_ATTR(OpListFloat, "list_float", gert::ContinuousVector, Items<float>(stored))
OPGEN_GET_ATTR(OpListBool, "list_bool", gert::ContinuousVector, Items<bool>(stored))

graphStatus Operator::GetAttr(const char* name, OpListListInt& value) const
{
    using Lists = gert::ContinuousVectorVector;
    return ReadAttr<Lists>(opgenNode, name, "list_list_int", [&](const Lists* stored) {
        value.clear();
        for (const gert::ContinuousVector& list : stored->lists) {
            value.push_back(Items<int64_t>(&list));
        }
    });
}

} // namespace ge
