// The boxes of one core, in the order that it visits them.
#ifndef BOX_WALK_H
#define BOX_WALK_H

#include "boxes.h"
#include "kernel_operator.h"

struct Box {
    uint64_t origin[MAX_BOX_DIMS];
    uint32_t size[MAX_BOX_DIMS];
    uint32_t rank;
    uint32_t startDims; // those along which it is the first box
    bool inLastPass;
    bool endsGroup; // it is a group's last, on its first member

    // Its elements along these dims.
    __aicore__ inline uint32_t Count(uint32_t dims) const
    {
        uint32_t count = 1;
        for (uint32_t k = 0; k < rank; ++k) {
            count *= (dims >> k & 1) != 0 ? size[k] : 1;
        }
        return count;
    }

    // How far into a buffer with these strides it reaches, padding included. That is at least 1.
    __aicore__ inline uint32_t Reach(const uint16_t* strides) const
    {
        uint32_t reach = 1;
        for (uint32_t k = 0; k < rank; ++k) {
            reach += size[k] > 1 ? (size[k] - 1) * strides[k] : 0;
        }
        return reach;
    }
};

// Each pass visits all of this core's parts of a group. It starts on the box that ended the pass before, which is
// still in UB. So a group that fits one box takes one step, however many passes the formula needs.
class BoxWalk {
public:
    __aicore__ inline void Init(const Boxes& boxes)
    {
        boxes_ = &boxes;
        const uint64_t share = static_cast<uint64_t>(AscendC::GetBlockIdx()) / boxes.members;
        member_ = static_cast<uint32_t>(AscendC::GetBlockIdx()) % boxes.members;
        group_ = boxes.groups * share / boxes.parallelGroups;
        endGroup_ = boxes.groups * (share + 1) / boxes.parallelGroups;
        groups_ = endGroup_ - group_;
        firstPart_ = boxes.parts * member_ / boxes.members;
        passLength_ = boxes.parts * (member_ + 1) / boxes.members - firstPart_ - 1;
        step_ = 0;
        Locate();
    }

    __aicore__ inline bool More() const
    {
        return group_ < endGroup_;
    }

    __aicore__ inline void Next()
    {
        if (step_++ == boxes_->passes * passLength_) {
            step_ = 0;
            ++group_;
        }
        Locate();
    }

    __aicore__ inline const Box& Current() const
    {
        return box_;
    }

    // Compares this step with the one at which `passes` passes are complete, and the next begins.
    __aicore__ inline int64_t StepsAfter(uint32_t passes) const
    {
        return static_cast<int64_t>(step_) - static_cast<int64_t>(passes * passLength_);
    }

    // Where the box starts in a tensor that spans every dim.
    __aicore__ inline uint64_t Offset() const
    {
        uint64_t offset = 0;
        for (uint32_t k = box_.rank; k > 0; --k) {
            offset = offset * boxes_->dims[k - 1] + box_.origin[k - 1];
        }
        return offset;
    }

    __aicore__ inline uint32_t Member() const
    {
        return member_;
    }

    __aicore__ inline uint64_t Groups() const
    {
        return groups_;
    }

private:
    __aicore__ inline void Locate()
    {
        uint64_t group = group_;
        uint64_t part = firstPart_ + step_ % (passLength_ + 1);
        box_.rank = boxes_->rank;
        box_.startDims = 0;
        for (uint32_t i = 0; i < boxes_->rank; ++i) {
            const uint32_t k = boxes_->order[i];
            const uint64_t dim = boxes_->dims[k];
            const uint32_t extent = boxes_->extents[k];
            box_.origin[k] = 0;
            if (dim > extent) {
                const uint64_t count = (dim + extent - 1) / extent;
                uint64_t& index = (boxes_->reducedDims >> k & 1) != 0 ? part : group;
                box_.origin[k] = index % count * extent;
                index /= count;
            }
            box_.size[k] = dim - box_.origin[k] < extent ? static_cast<uint32_t>(dim - box_.origin[k]) : extent;
            box_.startDims |= box_.origin[k] == 0 ? 1u << k : 0;
        }
        box_.inLastPass = StepsAfter(boxes_->passes - 1) >= 0;
        box_.endsGroup = StepsAfter(boxes_->passes) == 0 && member_ == 0;
    }

    const Boxes* boxes_;
    Box box_;
    uint32_t member_;
    uint64_t group_;
    uint64_t endGroup_;
    uint64_t groups_;
    uint64_t firstPart_;
    uint64_t passLength_; // in steps: one less than this core's parts
    uint64_t step_;
};

#endif // BOX_WALK_H
