// Welford's running mean and variance, lane by lane, and then over the lanes.
#include "../routine/routine.h"
#include "opgen_model/kernel/routines/norm.h"

namespace opgen_model::norm {

using namespace routine;

void Update(const Welford& job, Operand src, const AscendC::WelfordUpdateParam& params, bool reuse, bool inPlace)
{
    Routine routine(job.call);
    if (!routine.Begin(src.type, REALS, {job.mean, job.spread}, params.abComputeLength)) {
        return;
    }
    RequireModelled(job.call, job.mean.type, {Type::F32});
    routine.RequireWithin("rnLength", params.rnLength, 1, 1);
    routine.RequireWithin("abComputeLength", params.abComputeLength, 1, params.abLength);
    routine.RequireWholeBlocks("abLength", params.abLength, src.type);
    routine.Allow(job.mean, job.inMean);
    routine.Allow(job.spread, job.inSpread);
    const int64_t count = inPlace ? params.abLength : params.abComputeLength;
    const Reals x = routine.Read("source", src, params.abComputeLength);
    Reals mean = routine.Read("earlier means", job.inMean, count);
    Reals spread = routine.Read("earlier variances", job.inSpread, count);
    for (size_t i = 0; i < x.size(); ++i) {
        const Real step = x[i] - mean[i];
        mean[i] = mean[i] + step * params.nRec;
        spread[i] = spread[i] + step * (x[i] - mean[i]);
    }
    routine.Write("means", job.mean, mean);
    routine.Write("variances", job.spread, spread);
    if (reuse && src.type == Type::F32) {
        routine.Spoil("source", src, x.size());
    }
    const sizes::Span span = sizes::WelfordUpdate(x.size(), SizeOf(src.type), reuse);
    routine.UseScratch(job.scratch, AtLeast(span.least / 8, span));
}

void Finalize(const Welford& job, const Operand* counts, const AscendC::WelfordFinalizePara& params)
{
    Routine routine(job.call);
    if (!routine.Begin(job.mean.type, {Type::F32}, {job.mean, job.spread}, params.abLength)) {
        return;
    }
    const int64_t lanes = params.abLength;
    routine.RequireWithin("abLength", lanes, 1);
    routine.RequireWholeBlocks("abLength", lanes, Type::F32);
    routine.Allow(job.mean, job.inMean);
    routine.Allow(job.spread, job.inSpread);
    const Reals means = routine.Read("means of the lanes", job.inMean, lanes);
    const Reals spreads = routine.Read("variances of the lanes", job.inSpread, lanes);
    const bool even = counts == nullptr && (params.tailCount == 0 || params.tailCountLength == 0);
    Reals weights(lanes, static_cast<float>(params.rnLength));
    if (counts != nullptr) {
        weights = routine.Read("counts", *counts, lanes);
    } else if (!even) {
        routine.Require(int64_t{params.headCountLength} + params.tailCountLength == lanes,
            "headCountLength and tailCountLength must add up to abLength");
        for (int64_t i = 0; i < lanes; ++i) {
            weights[i] = static_cast<float>(i < params.headCountLength ? params.headCount : params.tailCount);
        }
    }
    const Real mean =
        Total(lanes, [&](int64_t i) { return means[i] * (even ? params.abRec : weights[i] * params.rRec); });
    const Real variance = Total(lanes,
        [&](int64_t i) { return (spreads[i] + (means[i] - mean) * (means[i] - mean) * weights[i]) * params.rRec; });
    routine.Write("mean", job.mean, {mean});
    routine.Write("variance", job.spread, {variance});
    routine.UseScratch(job.scratch, AllOf(sizes::WelfordFinalize(lanes)));
}

} // namespace opgen_model::norm
