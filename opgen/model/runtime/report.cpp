#include "report.h"

#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#if defined(__GLIBC__)
#include <execinfo.h>
#include <link.h>
#endif

// gdb breaks on the function and reads the variable, by these names.
extern "C" {
const char* volatile opgenAnswer = nullptr;
__attribute__((noinline)) void OpgenAnswered() { asm volatile(""); }
}

namespace opgen_model {

Progress progress;

std::string Format(const char* format, ...)
{
    char text[1024];
    va_list args;
    va_start(args, format);
    std::vsnprintf(text, sizeof(text), format, args);
    va_end(args);
    return text;
}

std::string Quote(const std::string& text)
{
    std::string quoted = "\"";
    for (const unsigned char c : text) {
        quoted += c < ' ' || c == '"' || c == '\\' ? Format("\\u%04x", c) : std::string(1, c);
    }
    return quoted + "\"";
}

std::string ToHex(const void* data, size_t bytes)
{
    std::string hex;
    for (size_t i = 0; i < bytes; ++i) {
        const unsigned char byte = static_cast<const unsigned char*>(data)[i];
        hex += "0123456789abcdef"[byte >> 4];
        hex += "0123456789abcdef"[byte & 15];
    }
    return hex;
}

std::string FromHex(const std::string& hex)
{
    std::string bytes;
    for (size_t i = 1; i + 1 < hex.size(); i += 2) {
        bytes += static_cast<char>(std::stoi(hex.substr(i, 2), nullptr, 16));
    }
    return bytes;
}

void Answer(const std::string& json)
{
    if (Debugged()) {
        opgenAnswer = json.c_str();
        return OpgenAnswered();
    }
    std::printf("\x1e%s\n", json.c_str());
    std::fflush(stdout);
}

bool Debugged()
{
    static const bool debugged = std::getenv("OPGEN_DEBUGGED") != nullptr;
    return debugged;
}

void AnnounceEntry(const void* function)
{
    if (Debugged()) {
        Answer(Format("{\"entry\":%zu}", reinterpret_cast<size_t>(function)));
    }
}

namespace {

constexpr int MAX_FRAMES = 32;
uintptr_t loadAddress = 0;

void OnSignal(int number)
{
    if (Debugged()) { // gdb has shown the signal
        _exit(1);
    }
    // No allocation here: the heap may be what broke.
    char frames[MAX_FRAMES * 22] = "";
#if defined(__GLIBC__)
    void* stack[MAX_FRAMES];
    const int depth = backtrace(stack, MAX_FRAMES);
    // Frames 0 and 1 are this handler and its trampoline. Later ones are return addresses, just past their call.
    for (int i = 2, used = 0; i < depth; ++i) {
        const size_t offset = reinterpret_cast<uintptr_t>(stack[i]) - loadAddress - (i > 2 ? 1 : 0);
        used += std::snprintf(frames + used, sizeof(frames) - used, " %zx", offset);
    }
#endif
    char line[2048];
    const int length = std::snprintf(line, sizeof(line),
        "\x1e{\"signal\":%d,\"frames\":\"%s\",\"file\":\"%.900s\",\"line\":%d,\"core\":%lld}\n", number, frames,
        progress.file, progress.line, static_cast<long long>(progress.core));
    _exit(write(STDOUT_FILENO, line, length) == length ? 1 : 2);
}

} // namespace

std::string Callers()
{
    std::string frames;
#if defined(__GLIBC__)
    void* stack[MAX_FRAMES];
    for (int i = 1, depth = backtrace(stack, MAX_FRAMES); i < depth; ++i) {
        frames += Format(" %zx", reinterpret_cast<uintptr_t>(stack[i]) - loadAddress - 1);
    }
#endif
    return frames;
}

void CatchCrashes()
{
    static thread_local char handlerStack[128 * 1024]; // so that a stack overflow is reported too
    stack_t stack{};
    stack.ss_sp = handlerStack;
    stack.ss_size = sizeof(handlerStack);
    sigaltstack(&stack, nullptr);

    static bool installed = false;
    if (installed) {
        return;
    }
    installed = true;
    if (Debugged()) {
        std::setvbuf(stdout, nullptr, _IONBF, 0);
    }
#if defined(__GLIBC__)
    void* frame;
    backtrace(&frame, 1); // loads the unwinder now, not inside the handler
    dl_iterate_phdr(
        [](dl_phdr_info* program, size_t, void*) {
            loadAddress = program->dlpi_addr;
            return 1;
        },
        nullptr);
#endif
    struct sigaction action{};
    action.sa_handler = OnSignal;
    action.sa_flags = SA_ONSTACK;
    for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGPROF}) {
        sigaction(number, &action, nullptr);
    }
}

void LimitCpuTime(double seconds)
{
    itimerval timer{};
    timer.it_value.tv_sec = static_cast<time_t>(seconds);
    timer.it_value.tv_usec = static_cast<suseconds_t>((seconds - static_cast<double>(timer.it_value.tv_sec)) * 1e6);
    setitimer(ITIMER_PROF, &timer, nullptr);
}

void AcceptTimer(bool accept)
{
    sigset_t timer;
    sigemptyset(&timer);
    sigaddset(&timer, SIGPROF);
    pthread_sigmask(accept ? SIG_UNBLOCK : SIG_BLOCK, &timer, nullptr);
}

} // namespace opgen_model
