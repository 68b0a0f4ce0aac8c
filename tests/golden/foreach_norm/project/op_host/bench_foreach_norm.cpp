// The host side of BenchForeachNorm: shape and dtype inference, tiling, and the operator's definition.
#include <algorithm>
#include <cmath>

#include "../op_kernel/bench_foreach_norm_tiling.h"
#include "lib/foreach_cut.h"
#include "lib/list_counts.h"
#include "lib/op_foreach.h"
#include "lib/op_lists.h"
#include "lib/op_log.h"
#include "lib/op_outputs.h"
#include "lib/op_utils.h"
#include "lib/shape_range.h"
#include "lib/shape_reduce.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

using namespace op_utils;

constexpr char OP_NAME[] = "BenchForeachNorm";

// The supported dtypes, with the UB bytes that the kernel's buffers take for each element of a tile.
struct DtypeRow {
    ge::DataType x;
    ge::DataType y;
    uint64_t ubBytesPerElement;
};

constexpr DtypeRow DTYPE_ROWS[] = {
    {ge::DT_FLOAT16, ge::DT_FLOAT16, 17},
    {ge::DT_FLOAT, ge::DT_FLOAT, 17},
    {ge::DT_BF16, ge::DT_BF16, 17},
};

size_t CountMembers(const gert::ExtendedKernelContext* context)
{
    const std::initializer_list<NamedCount> lists = {
        {"x", CountInputs(context, 0)},
        {"y", CountOutputs(context, 0)},
    };
    return CommonCount(OP_NAME, lists);
}

ge::graphStatus InferMember(gert::InferShapeContext* context, size_t member)
{
    const gert::Shape* x = context->GetDynamicInputShape(0, member);
    gert::Shape* y = context->GetOutputShape(FirstOutput(context, 0) + member);
    if (x == nullptr || y == nullptr) {
        return Refuse(OP_NAME, "a tensor is missing");
    }
    if (Reduce(OP_NAME, {"x", *x}, Axes({}, EmptyAxes::ALL), false, *y) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    return ForEachMember(OP_NAME, context, CountMembers(context), InferMember);
}

// The same rules, for bounds on each dim. Keep it in step with InferMember.
ge::graphStatus InferMemberRange(gert::InferShapeRangeContext* context, size_t member)
{
    const Bounds x = ReadRange(context->GetDynamicInputShapeRange(0, member));
    const Bounds y = ReduceRange(x, Axes({}, EmptyAxes::ALL), false);
    return WriteRange(OP_NAME, y, context->GetOutputShapeRange(FirstOutput(context, 0) + member));
}

ge::graphStatus InferShapeRange(gert::InferShapeRangeContext* context)
{
    return ForEachMember(OP_NAME, context, CountMembers(context), InferMemberRange);
}

ge::graphStatus InferDataType(gert::InferDataTypeContext* context)
{
    SetDtypes(context, 0, context->GetRequiredInputDataType(0));
    return ge::GRAPH_SUCCESS;
}

// Passes the kernel what it needs of the attributes. Whatever depends on them alone is computed here, once.
ge::graphStatus ReadAttributes(float scalarAttr, BenchForeachNormTilingData& tiling)
{
    const double scalar = scalarAttr;
    tiling.scalar = static_cast<float>(scalar);
    const bool scalarIsOne = scalar == 1.0;
    tiling.scalarIsOne = scalarIsOne;
    const bool scalarIsTwo = scalar == 2.0;
    tiling.scalarIsTwo = scalarIsTwo;
    const bool scalarIsZero = scalar == 0.0;
    tiling.scalarIsZero = scalarIsZero;
    const bool scalarIsZeroOrScalarIsOne = scalarIsZero || scalarIsOne;
    tiling.scalarIsZeroOrScalarIsOne = scalarIsZeroOrScalarIsOne;
    const double oneOverScalar = 1.0 / scalar;
    tiling.oneOverScalar = static_cast<float>(oneOverScalar);
    const bool scalarIsInf = scalar == HUGE_VAL;
    tiling.scalarIsInf = scalarIsInf;
    const bool scalarIsMinusInf = scalar == (-HUGE_VAL);
    tiling.scalarIsMinusInf = scalarIsMinusInf;
    return ge::GRAPH_SUCCESS;
}

constexpr uint64_t ALIGN_LENGTH = 512; // so that copies start on 512-byte boundaries, whatever the dtype
constexpr uint64_t MIN_CORE_LENGTH = 8192; // with fewer elements, a core costs more to launch than it saves
constexpr uint64_t RESERVED_UB_BYTES = 8192; // the top of UB is scratch space for the toolkit's own calls
constexpr uint64_t OWN_UB_BYTES_PER_ELEMENT = 0; // raise this for each buffer that you add to the kernel

// Checks one member of the lists, and gives its length.
ge::graphStatus MeasureMember(const Dims& x, const Dims& y, uint64_t& count)
{
    const int64_t length = CountElements(x);
    if (length < 0) {
        return Refuse(OP_NAME, Describe("x", x) + " has an unknown dim, or its size overflows");
    }
    if (length == 0) {
        return Refuse(OP_NAME, Describe("x", x) + " has no elements, so their maximum or minimum is undefined");
    }
    if (CountElements(y) != 1) {
        return Refuse(OP_NAME, "y must have one element");
    }
    count = static_cast<uint64_t>(length);
    return ge::GRAPH_SUCCESS;
}

// Shares the work out over cores and tiles. It takes plain values, so it serves however the kernel is launched.
ge::graphStatus ChooseTiling(const std::vector<Dims>& x, const std::vector<Dims>& y, float scalarAttr,
    const DtypeRow& row, const platform_ascendc::PlatformAscendC& platform, BenchForeachNormTilingData& tiling,
    Launch& launch)
{
    if (ReadAttributes(scalarAttr, tiling) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }

    const std::initializer_list<NamedCount> lengths = {
        {"x", x.size()},
        {"y", y.size()},
    };
    const size_t members = CommonCount(OP_NAME, lengths);
    if (members == 0) {
        return ge::GRAPH_FAILED;
    }
    if (members > MAX_MEMBERS) {
        return Refuse(OP_NAME, "a list has at most " + std::to_string(MAX_MEMBERS) + " members");
    }
    tiling.members = static_cast<uint32_t>(members);
    uint64_t length = 0; // of all members, laid end to end
    for (size_t member = 0; member < members; ++member) {
        const ge::graphStatus check = MeasureMember(x[member], y[member], tiling.lengths[member]);
        if (check != ge::GRAPH_SUCCESS) {
            return RefuseMember(OP_NAME, member);
        }
        length += RoundUp(tiling.lengths[member], ALIGN_LENGTH);
        if (length > MAX_LENGTH) {
            return Refuse(OP_NAME, "the size of the lists overflows");
        }
    }

    const uint64_t chipCores = platform.GetCoreNumAiv();
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    const uint64_t elementBytes = row.ubBytesPerElement + OWN_UB_BYTES_PER_ELEMENT;
    const uint64_t cores = std::min(std::max<uint64_t>(length / MIN_CORE_LENGTH, 1), chipCores);
    const uint64_t resultBytes = RESULT_LENGTH * 28 + 32; // of the results, and a table of one entry
    const uint64_t fixedBytes = RESERVED_UB_BYTES + resultBytes + ReducerScratch(cores) * sizeof(float);
    if (chipCores == 0 || ubBytes < fixedBytes + MEMBER_UNIT * elementBytes) {
        return Refuse(OP_NAME, "the chip has no vector cores, or too little UB");
    }

    // Cores that share a member exchange their totals in the workspace.
    launch.syncsCores = CutMembers(tiling, length, cores, (ubBytes - fixedBytes) / elementBytes);
    const size_t slots = launch.syncsCores ? 2 * tiling.cores : 0;
    launch.workspaceBytes = platform.GetLibApiWorkSpaceSize() + slots * RESULT_LENGTH * sizeof(float);
    launch.blockDim = tiling.cores;
    return ge::GRAPH_SUCCESS;
}

const DtypeRow* FindDtypeRow(const gert::TilingContext* context)
{
    const gert::CompileTimeTensorDesc* x = context->GetRequiredInputDesc(0);
    const gert::CompileTimeTensorDesc* y = context->GetOutputDesc(FirstOutput(context, 0));
    if (x == nullptr || y == nullptr) {
        return nullptr;
    }
    for (size_t count = 1; const auto* other = context->GetDynamicInputDesc(0, count); ++count) {
        if (other->GetDataType() != x->GetDataType()) {
            return nullptr;
        }
    }
    for (const DtypeRow& row : DTYPE_ROWS) {
        if (row.x == x->GetDataType() && row.y == y->GetDataType()) {
            return &row;
        }
    }
    return nullptr;
}

// The toolkit's way into ChooseTiling.
ge::graphStatus TilingFunc(gert::TilingContext* context)
{
    const gert::StorageShape* x = context->GetRequiredInputShape(0);
    const gert::StorageShape* y = context->GetOutputShape(FirstOutput(context, 0));
    BenchForeachNormTilingData* tiling = context->GetTilingData<BenchForeachNormTilingData>();
    size_t* workspace = context->GetWorkspaceSizes(1);
    if (x == nullptr || y == nullptr || tiling == nullptr || workspace == nullptr) {
        return Refuse(OP_NAME, "the tiling context is incomplete");
    }
    const DtypeRow* row = FindDtypeRow(context);
    if (row == nullptr) {
        return Refuse(OP_NAME,
            "all tensors must have the same dtype, one of: float16, float32, bfloat16; all of x must have one dtype");
    }
    const gert::RuntimeAttrs* attrs = context->GetAttrs();
    const float* scalarAttr = attrs == nullptr ? nullptr : attrs->GetFloat(0);
    if (scalarAttr == nullptr) {
        return Refuse(OP_NAME, "an attribute is missing");
    }

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    Launch launch;
    const ge::graphStatus chosen = ChooseTiling(InputListDims(context, 0), OutputListDims(context, 0), *scalarAttr,
        *row, platform, *tiling, launch);
    if (chosen != ge::GRAPH_SUCCESS) {
        return chosen;
    }
    workspace[0] = launch.workspaceBytes;
    context->SetScheduleMode(launch.syncsCores ? 1 : 0);
    context->SetTilingKey(launch.tilingKey);
    context->SetBlockDim(launch.blockDim);
    return ge::GRAPH_SUCCESS;
}

} // namespace

namespace ops {

class BenchForeachNorm : public OpDef {
public:
    explicit BenchForeachNorm(const char* name) : OpDef(name)
    {
        this->Input("x")
            .ParamType(DYNAMIC)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous();
        this->Output("y")
            .ParamType(DYNAMIC)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND});
        this->Attr("scalar").AttrType(REQUIRED).Float();

        this->SetInferShape(::Logged<::InferShape>);
        this->SetInferShapeRange(::Logged<::InferShapeRange>);
        this->SetInferDataType(::Logged<::InferDataType>);
        this->AICore().SetTiling(::TilingFunc);
        this->AICore().AddConfig("ascend910b");
    }
};

OP_ADD(BenchForeachNorm);

} // namespace ops
