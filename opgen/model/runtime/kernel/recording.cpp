#include "recording.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <deque>
#include <istream>
#include <string_view>
#include <unordered_map>

#include "launch.h"
#include "numbers.h"

namespace opgen_model {

namespace {

constexpr int64_t MAX_STEPS = 40'000'000; // of all launches of a program
constexpr size_t SCALAR_CACHE_LINES = 512;

struct Recording {
    std::deque<Action> actions;
    std::unordered_map<std::string_view, int32_t> numbers; // by the bytes of an action
    std::vector<std::vector<Step>> steps; // by core
    int64_t marks = 0;
};
using ScalarCache = std::array<uintptr_t, SCALAR_CACHE_LINES>;

std::string recordingPath __attribute__((init_priority(101)));
int64_t stepsSoFar = 0;
bool secondAttempt = false;

Recording& Current()
{
    static Recording recording;
    return recording;
}

std::string_view BytesOf(const Action& action) { return {reinterpret_cast<const char*>(&action), sizeof(action)}; }

void CountScalarStep(Call call)
{
    std::vector<Step>& steps = Current().steps[core->index];
    if (!steps.empty() && Current().actions[steps.back().action].kind == Action::SCALAR) {
        ++steps.back().argument;
    } else {
        Record(call, Action::SCALAR, Pipe::S, 1);
    }
}

void GiveUp()
{
    if (machine.timeOnly) {
        Fault("memory", {progress.file, progress.line},
            Format("the kernel makes more than %lld steps, which is more than the clock takes", Long{MAX_STEPS}));
    }
    machine.timed = false;
    Current() = {};
}

} // namespace

void ReadTimingLine(const std::string& key, std::istream& line)
{
    if (key == "timing") {
        line >> recordingPath >> machine.timeOnly >> secondAttempt >> machine.supposedBuffers;
        recordingPath = FromHex(recordingPath);
        machine.timed = true;
    }
}

void BeginRecording()
{
    Current() = {};
    Current().steps.resize(launch.Cores());
}

void SaveRecording(int64_t blocksAtOnce)
{
    const Recording& recording = Current();
    std::FILE* file = std::fopen(recordingPath.c_str(), "ab");
    if (file != nullptr) {
        const Heading heading{launch.VectorCores(), launch.CubeCores(), blocksAtOnce, launch.vectorsPerBlock,
            static_cast<int64_t>(recording.actions.size()), recording.marks};
        std::fwrite(&heading, sizeof(heading), 1, file);
        for (const Action& action : recording.actions) {
            std::fwrite(&action, sizeof(action), 1, file);
            std::fprintf(file, "%s\n%s\n", action.api ? action.api : "", action.file ? action.file : "");
        }
        for (const std::vector<Step>& steps : recording.steps) {
            const size_t count = steps.size();
            std::fwrite(&count, sizeof(count), 1, file);
            std::fwrite(steps.data(), sizeof(Step), count, file);
        }
    }
    if (file == nullptr || std::ferror(file) != 0 || std::fclose(file) != 0) {
        Fault("memory", {}, Format("cannot write the temporary file %s", recordingPath.c_str()));
    }
}

Action NewAction(Call call, Action::Kind kind, Pipe pipe)
{
    return {call.api, call.site.file, call.site.line, kind, pipe};
}

void Record(const Action& action, int64_t argument)
{
    if (!machine.timed) {
        return;
    }
    if (++stepsSoFar > MAX_STEPS) {
        return GiveUp();
    }
    Recording& recording = Current();
    auto found = recording.numbers.find(BytesOf(action));
    if (found == recording.numbers.end()) {
        const int32_t number = recording.actions.size();
        found = recording.numbers.emplace(BytesOf(recording.actions.emplace_back(action)), number).first;
    }
    recording.steps[core->index].push_back({found->second, core->tiles[static_cast<int>(action.pipe)], argument});
}

void Record(Call call, Action::Kind kind, Pipe pipe, int64_t argument)
{
    if (machine.timed) {
        Record(NewAction(call, kind, pipe), argument);
    }
}

void RecordBulk(Call call, Action::Kind kind, Type type, int64_t elements)
{
    if (machine.timed && elements > 0) {
        Action action = NewAction(call, kind, Pipe::V);
        action.size = std::max<int64_t>(SizeOf(type), 2);
        action.lanes = REPEAT / action.size;
        action.repeats = CeilDiv(std::min<int64_t>(elements, INT32_MAX), action.lanes);
        Record(action);
    }
}

void RecordCopy(Call call, Pipe pipe, Global at, const Pattern& pattern, bool write)
{
    if (machine.timed) {
        Action action = NewAction(call, Action::COPY, pipe);
        action.write = write;
        action.bypass = write ? at.writesPastL2 : at.readsPastL2;
        action.length = pattern.length;
        std::copy_n(pattern.axes, 3, action.axes);
        Record(action, reinterpret_cast<intptr_t>(at.address));
    }
}

void RecordMove(Call call, Pipe pipe, int64_t bytes)
{
    Action action = NewAction(call, Action::MOVE, pipe);
    action.length = bytes;
    Record(action);
}

void RecordProduct(Call call, Type type, int64_t m, int64_t n, int64_t k)
{
    constexpr int64_t SIDE = 16;
    Action action = NewAction(call, Action::PRODUCT, Pipe::M);
    action.size = SizeOf(type);
    action.repeats = CeilDiv(m, SIDE) * CeilDiv(n, SIDE) * CeilDiv(k * BitsOf(type), 8 * BLOCK);
    Record(action);
}

int64_t RecordMark(Site site, Pipe pipe)
{
    if (!machine.timed) {
        return -1;
    }
    const int64_t mark = Current().marks++;
    Record({"SetFlag", site}, Action::MARK, pipe, mark);
    return mark;
}

void RecordWait(Site site, Pipe pipe, int64_t mark, Action::Kind kind)
{
    if (machine.timed && mark >= 0) {
        const bool inCall = site.file == core->latest.site.file && site.line == core->latest.site.line;
        Record({inCall ? core->latest.api : "WaitFlag", site}, kind, pipe, mark);
    }
}

void NoteWrite(Pipe pipe, Local at, int64_t bytes)
{
    if (machine.timed && at.buffer >= 0) { // a vector call gets its number only after this
        Buffer::Written& written = core->buffers[at.buffer].written;
        const bool adds = written.pipe == pipe && written.call > core->finished[0][static_cast<int>(pipe)];
        written = {pipe, core->calls + (pipe == Pipe::V), adds ? std::min(written.begin, at.address) : at.address,
            std::max(adds ? written.end : 0, at.address + bytes)};
    }
}

void RecordScalar(Call call, Local at)
{
    if (machine.timed && at.buffer >= 0) {
        Buffer::Written& written = core->buffers[at.buffer].written;
        if (written.begin <= at.address && at.address < written.end) {
            if (written.call > core->finished[0][static_cast<int>(written.pipe)]) {
                RecordOrder(call.site, written.pipe, Pipe::S);
            }
            written = {};
        }
    }
    if (machine.timed) {
        CountScalarStep(call);
    }
}

void RecordScalar(Call call, Global at, bool write)
{
    if (machine.timed) {
        const uintptr_t line = reinterpret_cast<uintptr_t>(at.address) / CACHE_LINE;
        const size_t slot = (line + at.region * 97) % SCALAR_CACHE_LINES; // tensors all start at a page
        if (std::exchange(CoreState<ScalarCache>()[slot], line) != line) {
            at.address = reinterpret_cast<uint8_t*>(line * CACHE_LINE);
            RecordCopy(call, Pipe::S, at, {CACHE_LINE}, write);
        }
    }
    if (machine.timed) {
        CountScalarStep(call);
    }
}

void Forget(Local at, int64_t bytes)
{
    if (at.buffer >= 0) {
        const Buffer& buffer = core->buffers[at.buffer];
        const int64_t begin = std::max(at.address, buffer.begin), end = std::min(at.address + bytes, buffer.end);
        std::memset(&core->shadow[begin], POISON, std::max<int64_t>(end - begin, 0));
    }
}

bool HoldsValue(Local at)
{
    return at.buffer >= 0 && at.address >= core->buffers[at.buffer].begin &&
        at.address < core->buffers[at.buffer].end && core->shadow[at.address] != POISON;
}

void Guess(void* value, int bytes, Type type, Site site)
{
    static bool reported = false;
    if (!std::exchange(reported, true)) {
        Answer("{\"guess\":" + Quote(Where(site)) + "}");
    }
    std::memset(value, 0, bytes);
    if (IsFloat(type) && !secondAttempt) {
        const float one = 1;
        Store(value, &one, type, 1);
    } else if (!IsFloat(type) && secondAttempt) {
        *static_cast<uint8_t*>(value) = 1;
    }
}

} // namespace opgen_model
