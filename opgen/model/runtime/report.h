// Answers to the Python side. Each is one line of JSON on stdout behind a marker byte, so that whatever the
// operator's own code prints in between stays apart.
#pragma once

#include <cstdint>
#include <string>

namespace opgen_model {

std::string Format(const char* format, ...) __attribute__((format(printf, 1, 2)));
std::string Quote(const std::string& text);
std::string ToHex(const void* data, size_t bytes);
std::string FromHex(const std::string& hex); // the first character is a prefix, so that no token is empty
void Answer(const std::string& json);

// Under `run --debug` the answers go to gdb, as do some more that only it needs: see opgen/model/inside_gdb.
bool Debugged();
// The thread is about to call this function, which is the user's or leads straight to it.
void AnnounceEntry(const void* function);

// What a crash report names when it cannot find a line of its own.
struct Progress {
    const char* file = "";
    int line = 0;
    int64_t core = -1;
};
extern Progress progress;

// The return addresses on the calling thread's stack, in hex, as offsets into the executable.
std::string Callers();

// Turns a fatal signal in the calling thread, or running out of CPU time, into an answer.
void CatchCrashes();
void LimitCpuTime(double seconds);
// Only the thread that runs the operator's code should take the timer's signal.
void AcceptTimer(bool accept);

} // namespace opgen_model
