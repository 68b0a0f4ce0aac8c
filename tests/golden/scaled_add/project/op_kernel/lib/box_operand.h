// Moves a tensor's part of each box between GM and a tile. A broadcast tensor is expanded in UB, never in GM.
#ifndef BOX_OPERAND_H
#define BOX_OPERAND_H

#include "box_gather.h"
#include "box_repeat.h"
#include "box_walk.h"
#include "scalar_input.h"

namespace box_operand {

using namespace AscendC;
using namespace box_gather;

// Where a tensor's elements lie in GM, and the copies that move a box of them.
// An input that is split has a tile for each of its pieces, one after another in its buffer.
template <typename T, uint32_t PIECES = 1>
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
        return PIECES * boxes_->tileLength;
    }

    __aicore__ inline uint32_t TableBytes() const
    {
        return tensor_->route == Route::GATHER ? Capacity() * WORDS * sizeof(uint32_t) : 0;
    }

    // In UB, as the pieces are copied.
    __aicore__ inline uint32_t PieceStride() const
    {
        return tensor_->pieceStride > 0 ? tensor_->pieceStride : boxes_->tileLength;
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
            const bool outer = (tensor.outerDims >> k & 1) != 0;
            gmStrides_[k] = spanned ? length_ * (outer ? PIECES : 1) : 0;
            pieceGap_ *= spanned && !outer ? boxes.dims[k] : 1;
            length_ *= spanned ? boxes.dims[k] : 1;
        }
        gm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address), PIECES * length_);
    }

    // Builds the table for Gather, once. It lies at the start of the operand's own buffer.
    __aicore__ inline void Tabulate(const uint16_t* to, const uint16_t* from)
    {
        // The words of an element and the pieces are two more dims.
        uint16_t extents[MAX_BOX_DIMS + 2] = {WORDS, PIECES};
        uint16_t toWords[MAX_BOX_DIMS + 2] = {1, static_cast<uint16_t>(WORDS * boxes_->tileLength)};
        uint16_t fromWords[MAX_BOX_DIMS + 2] = {1, static_cast<uint16_t>(WORDS * PieceStride())};
        for (uint32_t k = 0; k < boxes_->rank; ++k) {
            extents[k + 2] = boxes_->extents[k];
            toWords[k + 2] = static_cast<uint16_t>(WORDS * to[k]);
            fromWords[k + 2] = static_cast<uint16_t>(WORDS * from[k]);
        }
        BuildTable(own_.Get<uint32_t>(), WORDS * Capacity(), boxes_->rank + 2, extents, toWords, fromWords,
            sizeof(T) >= 4 ? 4 : 2, scratch_->Get<float>(), boxes_->scratchLength);
    }

    __aicore__ inline void Regroup(const LocalTensor<T>& tile, uint32_t before, uint32_t after)
    {
        Rearrange(tile, before, after, own_.Get<uint32_t>(), scratch_->Get<float>(), Capacity());
    }

    // One call covers a run of dims in each burst and one more dim with its bursts. Any others take a call each.
    template <bool IN>
    __aicore__ inline void Move(const LocalTensor<T>& tile, const Box& box, uint32_t piece = 0)
    {
        const uint32_t bytes = box.Count(tensor_->runDims) * (tensor_->pieceStride > 0 ? PIECES : 1) * sizeof(T);
        const uint16_t bursts = static_cast<uint16_t>(box.Count(tensor_->burstDim));
        uint32_t gmGap = 0; // in bytes
        uint32_t ubGap = 0; // in blocks of 32 bytes
        for (uint32_t k = 0; k < box.rank; ++k) {
            if (tensor_->burstDim == 1u << k) {
                gmGap = static_cast<uint32_t>(gmStrides_[k] * sizeof(T) - bytes);
                ubGap = static_cast<uint32_t>((tensor_->strides[k] * sizeof(T) - bytes) / 32);
            }
        }
        const uint64_t origin = Offset(box) + piece * pieceGap_;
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

    static constexpr uint16_t WORDS = sizeof(T) == 8 ? 2 : 1; // Gather moves at most 4 bytes at a time
    const Boxes* boxes_;
    const BoxTensor* tensor_;
    TBuf<TPosition::VECCALC>* scratch_;
    TBuf<TPosition::VECCALC> own_;
    GlobalTensor<T> gm_;
    uint64_t gmStrides_[MAX_BOX_DIMS];
    uint64_t length_;
    uint64_t pieceGap_ = 1; // from the start of one piece to that of the next
};

template <typename T, uint32_t PIECES = 1>
class BoxInput : public Operand<T, PIECES> {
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
                for (uint32_t piece = 0; piece < (this->tensor_->pieceStride > 0 ? 1 : PIECES); ++piece) {
                    this->template Move<true>(tile[piece * this->boxes_->tileLength], box, piece);
                }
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
        count += (PIECES - 1) * this->boxes_->tileLength;
        if (fresh_ && this->tensor_->route == Route::GATHER) {
            const uint32_t copied = box.Reach(this->tensor_->strides) + (PIECES - 1) * this->PieceStride();
            this->Regroup(tile, copied, this->tensor_->reused ? whole : count);
        } else if (fresh_ && this->tensor_->route != Route::DIRECT) {
            Broadcast(tile, box.Reach(this->tensor_->strides));
        }
        if (this->tensor_->reused) {
            const LocalTensor<T> kept = this->own_.template GetWithOffset<T>(whole, this->TableBytes());
            CopyBits(fresh_ ? kept : tile, fresh_ ? tile : kept, fresh_ ? whole : count);
        }
    }

private:
    // For the routes REPEAT and BRCB, whose copies have reached this far into the tile.
    __aicore__ inline void Broadcast(const LocalTensor<T>& tile, uint32_t copied)
    {
        const Boxes& boxes = *this->boxes_;
        uint32_t ownStride = boxes.tileLength; // the least along the dims that it spans
        uint32_t otherStride = boxes.tileLength; // and along the others
        uint32_t repeats = 1;
        for (uint32_t k = 0; k < boxes.rank; ++k) {
            const bool spanned = (this->tensor_->spans >> k & 1) != 0;
            uint32_t& least = spanned ? ownStride : otherStride;
            least = boxes.extents[k] > 1 && boxes.tileStrides[k] < least ? boxes.tileStrides[k] : least;
            repeats *= spanned ? 1 : boxes.extents[k];
        }
        if (this->tensor_->route == Route::REPEAT) {
            for (uint32_t start = 0; start < copied; start += otherStride * repeats) {
                RepeatRow(tile[start], otherStride, otherStride * repeats);
            }
        } else if constexpr (sizeof(T) == 2) {
            FillRows(tile.template ReinterpretCast<uint16_t>(), this->scratch_->template Get<uint16_t>(), copied,
                ownStride);
        } else if constexpr (sizeof(T) == 4) {
            FillRows(tile.template ReinterpretCast<uint32_t>(), this->scratch_->template Get<uint32_t>(), copied,
                ownStride);
        }
    }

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
