// printf, the dump calls and assertions. A dump must stay inside its tensor, but orders nothing and is not counted.
#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "../kernel/machine.h"
#include "../kernel/numbers.h"
#include "opgen_model/kernel/debug.h"

namespace opgen_model::debug {

namespace {

void Show(const std::string& text)
{
    if (!machine.sampling.on) { // it would print for each of a million tiles
        std::fwrite(text.data(), 1, text.size(), stdout);
        std::fflush(stdout);
    }
}

// `flags` is the percent sign with any width and precision. An argument of the wrong kind is shown as what it is.
std::string Convert(const std::string& flags, char letter, const Argument& argument)
{
    if (argument.kind == Argument::POINTER) {
        const bool text = letter == 's' && argument.pointer != nullptr;
        return Format((flags + (text ? "s" : "p")).c_str(), argument.pointer);
    }
    if (argument.kind == Argument::REAL) {
        return Format((flags + (std::strchr("fFeEgGaA", letter) != nullptr ? letter : 'f')).c_str(), argument.real);
    }
    if (letter == 'c') {
        return Format((flags + letter).c_str(), static_cast<int>(argument.whole));
    }
    if (std::strchr("uxXop", letter) == nullptr) {
        return Format((flags + "lld").c_str(), Long{argument.whole});
    }
    const uint64_t bits = argument.bytes < 8 ? static_cast<uint32_t>(argument.whole) : argument.whole;
    return Format((flags + (letter == 'p' ? "#llx" : std::string("ll") + letter)).c_str(), static_cast<Long>(bits));
}

std::string Formatted(const char* format, const Argument* arguments)
{
    std::string text;
    while (*format != '\0') {
        const size_t flags = *format == '%' ? 1 + std::strspn(format + 1, "-+ #0123456789.") : 0;
        const char* letter = format + flags + std::strspn(format + flags, "hlzjtL");
        if (flags != 0 && *letter != '%' && *letter != '\0' && arguments->kind != Argument::END) {
            text += Convert(std::string(format, flags), *letter, *arguments++);
            format = letter + 1;
        } else {
            text += *format;
            format += flags == 1 && format[1] == '%' ? 2 : 1;
        }
    }
    return text;
}

struct Elements {
    Type type;
    const uint8_t *data, *shadow;
    int64_t count;

    // One that holds no value is shown as a question mark, and one past the count as a dash.
    std::string operator[](int64_t index) const
    {
        const int64_t size = SizeOf(type), at = index * size;
        if (index >= count || (shadow != nullptr && !AllKnown(shadow + at, size))) {
            return index >= count ? "-" : "?";
        }
        float real = 0;
        int64_t whole = 0;
        IsFloat(type) ? Load(&real, data + at, type, 1) : Load(&whole, data + at, type, 1);
        return IsFloat(type) ? Format("%g", real) : Format("%lld", Long{whole});
    }
};

std::string Nested(const Elements& elements, int64_t& next, const uint32_t* dims, int rank)
{
    std::string text = "[";
    for (uint32_t i = 0; i < dims[0]; ++i) {
        text += i == 0 ? "" : rank == 1 ? " " : "\n";
        text += rank == 1 ? elements[next++] : Nested(elements, next, dims + 1, rank - 1);
    }
    return text + "]";
}

void ShowElements(Call call, uint32_t label, const Elements& elements, const uint32_t* dims, int rank)
{
    if (machine.sampling.on) {
        return;
    }
    if (elements.type == Type::I4 || elements.type == Type::F64) {
        NotModelled(call.site, Format("%s of %s", call.api, Name(elements.type)));
    }
    std::string text = Format("%s %u on core %lld, %s:", call.api, label, Long{core->index}, Name(elements.type));
    int64_t next = 0;
    while (rank == 0 && next < elements.count) {
        text += " " + elements[next++];
    }
    Show(text + (rank == 0 ? "" : "\n" + Nested(elements, next, dims, std::min(rank, 8))) + "\n");
}

Local FindTensor(Call call, Memory memory, int64_t address)
{
    Local found;
    for (size_t id = 0; id < core->buffers.size(); ++id) {
        const Buffer& buffer = core->buffers[id];
        const int64_t at = Base(memory) + address;
        if (!buffer.retired && buffer.begin <= at && at < buffer.end && buffer.end > found.end) {
            found = {static_cast<int>(id), buffer.lease, at, buffer.end};
        }
    }
    if (found.buffer < 0 || address < 0 || address >= Capacity(memory)) {
        Fault("ub-bounds", call.site, Format("%s: the address lies in no buffer of %s", call.api, Name(memory)));
    }
    return found;
}

} // namespace

bool OnDevice() { return core != nullptr; }

int PrintOnHost(const char* format, ...)
{
    va_list args;
    va_start(args, format);
    const int length = std::vprintf(format, args);
    va_end(args);
    return length;
}

void Print(const char* format, const Argument* arguments)
{
    Show(machine.sampling.on ? "" : Formatted(format, arguments));
}

void Fail(Site site, const char* condition, const char* format, const Argument* arguments)
{
    std::string remark = Formatted(format, arguments);
    remark.erase(remark.find_last_not_of(" \n") + 1);
    Fault("assertion", site,
        Format("the %s's assertion failed: %s", OnDevice() ? "kernel" : "program", condition) +
            (remark.empty() ? "" : ": " + remark));
}

void Trap(Site site) { Fault("assertion", site, "the kernel stops itself with Trap"); }

void Dump(Call call, Local at, Type type, uint32_t label, int64_t count, const uint32_t* dims, int rank)
{
    const Buffer& buffer = ResolveIn(call, "tensor", MemoryOf(at), at);
    RequireInside(call, "tensor", buffer, at.address, at.address + count * SizeOf(type));
    ShowElements(call, label, {type, &core->ub[at.address], &core->shadow[at.address], count}, dims, rank);
}

void Dump(Call call, Global at, Type type, uint32_t label, int64_t count, const uint32_t* dims, int rank)
{
    const Region& region = BoundGm(call, at, count * SizeOf(type), false);
    const uint8_t* shadow = region.shadow != nullptr ? region.shadow + (at.address - region.data) : nullptr;
    ShowElements(call, label, {type, at.address, shadow, count}, dims, rank);
}

void DumpRaw(Call call, Memory memory, const void* address, Type type, uint32_t label, int64_t count)
{
    const int64_t number = reinterpret_cast<intptr_t>(address);
    const int64_t inUb = number - reinterpret_cast<intptr_t>(&core->ub[0]);
    if (memory == Memory::UB || (memory == Memory::GM && inUb >= 0 && inUb < Capacity(Memory::UB))) {
        return Dump(call, FindTensor(call, Memory::UB, static_cast<uint32_t>(number)), type, label, count);
    }
    if (memory != Memory::GM) {
        return Dump(call, FindTensor(call, memory, number), type, label, count);
    }
    if (number < Capacity(Memory::L1) && std::strcmp(call.api, "asc_dump") == 0) {
        NotModelled(call.site, "asc_dump of a cube core's memory");
    }
    Dump(call, Locate(address), type, label, count);
}

int64_t ReadClock()
{
    static int64_t readings = 0;
    return ++readings + static_cast<int64_t>(core->calls);
}

void PrintStamp(uint32_t label)
{
    Show(Format("time stamp %u on core %lld: %lld\n", label, Long{core->index}, Long{ReadClock()}));
}

} // namespace opgen_model::debug
