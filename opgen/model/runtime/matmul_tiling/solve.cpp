// The model's own choice of a Matmul tiling: valid on A2, plain, and not tuned for speed.
#include <algorithm>
#include <tuple>
#include <vector>

#include "opgen_model/host/matmul_tiling.h"

namespace opgen_model::matmul_tiling {

namespace {

using ::matmul_tiling::DataType;
using ::matmul_tiling::TPosition;

constexpr int64_t FRACTAL = 16;
constexpr int64_t SUM_BYTES = 4;
constexpr int64_t LONGEST_BASE = 256;

int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }
int64_t RoundUp(int64_t a, int64_t b) { return CeilDiv(a, b) * b; }
int64_t Or(int64_t asked, int64_t otherwise) { return asked > 0 ? asked : otherwise; }

int64_t Bits(const Matrix& matrix)
{
    switch (matrix.type) {
        case DataType::DT_INT4: return 4;
        case DataType::DT_INT8:
        case DataType::DT_UINT8: return 8;
        case DataType::DT_FLOAT16:
        case DataType::DT_BF16:
        case DataType::DT_BFLOAT16: return 16;
        default: return 32;
    }
}

// So many elements are whole fractals, whichever way the matrix lies.
int64_t Unit(const Matrix& matrix) { return std::max(FRACTAL, 256 / Bits(matrix)); }

struct Cut {
    int64_t single, parts;
    bool even;
};

// The ways to share an axis among at most so many cores.
std::vector<Cut> Cuts(const Axis& axis, int64_t unit, int64_t cores)
{
    std::vector<Cut> cuts;
    for (int64_t parts = 1; parts <= cores; ++parts) {
        int64_t single = RoundUp(CeilDiv(axis.length, parts), Or(axis.multiple, Or(axis.base, unit)));
        single = std::min({std::max<int64_t>(single, axis.least), Or(axis.most, single), int64_t{axis.length}});
        single = Or(axis.single, single);
        if (cuts.empty() || cuts.back().single != single) {
            cuts.push_back({single, CeilDiv(axis.length, single), axis.length % single == 0});
        }
    }
    return cuts;
}

struct Split {
    Cut m, n;
    int64_t Cores() const { return m.parts * n.parts; }
};

// The split that gives the busiest core least to do. One without tails goes first if it keeps over half as many cores
// at work.
Split SplitResult(const Request& request)
{
    const auto cuts = [&](const Axis& axis, const Matrix& input) {
        return Cuts(axis, Unit(input), input.position == TPosition::GM ? request.cores : 1); // or it is on one core
    };
    const auto cost = [&](const Split& split) {
        const bool manyColumns = request.n.base > 0 && split.n.single > request.n.base;
        return std::make_tuple(std::max<int64_t>(split.Cores(), request.cores), split.m.single * split.n.single,
            manyColumns, split.m.single + split.n.single, split.n.parts);
    };
    std::vector<Split> splits;
    for (const Cut& m : cuts(request.m, request.a)) {
        for (const Cut& n : cuts(request.n, request.b)) {
            splits.push_back({m, n});
        }
    }
    std::sort(splits.begin(), splits.end(), [&](const Split& a, const Split& b) { return cost(a) < cost(b); });
    const int64_t most = splits[0].Cores();
    const auto even = std::find_if(splits.begin(), splits.end(), [&](const Split& split) {
        return split.m.even && split.n.even && split.Cores() <= request.cores && 2 * split.Cores() > most;
    });
    return even != splits.end() ? *even : splits[0];
}

Cut SplitDepth(const Request& request, int64_t cores)
{
    const std::vector<Cut> cuts = Cuts(request.k, Unit(request.a), request.splitK ? std::max<int64_t>(cores, 1) : 1);
    const auto even = std::find_if(
        cuts.rbegin(), cuts.rend(), [&](const Cut& cut) { return cut.even && 2 * cut.parts > cuts.back().parts; });
    return even != cuts.rend() ? *even : cuts.back();
}

// A base of at most `most`, which leaves no tail if one of half that length can. It is 0 if there is no room.
int64_t Base(const Axis& axis, int64_t single, int64_t unit, int64_t most)
{
    if (axis.base > 0) {
        return axis.base;
    }
    const int64_t whole = RoundUp(single, unit);
    const int64_t longest = std::min(whole, most / unit * unit);
    for (int64_t base = longest; base > 0 && 2 * base >= longest; base -= unit) {
        if (whole % base == 0) {
            return base;
        }
    }
    return longest;
}

bool ChooseBases(const Request& request, AscendC::tiling::TCubeTiling& t)
{
    const int64_t bitsA = Bits(request.a), bitsB = Bits(request.b), unitK = Unit(request.a);
    int64_t area = request.l0c / SUM_BYTES;
    if (request.c.position != TPosition::GM && request.c.position != TPosition::CO1) {
        area = std::min(area, request.ub / 3 * 8 / Bits(request.c)); // the kernel needs UB for more than this tile
    }
    const int64_t leastK = Or(request.k.base, unitK);
    const int64_t widest = std::min({LONGEST_BASE, request.l0b * 8 / bitsB / leastK, request.biasTable / SUM_BYTES});
    const int64_t tallest = std::min(LONGEST_BASE, request.l0a * 8 / bitsA / leastK);
    const auto within = [](int64_t longest, int64_t room) { return std::min(longest, std::max(room, FRACTAL)); };
    t.baseN = Base(request.n, t.singleCoreN, FRACTAL, within(widest, area / Or(request.m.base, FRACTAL)));
    t.baseM = Base(request.m, t.singleCoreM, FRACTAL, within(tallest, area / Or(t.baseN, 1)));
    if (t.baseM == 0 || t.baseN == 0 || int64_t{t.baseM} * t.baseN * SUM_BYTES > request.l0c ||
        (t.isBias && t.baseN * SUM_BYTES > request.biasTable)) {
        return false;
    }

    const int64_t columnBytes = (t.isBias ? Bits(request.bias) / 8 : 0) + (request.scalePerColumn ? 8 : 0);
    const int64_t l1Bits = t.baseM * bitsA + t.baseN * bitsB; // for each step along K
    const int64_t deepest = std::min({request.l0a * 8 / (t.baseM * bitsA), request.l0b * 8 / (t.baseN * bitsB),
        (request.l1 - t.baseN * columnBytes) * 8 / l1Bits});
    t.baseK = Base(request.k, t.singleCoreK, unitK, std::max(deepest / 2, unitK));
    t.dbL0A = t.dbL0B = t.depthA1 = t.depthB1 = 2 * t.baseK <= deepest ? 2 : 1;
    t.shareL1Size = t.depthA1 * t.baseK * l1Bits / 8 + t.baseN * columnBytes;
    t.shareL0CSize = t.baseM * t.baseN * SUM_BYTES;
    return t.baseK <= deepest;
}

} // namespace

bool Solve(const Request& asked, AscendC::tiling::TCubeTiling& tiling)
{
    Request request = asked;
    AscendC::tiling::TCubeTiling t = request.given;
    for (auto [axis, whole] : {std::pair{&request.m, t.M}, {&request.n, t.N}, {&request.k, std::min(t.Ka, t.Kb)}}) {
        axis->length = axis->length < 0 ? whole : axis->length;
        if (axis->length <= 0) {
            return false;
        }
    }
    t.M = Or(t.M, request.m.length);
    t.N = Or(t.N, request.n.length);
    t.Ka = Or(t.Ka, request.k.length);
    t.Kb = Or(t.Kb, request.k.length);
    request.cores = std::max(request.cores, 1);

    const Split split = SplitResult(request);
    const Cut depth = SplitDepth(request, request.cores / split.Cores());
    t.singleCoreM = split.m.single;
    t.singleCoreN = split.n.single;
    t.singleCoreK = depth.single;
    t.usedCoreNum = std::min<int64_t>(split.Cores() * depth.parts, request.cores);
    t.stepM = t.stepN = t.stepKa = t.stepKb = t.dbL0C = 1;
    t.batchM = t.batchN = t.singleBatchM = t.singleBatchN = 1;
    t.BatchNum = Or(t.BatchNum, t.CLayoutInfoB);
    if (!ChooseBases(request, t)) {
        return false;
    }
    tiling = t;
    return true;
}

} // namespace opgen_model::matmul_tiling
