// Moving sums out of L0C, with ReLU, conversion and a change of layout on the way.
#include "../kernel/recording.h"
#include "fractals.h"

namespace opgen_model::cube {

using AscendC::DataCopyCO12DstParams;

namespace {

constexpr int64_t SCALE_BYTES = sizeof(uint64_t);

struct Matrices {
    int64_t count, srcStride, dstStride;
};

struct Registers {
    Matrices matrices{-1, 0, 0};
    bool hasScale = false;
    uint64_t scale = 0;
    Local scales;
};

struct Conversion {
    QuantMode_t mode;
    const char* name;
    Type from, to; // I8 stands for both kinds of byte
    enum { UNSCALED, ONE_SCALE, SCALE_PER_COLUMN } scaling;
};

constexpr Conversion CONVERSIONS[] = {
    {NoQuant, "NoQuant", Type::F32, Type::F32, Conversion::UNSCALED},
    {NoQuant, "NoQuant", Type::I32, Type::I32, Conversion::UNSCALED},
    {F322F16, "F322F16", Type::F32, Type::F16, Conversion::UNSCALED},
    {F322BF16, "F322BF16", Type::F32, Type::BF16, Conversion::UNSCALED},
    {DEQF16, "DEQF16", Type::I32, Type::F16, Conversion::ONE_SCALE},
    {VDEQF16, "VDEQF16", Type::I32, Type::F16, Conversion::SCALE_PER_COLUMN},
    {QF322B8_PRE, "QF322B8_PRE", Type::F32, Type::I8, Conversion::ONE_SCALE},
    {VQF322B8_PRE, "VQF322B8_PRE", Type::F32, Type::I8, Conversion::SCALE_PER_COLUMN},
    {REQ8, "REQ8", Type::I32, Type::I8, Conversion::ONE_SCALE},
    {VREQ8, "VREQ8", Type::I32, Type::I8, Conversion::SCALE_PER_COLUMN},
};

const Conversion& FindConversion(Call call, Type from, Type to, QuantMode_t mode)
{
    std::string fitting;
    for (const Conversion& conversion : CONVERSIONS) {
        if (conversion.from == from && conversion.to == (to == Type::U8 ? Type::I8 : to)) {
            if (conversion.mode == mode) {
                return conversion;
            }
            fitting += (fitting.empty() ? "" : " or ") + std::string(conversion.name);
        }
    }
    Fault("unsupported", call.site,
        fitting.empty() ? Format("%s cannot convert %s to %s", call.api, Name(from), Name(to))
                        : Format("%s of %s to %s needs quantPre %s", call.api, Name(from), Name(to), fitting.c_str()));
}

void CheckBarrierAfterLoading(Call call, int64_t begin, int64_t end)
{
    constexpr int FIX = static_cast<int>(Pipe::FIX);
    core->ubHistory.writes[FIX].Visit(begin, end, [&](int64_t, int64_t, const Access& load) {
        if (load.number > core->finished[FIX][FIX]) {
            Warn("barrier", call.site,
                Format("%s reads scales that the DataCopy at %s may still be writing: the toolkit's own Fixpipe has "
                       "PipeBarrier<PIPE_FIX> between the two",
                    call.api, Where(load.call.site).c_str()));
        }
    });
}

// One for each column, or none.
std::vector<Quantiser> ReadScales(Call call, const Conversion& conversion, Type to, const Local* inL1, int64_t columns)
{
    const Registers& registers = CoreState<Registers>();
    std::vector<Quantiser> scales;
    if (conversion.scaling == Conversion::ONE_SCALE) {
        if (!registers.hasScale) {
            Complain("uninitialised", call.site, Format("%s needs SetFixpipePreQuantFlag first", conversion.name));
        }
        scales.assign(columns, Quantiser(registers.scale));
    } else if (conversion.scaling == Conversion::SCALE_PER_COLUMN) {
        const Local at = inL1 != nullptr ? *inL1 : registers.scales;
        if (inL1 == nullptr && at.buffer < 0) {
            Fault("uninitialised", call.site,
                Format("%s needs a tensor of scales, as Fixpipe's argument or from SetFixPipeConfig", conversion.name));
        }
        Use(call, "tensor of scales", Pipe::FIX, inL1 != nullptr ? Memory::L1 : Memory::FIXBUF, at,
            {0, columns * SCALE_BYTES}, false, inL1 != nullptr ? BLOCK : 128);
        CheckBarrierAfterLoading(call, at.address, at.address + columns * SCALE_BYTES);
        for (int64_t from = at.address; from < at.address + columns * SCALE_BYTES; from += SCALE_BYTES) {
            uint64_t bits;
            std::memcpy(&bits, &core->ub[from], SCALE_BYTES);
            scales.emplace_back(bits).isKnown = AllKnown(&core->shadow[from], SCALE_BYTES);
        }
    }
    for (const Quantiser& scale : scales) {
        if (scale.isKnown && !std::isnormal(scale.scale) && scale.scale != 0) {
            Complain("range", call.site, Format("%s: a scale is infinite, NaN or subnormal", call.api));
        }
        if (scale.isKnown && scale.scale != 0 && SizeOf(to) == 1 && scale.isSigned != (to == Type::I8)) {
            Warn("range", call.site,
                Format("%s writes %s, but bit 46 of the scale makes the bytes %s", call.api, Name(to),
                    scale.isSigned ? "signed" : "unsigned"));
        }
    }
    return scales;
}

// Converts up to 16 sums, which lie at `from`, into `row` at the place of `column`.
void ConvertPiece(Bytes& row, int64_t column, int64_t count, int64_t from, const Conversion& conversion, bool relu,
    const std::vector<Quantiser>& scales)
{
    const int64_t size = SizeOf(conversion.to);
    uint8_t *data = &row.data[column * size], *shadow = &row.shadow[column * size];
    float reals[SIDE];
    int32_t wholes[SIDE];
    std::memcpy(reals, &core->ub[from], count * 4);
    std::memcpy(wholes, &core->ub[from], count * 4);
    for (int64_t i = 0; relu && i < count; ++i) {
        reals[i] = Larger(reals[i], 0.0f);
        wholes[i] = std::max(wholes[i], 0);
    }
    for (int64_t i = 0; !scales.empty() && i < count; ++i) {
        const Quantiser& scale = scales[column + i];
        reals[i] = (conversion.from == Type::I32 ? scale.Widen(wholes[i]) : reals[i]) * scale.scale;
        data[i] = scale.ToByte(reals[i]);
    }
    if (conversion.to == Type::I32) {
        std::memcpy(data, wholes, count * 4);
    } else if (conversion.to != Type::I8) {
        Store(data, reals, conversion.to, count);
    }
    std::memset(shadow, KNOWN, count * size);
    const bool sumsKnown = AllKnown(&core->shadow[from], count * 4);
    for (int64_t i = 0; (!sumsKnown || !scales.empty()) && i < count; ++i) {
        if (!AllKnown(&core->shadow[from + i * 4], 4) || (!scales.empty() && !scales[column + i].isKnown)) {
            std::memset(shadow + i * size, POISON, size);
        }
    }
}

template <typename Lane>
void FoldInto(uint8_t* target, const uint8_t* source, Type type)
{
    Lane old, fresh;
    Load(&old, target, type, 1);
    Load(&fresh, source, type, 1);
    const Fold fold = core->atomicFold;
    old = fold == Fold::SUM ? old + fresh : fold == Fold::MAX ? std::max(old, fresh) : std::min(old, fresh);
    Store(target, &old, type, 1);
}

void WriteGm(Call call, Region& region, int64_t offset, const uint8_t* data, const uint8_t* shadow, int64_t bytes)
{
    if (!core->atomic) {
        std::memcpy(region.store + offset, data, bytes);
        std::memcpy(region.shadow + offset, shadow, bytes);
        return;
    }
    if (AllKnown(shadow, bytes) && !AllKnown(region.shadow + offset, bytes)) {
        Complain("uninitialised", call.site,
            Format("an atomic %s accumulates into %s, which nothing has set: the chip does not zero it", call.api,
                region.name.c_str()));
    }
    const Type type = core->atomicType;
    for (int64_t at = 0; at + SizeOf(type) <= bytes; at += SizeOf(type)) {
        (IsFloat(type) ? FoldInto<float> : FoldInto<int64_t>)(region.store + offset + at, data + at, type);
    }
    for (int64_t at = 0; at < bytes; ++at) {
        region.shadow[offset + at] &= shadow[at];
    }
}

// Where the rows go. In NZ each is cut into strips; bytes have strips of 32, and perhaps a last one of 16.
struct Strips {
    int64_t firstColumn, width;
    Grid grid; // its axes are the rows, the strips and the matrices
};

std::vector<Strips> LayOut(const DataCopyCO12DstParams& p, int64_t columns, int64_t size, const Matrices& matrices)
{
    if (p.nz2ndEn) {
        return {{0, columns,
            {0, columns * size, {{p.mSize, p.dstStride * size}, {}, {matrices.count, matrices.dstStride * size}}}}};
    }
    const int64_t width = p.channelSplit ? 8
        : size == 1                      ? 32
                                         : SIDE,
                  whole = columns / width, pitch = p.dstStride * BLOCK;
    std::vector<Strips> strips;
    if (whole > 0) {
        strips.push_back({0, width, {0, width * size, {{p.mSize, width * size}, {whole, pitch}}}});
    }
    if (columns % width != 0) {
        strips.push_back({whole * width, SIDE, {whole * pitch, SIDE, {{p.mSize, SIDE}}}});
    }
    return strips;
}

void RequireFields(Call call, const Target& dst, const DataCopyCO12DstParams& p, const Matrices& matrices)
{
    RequireRange(call, "nSize", p.nSize, 1, 4095);
    RequireRange(call, "mSize", p.mSize, 1, p.nz2ndEn ? 8192 : UINT16_MAX);
    RequireStride(call, "srcStride", p.srcStride, CeilDiv(p.nSize, SIDE), 0, UINT16_MAX);
    RequireStride(call, "dstStride", p.dstStride, p.nz2ndEn ? p.mSize : CeilDiv(p.nSize, SIDE), 1, UINT32_MAX);
    RequireRange(call, "reluPre", p.reluPre, 0, 1);
    if (!dst.inGm && (p.nz2ndEn || p.quantPre == NoQuant)) {
        Fault("unsupported", call.site, Format("%s to L1 must convert the sums, and keep them in NZ", call.api));
    }
    if (p.channelSplit && (dst.type != Type::F32 || p.nz2ndEn || p.unitFlag != 0)) {
        Fault("unsupported", call.site, Format("%s splits channels only of float, in NZ, without unitFlag", call.api));
    }
    if (p.channelSplit && p.nSize % 8 != 0) {
        Fault("range", call.site, Format("%s: nSize is %lld, not a multiple of 8", call.api, Long{p.nSize}));
    }
    if (!p.nz2ndEn && !p.channelSplit && p.nSize % SIDE != 0) {
        Warn("range", call.site,
            Format("%s: nSize is %lld, and NZ takes a multiple of 16, so it is rounded up", call.api, Long{p.nSize}));
    }
    if (matrices.count < 0) {
        Fault("uninitialised", call.site, "DataCopy with nz2ndEn needs SetFixpipeNz2ndFlag first");
    }
}

void Drain(Call call, const Target& dst, Typed src, const DataCopyCO12DstParams& p, const Local* scalesInL1)
{
    const Matrices matrices = p.nz2ndEn ? CoreState<Registers>().matrices : Matrices{1, 0, 0};
    if (IsEmpty(call, {p.nSize, p.mSize, matrices.count})) {
        return;
    }
    const Conversion& conversion = FindConversion(call, src.type, dst.type, p.quantPre);
    RequireFields(call, dst, p, matrices);
    const int64_t size = SizeOf(dst.type), columns = p.nz2ndEn || p.channelSplit ? p.nSize : RoundUp(p.nSize, SIDE);
    const int64_t columnPitch = p.srcStride * SUM_ROW, matrixPitch = matrices.srcStride * SUM_FRACTAL;
    if (p.unitFlag != 0) {
        RecordOrder(call.site, Pipe::M, Pipe::FIX);
    }
    UseSumsForFixpipe(call, src.at,
        {0, p.mSize * SUM_ROW, {{CeilDiv(columns, SIDE), columnPitch}, {matrices.count, matrixPitch}}},
        machine.timeOnly ? 0 : p.unitFlag);
    const std::vector<Quantiser> scales = ReadScales(call, conversion, dst.type, scalesInL1, columns);
    const std::vector<Strips> layout = LayOut(p, columns, size, matrices);
    Region* region = nullptr;
    for (const Strips& strips : layout) {
        if (dst.inGm) {
            region = &UseGm(call, Pipe::FIX, dst.global, strips.grid, true);
        } else {
            Use(call, "destination", Pipe::FIX, Memory::L1, dst.local, strips.grid, true);
        }
        RequireDisjoint(call, strips.grid);
    }
    const int64_t base = dst.inGm ? dst.global.address - region->data : dst.local.address;
    if (!p.nz2ndEn && base % BLOCK != 0) {
        Complain("alignment", call.site, Format("%s: a result in NZ must start at a multiple of 32 bytes", call.api));
    }
    if (machine.timeOnly) {
        return;
    }
    Bytes row(columns * size);
    for (int64_t at = 0; at < matrices.count * p.mSize; ++at) {
        const int64_t matrix = at / p.mSize, i = at % p.mSize;
        for (int64_t j = 0; j < columns; j += SIDE) {
            const int64_t from = src.at.address + matrix * matrixPitch + j / SIDE * columnPitch + i * SUM_ROW;
            ConvertPiece(row, j, std::min(SIDE, columns - j), from, conversion, p.reluPre != 0, scales);
        }
        for (const auto& [firstColumn, width, grid] : layout) {
            const auto& [rows, strips, batch] = grid.axes;
            for (int64_t strip = 0; strip < strips.count; ++strip) {
                const int64_t to = base + grid.start + i * rows.stride + strip * strips.stride + matrix * batch.stride;
                const int64_t from = (firstColumn + strip * width) * size;
                if (dst.inGm) {
                    WriteGm(call, *region, to, &row.data[from], &row.shadow[from], grid.length);
                } else {
                    std::memcpy(&core->ub[to], &row.data[from], grid.length);
                    std::memcpy(&core->shadow[to], &row.shadow[from], grid.length);
                }
            }
        }
    }
}

} // namespace

void SetMatrices(Call call, int64_t count, int64_t srcStride, int64_t dstStride)
{
    if (core->isCube) {
        RequireRange(call, "ndNum", count, 0, UINT16_MAX);
        RequireStride(call, "srcNdStride", srcStride, count, 1, 512);
        RequireStride(call, "dstNdStride", dstStride, count, 1, UINT16_MAX);
        CoreState<Registers>().matrices = {count, srcStride, dstStride};
    }
}

void SetScale(uint64_t scale)
{
    CoreState<Registers>().hasScale = true;
    CoreState<Registers>().scale = scale;
}

void SetScales(Local scales, bool clearsUnitFlags)
{
    CoreState<Registers>().scales = scales;
    if (clearsUnitFlags) {
        ClearUnitFlags();
    }
}

void StoreResult(Call call, Target dst, Typed src, const DataCopyCO12DstParams& params)
{
    if (Begin(call, src.type, {Type::F32, Type::I32})) {
        if (params.clipReluPre != 0 || params.eltWiseOp != 0) {
            Refuse({"clipReluPre or eltWiseOp", call.site});
        }
        Drain(call, dst, src, params, nullptr);
    }
}

void RunFixpipe(Call call, Target dst, Typed src, const Local* scales, AscendC::CO2Layout layout,
    const AscendC::FixpipeParamsV220& p)
{
    if (core->isCube && (dst.inGm || scales != nullptr)) { // the call itself holds this barrier
        Barrier(Pipe::FIX, call.site);
    }
    if (!Begin(call, src.type, {Type::F32, Type::I32})) {
        return;
    }
    if (layout == AscendC::CO2Layout::COLUMN_MAJOR) {
        Refuse({"Fixpipe with CFG_COLUMN_MAJOR", call.site});
    }
    const Conversion& conversion = FindConversion(call, src.type, dst.type, p.quantPre);
    if (scales != nullptr && conversion.scaling != Conversion::SCALE_PER_COLUMN) {
        Fault("unsupported", call.site,
            Format("Fixpipe with a tensor of scales does nothing in mode %s", conversion.name));
    }
    if (conversion.scaling == Conversion::ONE_SCALE) {
        SetScale(p.deqScalar);
    }
    const bool rowMajor = layout == AscendC::CO2Layout::ROW_MAJOR;
    if (rowMajor) {
        SetMatrices(call, p.ndNum, p.srcNdStride, p.dstNdStride);
    }
    DataCopyCO12DstParams params(
        p.nSize, p.mSize, p.dstStride, p.srcStride, p.quantPre, p.reluEn, p.isChannelSplit, rowMajor);
    params.unitFlag = p.unitFlag;
    Drain(call, dst, src, params, scales);
    if (scales != nullptr) { // they went through the start of the fixpipe buffer
        Spoil(Base(Memory::FIXBUF), std::min(RoundUp(p.nSize, SIDE) * SCALE_BYTES, Capacity(Memory::FIXBUF)));
        SetScales({}, false);
    }
}

} // namespace opgen_model::cube
