// The softmax family. All of it computes in float. Padding takes no part in a row's maximum or sum, but goes through
// the same formula as the rest.
#include "opgen_model/kernel/routines/softmax.h"

#include <algorithm>

#include "../routine/routine.h"

namespace opgen_model::softmax {

using namespace routine;

namespace {

// What a routine does with a tiling that was made for another shape.
enum class Retiling { REAL_ROWS, ALL_ROWS, NEVER };

struct Matrix {
    int64_t height, width; // with their padding
    int64_t rows, columns; // that the routine goes through, and that count in a row
    int64_t round; // the rows that the tiling takes at once, or 0 if the routine makes its own
    bool fractal;

    int64_t At(int64_t i, int64_t j) const { return fractal ? (j / 16 * height + i) * 16 + j % 16 : i * width + j; }
    int64_t Count() const { return (fractal ? height : rows) * width; }
};

std::pair<int64_t, int64_t> AsRows(const uint32_t* dims, int rank)
{
    int64_t rows = 1;
    for (int axis = 0; axis + 1 < rank; ++axis) {
        rows *= dims[axis];
    }
    return {rows, rank == 0 ? 0 : dims[rank - 1]};
}

Matrix MatrixOf(const Routine& routine, const Job& job, Retiling retiling)
{
    const SoftMaxTiling& tiling = job.tiling;
    Matrix matrix{job.shape.srcM, job.shape.srcK, job.shape.oriSrcM, job.shape.oriSrcK, 0, job.fractal};
    if (matrix.height == 0 || matrix.width == 0) {
        routine.Require(job.ownShape.shapeDim != 0, "it is given no shape, and the source has no ShapeInfo");
        std::tie(matrix.height, matrix.width) = AsRows(job.ownShape.shape, job.ownShape.shapeDim);
        std::tie(matrix.rows, matrix.columns) = AsRows(job.ownShape.originalShape, job.ownShape.originalShapeDim);
    }
    if (job.config.oriSrcM != 0 && job.config.oriSrcK != 0) {
        matrix.columns = job.config.oriSrcK;
    }
    if (retiling == Retiling::NEVER) {
        if (tiling.srcK != matrix.width || tiling.srcM < matrix.rows) {
            Fault("range", job.call.site,
                Format("%s follows its tiling, which is for %u x %u, but the shape is %lld x %lld", job.call.api,
                    tiling.srcM, tiling.srcK, Long{matrix.height}, Long{matrix.width}));
        }
        matrix.height = tiling.srcM;
    }
    const bool tiled = tiling.srcM == matrix.height && tiling.srcK == matrix.width;
    matrix.rows = tiled || retiling != Retiling::REAL_ROWS ? matrix.height : matrix.rows;
    matrix.round = tiled ? tiling.splitM : 0;
    routine.RequireWithin("padded number of rows", matrix.height, 1);
    routine.RequireWithin("padded length of a row", matrix.width, 1);
    routine.RequireWithin("number of rows", matrix.rows, 1, matrix.height);
    routine.RequireWithin("length of a row", matrix.columns, 1, matrix.width);
    routine.RequireWholeBlocks("padded length of a row", matrix.width, job.src.type);
    routine.Require(!tiled || matrix.round != 0, "the tiling takes no rows: its scratch space was too small for one");
    routine.Require(!job.fractal || matrix.width % 16 == 0, "a row in NZ format must be a multiple of 16");
    routine.Require(!job.basicBlock || job.fractal || job.config.oriSrcK != 0 || matrix.width % 64 == 0,
        "isBasicBlock needs rows that are a multiple of 64");
    return matrix;
}

// `rowBytes` is the manual's figure for a row. Of that, a routine that `copies` its rows cannot do without the copy.
Need NeedOf(const Matrix& matrix, int64_t rowBytes, bool copies)
{
    const int64_t row = std::min(rowBytes, BLOCK + (copies ? 4 * matrix.width : 0));
    const int64_t least = matrix.round == 0 ? std::min(rowBytes, row + REPEAT) : matrix.round * row;
    return {least, std::max(least, rowBytes), (matrix.round == 0 ? matrix.rows : matrix.round) * rowBytes};
}

// A row's moment fills a block, unless they are `packed`.
int64_t PitchOf(const Operand& moments, bool packed) { return packed ? 1 : BLOCK / SizeOf(moments.type); }

Reals ReadMoments(Routine& routine, const char* role, const Operand& from, int64_t rows, bool packed = false)
{
    const int64_t pitch = PitchOf(from, packed);
    Reals values = routine.Read(role, from, rows * pitch);
    for (int64_t i = 0; i < rows; ++i) {
        values[i] = values[i * pitch];
    }
    return values;
}

void WriteMoments(Routine& routine, const char* role, const Operand& to, const Reals& values, bool packed = false)
{
    Reals spread;
    for (const Real value : values) {
        spread.insert(spread.end(), PitchOf(to, packed), value);
    }
    routine.Write(role, to, spread);
}

bool Begin(Routine& routine, const Job& job, const Moments& moments, const Operand& scale = {})
{
    const int64_t shaped = int64_t{job.shape.srcM} * job.shape.srcK;
    if (!routine.Begin(job.src.type, REALS, {job.dst, moments.sum, moments.max, moments.mean, scale},
            shaped != 0 ? shaped : CountOf(job.src))) {
        return false;
    }
    routine.Require(moments.sum.type == job.src.type || moments.sum.type == Type::F32,
        "the sums and maxima must be float, or of the data's type", "unsupported");
    routine.Allow(job.dst, job.src);
    return true;
}

Real RowMax(const Matrix& matrix, const Reals& x, int64_t i)
{
    return Pairwise(matrix.columns, [&](int64_t j) { return x[matrix.At(i, j)]; }, Max);
}

// Turns a row into exp(x - max), and gives its sum.
Real Exponentiate(const Matrix& matrix, Reals& x, int64_t i, Real max)
{
    for (int64_t j = 0; j < matrix.width; ++j) {
        x[matrix.At(i, j)] = Exp(x[matrix.At(i, j)] - max);
    }
    return Total(matrix.columns, [&](int64_t j) { return x[matrix.At(i, j)]; });
}

void Divide(const Matrix& matrix, Reals& x, int64_t i, Real sum)
{
    for (int64_t j = 0; j < matrix.width; ++j) {
        x[matrix.At(i, j)] = x[matrix.At(i, j)] / sum;
    }
}

// One piece of rows whose earlier pieces are summed up by `in`. The first flash routine also normalises.
void Continue(Routine& routine, const Job& job, const Matrix& matrix, const Moments& out, const Operand& scaleOut,
    const Moments* in, const Operand* pieceMaxOut, bool normalises)
{
    const bool packed = job.config.mode == AscendC::SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC && !job.fractal;
    Reals x = routine.Read("source", job.src, matrix.Count());
    Reals sum(matrix.rows), max(matrix.rows), scale(matrix.rows), pieceMax(matrix.rows), inSum, inMax;
    if (in != nullptr) {
        routine.Allow(out.sum, in->sum);
        routine.Allow(out.max, in->max);
        inSum = ReadMoments(routine, "earlier sums", in->sum, matrix.rows, packed);
        inMax = ReadMoments(routine, "earlier maxima", in->max, matrix.rows, packed);
    }
    for (int64_t i = 0; i < matrix.rows; ++i) {
        pieceMax[i] = RowMax(matrix, x, i);
        max[i] = in != nullptr ? Max(inMax[i], pieceMax[i]) : pieceMax[i];
        sum[i] = Exponentiate(matrix, x, i, max[i]);
        if (in != nullptr) {
            scale[i] = Exp(inMax[i] - max[i]);
            sum[i] = scale[i] * inSum[i] + sum[i];
            scale[i] = normalises ? scale[i] * inSum[i] / sum[i] : scale[i];
        }
        if (normalises) {
            Divide(matrix, x, i, sum[i]);
        }
    }
    routine.Write("destination", job.dst, x);
    WriteMoments(routine, "sums", out.sum, sum, packed);
    WriteMoments(routine, "maxima", out.max, max, packed);
    if (in != nullptr) {
        WriteMoments(routine, "scales", scaleOut, scale, packed);
    }
    if (in != nullptr && pieceMaxOut != nullptr) {
        WriteMoments(routine, "maxima of the piece", *pieceMaxOut, pieceMax, packed);
    }
}

// Shifts each eighth of a row by how far its mean is from the row's, and gives the latter. The manual's means are
// those of the eighths only for the first 512 columns; later ones count by their place among 64.
Real ShiftEighths(Real* row, int64_t width, float weight)
{
    Reals means(8, 0.0f);
    for (int64_t j = 0; j < width; ++j) {
        Real& mean = means[j < 512 ? j / 64 : j % 64 / 8];
        mean = mean + row[j] / static_cast<float>(width / 8);
    }
    const Real whole = Total(8, [&](int64_t piece) { return means[piece]; }) / 8.0f;
    for (int64_t j = 0; j < width; ++j) {
        row[j] = row[j] - (whole - means[j / (width / 8)]) * weight;
    }
    return whole;
}

} // namespace

void Plain(const Job& job, const Moments* out, bool reuse, bool logarithm)
{
    Routine routine(job.call);
    const Type sumType = out != nullptr ? out->sum.type : Type::F32;
    routine.sameAsOnA2 = machine.chip.Has("plain_softmax") && out != nullptr && sumType == job.src.type && !reuse &&
        !logarithm && !job.fractal && job.config.oriSrcK == 0;
    if (!Begin(routine, job, out != nullptr ? *out : Moments{{{}, sumType}})) {
        return;
    }
    const Matrix matrix = MatrixOf(routine, job, Retiling::REAL_ROWS);
    Reals x = routine.Read("source", job.src, matrix.Count());
    Reals sum(matrix.rows), max(matrix.rows);
    for (int64_t i = 0; i < matrix.rows; ++i) {
        max[i] = RowMax(matrix, x, i);
        sum[i] = Exponentiate(matrix, x, i, max[i]);
        Divide(matrix, x, i, sum[i]);
    }
    if (logarithm) { // to base 10, as the manual has it
        for (Real& each : x) {
            each.value = std::log10(each.value);
        }
    }
    routine.Write("destination", job.dst, x);
    if (out != nullptr) {
        WriteMoments(routine, "sums", out->sum, sum);
        WriteMoments(routine, "maxima", out->max, max);
    }
    if (reuse && job.src.type == Type::F32) {
        routine.Spoil("source", job.src, matrix.Count());
    }
    routine.UseScratch(
        job.scratch, NeedOf(matrix, sizes::SoftmaxRow(matrix.width, SizeOf(job.src.type)), job.src.type == Type::F16));
}

void Simple(const Job& job, const Moments& in)
{
    Routine routine(job.call);
    if (!Begin(routine, job, {{{}, in.sum.type}})) {
        return;
    }
    const Matrix matrix = MatrixOf(routine, job, Retiling::REAL_ROWS);
    Reals x = routine.Read("source", job.src, matrix.Count());
    const Reals sum = ReadMoments(routine, "sums", in.sum, matrix.rows);
    const Reals max = ReadMoments(routine, "maxima", in.max, matrix.rows);
    for (int64_t i = 0; i < matrix.rows; ++i) {
        Exponentiate(matrix, x, i, max[i]);
        Divide(matrix, x, i, sum[i]);
    }
    routine.Write("destination", job.dst, x);
    Need need = NeedOf(matrix, sizes::SoftmaxRow(matrix.width, SizeOf(job.src.type)), true);
    need.least = job.src.type == Type::F16 ? need.least : 0;
    routine.UseScratch(job.scratch, need);
}

void Flash(const Job& job, const Moments& out, Operand scale, const Moments* in)
{
    Routine routine(job.call);
    if (!Begin(routine, job, out, scale)) {
        return;
    }
    const Matrix matrix = MatrixOf(routine, job, Retiling::ALL_ROWS);
    Continue(routine, job, matrix, out, scale, in, nullptr, true);
    const int64_t row = sizes::FlashRow(matrix.width, SizeOf(job.src.type), in != nullptr);
    routine.UseScratch(job.scratch, NeedOf(matrix, row, job.src.type == Type::F16));
}

void FlashV2(const Job& job, const Moments& out, Operand scale, const Moments* in, const Operand* pieceMax)
{
    Routine routine(job.call);
    if (!Begin(routine, job, out, scale)) {
        return;
    }
    routine.Require(pieceMax == nullptr || job.config.mode == AscendC::SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC,
        "the form that gives the piece's maxima does nothing without SOFTMAX_OUTPUT_WITHOUT_BRC", "unsupported");
    const bool retiles = job.fractal || (job.config.isCheckTiling && pieceMax == nullptr);
    Matrix matrix = MatrixOf(routine, job, retiles ? Retiling::ALL_ROWS : Retiling::NEVER);
    matrix.round = job.fractal ? 0 : matrix.round;
    Continue(routine, job, matrix, out, scale, in, pieceMax, false);
    const int64_t row = sizes::FlashV2Row(matrix.width, SizeOf(job.src.type), SizeOf(out.sum.type), job.basicBlock);
    routine.UseScratch(job.scratch, NeedOf(matrix, row, job.src.type == Type::F16));
}

void FlashV3(
    const Job& job, const Moments& out, Operand scaleOut, const Moments* in, const AscendC::SoftMaxParams& params)
{
    Routine routine(job.call);
    if (!Begin(routine, job, out, scaleOut)) {
        return;
    }
    routine.Require(
        job.src.type == Type::F16 && out.sum.type == Type::F32, "it takes half data and float sums", "unsupported");
    const Matrix matrix = MatrixOf(routine, job, Retiling::NEVER);
    routine.Require(matrix.columns == matrix.width && matrix.width >= 512 && matrix.width % 64 == 0,
        "a row must be a multiple of 64 from 512 up, without padding");
    routine.RequireWithin("splitMeanCnt", params.splitMeanCnt, 8, 8);
    Reals x = routine.Read("source", job.src, matrix.Count());
    Reals mean(matrix.rows), sum(matrix.rows), max(matrix.rows), scale(matrix.rows), inMean, inSum, inMax;
    if (in != nullptr) {
        routine.RequireWithin("loopCnt", params.loopCnt, 1);
        routine.Allow(out.mean, in->mean);
        routine.Allow(out.sum, in->sum);
        routine.Allow(out.max, in->max);
        inMean = ReadMoments(routine, "earlier means", in->mean, matrix.rows);
        inSum = ReadMoments(routine, "earlier sums", in->sum, matrix.rows);
        inMax = ReadMoments(routine, "earlier maxima", in->max, matrix.rows);
    }
    const float weight = params.alpha / (1.0f - params.alpha);
    const float pieces = params.loopCnt;
    for (int64_t i = 0; i < matrix.rows; ++i) {
        const Real own = ShiftEighths(&x[matrix.At(i, 0)], matrix.width, weight);
        mean[i] = in != nullptr ? (own + inMean[i] * (pieces - 1)) / pieces : own;
        const Real shift = (own - mean[i]) * weight;
        const Real earlierMax = in != nullptr ? inMax[i] + (inMean[i] - mean[i]) * weight : -INFINITY;
        max[i] = Max(RowMax(matrix, x, i) + shift, earlierMax);
        scale[i] = Exp(earlierMax - max[i]);
        sum[i] = Exponentiate(matrix, x, i, max[i] - shift) + (in != nullptr ? scale[i] * inSum[i] : 0.0f);
    }
    routine.Write("destination", job.dst, x);
    WriteMoments(routine, "means", out.mean, mean);
    WriteMoments(routine, "sums", out.sum, sum);
    WriteMoments(routine, "maxima", out.max, max);
    if (in != nullptr) {
        WriteMoments(routine, "scales", scaleOut, scale);
    }
    routine.UseScratch(job.scratch, NeedOf(matrix, sizes::FlashV3Row(matrix.width, 4), true));
}

void Grad(const Job& job, Operand gradIn, bool front)
{
    Routine routine(job.call);
    if (!Begin(routine, job, {{{}, job.src.type}})) {
        return;
    }
    routine.Tolerate(job.dst, gradIn);
    const Matrix matrix = MatrixOf(routine, job, Retiling::ALL_ROWS);
    const Reals grad = routine.Read("gradient", gradIn, matrix.Count());
    Reals y = routine.Read("source", job.src, matrix.Count());
    Reals sums(matrix.rows);
    for (int64_t i = 0; i < matrix.rows; ++i) {
        sums[i] = Total(matrix.columns, [&](int64_t j) { return grad[matrix.At(i, j)] * y[matrix.At(i, j)]; });
        for (int64_t j = 0; j < matrix.width; ++j) {
            y[matrix.At(i, j)] = (grad[matrix.At(i, j)] - sums[i]) * y[matrix.At(i, j)];
        }
    }
    if (front) {
        WriteMoments(routine, "destination", job.dst, sums);
    } else {
        routine.Write("destination", job.dst, y);
    }
    routine.UseScratch(job.scratch, NeedOf(matrix, sizes::GradRow(matrix.width, SizeOf(job.src.type), front), true));
}

bool Adjust(Call call, Operand result, Operand max, uint32_t from, float to, const AscendC::SoftMaxShapeInfo& shape,
    bool fractal, bool packed)
{
    Routine routine(call);
    if (!routine.Begin(result.type, REALS, {result}, int64_t{shape.srcM} * shape.srcK) ||
        SkipEmpty(call, int64_t{shape.srcM} * shape.srcK)) {
        return false;
    }
    RequireModelled(call, max.type, REALS);
    const Matrix matrix{shape.srcM, shape.srcK, shape.srcM, shape.srcK, 0, fractal};
    routine.RequireWithin("padded number of rows", matrix.height, 1);
    routine.RequireWholeBlocks("padded length of a row", matrix.width, result.type);
    routine.Require(!fractal || matrix.width % 16 == 0, "a row in NZ format must be a multiple of 16");
    routine.Order(Pipe::V, Pipe::S); // it looks at the maxima in scalar code
    const int64_t pitch = PitchOf(max, packed);
    const Cells maxima = routine.ReadCells("maxima", max, Reach(matrix.rows, pitch, 1));
    routine.Bound("result", result, matrix.Count());
    const int64_t piece = fractal ? 16 : matrix.width;
    bool found = false;
    for (int64_t i = 0; i < matrix.rows; ++i) {
        const Cell cell = maxima[i * pitch];
        if (IsKnown(cell) && cell.bits != (max.type == Type::F16 ? from & 0xFFFF : from)) {
            continue;
        }
        found |= IsKnown(cell);
        for (int64_t j = 0; j < matrix.width; j += piece) {
            Operand part = result;
            part.at.address += matrix.At(i, j) * SizeOf(result.type);
            routine.Write("result", part, Reals(piece, {to, IsKnown(cell)}));
            routine.ForgetSources();
        }
    }
    return found;
}

} // namespace opgen_model::softmax
