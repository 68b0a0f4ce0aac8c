// Puts the stages of one launch together: their tilings, their values in the workspace, and the cores that they need.
#ifndef STAGE_PLAN_H
#define STAGE_PLAN_H

#include "stage_cut.h"

namespace op_utils {

class StagePlan {
public:
    StagePlan(const char* op, const StageChip& chip) : op_(op), chip_(chip)
    {
    }

    // A place in the workspace for a value that one stage writes and later ones read.
    Access Store(const Dims& dims, ge::DataType dtype)
    {
        const uint64_t size = static_cast<uint64_t>(ge::GetSizeByDataType(dtype));
        return Access(dims, static_cast<int64_t>(Reserve(static_cast<uint64_t>(CountElements(dims)) * size) / size));
    }

    // Its elements are their own offsets.
    Access Arange(const Dims& dims)
    {
        Fail(dims[0] > INT32_MAX ? "an arange counts in int32, so it has fewer than 2^31 elements" : "");
        return Access(dims);
    }

    void Add(StageTiling& tiling, StageSpace& space, const StageNeeds& needs)
    {
        Fail(space.LineUp());
        if (space.positionTiling && space.Count(true) > INT32_MAX) {
            Fail("there are more elements along the axes than an int32 index can count");
        }
        if (!reason_.empty() || space.dims.empty()) {
            return;
        }
        const StageSpace withLookups = space.WithLookups();
        if (withLookups.operands.size() > space.operands.size() && Cut(withLookups, needs).LookupsPay()) {
            space = withLookups;
        }
        const StageCut cut = Cut(space, needs);
        Fail(cut.fits ? "" : "no tile of these shapes fits UB");
        tiling = cut.stage;
        const uint64_t totals = 2 * tiling.cores * tiling.resultLength;
        tiling.slots = tiling.members > 1 ? Reserve(totals * sizeof(float)) / sizeof(float) : 0;
        for (size_t i = 0; i < space.operands.size() && cut.fits; ++i) {
            Save(space, i, cut.operands[i]);
        }
        for (size_t k = 0; space.positionTiling && k < space.dims.size(); ++k) {
            space.positionTiling->strides[k] = space.dims[k].strides.back().stride;
        }
        cores_ = std::max(cores_, tiling.cores);
        shares_ = shares_ || tiling.members > 1;
    }

    // With `waits`, some stage waits for another.
    ge::graphStatus Finish(Launch& launch, size_t systemBytes, bool waits) const
    {
        launch.blockDim = cores_;
        launch.syncsCores = shares_ || (waits && cores_ > 1);
        launch.workspaceBytes = systemBytes + workspaceBytes_;
        return reason_.empty() ? ge::GRAPH_SUCCESS : Refuse(op_, reason_);
    }

private:
    // One buffer to a queue is better than two where it lets a group stay in UB through all its passes.
    StageCut Cut(const StageSpace& space, const StageNeeds& needs) const
    {
        const StageCut two(space, needs, chip_, 2);
        if (needs.passes == 1 || two.stage.parts == two.stage.members) {
            return two;
        }
        const StageCut one(space, needs, chip_, 1);
        return one.fits && one.stage.parts == one.stage.members ? one : two;
    }

    void Fail(const std::string& reason)
    {
        reason_ = reason_.empty() ? reason : reason_;
    }

    // Gives the offset. No two places share a line of any cache.
    uint64_t Reserve(uint64_t bytes)
    {
        const uint64_t start = workspaceBytes_;
        workspaceBytes_ = std::min<uint64_t>(start + RoundUp(bytes, 512), MAX_LENGTH);
        Fail(workspaceBytes_ == MAX_LENGTH ? "the size of the workspace overflows" : "");
        return start;
    }

    static void Save(const StageSpace& space, size_t number, const OperandTiling& chosen)
    {
        const StageOperand& operand = space.operands[number];
        OperandTiling& tiling = *operand.tiling = chosen;
        IndexTiling indices = {OperandTiling(), operand.access.axisLength, operand.access.axisStride};
        tiling.offset = operand.access.offset;
        indices.own.offset = operand.access.indexOffset;
        tiling.firstPass = static_cast<uint8_t>(operand.firstPass);
        tiling.isResult = operand.Has(RESULTS);
        for (size_t k = 0; k < space.dims.size(); ++k) {
            tiling.strides[k] = space.dims[k].strides[number].stride;
            indices.own.strides[k] = space.dims[k].strides[number].indexStride;
        }
        if (operand.indices != nullptr) {
            *operand.indices = indices;
        }
    }

    const char* op_;
    StageChip chip_;
    std::string reason_; // for the first refusal
    uint64_t workspaceBytes_ = 0;
    uint32_t cores_ = 1;
    bool shares_ = false;
};

} // namespace op_utils

#endif // STAGE_PLAN_H
