// Starting and ending a program, its device and its contexts.
#include "program.h"

#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <utility>

#include "../kernel/recording.h"

namespace opgen_model::direct {

namespace {

constexpr int32_t DEVICES = 1;

// The job is in the environment, as lines that opgen/model/direct.py writes: stdin is the program's own.
Host* Start()
{
    auto* host = new Host; // never freed, since the program's own destructors may make calls
    const char* job = std::getenv("OPGEN_JOB");
    std::istringstream lines(job != nullptr ? job : "");
    for (std::string text, key; std::getline(lines, text);) {
        std::istringstream line(text);
        line >> key;
        ReadChipLine(key, line);
        ReadTimingLine(key, line);
        if (key == "program") {
            line >> machine.seconds >> machine.keepGoing >> host->cubeCores >> host->l2Bytes >>
                program.systemWorkspaceBytes;
        }
    }
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    std::atexit([] { Answer("{\"ended\":true}"); });
    CatchCrashes();
    ExplainBadAccesses();
    return host;
}

[[maybe_unused]] const Host& started = State();

struct Context {
    bool destroyed = false;
};
Context defaultContext;
thread_local aclrtContext currentContext = &defaultContext;

std::map<aclrtContext, std::unique_ptr<Context>>& Contexts()
{
    static auto* contexts = new std::map<aclrtContext, std::unique_ptr<Context>>;
    return *contexts;
}

aclError UseDevice(const HostCall& call, int32_t device)
{
    if (device < 0) {
        return call.Fail(Format("there is no device %d", device), ACL_ERROR_RT_INVALID_DEVICEID);
    }
    static const int32_t first = device;
    if (device != first) {
        NotModelled(call.site, "a second device");
    }
    ++State().contexts;
    return ACL_SUCCESS;
}

int32_t currentDevice = 0;
bool initialised = false;

} // namespace

Host& State()
{
    static Host* const host = Start();
    return *host;
}

void NoteCall(Site site)
{
    const HostCall call("");
    State().site = site;
    progress.file = site.file;
    progress.line = site.line;
}

aclError HostCall::Fail(const std::string& why, aclError code) const
{
    State().lastError = code;
    State().lastMessage = std::string(name) + ": " + why;
    Complain("acl", site, State().lastMessage);
    return code;
}

bool HostCall::HasDevice() const
{
    if (State().contexts == 0) {
        Fail("no device is in use: call aclrtSetDevice first", ACL_ERROR_RT_CONTEXT_NULL);
    }
    return State().contexts != 0;
}

} // namespace opgen_model::direct

using namespace opgen_model;
using namespace opgen_model::direct;

aclError aclInit(const char*)
{
    const HostCall call("aclInit");
    return std::exchange(initialised, true) ? ACL_ERROR_REPEAT_INITIALIZE : ACL_SUCCESS;
}

aclError aclFinalize()
{
    const HostCall call("aclFinalize");
    initialised = false;
    return ACL_SUCCESS;
}

const char* aclGetRecentErrMsg() { return State().lastMessage.empty() ? nullptr : State().lastMessage.c_str(); }
aclError aclrtGetLastError(aclrtLastErrLevel) { return std::exchange(State().lastError, ACL_SUCCESS); }
aclError aclrtPeekAtLastError(aclrtLastErrLevel) { return State().lastError; }

aclError aclrtSetDevice(int32_t device)
{
    const HostCall call("aclrtSetDevice");
    currentDevice = device;
    currentContext = &defaultContext;
    return UseDevice(call, device);
}

aclError aclrtResetDevice(int32_t)
{
    const HostCall call("aclrtResetDevice");
    WaitForDevice();
    State().contexts -= State().contexts > 0;
    return ACL_SUCCESS;
}

aclError aclrtResetDeviceForce(int32_t)
{
    const HostCall call("aclrtResetDeviceForce");
    WaitForDevice();
    State().contexts = 0;
    return ACL_SUCCESS;
}

// Programs ask this to learn whether a device is set, so its failure is no fault.
aclError aclrtGetDevice(int32_t* device)
{
    *device = currentDevice;
    return State().contexts != 0 ? ACL_SUCCESS : ACL_ERROR_RT_CONTEXT_NULL;
}

aclError aclrtGetDeviceCount(uint32_t* count)
{
    *count = DEVICES;
    return ACL_SUCCESS;
}

aclError aclrtGetRunMode(aclrtRunMode* mode)
{
    *mode = ACL_HOST;
    return ACL_SUCCESS;
}

const char* aclrtGetSocName()
{
    const HostCall call("aclrtGetSocName");
    return machine.chip.name.c_str();
}

aclError aclGetDeviceCapability(uint32_t, aclDeviceInfo what, int64_t* value)
{
    const HostCall call("aclGetDeviceCapability");
    const int64_t figures[] = {State().cubeCores, machine.chip.cores, State().l2Bytes};
    if (what < 0 || what > ACL_DEVICE_INFO_L2_SIZE) {
        return call.Fail("there is no such figure");
    }
    *value = figures[what];
    return ACL_SUCCESS;
}

aclError aclrtGetDeviceInfo(uint32_t device, aclrtDevAttr what, int64_t* value)
{
    const bool vector = what == ACL_DEV_ATTR_VECTOR_CORE_NUM;
    return aclGetDeviceCapability(
        device, vector ? ACL_DEVICE_INFO_VECTOR_CORE_NUM : ACL_DEVICE_INFO_AI_CORE_NUM, value);
}

aclError aclrtCreateContext(aclrtContext* context, int32_t device)
{
    const HostCall call("aclrtCreateContext");
    auto fresh = std::make_unique<Context>();
    *context = currentContext = fresh.get();
    Contexts()[*context] = std::move(fresh);
    currentDevice = device;
    return UseDevice(call, device);
}

aclError aclrtDestroyContext(aclrtContext context)
{
    const HostCall call("aclrtDestroyContext");
    const auto found = Contexts().find(context);
    if (found == Contexts().end() || std::exchange(found->second->destroyed, true)) {
        return call.Fail("this is no context of aclrtCreateContext's, or it is destroyed already");
    }
    State().contexts -= State().contexts > 0;
    return ACL_SUCCESS;
}

aclError aclrtSetCurrentContext(aclrtContext context)
{
    const HostCall call("aclrtSetCurrentContext");
    const auto found = Contexts().find(context);
    if (context != &defaultContext && (found == Contexts().end() || found->second->destroyed)) {
        return call.Fail("this is no context, or it is destroyed");
    }
    currentContext = context;
    return ACL_SUCCESS;
}

aclError aclrtGetCurrentContext(aclrtContext* context)
{
    *context = State().contexts != 0 ? currentContext : nullptr;
    return *context != nullptr ? ACL_SUCCESS : ACL_ERROR_RT_CONTEXT_NULL;
}

float aclFloat16ToFloat(aclFloat16 value) { return FromHalfBits(value); }
aclFloat16 aclFloatToFloat16(float value) { return ToHalfBits(value); }

size_t aclDataTypeSize(aclDataType type)
{
    static const std::map<int, size_t> SIZES = {{ACL_FLOAT, 4}, {ACL_FLOAT16, 2}, {ACL_INT8, 1}, {ACL_INT32, 4},
        {ACL_UINT8, 1}, {ACL_INT16, 2}, {ACL_UINT16, 2}, {ACL_UINT32, 4}, {ACL_INT64, 8}, {ACL_UINT64, 8},
        {ACL_DOUBLE, 8}, {ACL_BOOL, 1}, {ACL_COMPLEX64, 8}, {ACL_COMPLEX128, 16}, {ACL_BF16, 2}, {ACL_COMPLEX32, 4}};
    const auto found = SIZES.find(type);
    return found != SIZES.end() ? found->second : 0;
}
