// The normalisations. All compute in float. Padding takes no part in a mean or a variance, but goes through the same
// formula as the rest.
#include "opgen_model/kernel/routines/norm.h"

#include "../routine/routine.h"

namespace opgen_model::norm {

using namespace routine;

namespace {

struct Rows {
    int64_t count, width, length; // the width has the padding
};

struct Moments {
    Real mean, variance;
};

// `share` is 1 / count, as the tiling has it.
template <typename Term>
Moments MomentsOf(int64_t count, float share, Term term)
{
    const Real mean = Total(count, [&](int64_t j) { return term(j) * share; });
    return {mean, Total(count, [&](int64_t j) { return (term(j) - mean) * (term(j) - mean) * share; })};
}

Real Rstd(Real variance, float epsilon) { return 1.0f / Sqrt(variance + epsilon); }

bool Begin(Routine& routine, const Job& job, int64_t elements)
{
    return routine.Begin(job.src.type, REALS, {job.dst, job.mean, job.spread}, elements);
}

void RequireTiled(const Routine& routine, int64_t roundSize)
{
    routine.Require(roundSize != 0, "the tiling is empty: none was made, or its scratch space was too small");
}

void RequireRows(const Routine& routine, const Job& job, const Rows& rows)
{
    routine.RequireWithin("number of rows", rows.count, 1);
    routine.RequireWithin("padded length of a row", rows.width, 1);
    routine.RequireWithin("length of a row", rows.length, 1, rows.width);
    routine.RequireWholeBlocks("padded length of a row", rows.width, job.src.type);
    routine.Require(!job.basicBlock || rows.width % 64 == 0, "isBasicBlock needs rows that are a multiple of 64");
}

// The toolkit goes by a tiling's rounds, so a kernel that changes only its dims changes nothing.
template <typename Tiling>
Rows RowsOf(const Routine& routine, const Job& job, const Tiling& tiling, int64_t roundSize, int64_t tailSize)
{
    RequireTiled(routine, roundSize * tiling.hLength);
    const Rows rows{(tiling.loopRound * roundSize + tailSize) / tiling.hLength, tiling.hLength, tiling.originalHLength};
    RequireRows(routine, job, rows);
    if (rows.count != int64_t{tiling.bLength} * tiling.sLength) {
        Warn("range", job.call.site,
            Format("%s goes through the %lld rows that its tiling's rounds cover, though its dims say %u x %u",
                job.call.api, Long{rows.count}, tiling.bLength, tiling.sLength));
    }
    return rows;
}

bool Reuses(const Job& job) { return job.reuse && job.src.type == Type::F32; }

template <typename Tiling>
Need NeedOf(const Job& job, const Tiling& tiling)
{
    const int64_t copies = sizes::NormCopies(SizeOf(job.src.type), job.reuse);
    return AllOf(sizes::Exactly(4 * (tiling.firstTmpStartPos + copies * tiling.oneTmpSize)));
}

// Gives `absent` for a parameter that is left out. The padding of one that has no room for it is unknown.
Reals ReadParameter(
    Routine& routine, const char* role, const Operand& from, const Rows& rows, bool leftOut, float absent)
{
    if (leftOut) {
        return Reals(rows.width, absent);
    }
    Reals values = routine.Read(role, from, std::max(rows.length, std::min(rows.width, CountOf(from))));
    values.resize(rows.width);
    return values;
}

// Writes (x - mean) * rstd * gamma + beta.
void Scale(Routine& routine, const Job& job, const Rows& rows, Reals x, const Reals& mean, const Reals& rstd)
{
    const Reals gamma = ReadParameter(routine, "gamma", job.gamma, rows, job.noGamma, 1);
    const Reals beta = ReadParameter(routine, "beta", job.beta, rows, job.noBeta, 0);
    for (int64_t i = 0; i < rows.count; ++i) {
        for (int64_t j = 0; j < rows.width; ++j) {
            x[i * rows.width + j] = (x[i * rows.width + j] - mean[i]) * rstd[i] * gamma[j] + beta[j];
        }
    }
    routine.Write("destination", job.dst, x);
}

void NormaliseRows(Routine& routine, const Job& job, const Rows& rows, const Reals& x, float share, bool givesRstd)
{
    Reals mean(rows.count), variance(rows.count), rstd(rows.count);
    for (int64_t i = 0; i < rows.count; ++i) {
        const Moments moments = MomentsOf(rows.length, share, [&](int64_t j) { return x[i * rows.width + j]; });
        mean[i] = moments.mean;
        variance[i] = moments.variance;
        rstd[i] = Rstd(moments.variance, job.epsilon);
    }
    Scale(routine, job, rows, x, mean, rstd);
    routine.Write("means", job.mean, mean);
    routine.Write(givesRstd ? "rstd" : "variances", job.spread, givesRstd ? rstd : variance);
    if (Reuses(job)) {
        routine.Spoil("source", job.src, x.size());
    }
}

void RequireParameterType(const Routine& routine, const Job& job)
{
    routine.Require(job.gamma.type == job.src.type || job.gamma.type == Type::F32,
        "gamma and beta must be float, or of the data's type", "unsupported");
}

} // namespace

void Layer(const Job& job, const LayerNormTiling& tiling)
{
    Routine routine(job.call);
    if (!Begin(routine, job, int64_t{tiling.bLength} * tiling.sLength * tiling.hLength)) {
        return;
    }
    const Rows rows = RowsOf(routine, job, tiling, tiling.inputRoundSize, tiling.inputTailSize);
    routine.Allow(job.dst, job.src);
    const Reals x = routine.Read("source", job.src, rows.count * rows.width);
    NormaliseRows(routine, job, rows, x, tiling.lastDimValueBack, false);
    routine.UseScratch(job.scratch, NeedOf(job, tiling));
}

void LayerWithRstd(const Job& job, const AscendC::LayerNormPara& shape, const LayerNormSeparateTiling& tiling)
{
    Routine routine(job.call);
    if (!Begin(routine, job, int64_t{shape.aLength} * shape.rLength)) {
        return;
    }
    const Rows rows{shape.aLength, shape.rLengthWithPadding, shape.rLength};
    RequireParameterType(routine, job);
    RequireTiled(routine, tiling.oneTmpSize);
    RequireRows(routine, job, rows);
    if (tiling.rLength != rows.length || tiling.aLength < rows.count) {
        Complain("range", job.call.site,
            Format("LayerNorm follows its tiling, which is for %u x %u, but the shape is %u x %u", tiling.aLength,
                tiling.rLength, shape.aLength, shape.rLength));
    }
    routine.Tolerate(job.dst, job.src);
    const Reals x = routine.Read("source", job.src, rows.count * rows.width);
    NormaliseRows(routine, job, rows, x, tiling.rValueBack, true);
    const sizes::Span span = sizes::LayerNormWithRstd(rows.count, rows.length, SizeOf(job.src.type));
    routine.UseScratch(job.scratch, AtLeast(4 * (tiling.firstTmpStartPos + 2 * int64_t{tiling.oneTmpSize}), span));
}

void Normalize(const Job& job, Operand variances, const AscendC::NormalizePara& shape, int64_t fixedRows)
{
    Routine routine(job.call);
    if (!routine.Begin(job.src.type, REALS, {job.dst, job.spread}, int64_t{shape.aLength} * shape.rLength)) {
        return;
    }
    const Rows rows{shape.aLength, shape.rLengthWithPadding, shape.rLength};
    RequireParameterType(routine, job);
    RequireRows(routine, job, rows);
    routine.Require(fixedRows == -1 || fixedRows == rows.count, "the config's aLength is not that of the shape");
    routine.Tolerate(job.dst, job.src);
    routine.Allow(job.spread, variances);
    const Reals x = routine.Read("source", job.src, rows.count * rows.width);
    const Reals mean = routine.Read("means", job.mean, rows.count);
    Reals rstd = routine.Read("variances", variances, rows.count);
    for (Real& each : rstd) {
        each = Rstd(each, job.epsilon);
    }
    Scale(routine, job, rows, x, mean, rstd);
    routine.Write("rstd", job.spread, rstd);
    const sizes::Span span = sizes::Normalize(rows.count, rows.length, SizeOf(job.gamma.type), SizeOf(job.src.type));
    routine.UseScratch(job.scratch, AtLeast(8 * rows.length, span));
}

// Its third result is the variance, though the manual calls it rstd.
void Deep(const Job& job, Operand residuals, float alpha, const DeepNormTiling& tiling)
{
    Routine routine(job.call);
    if (!Begin(routine, job, int64_t{tiling.bLength} * tiling.sLength * tiling.hLength)) {
        return;
    }
    const Rows rows = RowsOf(routine, job, tiling, tiling.inputRoundSize, tiling.inputTailSize);
    routine.RequireWithin("padded length of a row", rows.width, 1, 2040);
    job.reuse ? routine.Allow(job.dst, job.src) : routine.Tolerate(job.dst, job.src);
    routine.Tolerate(job.dst, residuals);
    Reals x = routine.Read("source", job.src, rows.count * rows.width);
    const Reals residual = routine.Read("sublayer's output", residuals, x.size());
    for (size_t i = 0; i < x.size(); ++i) {
        x[i] = x[i] * alpha + residual[i];
    }
    NormaliseRows(routine, job, rows, x, tiling.lastDimValueBack, false);
    routine.UseScratch(job.scratch, NeedOf(job, tiling));
}

void Rms(const Job& given, const RmsNormTiling& tiling)
{
    Job job = given;
    job.noBeta = true;
    Routine routine(job.call);
    if (!Begin(routine, job, int64_t{tiling.bLength} * tiling.sLength * tiling.hLength)) {
        return;
    }
    const Rows rows = RowsOf(routine, job, tiling, tiling.mainBshLength, tiling.tailBshLength);
    routine.Allow(job.dst, job.src);
    const Reals x = routine.Read("source", job.src, rows.count * rows.width);
    Reals rstd(rows.count);
    for (int64_t i = 0; i < rows.count; ++i) {
        const Real* const row = &x[i * rows.width];
        const Real squares = Total(rows.length, [&](int64_t j) { return row[j] * row[j]; });
        rstd[i] = Rstd(squares * tiling.reciprocalOfHLength, job.epsilon);
    }
    Scale(routine, job, rows, x, Reals(rows.count, 0.0f), rstd);
    const int64_t floats = (job.src.type == Type::F16 ? 2 : 1) * int64_t{tiling.mainBshLength} + tiling.mainBsLength;
    routine.UseScratch(job.scratch, AllOf(sizes::Exactly(4 * floats)));
}

// Gamma and beta have a value for each sample, not for each feature.
void Batch(const Job& job, const BatchNormTiling& tiling)
{
    Routine routine(job.call);
    if (!Begin(routine, job, int64_t{tiling.originalBLength} * tiling.meanVarSize)) {
        return;
    }
    RequireTiled(routine, tiling.oneTmpSize);
    const Rows rows{tiling.originalBLength, tiling.meanVarSize, tiling.meanVarSize};
    RequireRows(routine, job, rows);
    routine.Allow(job.dst, job.src);
    Reals x = routine.Read("source", job.src, rows.count * rows.width);
    const Reals gamma = routine.Read("gamma", job.gamma, rows.count);
    const Reals beta = routine.Read("beta", job.beta, rows.count);
    Reals mean(rows.width), variance(rows.width);
    for (int64_t j = 0; j < rows.width; ++j) {
        const auto element = [&](int64_t i) -> Real& { return x[i * rows.width + j]; };
        const Moments moments = MomentsOf(rows.count, tiling.firstDimValueBack, element);
        mean[j] = moments.mean;
        variance[j] = moments.variance;
        for (int64_t i = 0; i < rows.count; ++i) {
            element(i) = (element(i) - moments.mean) * Rstd(moments.variance, job.epsilon) * gamma[i] + beta[i];
        }
    }
    routine.Write("destination", job.dst, x);
    routine.Write("means", job.mean, mean);
    routine.Write("variances", job.spread, variance);
    routine.UseScratch(job.scratch, NeedOf(job, tiling));
}

void Group(const Job& job, const GroupNormTiling& tiling)
{
    Routine routine(job.call);
    if (!Begin(routine, job, int64_t{tiling.n} * tiling.c * tiling.hw)) {
        return;
    }
    RequireTiled(routine, tiling.oneTmpSize);
    const Rows channels{int64_t{tiling.n} * tiling.c, tiling.hwAlignSize, tiling.hw};
    RequireRows(routine, job, channels);
    routine.Require(int64_t{tiling.g} * tiling.d == tiling.c, "the channels do not divide into the groups");
    routine.Allow(job.dst, job.src);
    Reals x = routine.Read("source", job.src, channels.count * channels.width);
    const Reals gamma = routine.Read("gamma", job.gamma, tiling.c);
    const Reals beta = routine.Read("beta", job.beta, tiling.c);
    Reals mean(tiling.n * tiling.g), variance(mean.size());
    for (size_t group = 0; group < mean.size(); ++group) {
        Real* const first = &x[group * tiling.d * channels.width];
        const Moments moments = MomentsOf(tiling.d * channels.length, tiling.factor,
            [&](int64_t j) { return first[j / channels.length * channels.width + j % channels.length]; });
        mean[group] = moments.mean;
        variance[group] = moments.variance;
        const Real rstd = Rstd(moments.variance, job.epsilon);
        for (int64_t j = 0; j < tiling.d * channels.width; ++j) {
            const int64_t channel = group % tiling.g * tiling.d + j / channels.width;
            first[j] = (first[j] - moments.mean) * rstd * gamma[channel] + beta[channel];
        }
    }
    routine.Write("destination", job.dst, x);
    routine.Write("means", job.mean, mean);
    routine.Write("variances", job.spread, variance);
    if (Reuses(job)) {
        routine.Spoil("source", job.src, x.size());
    }
    routine.UseScratch(job.scratch, NeedOf(job, tiling));
}

void LayerGrad(const Job& job, Operand normalisedOut, Operand gradIn, const LayerNormGradTiling& tiling)
{
    Routine routine(job.call);
    if (!routine.Begin(job.src.type, REALS, {job.dst, normalisedOut}, CountOf(job.src))) {
        return;
    }
    RequireTiled(routine, tiling.oneCalSize);
    const Rows rows{
        int64_t{tiling.loopNum} * tiling.nohCalSize + tiling.nohTailSize, tiling.hLength, tiling.originalHLength};
    RequireRows(routine, job, rows);
    for (const Operand& source : {job.src, gradIn}) {
        routine.Allow(job.dst, source);
        routine.Allow(normalisedOut, source);
    }
    Reals x = routine.Read("source", job.src, rows.count * rows.width);
    Reals grad = routine.Read("gradient", gradIn, x.size());
    const Reals variance = routine.Read("variances", job.spread, rows.count);
    const Reals mean = routine.Read("means", job.mean, rows.count);
    const Reals gamma = ReadParameter(routine, "gamma", job.gamma, rows, false, 1);
    const float share = 1.0f / rows.length;
    for (int64_t i = 0; i < rows.count; ++i) {
        Real* const unit = &x[i * rows.width];
        Real* const slope = &grad[i * rows.width];
        const Real rstd = Rstd(variance[i], job.epsilon);
        for (int64_t j = 0; j < rows.width; ++j) {
            unit[j] = (unit[j] - mean[i]) * rstd;
            slope[j] = slope[j] * gamma[j];
        }
        const Real along = Total(rows.length, [&](int64_t j) { return slope[j] * unit[j]; }) * share;
        const Real level = Total(rows.length, [&](int64_t j) { return slope[j] - along * unit[j]; }) * share;
        for (int64_t j = 0; j < rows.width; ++j) {
            slope[j] = (slope[j] - along * unit[j] - level) * rstd;
        }
    }
    routine.Write("destination", job.dst, grad);
    routine.Write("normalised source", normalisedOut, x);
    if (Reuses(job)) {
        routine.Spoil("source", job.src, x.size());
    }
    const sizes::Span span = sizes::NormGrad(rows.count, rows.width, SizeOf(job.src.type), job.reuse);
    const int64_t row = 4 * rows.width * sizes::NormGradCopies(SizeOf(job.src.type), job.reuse);
    routine.UseScratch(job.scratch, AtLeast(std::min(row, span.least), span));
}

void LayerGradBeta(Call call, Operand gammaOut, Operand betaOut, Operand normalisedIn, Operand gradIn,
    const Local* scratch, const LayerNormGradBetaTiling& tiling, bool reuse)
{
    Routine routine(call);
    if (!routine.Begin(gradIn.type, REALS, {gammaOut, betaOut}, CountOf(gradIn))) {
        return;
    }
    const Job job{call, {}, {}, {}, gradIn};
    const Rows rows = RowsOf(routine, job, tiling, tiling.oneCalSize, tiling.inputTailSize);
    for (const Operand& source : {normalisedIn, gradIn}) {
        routine.Allow(gammaOut, source);
        routine.Allow(betaOut, source);
    }
    const Reals unit = routine.Read("normalised source", normalisedIn, rows.count * rows.width);
    const Reals grad = routine.Read("gradient", gradIn, unit.size());
    Reals gamma(rows.width), beta(rows.width);
    for (int64_t j = 0; j < rows.width; ++j) {
        gamma[j] = Total(rows.count, [&](int64_t i) { return grad[i * rows.width + j] * unit[i * rows.width + j]; });
        beta[j] = Total(rows.count, [&](int64_t i) { return grad[i * rows.width + j]; });
    }
    routine.Write("gradient of gamma", gammaOut, gamma);
    routine.Write("gradient of beta", betaOut, beta);
    const bool reuses = reuse && gradIn.type == Type::F32;
    if (reuses) {
        routine.Spoil("gradient", gradIn, grad.size());
    }
    const int64_t floats = gradIn.type == Type::F16 ? 2 * (rows.width + tiling.oneCalSize) : tiling.oneCalSize;
    routine.UseScratch(
        scratch, {reuses ? 0 : 4 * floats, sizes::NormGradBeta(1, rows.width, SizeOf(gradIn.type)).least, 0});
}

} // namespace opgen_model::norm
