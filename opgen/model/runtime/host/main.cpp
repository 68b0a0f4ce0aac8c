// Answers questions about a project's host code, one per line of stdin, as opgen/model/host.py writes them.
#include <cstdio>
#include <sstream>

#include "registry.h"

namespace opgen_model {

namespace {

template <typename T>
T Next(std::istream& line)
{
    T value{};
    line >> value;
    return value;
}

std::vector<char> NextBytes(std::istream& line)
{
    const std::string bytes = FromHex(Next<std::string>(line));
    std::vector<char> data(bytes.begin(), bytes.end());
    data.reserve(data.size() + 1); // an empty value is still not null
    return data;
}

gert::Shape NextShape(std::istream& line)
{
    gert::Shape shape;
    for (int rank = Next<int>(line); rank > 0; --rank) {
        shape.AppendDim(Next<int64_t>(line));
    }
    return shape;
}

// <dtype> <format> <shape> <largest shape> <has a value> <its bytes>
gert::Tensor NextTensor(std::istream& line)
{
    gert::Tensor tensor;
    tensor.dtype = static_cast<ge::DataType>(Next<int>(line));
    tensor.format.format = static_cast<ge::Format>(Next<int>(line));
    tensor.shape.MutableStorageShape() = tensor.shape.MutableOriginShape() = NextShape(line);
    tensor.largest = NextShape(line);
    tensor.hasValue = Next<bool>(line);
    tensor.value = NextBytes(line);
    return tensor;
}

// <how many are declared> (<how many tensors it has> <tensor>...)...
// A count of -1 stands for no tensor in a place that is kept.
void NextTensors(std::istream& line, std::vector<gert::AnchorInstanceInfo>& places, std::vector<gert::Tensor>& tensors)
{
    for (int declared = Next<int>(line); declared > 0; --declared) {
        const int count = Next<int>(line);
        places.push_back({tensors.size(), static_cast<size_t>(std::max(count, 0))});
        if (count < 0) {
            tensors.emplace_back().absent = true;
        }
        for (size_t i = 0; i < places.back().count; ++i) {
            tensors.push_back(NextTensor(line));
        }
    }
}

// scalar <bytes> | list 1 <size> <bytes> | lists <n> (<size> <bytes>)...
const void* NextAttr(std::istream& line, std::deque<gert::ContinuousVectorVector>& storage)
{
    const std::string form = Next<std::string>(line);
    gert::ContinuousVectorVector& value = storage.emplace_back();
    value.lists.resize(form == "scalar" ? 1 : Next<size_t>(line));
    for (gert::ContinuousVector& list : value.lists) {
        list.size = form == "scalar" ? 1 : Next<size_t>(line);
        list.bytes = NextBytes(line);
    }
    return form == "scalar" ? value.lists[0].GetData()
        : form == "list"    ? static_cast<const void*>(value.Get(0))
                            : &value;
}

std::string JsonShape(const gert::Shape& shape)
{
    std::vector<int64_t> dims;
    for (size_t i = 0; i < std::min(shape.GetDimNum(), gert::Shape::kMaxDimNum); ++i) {
        dims.push_back(shape[i]);
    }
    return JsonList(dims, JsonInt);
}

std::string Call(const std::string& question, const ops::OpDef& op, Node& node, ge::graphStatus& status)
{
    if (question == "shape") {
        gert::InferShapeContext context(&node);
        status = op.opgenInferShape(&context);
        return JsonList(node.outputs, [](const gert::Tensor& output) { return JsonShape(output.GetOriginShape()); });
    }
    if (question == "range") {
        gert::InferShapeRangeContext context(&node);
        status = op.opgenInferRange(&context);
        return JsonList(node.outputs, [](const gert::Tensor& output) {
            return "[" + JsonShape(*output.range.GetMin()) + "," + JsonShape(*output.range.GetMax()) + "]";
        });
    }
    if (question == "dtype") {
        gert::InferDataTypeContext context(&node);
        status = op.opgenInferDtype(&context);
        return JsonList(node.outputs, [](const gert::Tensor& output) { return JsonInt(output.dtype); });
    }
    const Implementation& parts = ImplementationOf(node.type.c_str());
    if (parts.parse != nullptr) {
        node.compileInfo = parts.createCompileInfo();
        gert::TilingParseContext context(&node);
        if ((status = parts.parse(&context)) != ge::GRAPH_SUCCESS) {
            std::puts("TilingParse returned a failure");
            return "";
        }
    }
    gert::TilingContext context(&node);
    AnnounceEntry(reinterpret_cast<const void*>(op.opgenCore.tiling));
    status = op.opgenCore.tiling(&context);
    const size_t bytes = std::min(node.tiling.GetDataSize(), node.tiling.GetCapacity());
    return "[" + std::to_string(node.blockDim) + "," + std::to_string(node.tilingKey) + "," +
        std::to_string(node.workspaces.empty() ? 0 : node.workspaces[0]) + ",\"" + ToHex(node.tiling.GetData(), bytes) +
        "\"," + std::to_string(node.scheduleMode) + "]";
}

std::string Ask(std::istream& line)
{
    const std::string question = Next<std::string>(line);
    if (question == "describe") {
        return DescribeOperators();
    }
    Node node;
    line >> node.type;
    node.platform = fe::PlatFormInfos::OpgenCurrent() = fe::PlatFormInfos::OpgenRead(Next<std::string>(line).c_str());
    NextTensors(line, node.declared, node.inputs);
    NextTensors(line, node.declaredOutputs, node.outputs);
    for (auto* tensors : {&node.inputs, &node.outputs}) {
        for (gert::Tensor& tensor : *tensors) {
            tensor.range = {&tensor.shape.MutableOriginShape(), &tensor.largest};
        }
    }
    std::deque<gert::Tensor> largest;
    for (gert::Tensor& tensor : node.inputs) {
        gert::Tensor& most = largest.emplace_back(tensor);
        most.shape.MutableStorageShape() = most.shape.MutableOriginShape() = tensor.largest;
        tensor.tensorRange = {&tensor, &most};
    }
    std::deque<gert::ContinuousVectorVector> storage;
    for (int attrs = Next<int>(line); attrs > 0; --attrs) {
        node.attrs.values.push_back(NextAttr(line, storage));
    }
    for (const void* value : ImplementationOf(node.type.c_str()).privateAttrs) {
        node.attrs.values.push_back(value);
    }
    ge::graphStatus status = ge::GRAPH_FAILED;
    const bool ofGraph = question == "select" || question == "support" || question == "legacy";
    const std::string result =
        ofGraph ? AskGraph(question, node, status) : Call(question, FindOperator(node.type), node, status);
    return status == ge::GRAPH_SUCCESS ? "{\"result\":" + result + "}" : "{\"result\":null}";
}

// A priority puts this before the constructors of the operator's own statics.
struct EarlyCatcher {
    EarlyCatcher() { CatchCrashes(); }
};
const EarlyCatcher earlyCatcher __attribute__((init_priority(101)));

} // namespace

} // namespace opgen_model

int main(int, char** argv)
{
    using namespace opgen_model;
    const double seconds = std::stod(argv[1]);
    char* text = nullptr;
    size_t capacity = 0;
    while (getline(&text, &capacity, stdin) > 0) {
        std::istringstream line(text);
        LimitCpuTime(seconds);
        const std::string answer = Ask(line);
        std::cout.flush();
        Answer(answer);
    }
}
