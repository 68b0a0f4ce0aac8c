// Moves a tensor's part of each box between GM and a tile. A broadcast tensor is expanded in UB, never in GM.
#ifndef BOX_OPERAND_H
#define BOX_OPERAND_H

#include "box_gather.h"
#include "box_walk.h"
#include "scalar_input.h"

namespace box_operand {

using namespace AscendC;
using namespace box_gather;

// Where a tensor's elements lie in GM, and the copies that move a box of them.
template <typename T>
class Operand {
public:
    // Whether it has an element of its own for each of the space.
    __aicore__ inline bool Full() const
    {
        return tensor_->spans == (1u << boxes_->rank) - 1 && length_ > 0 && Direct();
    }

protected:
    __aicore__ inline bool Direct() const
    {
        return tensor_->route == Route::DIRECT && !tensor_->reused;
    }

    // The elements of its buffer.
    __aicore__ inline uint32_t Capacity() const
    {
        return boxes_->tileLength;
    }

    __aicore__ inline uint32_t TableBytes() const
    {
        return tensor_->route == Route::GATHER ? Capacity() * sizeof(uint32_t) : 0;
    }

    __aicore__ inline uint64_t Offset(const Box& box) const
    {
        uint64_t offset = 0;
        for (uint32_t k = 0; k < box.rank; ++k) {
            offset += box.origin[k] * gmStrides_[k];
        }
        return offset;
    }

    __aicore__ inline void Bind(GM_ADDR address, const Boxes& boxes, const BoxTensor& tensor,
        TBuf<TPosition::VECCALC>& scratch)
    {
        boxes_ = &boxes;
        tensor_ = &tensor;
        scratch_ = &scratch;
        length_ = 1;
        for (uint32_t k = 0; k < boxes.rank; ++k) {
            const bool spanned = (tensor.spans >> k & 1) != 0;
            gmStrides_[k] = spanned ? length_ : 0;
            length_ *= spanned ? boxes.dims[k] : 1;
        }
        gm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address), length_);
    }

    // Builds the table for Gather, once. It lies at the start of the operand's own buffer.
    __aicore__ inline void Tabulate(const uint16_t* to, const uint16_t* from)
    {
        BuildTable(own_.Get<uint32_t>(), Capacity(), boxes_->rank, boxes_->extents, to, from, sizeof(T) == 4 ? 4 : 2,
            scratch_->Get<float>(), boxes_->scratchLength);
    }

    __aicore__ inline void Regroup(const LocalTensor<T>& tile, uint32_t before, uint32_t after)
    {
        Rearrange(tile, before, after, own_.Get<uint32_t>(), scratch_->Get<float>(), Capacity());
    }

    // One call covers a run of dims in each burst and one more dim with its bursts. Any others take a call each.
    template <bool IN>
    __aicore__ inline void Move(const LocalTensor<T>& tile, const Box& box)
    {
        const uint32_t bytes = box.Count(tensor_->runDims) * sizeof(T);
        const uint16_t bursts = static_cast<uint16_t>(box.Count(tensor_->burstDim));
        uint32_t gmGap = 0; // in bytes
        uint32_t ubGap = 0; // in blocks of 32 bytes
        for (uint32_t k = 0; k < box.rank; ++k) {
            if (tensor_->burstDim == 1u << k) {
                gmGap = static_cast<uint32_t>(gmStrides_[k] * sizeof(T) - bytes);
                ubGap = static_cast<uint32_t>((tensor_->strides[k] * sizeof(T) - bytes) / 32);
            }
        }
        const uint64_t origin = Offset(box);
        const uint32_t loopDims = tensor_->spans & ~(tensor_->runDims | tensor_->burstDim);
        for (uint32_t call = 0, calls = box.Count(loopDims); call < calls; ++call) {
            uint64_t inGm = origin;
            uint32_t inUb = 0;
            for (uint32_t k = 0, rest = call; rest > 0; ++k) {
                if ((loopDims >> k & 1) != 0) {
                    inGm += rest % box.size[k] * gmStrides_[k];
                    inUb += rest % box.size[k] * tensor_->strides[k];
                    rest /= box.size[k];
                }
            }
            if constexpr (IN) {
                DataCopyPad(tile[inUb], gm_[inGm], DataCopyExtParams(bursts, bytes, gmGap, ubGap, 0),
                    DataCopyPadExtParams<T>());
            } else {
                DataCopyPad(gm_[inGm], tile[inUb], DataCopyExtParams(bursts, bytes, ubGap, gmGap, 0));
            }
        }
    }

    const Boxes* boxes_;
    const BoxTensor* tensor_;
    TBuf<TPosition::VECCALC>* scratch_;
    TBuf<TPosition::VECCALC> own_;
    GlobalTensor<T> gm_;
    uint64_t gmStrides_[MAX_BOX_DIMS];
    uint64_t length_;
};

template <typename T>
class BoxInput : public Operand<T> {
public:
    __aicore__ inline void Init(GM_ADDR address, const Boxes& boxes, const BoxTensor& tensor,
        TBuf<TPosition::VECCALC>& scratch, TPipe& pipe)
    {
        this->Bind(address, boxes, tensor, scratch);
        const uint32_t keptBytes = tensor.reused ? this->Capacity() * sizeof(T) : 0;
        if (this->TableBytes() + keptBytes > 0) {
            pipe.InitBuffer(this->own_, this->TableBytes() + keptBytes);
        }
        if (tensor.route == Route::GATHER) {
            this->Tabulate(boxes.tileStrides, tensor.strides);
        }
        address_ = address;
    }

    // Starts to bring in what the box needs of this tensor, unless the box before needed the same.
    __aicore__ inline void Load(const LocalTensor<T>& tile, const Box& box)
    {
        const uint64_t offset = this->Offset(box);
        fresh_ = offset != offset_ || (!this->tensor_->reused && this->tensor_->route != Route::SCALAR);
        offset_ = offset;
        if (fresh_ && this->length_ > 0) {
            if (this->tensor_->route == Route::SCALAR) {
                scalar_.Read(address_, offset);
            } else {
                this->template Move<true>(tile, box);
            }
        }
    }

    // Makes a whole tile of what Load brought.
    __aicore__ inline void Expand(const LocalTensor<T>& tile, const Box& box, uint32_t count)
    {
        if (this->Direct()) {
            return;
        }
        if (this->tensor_->route == Route::SCALAR) {
            scalar_.Fill(tile, count);
            return;
        }
        PipeBarrier<PIPE_V>();
        const uint32_t whole = this->Capacity(); // a kept tile must also serve a larger box
        if (fresh_ && this->tensor_->route == Route::GATHER) {
            const uint32_t copied = box.Reach(this->tensor_->strides);
            this->Regroup(tile, copied, this->tensor_->reused ? whole : count);
        }
        if (this->tensor_->reused) {
            const LocalTensor<T> kept = this->own_.template GetWithOffset<T>(whole, this->TableBytes());
            CopyBits(fresh_ ? kept : tile, fresh_ ? tile : kept, fresh_ ? whole : count);
        }
    }

private:
    GM_ADDR address_;
    ScalarInput<T> scalar_;
    uint64_t offset_ = UINT64_MAX;
    bool fresh_;
};

template <typename T>
class BoxOutput : public Operand<T> {
public:
    // `layout` gives the strides in which the formula leaves this output: those of the tile or of its results.
    __aicore__ inline void Init(GM_ADDR address, const Boxes& boxes, const BoxTensor& tensor, const uint16_t* layout,
        TBuf<TPosition::VECCALC>& scratch, TPipe& pipe)
    {
        this->Bind(address, boxes, tensor, scratch);
        layout_ = layout;
        if (tensor.route == Route::GATHER) {
            pipe.InitBuffer(this->own_, this->TableBytes());
            this->Tabulate(tensor.strides, layout);
        }
    }

    // Puts the tile in the order of GM.
    __aicore__ inline void Collect(const LocalTensor<T>& tile, const Box& box)
    {
        if (!this->Direct() && Due(box)) {
            PipeBarrier<PIPE_V>();
            this->Regroup(tile, box.Reach(layout_), box.Reach(this->tensor_->strides));
        }
    }

    __aicore__ inline void Store(const LocalTensor<T>& tile, const Box& box)
    {
        if (Due(box)) {
            this->template Move<false>(tile, box);
        }
    }

private:
    // Each element is written once: when it is complete, and by the first of the boxes that compute it.
    __aicore__ inline bool Due(const Box& box) const
    {
        const uint32_t reduced = this->boxes_->reducedDims;
        const bool isResult = (this->tensor_->spans & reduced) == 0;
        const uint32_t settled = this->tensor_->spans | box.startDims | (isResult ? reduced : 0);
        return this->length_ > 0 && settled == (1u << box.rank) - 1 && (isResult ? box.endsGroup : box.inLastPass);
    }

    const uint16_t* layout_;
};

} // namespace box_operand

#endif // BOX_OPERAND_H
