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
        Check(dims[0] > INT32_MAX ? "an arange counts in int32, so it has fewer than 2^31 elements" : "");
        return Access(dims);
    }

    void Add(StageTiling& tiling, StageSpace& space, const StageNeeds& needs)
    {
        Check(space.LineUp());
        if (space.positionTiling && space.Count(true) > INT32_MAX) {
            Check("there are more elements along the axes than an int32 index can count");
        }
        if (!reason_.empty() || space.dims.empty()) {
            return;
        }
        const StageSpace withLookups = space.WithLookups();
        if (withLookups.operands.size() > space.operands.size() && Cut(withLookups, needs).LookupsPay()) {
            space = withLookups;
        }
        const StageCut cut = Cut(space, needs);
        Check(cut.fits ? "" : "no tile of these shapes fits UB");
        tiling = cut.stage;
        const uint64_t totals = 2 * tiling.cores * tiling.resultLength * (space.scans ? 2 : 1);
        tiling.slots = tiling.members > 1 ? Reserve(totals * sizeof(float)) / sizeof(float) : 0;
        SaveOperands(space, cut.operands);
        for (size_t k = 0; space.positionTiling && k < space.dims.size(); ++k) {
            space.positionTiling->strides[k] = space.dims[k].strides.back().stride;
        }
        Use(tiling.cores, tiling.members > 1);
    }

    // With `waits`, some stage waits for another.
    ge::graphStatus Finish(Launch& launch, size_t systemBytes, bool waits) const
    {
        launch.blockDim = cores_;
        launch.syncsCores = shares_ || (waits && cores_ > 1);
        launch.workspaceBytes = systemBytes + workspaceBytes_;
        return reason_.empty() ? ge::GRAPH_SUCCESS : Refuse(op_, reason_);
    }

    const StageChip& Chip() const
    {
        return chip_;
    }

    // Takes a reason to refuse the call, unless it is empty. Gives whether there has been none.
    bool Check(const std::string& reason)
    {
        reason_ = reason_.empty() ? reason : reason_;
        return reason_.empty();
    }

    // Gives the offset. No two places share a line of any cache.
    uint64_t Reserve(uint64_t bytes)
    {
        const uint64_t start = workspaceBytes_;
        workspaceBytes_ = std::min<uint64_t>(start + RoundUp(bytes, 512), MAX_LENGTH);
        Check(workspaceBytes_ == MAX_LENGTH ? "the size of the workspace overflows" : "");
        return start;
    }

    // A stage takes this many vector cores. With `syncs`, they wait for each other within it.
    void Use(uint32_t cores, bool syncs)
    {
        cores_ = std::max(cores_, cores);
        shares_ = shares_ || syncs;
    }

private:
    // One buffer to a queue is better than two where it lets a group stay in UB through all its passes.
    StageCut Cut(const StageSpace& space, const StageNeeds& needs) const
    {
        const StageCut two(space, needs, chip_, 2);
        if (needs.passes == 1 || space.scans || two.stage.parts == two.stage.members) {
            return two;
        }
        const StageCut one(space, needs, chip_, 1);
        return one.fits && one.stage.parts == one.stage.members ? one : two;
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
