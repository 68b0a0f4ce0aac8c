// Mmad. In L0A the fractals run along k, then m; in L0B along n, then k; in L0C along m, then n. A fractal's row is a
// piece of a row of A, or of a column of B.
#include "../kernel/recording.h"
#include "fractals.h"

namespace opgen_model::cube {

using AscendC::MmadParams;

namespace {

constexpr int64_t MAX_SIZE = 4095;
constexpr int64_t EXACT_TERMS = 512; // float adds so many products of bytes without rounding

struct Modes {
    bool hf32 = false, tiesAway = false;
};

// The rows of A or the columns of B, as floats. An unknown element counts as 0.
struct Lines {
    Lines(int64_t count, int64_t length)
        : depth(length), values(RoundUp(count, SIDE) * length), unknown(values.size()), spoilt(count)
    {
    }
    void MarkUnknown(int64_t line, int64_t k)
    {
        values[line * depth + k] = 0;
        unknown[line * depth + k] = spoilt[line] = true;
    }
    int64_t depth;
    std::vector<float> values;
    std::vector<uint8_t> unknown, spoilt; // for each element, and for each line
};

void Decode(Lines& lines, int64_t line, int64_t k, int64_t count, int64_t address, Type type)
{
    float* values = &lines.values[line * lines.depth + k];
    const uint8_t *data = &core->ub[address], *shadow = &core->shadow[address];
    if (IsFloat(type)) {
        Load(values, data, type, count);
    }
    for (int64_t i = 0; !IsFloat(type) && i < count; ++i) {
        values[i] = type == Type::I8 ? static_cast<int8_t>(data[i]) : ((data[i / 2] >> i % 2 * 4 & 15) ^ 8) - 8;
    }
    const int64_t size = SizeOf(type), bytes = count * BitsOf(type) / 8;
    if (AllKnown(shadow, bytes)) {
        return;
    }
    for (int64_t i = 0; i < count; ++i) {
        if (type == Type::I4 ? (shadow[i / 2] >> i % 2 * 4 & 15) != 15 : !AllKnown(shadow + i * size, size)) {
            lines.MarkUnknown(line, k + i);
        }
    }
}

// `lineStep` leads to the fractal of the next 16 lines, and `depthStep` to the next one along k.
Lines Unpack(Typed from, int64_t count, int64_t depth, int64_t lineStep, int64_t depthStep)
{
    Lines lines(count, depth);
    const int64_t row = RowLength(from.type);
    for (int64_t line = 0; line < count; ++line) {
        int64_t address = from.at.address + line / SIDE * lineStep + line % SIDE * BLOCK;
        for (int64_t k = 0; k < depth; k += row, address += depthStep) {
            Decode(lines, line, k, std::min(row, depth - k), address, from.type);
        }
    }
    const Modes modes = CoreState<Modes>();
    if (modes.hf32 && from.type == Type::F32) {
        for (float& value : lines.values) {
            value = RoundToHf32(value, modes.tiesAway);
        }
    }
    return lines;
}

Lines ReadLeft(Call call, Typed a, const MmadParams& p, bool sparse)
{
    const int64_t row = RowLength(a.type);
    if (p.m == 1 && !sparse) { // a plain row, in no fractals
        Use(call, "left matrix", Pipe::M, Memory::L0A, a.at, {0, CeilDiv(p.k, row) * BLOCK}, false, FRACTAL);
        return Unpack(a, 1, p.k, 0, BLOCK);
    }
    const int64_t alignment = sparse ? 2 * row : p.kDirectionAlign && a.type == Type::F32 ? SIDE : row;
    const int64_t pitch = RoundUp(p.k, alignment) / row * FRACTAL;
    Use(call, "left matrix", Pipe::M, Memory::L0A, a.at,
        {0, CeilDiv(p.k, row) * FRACTAL, {{CeilDiv(p.m, SIDE), pitch}}}, false, FRACTAL);
    return Unpack(a, p.m, p.k, pitch, FRACTAL);
}

Lines ReadRight(Call call, Typed b, int64_t n, int64_t k)
{
    const int64_t pitch = CeilDiv(n, SIDE) * FRACTAL;
    Use(call, "right matrix", Pipe::M, Memory::L0B, b.at, {0, CeilDiv(k, RowLength(b.type)) * pitch}, false, FRACTAL);
    return Unpack(b, n, k, FRACTAL, pitch);
}

// B holds two of each four weights along k. The first one's index is its place, and the second one's is one less.
Lines ReadSparse(Call call, Typed b, int64_t n, int64_t k)
{
    const Lines kept = ReadRight(call, b, n, CeilDiv(k, 4) * 2);
    const SparseIndices& indices = CoreState<SparseIndices>();
    Lines lines(n, k);
    for (int64_t j = 0; j < n; ++j) {
        for (int64_t i = 0; i < kept.depth; ++i) {
            const int64_t weight =
                b.at.address - Base(Memory::L0B) + (i / BLOCK * RoundUp(n, SIDE) + j) * BLOCK + i % BLOCK;
            const int64_t first = i / 2 * 4, place = first + i % 2 + (indices.data[weight / 4] >> weight % 4 * 2 & 3);
            if (kept.unknown[j * kept.depth + i] || indices.shadow[weight / 4] != KNOWN) {
                for (int64_t any = first; any < std::min(first + 4, k); ++any) {
                    lines.MarkUnknown(j, any);
                }
            } else if (place < k) {
                lines.values[j * k + place] += kept.values[j * kept.depth + i];
            }
        }
    }
    return lines;
}

// Adds `terms` products to two rows of 16 sums. `panel` holds 16 columns of B, row by row.
template <typename Sum>
void AddProducts(Sum (&sums)[2][SIDE], const float* upper, const float* lower, const float* panel, int64_t terms)
{
    using Four = float __attribute__((vector_size(16), aligned(4), may_alias));
    Four u0{}, u1{}, u2{}, u3{}, l0{}, l1{}, l2{}, l3{};
    for (int64_t k = 0; k < terms; ++k) {
        const Four* b = reinterpret_cast<const Four*>(panel + k * SIDE);
        u0 += upper[k] * b[0], u1 += upper[k] * b[1], u2 += upper[k] * b[2], u3 += upper[k] * b[3];
        l0 += lower[k] * b[0], l1 += lower[k] * b[1], l2 += lower[k] * b[2], l3 += lower[k] * b[3];
    }
    const Four parts[] = {u0, u1, u2, u3, l0, l1, l2, l3};
    float products[2][SIDE];
    std::memcpy(products, parts, sizeof(products));
    for (int i = 0; i < 2; ++i) {
        for (int j = 0; j < SIDE; ++j) {
            sums[i][j] += static_cast<Sum>(products[i][j]);
        }
    }
}

// Adds A times B to C, `step` terms at a time. Integers saturate.
template <typename Sum, typename Element>
void Accumulate(Local c, const Lines& a, const Lines& b, const MmadParams& p, int64_t step)
{
    std::vector<float> panel(p.k * SIDE);
    for (int64_t j = 0; j < p.n; j += SIDE) {
        for (int64_t column = 0; column < SIDE; ++column) {
            for (int64_t k = 0; k < p.k; ++k) {
                panel[k * SIDE + column] = b.values[(j + column) * p.k + k];
            }
        }
        for (int64_t i = 0; i < p.m; i += 2) {
            uint8_t* rows = &core->ub[c.address + (j / SIDE * RoundUp(p.m, SIDE) + i) * SUM_ROW];
            Element stored[2 * SIDE];
            Sum sums[2][SIDE];
            std::memcpy(stored, rows, sizeof(stored));
            for (int at = 0; at < 2 * SIDE; ++at) {
                sums[at / SIDE][at % SIDE] = stored[at];
            }
            const float* upper = &a.values[i * p.k];
            for (int64_t k = 0; k < p.k; k += step) {
                AddProducts(sums, upper + k, upper + p.k + k, &panel[k * SIDE], std::min(step, p.k - k));
            }
            for (int at = 0; at < 2 * SIDE; ++at) {
                const Sum sum = sums[at / SIDE][at % SIDE];
                stored[at] =
                    static_cast<Element>(std::is_integral_v<Sum> ? std::clamp<Sum>(sum, INT32_MIN, INT32_MAX) : sum);
            }
            std::memcpy(rows, stored, sizeof(stored));
        }
    }
}

// An unknown float may be NaN, so it spoils even a product with zero. An unknown integer does not.
bool IsSpoilt(const Lines& a, int64_t i, const Lines& b, int64_t j, bool integers)
{
    for (int64_t x = i * a.depth, y = j * b.depth; integers && x < (i + 1) * a.depth; ++x, ++y) {
        if (a.unknown[x] ? b.unknown[y] || b.values[y] != 0 : b.unknown[y] && a.values[x] != 0) {
            return true;
        }
    }
    return !integers;
}

// The rows and columns that fill up the last fractals hold nothing of use either.
void SpreadPoison(Local c, const Lines& a, const Lines& b, const MmadParams& p, bool integers)
{
    const int64_t rows = RoundUp(p.m, SIDE);
    for (int64_t j = 0; j < p.n; j += SIDE) {
        const int64_t width = std::min(SIDE, p.n - j), first = c.address + j / SIDE * rows * SUM_ROW;
        const bool clean = width == SIDE && std::count(&b.spoilt[j], &b.spoilt[j] + SIDE, 0) == SIDE;
        for (int64_t i = 0; i < p.m; ++i) {
            for (int64_t column = 0; (!clean || a.spoilt[i]) && column < SIDE; ++column) {
                if (column >= width ||
                    ((a.spoilt[i] || b.spoilt[j + column]) && IsSpoilt(a, i, b, j + column, integers))) {
                    Spoil(first + i * SUM_ROW + column * 4, 4);
                }
            }
        }
        Spoil(first + p.m * SUM_ROW, (rows - p.m) * SUM_ROW);
    }
}

// Copies the bias into every row. Without a tensor for it, it lies at the start of the bias table.
void StartFromBias(Call call, Local c, const Typed* bias, const MmadParams& p)
{
    const int64_t from = bias != nullptr ? bias->at.address : Base(Memory::BIAS), rows = RoundUp(p.m, SIDE);
    if (bias != nullptr) {
        Use(call, "bias", Pipe::M, Memory::BIAS, bias->at, {0, p.n * 4}, false, SUM_ROW);
    } else {
        RequireRange(call, "n of a product with a bias", p.n, 1, Capacity(Memory::BIAS) / 4);
        TouchUb(call, Pipe::M, from, from + p.n * 4, false);
    }
    for (int64_t j = 0; j < p.n; j += SIDE) {
        for (int64_t i = 0; i < p.m; ++i) {
            Move(c.address + (j / SIDE * rows + i) * SUM_ROW, from + j * 4, std::min(SIDE, p.n - j) * 4);
        }
    }
}

void RequireTypes(Call call, Typed c, Typed a, Typed b, const Typed* bias)
{
    const Type sum = IsFloat(a.type) ? Type::F32 : Type::I32;
    if (b.type != a.type || c.type != sum) {
        Fault("unsupported", call.site,
            Format("%s multiplies %s by %s into %s, not by %s into %s", call.api, Name(a.type), Name(a.type), Name(sum),
                Name(b.type), Name(c.type)));
    }
    if (bias != nullptr && (bias->type != sum || a.type == Type::I4)) {
        Fault("unsupported", call.site,
            Format("%s has no bias of %s for a product of %s", call.api, Name(bias->type), Name(a.type)));
    }
}

} // namespace

void SetHf32(bool on) { CoreState<Modes>().hf32 = on; }
void SetHf32Ties(bool awayFromZero) { CoreState<Modes>().tiesAway = awayFromZero; }

void Multiply(Call call, Typed c, Typed a, Typed b, const Typed* bias, const MmadParams& p, bool sparse)
{
    if (!Begin(call, a.type, {Type::I4, Type::I8, Type::F16, Type::BF16, Type::F32}) ||
        IsEmpty(call, {p.m, p.n, p.k})) {
        return;
    }
    RequireTypes(call, c, a, b, bias);
    RequireRange(call, "m", p.m, 1, MAX_SIZE);
    RequireRange(call, "n", p.n, 1, MAX_SIZE);
    RequireRange(call, "k", p.k, 1, MAX_SIZE);
    if (a.type == Type::I4 && p.k % 2 != 0) {
        Fault("range", call.site, Format("Mmad: k is %lld, and must be even for int4b_t", Long{p.k}));
    }
    const bool biasInPlace = bias != nullptr && bias->at.buffer >= 0 && MemoryOf(bias->at) == Memory::L0C;
    if (biasInPlace && bias->at.address != c.at.address) {
        NotModelled(call.site, "Mmad with a bias in L0C that is not its result");
    }
    const bool fromZero = p.cmatrixInitVal && (!p.isBias || bias != nullptr || sparse);
    const bool fromTable = bias != nullptr ? !biasInPlace : p.cmatrixSource;
    if (fromZero && (fromTable || biasInPlace)) {
        Warn("range", call.site, Format("%s ignores its bias, because cmatrixInitVal is true", call.api));
    }
    if (p.unitFlag != 0 && (fromZero || fromTable)) {
        RecordOrder(call.site, Pipe::FIX, Pipe::M);
    }
    RecordProduct(call, a.type, p.m, p.n, sparse ? CeilDiv(p.k, 2) : p.k);
    if (machine.timeOnly) {
        return;
    }
    const Lines left = ReadLeft(call, a, p, sparse);
    const Lines right = sparse ? ReadSparse(call, b, p.n, p.k) : ReadRight(call, b, p.n, p.k);
    const int64_t fractals = CeilDiv(p.m, SIDE) * CeilDiv(p.n, SIDE);
    UseSumsForMmad(call, c.at, fractals, !fromZero && !fromTable, p.unitFlag);
    if (fromZero) {
        std::memset(&core->ub[c.at.address], 0, fractals * SUM_FRACTAL);
        std::memset(&core->shadow[c.at.address], KNOWN, fractals * SUM_FRACTAL);
    } else if (fromTable) {
        StartFromBias(call, c.at, bias, p);
    }
    IsFloat(a.type) ? Accumulate<float, float>(c.at, left, right, p, SIDE)
                    : Accumulate<int64_t, int32_t>(c.at, left, right, p, EXACT_TERMS);
    SpreadPoison(c.at, left, right, p, !IsFloat(a.type));
}

} // namespace opgen_model::cube
