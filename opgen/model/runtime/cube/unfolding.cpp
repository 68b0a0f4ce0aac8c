// LoadData for convolutions. It unfolds an NC1HWC0 feature map into a matrix with a row for each place of the filter
// and a column for each (c1, tap, c0), and loads a part of that matrix. With a 1x1 filter the map is a matrix in NZ.
#include "fractals.h"

namespace opgen_model::cube {

namespace {

constexpr int64_t MAX_MAP_SIZE = 32767;

struct FeatureMap {
    bool isSet = false;
    int64_t height = 0, width = 0, left = 0, right = 0, top = 0, bottom = 0;
};

struct MapRegisters {
    FeatureMap maps[2];
    uint8_t padding[4] = {};
    int64_t boundary = 0;
    AscendC::LoadDataRepeatParam repeat;
};

// The part that one call loads, row by row.
struct Matrix : Bytes {
    Matrix(int64_t height, int64_t width, int64_t bits)
        : Bytes(height * RoundUp(CeilDiv(width * bits, 8), BLOCK)),
          rows(height),
          columns(width),
          pitch(RoundUp(CeilDiv(width * bits, 8), BLOCK))
    {
    }
    int64_t rows, columns, pitch;
};

void RequireFields(Call call, Type type, const Unfolding& p)
{
    RequireRange(call, "channelSize", p.channelSize, 1, UINT16_MAX);
    RequireRange(call, "kExtension", p.kExtension, 1, UINT16_MAX);
    RequireRange(call, "mExtension", p.mExtension, 1, UINT16_MAX);
    RequireRange(call, "kStartPt", p.kStartPt, 0, UINT16_MAX);
    RequireRange(call, "mStartPt", p.mStartPt, 0, MAX_MAP_SIZE);
    RequireRange(call, "strideW", p.strideW, 0, 63);
    RequireRange(call, "strideH", p.strideH, 0, 63);
    RequireRange(call, "filterW", p.filterW, 0, 255);
    RequireRange(call, "filterH", p.filterH, 0, 255);
    RequireRange(call, "dilationFilterW", p.dilationFilterW, 0, 255);
    RequireRange(call, "dilationFilterH", p.dilationFilterH, 0, 255);
    const int64_t row = RowLength(type), rest = p.channelSize % row;
    if (p.kStartPt % row != 0) {
        Fault("alignment", call.site,
            Format("LoadData: kStartPt is %lld, not a multiple of %lld", Long{p.kStartPt}, Long{row}));
    }
    if (rest != 0 && (rest < (type == Type::I4 ? 8 : 4) || (rest & (rest - 1)) != 0)) {
        Fault("range", call.site,
            Format("LoadData: channelSize is %lld, and the chip cannot have %lld channels beyond a multiple of %lld",
                Long{p.channelSize}, Long{rest}, Long{row}));
    }
    if (rest != 0 && p.channelSize > row) {
        NotModelled(call.site, "LoadData of a feature map whose last block of channels is narrower than the others");
    }
    if (p.strideW == 0 || p.strideH == 0) {
        NotModelled(call.site, "LoadData with a filter whose stride is 0");
    }
}

// Reads from L1, and checks adjacent reads as one.
class Source {
public:
    Source(Call call, Local at) : call_(call), at_(at), boundary_(CoreState<MapRegisters>().boundary)
    {
        ResolveIn(call, "source", Memory::L1, at);
        if (boundary_ != 0) {
            RequireRange(call, "source's address, which must lie below the boundary,", at.address - Base(Memory::L1), 0,
                boundary_ - 1);
        }
    }
    void Plan(int64_t offset, int64_t bytes, int64_t to)
    {
        int64_t from = at_.address - Base(Memory::L1) + offset;
        from = Base(Memory::L1) + (boundary_ != 0 ? from % boundary_ : from);
        if (runs_.empty() || runs_.back().second != from) {
            runs_.emplace_back(from, from);
        }
        runs_.back().second += bytes;
        pieces_.emplace_back(from, to);
    }
    void Read(Matrix& matrix, int64_t bytes) const
    {
        for (const auto& [begin, end] : runs_) {
            if (begin < at_.address) { // it wrapped, and so may leave its tensor
                TouchUb(call_, Pipe::MTE1, begin, end, false, true);
            } else {
                Use(call_, "source", Pipe::MTE1, Memory::L1, at_, {begin - at_.address, end - begin}, false);
            }
        }
        for (const auto& [from, to] : pieces_) {
            std::memcpy(&matrix.data[to], &core->ub[from], bytes);
            std::memcpy(&matrix.shadow[to], &core->shadow[from], bytes);
        }
    }

private:
    Call call_;
    Local at_;
    int64_t boundary_;
    std::vector<std::pair<int64_t, int64_t>> runs_, pieces_;
};

// What lies outside the unfolded matrix stays unknown.
void Gather(Call call, Matrix& matrix, Local src, Type type, const FeatureMap& map, const Unfolding& p)
{
    const MapRegisters& registers = CoreState<MapRegisters>();
    const int64_t tapsW = p.filterW + 256 * p.filterSizeW, tapsH = p.filterH + 256 * p.filterSizeH;
    const int64_t roomW = map.left + map.width + map.right - (tapsW - 1) * p.dilationFilterW - 1;
    const int64_t roomH = map.top + map.height + map.bottom - (tapsH - 1) * p.dilationFilterH - 1;
    if (roomW < 0 || roomH < 0) {
        Fault("range", call.site, "LoadData: the filter is larger than the padded feature map");
    }
    const int64_t placesW = roomW / p.strideW + 1, places = placesW * (roomH / p.strideH + 1);
    const int64_t channels = std::min(p.channelSize, RowLength(type)), piece = channels * BitsOf(type) / 8;
    const bool alongK = registers.repeat.repeatMode == 1;
    const int64_t stride = registers.repeat.repeatStride * (alongK ? RowLength(type) : SIDE), size = SizeOf(type);
    Source source(call, src);
    for (int64_t j = 0; j < matrix.columns; j += channels) {
        const int64_t column = p.kStartPt + j % p.kExtension + j / p.kExtension * stride;
        const int64_t block = column / channels / (tapsW * tapsH), tap = column / channels % (tapsW * tapsH);
        for (int64_t i = 0; i < matrix.rows && block * channels < p.channelSize; ++i) {
            const int64_t place = p.mStartPt + i % p.mExtension + i / p.mExtension * stride;
            const int64_t y = place / placesW * p.strideH + tap / tapsW * p.dilationFilterH - map.top;
            const int64_t x = place % placesW * p.strideW + tap % tapsW * p.dilationFilterW - map.left;
            const int64_t to = i * matrix.pitch + j / channels * piece;
            if (place < places && y >= 0 && y < map.height && x >= 0 && x < map.width) {
                source.Plan(((block * map.height + y) * map.width + x) * piece, piece, to);
            } else if (place < places) {
                for (int64_t at = to; at < to + piece; at += size) {
                    std::memcpy(&matrix.data[at], registers.padding, size);
                }
                std::memset(&matrix.shadow[to], KNOWN, piece);
            }
        }
    }
    source.Read(matrix, piece);
}

void StoreRows(Local dst, const Matrix& matrix)
{
    for (int64_t i = 0; i < matrix.rows; ++i) {
        for (int64_t j = 0; j < matrix.pitch; j += BLOCK) {
            const int64_t to = dst.address + (i / SIDE * matrix.pitch + j) * SIDE + i % SIDE * BLOCK;
            std::memcpy(&core->ub[to], &matrix.data[i * matrix.pitch + j], BLOCK);
            std::memcpy(&core->shadow[to], &matrix.shadow[i * matrix.pitch + j], BLOCK);
        }
    }
}

// Each fractal's rows are columns of the matrix. The steps are those to the fractal of the next rows and columns.
template <int64_t SIZE>
void StoreColumns(Local dst, const Matrix& matrix, int64_t rowStep, int64_t columnStep)
{
    constexpr int64_t ROW = BLOCK / SIZE;
    uint8_t *data = &core->ub[dst.address], *shadow = &core->shadow[dst.address];
    for (int64_t i = 0; i < matrix.rows; ++i) {
        const int64_t start = i / ROW * rowStep + i % ROW * SIZE;
        const uint8_t *row = &matrix.data[i * matrix.pitch], *known = &matrix.shadow[i * matrix.pitch];
        for (uint64_t j = 0, columns = matrix.columns; j < columns; ++j) {
            const int64_t to = start + j / SIDE * columnStep + j % SIDE * BLOCK;
            std::memcpy(data + to, row + j * SIZE, SIZE);
            std::memcpy(shadow + to, known + j * SIZE, SIZE);
        }
    }
}

} // namespace

void SetFeatureMap(Call call, bool right, int64_t height, int64_t width, const uint8_t* pads)
{
    if (core->isCube) {
        RequireRange(call, "l1H", height, 0, MAX_MAP_SIZE);
        RequireRange(call, "l1W", width, 0, MAX_MAP_SIZE);
        CoreState<MapRegisters>().maps[right] = {true, height, width, pads[0], pads[1], pads[2], pads[3]};
    }
}

void SetPadding(const void* value, int bytes)
{
    uint8_t (&padding)[4] = CoreState<MapRegisters>().padding;
    std::memset(padding, 0, sizeof(padding));
    std::memcpy(padding, value, std::min(bytes, 4));
}

void SetBoundary(Call call, int64_t bytes)
{
    if (bytes != 0) {
        RequireRange(call, "boundary", bytes, 1024, Capacity(Memory::L1));
    }
    CoreState<MapRegisters>().boundary = bytes;
}

void SetRepeat(Call call, const AscendC::LoadDataRepeatParam& params)
{
    RequireRange(call, "repeatTime", params.repeatTime, 0, 255);
    RequireRange(call, "repeatMode", params.repeatMode, 0, 1);
    RequireStride(call, "repeatStride", params.repeatStride, params.repeatTime, 0, UINT16_MAX);
    CoreState<MapRegisters>().repeat = params;
}

void Unfold(Call call, Local dst, Local src, Type type, const Unfolding& p)
{
    if (!Begin(call, type, {Type::I4, Type::I8, Type::U8, Type::F16, Type::BF16, Type::I32, Type::U32, Type::F32})) {
        return;
    }
    const FeatureMap& map = CoreState<MapRegisters>().maps[p.fMatrixCtrl];
    const AscendC::LoadDataRepeatParam& repeat = CoreState<MapRegisters>().repeat;
    if (!map.isSet) {
        Fault("uninitialised", call.site,
            Format("LoadData takes the size of its feature map from SetFmatrix with FMATRIX_%s, which was never called",
                p.fMatrixCtrl ? "RIGHT" : "LEFT"));
    }
    if (IsEmpty(call,
            {map.height, map.width, p.channelSize, p.kExtension, p.mExtension, p.filterW + p.filterSizeW,
                p.filterH + p.filterSizeH, repeat.repeatTime})) {
        return;
    }
    const Memory memory = OperandMemory(call, dst);
    const bool transposes = memory == Memory::L0B || p.enTranspose, alongK = repeat.repeatMode == 1;
    if (transposes && BitsOf(type) < 16) {
        Fault("unsupported", call.site,
            Format("this LoadData cannot transpose %s, as it must on the way to L0B or with enTranspose", Name(type)));
    }
    RequireFields(call, type, p);
    const int64_t row = RowLength(type);
    if (repeat.repeatTime > 1 &&
        (alongK ? p.kExtension % row != 0 || (!transposes && p.mExtension > SIDE) : p.mExtension % SIDE != 0)) {
        NotModelled(call.site, "LoadData that repeats parts of fractals, or several rows of them along k");
    }
    const int64_t rows = p.mExtension * (alongK ? 1 : repeat.repeatTime);
    const int64_t columns = p.kExtension * (alongK ? repeat.repeatTime : 1);
    const int64_t down =
        !transposes ? CeilDiv(rows, SIDE) : CeilDiv(memory == Memory::L0A ? RoundUp(rows, SIDE) : rows, row);
    const int64_t across = CeilDiv(columns, transposes ? SIDE : row);
    Use(call, "destination", Pipe::MTE1, memory, dst, {0, down * across * FRACTAL}, true, FRACTAL);
    if (machine.timeOnly) {
        return;
    }
    Matrix matrix(rows, columns, BitsOf(type));
    Gather(call, matrix, src, type, map, p);
    Spoil(dst.address, down * across * FRACTAL);
    if (!transposes) {
        return StoreRows(dst, matrix);
    }
    const auto store = SizeOf(type) == 2 ? StoreColumns<2> : StoreColumns<4>;
    memory == Memory::L0A ? store(dst, matrix, FRACTAL, down * FRACTAL) : store(dst, matrix, across * FRACTAL, FRACTAL);
}

void Unfold(Call call, Local dst, Local src, Type type, const AscendC::LoadData3DParamsV2Pro& p)
{
    const auto extent = [&](int field) { return static_cast<int64_t>(p.extConfig >> 16 * field & 0xFFFF); };
    const auto filter = [&](int field) { return static_cast<int64_t>(p.filterConfig >> 8 * field & 0xFF); };
    Unfold(call, dst, src, type,
        Unfolding{p.channelSize, extent(0), extent(1), extent(2), extent(3), filter(0), filter(1), filter(2), filter(3),
            filter(4), filter(5), p.enTranspose, p.enSmallK, p.filterSizeW, p.filterSizeH, p.fMatrixCtrl});
}

} // namespace opgen_model::cube
