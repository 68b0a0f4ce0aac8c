// Records the steps of a timed launch. Callers check `machine.timed` where they would have to work to make the call.
#pragma once

#include "machine.h"

namespace opgen_model {

struct Pattern {
    int64_t length;
    Action::Axis axes[3] = {{1, 0}, {1, 0}, {1, 0}};
};

// timing <file> <whether to leave values out> <whether it is the second attempt> <supposedBuffers>
void ReadTimingLine(const std::string& key, std::istream& line);
void BeginRecording();
void SaveRecording(int64_t blocksAtOnce);

Action NewAction(Call call, Action::Kind kind, Pipe pipe);
void Record(const Action& action, int64_t argument = 0);
void Record(Call call, Action::Kind kind, Pipe pipe, int64_t argument = 0);
// Work on the vector pipe that has no strides to tell.
void RecordBulk(Call call, Action::Kind kind, Type type, int64_t elements);
void RecordCopy(Call call, Pipe pipe, Global at, const Pattern& pattern, bool write);
void RecordMove(Call call, Pipe pipe, int64_t bytes);
void RecordProduct(Call call, Type type, int64_t m, int64_t n, int64_t k);
// -1 in a launch that is not timed.
int64_t RecordMark(Site site, Pipe pipe);
void RecordWait(Site site, Pipe pipe, int64_t mark, Action::Kind kind = Action::WAIT);
inline void RecordOrder(Site site, Pipe from, Pipe to) { RecordWait(site, to, RecordMark(site, from)); }

// The compiler's auto-sync makes scalar code wait for a call that writes what it touches.
void NoteWrite(Pipe pipe, Local at, int64_t bytes);
void RecordScalar(Call call, Local at);
void RecordScalar(Call call, Global at, bool write);

// Where values are left out: marks these bytes as holding none.
void Forget(Local at, int64_t bytes);
bool HoldsValue(Local at);
// Scalar code cannot go on without a value. The first attempt gives it 1.0 or the integer 0, and the second 0.0 or 1.
void Guess(void* value, int bytes, Type type, Site site);

} // namespace opgen_model
