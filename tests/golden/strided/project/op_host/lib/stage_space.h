// Lines the tensors of a stage up in one space, and chooses the dims that its tiles are made of.
#ifndef STAGE_SPACE_H
#define STAGE_SPACE_H

#include <cstdlib>
#include <set>

#include "../../op_kernel/lib/stage.h"
#include "access.h"
#include "graph/types.h"

namespace op_utils {

constexpr uint64_t NARROW = 32; // in shorter rows of a tile, a burst for each costs more than Gather does
constexpr uint64_t TRANSPOSE_SIDE = 16; // of the squares that TransDataTo5HD turns
constexpr uint64_t SCAN_CHUNK = 16; // of the elements of a row that a scan takes together
constexpr uint64_t AMPLE_TILE = 4096; // in shorter tiles, the fixed costs of calls and copies outweigh the work
constexpr int64_t LONGEST_LOOKUP = 65536; // no longer axis fits UB

// What a stage does with a tensor, as flags.
enum Use : uint32_t {
    RESULTS = 1, // it has a value for each result of the reductions, not for each element
    REPEATED = 2, // the formula leaves its tile alone, so that it can serve again
    ZERO_IF_ABSENT = 4, // the formula computes with it in any call
    BORROWS = 8, // an output that is computed in the tile of an input
    ARANGE = 16,
    BY_ROWS = 32, // the formula can take one value of it for each row of a tile
    UPDATED = 64, // the stage overwrites it, so a copy must not read the elements of other tiles
};

struct StageOperand {
    StageOperand(OperandTiling& own, const Access& view, uint64_t bytes, uint32_t flags, uint32_t pass)
        : tiling(&own), access(view), size(bytes), valueSize(bytes), uses(flags), firstPass(pass)
    {
    }

    bool Has(Use use) const
    {
        return (uses & use) != 0;
    }

    OperandTiling* tiling;
    Access access;
    uint64_t size; // of an element
    uint64_t valueSize; // of one that the formula computes with
    uint32_t uses;
    uint32_t firstPass;
    uint32_t pieces = 1;
    bool isOutput = false;
    IndexTiling* indices = nullptr;
    uint64_t indexSize = 0;
    bool looksUp = false;
};

// A dim of the space. Each operand has a stride along it, and the positions along the reduced axes have the last.
struct SpaceDim {
    uint64_t size;
    bool reduced;
    Factors strides;
    bool narrow; // it lies within the columns in GM, but is too short to be the columns of a tile
};

class StageSpace {
public:
    // A formula computes with 16-bit floats in float32. A stage that only moves them does not.
    explicit StageSpace(bool computes) : computes_(computes)
    {
    }

    void Read(OperandTiling& tiling, ge::DataType dtype, const Access& access, uint32_t uses = 0,
        uint32_t firstPass = 0)
    {
        operands.emplace_back(tiling, access, ge::GetSizeByDataType(dtype), uses, firstPass);
        if (computes_ && (dtype == ge::DT_FLOAT16 || dtype == ge::DT_BF16)) {
            operands.back().valueSize = sizeof(float);
        }
    }

    void Gather(OperandTiling& tiling, ge::DataType dtype, IndexTiling& indices, ge::DataType indexDtype,
        const Access& access, uint32_t uses = 0, uint32_t firstPass = 0)
    {
        Read(tiling, dtype, access, uses, firstPass);
        operands.back().indices = &indices;
        operands.back().indexSize = static_cast<uint64_t>(ge::GetSizeByDataType(indexDtype));
    }

    void Write(OperandTiling& tiling, ge::DataType dtype, const Access& access, uint32_t uses = 0, uint32_t pieces = 1)
    {
        Read(tiling, dtype, access, uses);
        operands.back().pieces = pieces;
        operands.back().isOutput = true;
    }

    // `kept` gets the positions, for a formula that finds where an extreme is.
    void Reduce(const Access& along, OperandTiling* kept = nullptr)
    {
        positions = along;
        positionTiling = kept;
        reduces = true;
    }

    // Along the one axis that these positions count. Its tiles are cut as those of a reduction are.
    void Scan(const Access& along)
    {
        Reduce(along);
        scans = true;
    }

    // Gives why it cannot, or nothing. Afterwards `dims` is empty where there is nothing to do.
    std::string LineUp()
    {
        bool empty = false;
        bool ofNothing = false;
        for (const StageOperand& operand : operands) {
            if (operand.isOutput && operand.access.lost) {
                return "an output has elements, and another that is computed with it has none";
            }
            empty = empty || (operand.isOutput && operand.access.empty && !operand.access.tangled);
            ofNothing = ofNothing || (operand.isOutput && operand.access.ofNothing);
        }
        for (StageOperand& operand : operands) {
            operand.uses |= empty ? uint32_t{ZERO_IF_ABSENT} : 0;
            operand.access = empty && !operand.access.ofNothing ? Access() : operand.access;
        }
        positions = empty ? Access() : positions;
        if (empty && !ofNothing) {
            return "";
        }
        if (!Refine()) {
            return "no strides line the tensors up: a value has too many elements, or a reshape cuts across the dims "
                   "of another. For that, write copy(...) around what is reshaped";
        }
        if (reduces && std::none_of(dims.begin(), dims.end(), [](const SpaceDim& dim) { return dim.reduced; })) {
            dims.push_back(Flat(ofNothing ? 0 : 1, true));
        }
        ChooseTileDims();
        if (dims.size() > MAX_STAGE_DIMS) {
            return "a stage has more than " + std::to_string(MAX_STAGE_DIMS) + " dims that cannot be merged";
        }
        return "";
    }

    // Whether each element of a row has an index of its own, and so takes a copy of its own unless it is looked up.
    bool PicksElements(size_t i) const
    {
        return dims[0].strides[i].indexStride != 0 && !operands[i].Has(RESULTS);
    }

    // The same space, in which single elements are looked up in UB. Their indices are then operands too.
    StageSpace WithLookups() const
    {
        StageSpace space = *this;
        for (size_t i = 0; i < operands.size(); ++i) {
            const StageOperand& table = operands[i];
            const bool suitsGather = table.size <= 4 && table.indexSize >= 4;
            if (!PicksElements(i) || !suitsGather || table.access.axisLength > LONGEST_LOOKUP) {
                continue;
            }
            space.operands[i].looksUp = true;
            space.operands[i].uses &= ~REPEATED;
            const Access first(Dims(), table.access.indexOffset);
            space.operands.emplace_back(table.indices->own, first, table.indexSize, REPEATED, table.firstPass);
            for (SpaceDim& dim : space.dims) {
                dim.strides.insert(dim.strides.end() - 1, {1, dim.strides[i].indexStride, 0});
            }
        }
        return space;
    }

    // The elements along the reduced dims, or along the others.
    uint64_t Count(bool reduced) const
    {
        uint64_t count = 1;
        for (const SpaceDim& dim : dims) {
            count *= dim.reduced == reduced ? dim.size : 1;
        }
        return count;
    }

    // The elements of a block in the narrowest dtype, to which the rows of a tile are padded.
    uint64_t Unit() const
    {
        uint64_t unit = scans ? SCAN_CHUNK : 8;
        for (const StageOperand& operand : operands) {
            unit = std::max(unit, 32 / operand.size);
        }
        return unit;
    }

    std::vector<StageOperand> operands;
    std::vector<SpaceDim> dims; // the columns, rows and planes of a tile, and then the others
    Access positions;
    OperandTiling* positionTiling = nullptr;
    bool reduces = false;
    bool scans = false;
    bool transposes = false; // some input lies along the rows of a tile

protected:
    SpaceDim Flat(uint64_t size, bool reduced) const
    {
        return {size, reduced, Factors(operands.size() + 1, {1, 0, 0}), false};
    }

private:
    // Cuts the space wherever a factor of any access ends. False unless each cut divides the next.
    bool Refine()
    {
        std::vector<const Access*> accesses;
        for (const StageOperand& operand : operands) {
            accesses.push_back(&operand.access);
        }
        accesses.push_back(&positions);
        std::set<int64_t> cuts;
        std::set<int64_t> totals;
        for (const Access* access : accesses) {
            if (access->present && access->empty && !access->ofNothing) {
                return false;
            }
            int64_t count = 1;
            for (const Factor& factor : access->Merged()) {
                cuts.insert(count *= factor.size);
            }
            if (access->present && totals.insert(count).second && totals.size() > 1) {
                return false;
            }
        }
        int64_t inner = 1;
        for (const int64_t cut : cuts) {
            if (cut % inner != 0) {
                return false;
            }
            dims.push_back(Flat(static_cast<uint64_t>(cut / inner), false));
            for (size_t i = 0; i < accesses.size(); ++i) {
                dims.back().strides[i] = StrideAfter(accesses[i]->Merged(), inner);
            }
            dims.back().reduced = dims.back().strides.back().stride != 0;
            inner = cut;
        }
        return true;
    }

    static Factor StrideAfter(const Factors& factors, int64_t count)
    {
        for (const Factor& factor : factors) {
            if (count < factor.size) {
                return {1, count * factor.stride, count * factor.indexStride};
            }
            count /= factor.size;
        }
        return {1, 0, 0};
    }

    // The operand whose order the tiles follow: the largest, and among those an output.
    size_t Leader() const
    {
        size_t leader = 0;
        uint64_t most = 0;
        for (size_t i = 0; i < operands.size(); ++i) {
            uint64_t count = operands[i].access.present && !operands[i].Has(ARANGE) ? 2 : 0;
            for (const SpaceDim& dim : dims) {
                count *= dim.strides[i].stride != 0 || dim.strides[i].indexStride != 0 ? dim.size : 1;
            }
            count += count > 0 && operands[i].isOutput ? 1 : 0;
            leader = count > most ? i : leader;
            most = std::max(most, count);
        }
        return leader;
    }

    // Takes the first dim that suits, or else one of size 1.
    template <typename Test>
    SpaceDim Pick(bool reduced, Test suits)
    {
        const auto found = std::find_if(dims.begin(), dims.end(), suits);
        const SpaceDim dim = found == dims.end() ? Flat(1, reduced) : *found;
        dims.erase(found, found == dims.end() ? found : found + 1);
        return dim;
    }

    // The same for a tile's last dim, which passes over those that would leave the tile nearly empty.
    template <typename Test>
    SpaceDim PickLast(uint64_t others, Test suits)
    {
        uint64_t enough = 0;
        for (const SpaceDim& dim : dims) {
            enough = std::max(enough, suits(dim) ? std::min(dim.size, CeilDiv(AMPLE_TILE, others + 1)) : 0);
        }
        return Pick(false, [&](const SpaceDim& dim) { return suits(dim) && (dim.narrow || dim.size >= enough); });
    }

    bool IsTurned(const SpaceDim& columns, const SpaceDim& rows) const
    {
        for (size_t i = 0; i < operands.size(); ++i) {
            const bool lies = rows.strides[i].stride == 1 && columns.strides[i].stride > 1;
            if (lies && !operands[i].isOutput && !operands[i].Has(ARANGE)) {
                return true;
            }
        }
        return false;
    }

    // The columns are the leader's innermost dim, unless that is narrow. Short bursts then cost more than Gather does.
    SpaceDim PickColumns()
    {
        const size_t leader = Leader();
        const auto distance = [&](const SpaceDim& dim) { return std::abs(dim.strides[leader].stride) - uint64_t{1}; };
        std::stable_sort(dims.begin(), dims.end(),
            [&](const SpaceDim& a, const SpaceDim& b) { return distance(a) < distance(b); });
        uint64_t within = 1;
        const bool isRagged = !dims.empty() && dims[0].size < NARROW && dims[0].size % Unit() != 0;
        for (size_t k = 1; isRagged && k < std::min<size_t>(dims.size(), TILE_DIMS); ++k) {
            within *= dims[k - 1].size;
            if (dims[k].size >= NARROW && 0 < within && within < 4 * NARROW) {
                std::for_each(dims.begin(), dims.begin() + k, [](SpaceDim& dim) { dim.narrow = true; });
                break;
            }
        }
        return Pick(false, [](const SpaceDim& dim) { return !dim.narrow; });
    }

    // The planes of a reducing tile are what its columns are not. Its rows are reduced if its columns are.
    void ChooseTileDims()
    {
        const SpaceDim columns = PickColumns();
        const auto rank = [&](const SpaceDim& dim) {
            if (dim.narrow || IsTurned(columns, dim)) {
                return dim.narrow ? 0 : 1;
            }
            return dim.reduced ? 2 : 3;
        };
        std::stable_sort(dims.begin(), dims.end(),
            [&](const SpaceDim& a, const SpaceDim& b) { return rank(a) < rank(b); });
        const auto any = [](const SpaceDim&) { return true; };
        const auto isReduced = [](const SpaceDim& dim) { return dim.reduced; };
        SpaceDim rows;
        SpaceDim planes;
        if (columns.reduced) {
            rows = Pick(true, isReduced);
            planes = PickLast(columns.size * rows.size, [](const SpaceDim& dim) { return !dim.reduced; });
        } else if (reduces) {
            planes = Pick(true, isReduced);
            const bool turns = !dims.empty() && IsTurned(columns, dims[0]) && dims[0].size >= TRANSPOSE_SIDE;
            rows = turns ? Pick(false, any) : PickLast(columns.size * planes.size, any);
        } else {
            rows = Pick(false, any);
            planes = PickLast(columns.size * rows.size, any);
        }
        transposes = IsTurned(columns, rows) && std::min(columns.size, rows.size) >= TRANSPOSE_SIDE;
        dims.insert(dims.begin(), {columns, rows, planes});
    }

    bool computes_;
};

} // namespace op_utils

#endif // STAGE_SPACE_H
