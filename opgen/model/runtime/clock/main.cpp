// Times each launch of a recording. The settings come on stdin, as lines that opgen/model/clock.py writes.
#include <algorithm>
#include <fstream>
#include <iostream>
#include <sstream>

#include "../report.h"
#include "clock.h"

namespace opgen_model::timeline {

namespace {

constexpr const char* PIPE_NAMES[] = {"S", "V", "MTE2", "MTE3", "M", "MTE1", "FIX"};
constexpr const char* KIND_NAMES[] = {"queue", "scalar", "vector", "routine", "copy", "move", "product", "mark", "wait",
    "far_wait", "far_wait", "fence", "drain"};

const std::map<std::string, double Costs::*> COSTS = {{"launch", &Costs::launch},
    {"launch_per_core", &Costs::launchPerCore}, {"issue", &Costs::issue}, {"flag_issue", &Costs::flagIssue},
    {"queue_call", &Costs::queueCall}, {"scalar_access", &Costs::scalarAccess}, {"flag", &Costs::flag},
    {"far_flag", &Costs::farFlag}, {"copy_call", &Costs::copyCall}, {"burst", &Costs::burst},
    {"vector_port", &Costs::vectorPort}, {"cube_port", &Costs::cubePort}, {"window", &Costs::window},
    {"l2_latency", &Costs::l2Latency}, {"gm_latency", &Costs::gmLatency},
    {"gm_latency_per_core", &Costs::gmLatencyPerCore}, {"gm_rate", &Costs::gmRate},
    {"gm_write_rate", &Costs::gmWriteRate}, {"l2_rate", &Costs::l2Rate}, {"l2_bytes", &Costs::l2Bytes},
    {"least_past_l2", &Costs::leastPastL2}, {"same_address", &Costs::sameAddress}, {"move_rate", &Costs::moveRate},
    {"product_call", &Costs::productCall}};

Settings ReadSettings()
{
    Settings settings;
    for (std::string text, key, name; std::getline(std::cin, text);) {
        std::istringstream line(text);
        line >> key;
        if (key == "cost" && line >> name) {
            line >> settings.costs.*COSTS.at(name);
        } else if (key == "rate" && line >> name) {
            Rate& rate = settings.rates[name];
            line >> rate.call >> rate.ofHalves >> rate.ofFloats >> rate.byLane;
        } else if (key == "play") {
            line >> settings.warm >> settings.spans;
        }
    }
    return settings;
}

template <typename T>
bool Read(std::istream& file, T* to, size_t count = 1)
{
    return static_cast<bool>(file.read(reinterpret_cast<char*>(to), count * sizeof(T)));
}

bool ReadLaunch(std::istream& file, const Settings& settings, Recording& recording)
{
    if (!Read(file, &recording.heading)) {
        return false;
    }
    recording.actions.assign(recording.heading.actions, {});
    for (Named& action : recording.actions) {
        Read<Action>(file, &action);
        std::getline(std::getline(file, action.name), action.path);
        Price(action, settings);
    }
    recording.steps.resize(recording.heading.vectorCores + recording.heading.cubeCores);
    for (std::vector<Step>& steps : recording.steps) {
        size_t count = 0;
        Read(file, &count);
        steps.resize(count);
        Read(file, steps.data(), count);
    }
    return file.good();
}

template <typename Items, typename Describe>
std::string List(const Items& items, Describe describe)
{
    std::string text;
    for (const auto& item : items) {
        text += (text.empty() ? "" : ",") + describe(item);
    }
    return "[" + text + "]";
}

std::string Number(double cycles) { return Format("%.2f", cycles); }

// Actions that differ only in their operands are one call to the reader.
class Calls {
public:
    explicit Calls(const Recording& recording)
    {
        std::map<std::string, int> numbers;
        for (const Named& action : recording.actions) {
            const std::string text = "[" + Quote(action.name) + "," + Quote(action.path) +
                Format(",%d,\"%s\",\"%s\"]", action.line, PIPE_NAMES[static_cast<int>(action.pipe)],
                    KIND_NAMES[action.kind]);
            const auto [found, fresh] = numbers.emplace(text, texts.size());
            if (fresh) {
                texts.push_back(text);
            }
            ofAction.push_back(found->second);
        }
    }
    std::vector<std::string> texts;
    std::vector<int> ofAction;
};

std::string DescribeCore(const Account& core, const Calls& calls)
{
    const auto span = [&](const Span& each) {
        return Format("[%d,%d,%.1f,%.1f]", calls.ofAction[each.action], each.tile, each.begin, each.end);
    };
    return Format("{\"cube\":%d,\"number\":%lld,\"begin\":%.2f,\"end\":%.2f,\"cut\":%lld,\"busy\":", core.isCube,
               static_cast<long long>(core.number), core.begin.time, core.end.time,
               static_cast<long long>(core.spansCut)) +
        List(core.busy, Number) + ",\"spans\":" + List(core.spans, span) + "}";
}

std::string Describe(const Recording& recording, const std::vector<Account>& cores, const Traffic& traffic)
{
    if (cores.empty()) {
        return "{\"stuck\":true}";
    }
    const Calls calls(recording);
    const Account& last = *std::max_element(
        cores.begin(), cores.end(), [](const Account& a, const Account& b) { return a.end.time < b.end.time; });
    std::map<int, Spent> byCall;
    for (const auto& [action, spent] : last.spent) {
        Spent& sum = byCall[calls.ofAction[action]];
        sum = {sum.cycles + spent.cycles, sum.times + spent.times, spent.awaited};
    }
    const auto spent = [](const auto& entry) {
        return Format("[%d,%.2f,%lld,\"%s\"]", entry.first, entry.second.cycles,
            static_cast<long long>(entry.second.times), PIPE_NAMES[static_cast<int>(entry.second.awaited)]);
    };
    const int64_t bytes[] = {traffic.hit, traffic.missed, traffic.written, traffic.writtenBack, traffic.contended};
    return Format("{\"last\":%td,\"conflicts\":%.2f,\"path\":", &last - cores.data(), last.conflicts) +
        List(last.end.parts, Number) +
        ",\"traffic\":" + List(bytes, [](int64_t each) { return std::to_string(each); }) +
        ",\"calls\":" + List(calls.texts, [](const std::string& text) { return text; }) +
        ",\"spent\":" + List(byCall, spent) +
        ",\"cores\":" + List(cores, [&](const Account& core) { return DescribeCore(core, calls); }) + "}";
}

} // namespace

} // namespace opgen_model::timeline

int main(int, char** arguments)
{
    using namespace opgen_model::timeline;
    Settings settings = ReadSettings();
    MemorySystem memory(settings.costs);
    std::ifstream file(arguments[1], std::ios::binary);
    for (Recording recording; ReadLaunch(file, settings, recording);) {
        if (settings.warm) {
            Play(recording, settings, memory);
        }
        const std::vector<Account> cores = Play(recording, settings, memory);
        opgen_model::Answer(Describe(recording, cores, memory.traffic));
        for (const Account& core : cores) {
            settings.spans -= core.spans.size();
        }
    }
}
