// Reporting, and the checks that every kind of call shares.
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "machine.h"
#include "numbers.h"

namespace opgen_model {

namespace {

void Report(const char* severity, const char* kind, Site site, const std::string& message, bool goesOn = false)
{
    Answer(
        Format("{\"%s\":\"%s\",\"line\":%d,\"core\":%lld,\"file\":", severity, kind, site.line, Long{progress.core}) +
        Quote(site.file != nullptr ? site.file : "") + ",\"message\":" + Quote(message) +
        ",\"callers\":" + Quote(LibraryCallers(site)) + (goesOn ? ",\"goes_on\":true}" : "}"));
}

// A launch that is only timed lacks most values, and that is no fault of the kernel.
bool IsExcused(const char* kind)
{
    return machine.timeOnly && (std::strcmp(kind, "uninitialised") == 0 || std::strcmp(kind, "unwritten") == 0);
}

// Whether a call that the manual denies the chip runs all the same.
bool RunsUnlisted(Call call, Type type)
{
    const std::string api = call.api;
    const char* chip = machine.chip.name.c_str();
    if (api == "Broadcast" || api == "Gelu") {
        NotModelled(call.site, Format("%s on %s, which only some releases of the toolkit compile,", call.api, chip));
    }
    if (api != "Brcb" || (type != Type::U16 && type != Type::U32 && type != Type::F16 && type != Type::F32)) {
        return false;
    }
    Warn("unsupported", call.site, Format("the manual lists no Brcb on %s, though the toolkit has one", chip));
    return true;
}

} // namespace

void Fault(const char* kind, Site site, const std::string& message)
{
    if (machine.sampling.on) {
        ReportSampling();
    }
    Report("fault", kind, site, message);
    _exit(1);
}

void Complain(const char* kind, Site site, const std::string& message)
{
    if (IsExcused(kind)) {
        return;
    }
    if (!machine.keepGoing) {
        Fault(kind, site, message);
    }
    static std::set<std::tuple<std::string, const char*, int>> seen;
    if (seen.emplace(kind, site.file, site.line).second) {
        ++machine.complaints;
        Report("fault", kind, site, message, true);
    }
}

void NotModelled(Site site, const std::string& what) { Fault("not-modelled", site, what); }
void NotModelled(Site site, const char* what) { Fault("not-modelled", site, what); }

void Warn(const char* kind, Site site, const std::string& message)
{
    static std::set<std::tuple<const char*, const char*, int>> seen;
    if (!IsExcused(kind) && seen.emplace(kind, site.file, site.line).second) {
        Report("warning", kind, site, message);
    }
}

std::string Where(Site site) { return site.line > 0 ? Format("%s:%d", site.file, site.line) : Format("%s", site.file); }

std::string LibraryCallers(Site site)
{
    return site.file != nullptr && std::strstr(site.file, "/lib/") != nullptr ? Callers() : "";
}

void RequireApi(Call call, Type type)
{
    const auto found = machine.chip.apiTypes.find(call.api);
    if (found == machine.chip.apiTypes.end()) {
        if (machine.chip.Has("unlisted_calls") && RunsUnlisted(call, type)) {
            return;
        }
        Fault("unsupported", call.site, Format("%s has no %s", machine.chip.name.c_str(), call.api));
    }
    if ((found->second >> static_cast<int>(type) & 1) == 0) {
        Fault("unsupported", call.site, Format("%s has no %s for %s", machine.chip.name.c_str(), call.api, Name(type)));
    }
}

void RequireModelled(Call call, Type type, std::initializer_list<Type> types)
{
    if (!machine.chip.Has("whole_api")) {
        NotModelled(call.site, Format("%s on %s", call.api, machine.chip.name.c_str()));
    }
    if (std::find(types.begin(), types.end(), type) == types.end()) {
        Fault("unsupported", call.site, Format("%s has no %s for %s", machine.chip.name.c_str(), call.api, Name(type)));
    }
}

void RequireRange(Call call, const char* what, int64_t value, int64_t least, int64_t most)
{
    if (value < least || value > most) {
        Fault("range", call.site,
            Format("%s: the %s is %lld, outside %lld to %lld", call.api, what, Long{value}, Long{least}, Long{most}));
    }
}

bool SkipEmpty(Call call, int64_t count)
{
    if (count != 0) {
        return false;
    }
    if (!machine.chip.Has("empty_calls")) {
        Fault("zero-count", call.site, Format("%s on no elements is undefined on this chip", call.api));
    }
    Warn("zero-count", call.site, Format("%s on no elements does nothing here, but other chips differ", call.api));
    return true;
}

void FailAssertion(const char* condition, Site site)
{
    Fault("assertion", site, Format("the kernel's assertion failed: %s", condition));
}

} // namespace opgen_model
