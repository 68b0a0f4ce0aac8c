// Counts what each physical core does. opgen/model/cost.py turns that into an estimate of the time.
#include "machine.h"

namespace opgen_model {

void CountVectorWork(Call call, int64_t elementSize, int64_t repeats)
{
    Work::Tally& tally = core->work->vector[{call.api, elementSize}];
    ++tally.calls;
    tally.repeats += repeats;
}

void CountScalarAccess()
{
    ++machine.counts.scalarAccesses;
    ++core->work->scalarAccesses;
}

std::string DescribeWork()
{
    std::string cores;
    for (const Work& work : machine.work) {
        std::string tallies;
        for (const auto& [key, tally] : work.vector) {
            tallies += Format("%s[\"%s\",%lld,%lld,%lld]", tallies.empty() ? "" : ",", key.first, Long{key.second},
                Long{tally.calls}, Long{tally.repeats});
        }
        cores +=
            Format("%s[%lld,%lld,[", cores.empty() ? "" : ",", Long{work.scalarAccesses}, Long{work.overlappedTiles}) +
            tallies + "]]";
    }
    return "[" + cores + "]";
}

} // namespace opgen_model
