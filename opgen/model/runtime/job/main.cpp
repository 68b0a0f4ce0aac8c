// Runs one launch of a kernel. The job comes on stdin, as lines that opgen/model/kernel.py writes.
#include <cstdio>
#include <cstring>
#include <iostream>
#include <sstream>

#include "../kernel/numbers.h"
#include "../kernel/recording.h"

// Written by the model's build: calls the kernel's entry with its arguments.
void OpgenLaunch(uint8_t** arguments);
// From the linker: the bounds of this executable's code and initialised data.
extern "C" uint8_t __executable_start[], _edata[];

namespace opgen_model {

namespace {

std::string Word(std::istream& line)
{
    std::string word;
    line >> word;
    return word;
}

// In a sampled launch, all that the kernel may write is sparse, and so is an input that repeats.
std::unique_ptr<Sparse> ReadPeriods(std::istream& line, const Region& region)
{
    auto sparse = std::make_unique<Sparse>();
    int64_t bytes = 1;
    for (Period dim; line >> dim.size >> dim.period; bytes *= dim.period) {
        sparse->periods.push_back(dim);
    }
    if (!sparse->periods.empty()) {
        sparse->pattern.resize(bytes);
        Transport(region.path, sparse->pattern.data(), bytes, false);
    } else if (!machine.sampling.on || (region.role != Region::OUTPUT && region.role != Region::WORKSPACE)) {
        return nullptr;
    }
    return sparse;
}

void SetContent(Region& region, const std::string& initial)
{
    if (region.role == Region::INPUT || region.role == Region::IN_PLACE) {
        Transport(region.path, region.data, region.bytes, false);
    }
    for (int64_t at = 0; !initial.empty() && at < region.bytes; ++at) {
        region.data[at] = initial[at % initial.size()];
    }
    if (!initial.empty() && region.shadow != nullptr) {
        std::memset(region.shadow, KNOWN, region.bytes);
    }
}

// argument <role> <name> <type> <bytes> <path> <the bytes of an initial value, if any> (<size> <period>)...
void ReadArgument(std::istream& line)
{
    static const std::map<std::string, Region::Role> ROLES = {{"input", Region::INPUT}, {"output", Region::OUTPUT},
        {"in_place", Region::IN_PLACE}, {"shapes", Region::SHAPES}, {"workspace", Region::WORKSPACE},
        {"tiling", Region::TILING}};
    Region region;
    region.role = ROLES.at(Word(line));
    region.name = FromHex(Word(line));
    region.type = ParseType(Word(line));
    line >> region.bytes;
    region.path = FromHex(Word(line));
    const std::string initial = FromHex(Word(line));
    region.sparse = ReadPeriods(line, region);
    const bool given = region.role == Region::TILING || (region.role != Region::OUTPUT && !region.path.empty());
    region.blank = machine.timeOnly && !given;
    MapRegion(region);
    if (region.sparse == nullptr && !region.blank) {
        SetContent(region, initial);
    }
    machine.arguments.push_back(region.data);
    machine.regions.push_back(std::move(region));
}

// list <name> <count> (<rank> <dims>)... replaces the last <count> arguments with their table.
void ReadList(std::istream& line)
{
    Region list;
    list.role = Region::INPUT;
    list.name = FromHex(Word(line));
    list.type = ParseType("uint64_t");
    const size_t first = machine.arguments.size() - std::stoul(Word(line));
    for (size_t i = first; i < machine.arguments.size(); ++i) {
        Member& member = list.members.emplace_back(Member{machine.arguments[i], {}});
        member.dims.resize(std::stoul(Word(line)));
        for (uint64_t& dim : member.dims) {
            line >> dim;
        }
    }
    MapList(list);
    machine.arguments.resize(first);
    machine.arguments.push_back(list.data);
    machine.regions.push_back(std::move(list));
}

void ReadLine(std::istream& line)
{
    const std::string key = Word(line);
    ReadChipLine(key, line);
    ReadTimingLine(key, line);
    if (key == "launch") {
        line >> machine.blockDim >> machine.tilingKey >> machine.kernelType >> machine.workspaceRequest >>
            machine.orderSeed >> machine.seconds >> machine.keepGoing;
    } else if (key == "sample") {
        Sampling& sampling = machine.sampling;
        sampling.on = true;
        line >> sampling.calls >> sampling.bytes >> sampling.filler >> sampling.fillsKnown;
        for (int64_t index; line >> index;) {
            sampling.cores.push_back(index);
        }
    } else if (key == "origins") {
        machine.tracesOrigins = true;
    } else if (key == "argument") {
        ReadArgument(line);
    } else if (key == "list") {
        ReadList(line);
    } else if (key == "reported") { // the kernel reports the last argument's shape, in this slot
        for (Region& region : machine.regions) {
            if (region.data == machine.arguments.back()) {
                line >> region.shapeSlot;
            }
        }
    } else if (key == "alias") { // an output that is an input; or, with -1, an absent tensor
        const int index = std::stoi(Word(line));
        machine.arguments.push_back(index < 0 ? nullptr : machine.arguments[index]);
    }
}

// A kernel may keep a constant table in GM, which here lies in the executable.
void AddConstants()
{
    Region& region = machine.regions.emplace_back();
    region.role = Region::TILING;
    region.name = "the kernel's constants";
    region.type = Type::U8;
    region.data = __executable_start;
    region.bytes = _edata - __executable_start;
}

void Finish()
{
    if (machine.timeOnly) {
        return Answer("{\"written\":[]," + DescribeCounts() + "}");
    }
    ReadReportedShapes();
    CheckOutputs();
    if (Debugged()) { // the next run needs the files of in-place inputs as they were
        return;
    }
    std::string written;
    for (const Region& region : machine.regions) {
        if (region.shadow != nullptr && region.role != Region::WORKSPACE && region.role != Region::TILING &&
            region.members.empty()) {
            Transport(region.path, region.data, region.bytes, true);
            bool changed = false;
            region.writes.Visit(0, region.bytes, [&](int64_t, int64_t, const GmWrite&) { changed = true; });
            written += changed ? (written.empty() ? "" : ",") + Quote(region.name) : "";
        }
    }
    Answer("{\"written\":[" + written + "]," + DescribeCounts() + "}");
}

void FinishSample()
{
    for (const Region& region : machine.regions) {
        if (region.sparse != nullptr && (region.role == Region::OUTPUT || region.role == Region::IN_PLACE)) {
            SaveKnownElements(region);
        }
    }
    ReportSampling();
    Answer("{\"uses\":" + DescribeUses() + "}");
}

} // namespace

} // namespace opgen_model

int main()
{
    using namespace opgen_model;
    CatchCrashes();
    for (std::string text; std::getline(std::cin, text);) {
        std::istringstream line(text);
        ReadLine(line);
    }
    if (!machine.sampling.on) {
        AddConstants();
    }
    machine.entry = [] {
        AnnounceEntry(reinterpret_cast<const void*>(OpgenLaunch));
        OpgenLaunch(machine.arguments.data());
    };
    LimitCpuTime(machine.seconds);
    RunCores();
    LimitCpuTime(0);
    if (machine.tracesOrigins) {
        ReportOrigins();
    }
    machine.sampling.on ? FinishSample() : Finish();
    std::_Exit(0); // freeing the histories would only cost time
}
