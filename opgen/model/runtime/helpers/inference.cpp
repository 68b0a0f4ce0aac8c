// The shape rules that operators of the repositories share.
#include "op_common/op_host/infershape_broadcast_util.h"
#include "op_common/op_host/infershape_elewise_util.h"
#include "op_common/op_host/infershape_reduce_util.h"

namespace opgen_model::helpers {

namespace {

ge::graphStatus Refuse(const std::string& reason)
{
    std::puts(reason.c_str());
    return ge::GRAPH_FAILED;
}

int64_t DimFromEnd(const gert::Shape& shape, size_t place)
{
    return place <= shape.GetDimNum() ? shape[shape.GetDimNum() - place] : 1;
}

} // namespace

bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result)
{
    size_t rank = 0;
    for (const gert::Shape* shape : shapes) {
        if (Ops::Base::IsUnknownRank(*shape)) {
            Ops::Base::SetUnknownRank(*result);
            return true;
        }
        rank = shape->GetDimNum() > rank ? shape->GetDimNum() : rank;
    }
    gert::Shape common;
    for (size_t place = rank; place > 0; --place) {
        int64_t size = 1;
        for (const gert::Shape* shape : shapes) {
            const int64_t dim = DimFromEnd(*shape, place);
            if (size == 1 || (size == ge::UNKNOWN_DIM && dim != 1)) {
                size = dim;
            } else if (dim != size && dim != 1 && dim != ge::UNKNOWN_DIM) {
                Refuse("the shapes " + ToString(shapes) + " do not broadcast");
                return false;
            }
        }
        common.AppendDim(size);
    }
    *result = common;
    return !shapes.empty();
}

bool BroadcastShape(const gert::Shape* first, const gert::Shape* second, gert::Shape* result)
{
    return BroadcastShape({first, second}, result);
}

ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs)
{
    if (context->GetComputeNodeInputNum() < inputs || context->GetComputeNodeOutputNum() == 0) {
        return Refuse("the shape rule needs " + std::to_string(inputs) + " inputs and an output");
    }
    std::vector<const gert::Shape*> shapes;
    for (size_t i = 0; i < inputs; ++i) {
        shapes.push_back(context->GetInputShape(i));
    }
    return BroadcastShape(shapes, context->GetOutputShape(0)) ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) { return InferShape4Broadcast(context, 2); }
ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) { return InferShape4Broadcast(context, 1); }

ge::graphStatus Reduced(const gert::Shape& shape, const std::vector<int64_t>& axes, bool keep, gert::Shape* result)
{
    if (Ops::Base::IsUnknownRank(shape)) {
        *result = shape;
        return ge::GRAPH_SUCCESS;
    }
    const int64_t rank = shape.IsScalar() ? 1 : shape.GetDimNum();
    bool reduced[gert::Shape::kMaxDimNum] = {};
    for (const int64_t axis : axes) {
        if (axis < -rank || axis >= rank) {
            return Refuse("the shape " + ToString(shape) + " has no axis " + std::to_string(axis));
        }
        reduced[(axis + rank) % rank] = true;
    }
    gert::Shape left;
    for (size_t i = 0; i < shape.GetDimNum(); ++i) {
        if (keep || !reduced[i]) {
            left.AppendDim(reduced[i] ? 1 : shape[i]);
        }
    }
    *result = left;
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context)
{
    const gert::Tensor* axes = context->GetInputTensor(1);
    const bool* keep = context->GetAttrs()->GetBool(0);
    if (axes == nullptr || keep == nullptr || axes->GetAddr() == nullptr) {
        return Refuse("InferShape4Reduce needs the value of the second input, and an attribute that keeps dims");
    }
    const gert::Shape* shape = context->GetInputShape(0);
    const int32_t count = axes->GetShapeSize();
    switch (axes->GetDataType()) {
        case ge::DT_INT32: return Ops::Base::ReduceDims<int32_t>(shape, axes, count, *keep, context->GetOutputShape(0));
        case ge::DT_INT64: return Ops::Base::ReduceDims<int64_t>(shape, axes, count, *keep, context->GetOutputShape(0));
        default: return Refuse("the axes must be int32 or int64");
    }
}

} // namespace opgen_model::helpers
