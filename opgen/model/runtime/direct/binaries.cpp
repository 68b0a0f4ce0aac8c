// Launching a kernel through the handles of its binary and its arguments.
#include <cstring>
#include <list>

#include "opgen_model/direct/by_name.h"
#include "program.h"

using namespace opgen_model;
using namespace opgen_model::direct;

namespace {

struct Binary {
    std::list<std::string> functions;
};

struct Arguments {
    std::list<std::vector<uint8_t>> values;
    bool finalised = false, complete = false; // an update leaves them finalised, but incomplete
};

std::list<Binary> loadedBinaries;
std::list<Arguments> argumentLists;

// A handle is the address of an item.
template <typename T>
T* ItemAt(std::list<T>& items, void* handle)
{
    for (T& item : items) {
        if (&item == handle) {
            return &item;
        }
    }
    return nullptr;
}

const std::string* FunctionAt(aclrtFuncHandle handle)
{
    for (Binary& binary : loadedBinaries) {
        if (const std::string* name = ItemAt(binary.functions, handle)) {
            return name;
        }
    }
    return nullptr;
}

constexpr char NO_BINARY[] = "the handle is of no loaded binary";
constexpr char NO_FUNCTION[] = "the handle is of no function of a loaded binary";
constexpr char NO_ARGUMENTS[] = "the handle of the arguments is not from aclrtKernelArgsInit";

} // namespace

aclError aclrtBinaryLoadFromFile(const char*, void*, aclrtBinHandle* binary)
{
    const HostCall call("aclrtBinaryLoadFromFile");
    *binary = &loadedBinaries.emplace_back();
    return ACL_SUCCESS;
}

aclError aclrtBinaryUnLoad(aclrtBinHandle handle)
{
    const HostCall call("aclrtBinaryUnLoad");
    if (ItemAt(loadedBinaries, handle) == nullptr) {
        return call.Fail(NO_BINARY);
    }
    loadedBinaries.remove_if([&](const Binary& binary) { return &binary == handle; });
    return ACL_SUCCESS;
}

aclError aclrtBinaryGetFunction(aclrtBinHandle handle, const char* name, aclrtFuncHandle* function)
{
    const HostCall call("aclrtBinaryGetFunction");
    Binary* binary = ItemAt(loadedBinaries, handle);
    if (binary == nullptr) {
        return call.Fail(NO_BINARY);
    }
    if (CountParameters(name) < 0) {
        NotModelled(call.site, Format("loading a kernel, %s, that none of the named sources defines", name));
    }
    *function = &binary->functions.emplace_back(name);
    return ACL_SUCCESS;
}

aclError aclrtKernelArgsInit(aclrtFuncHandle function, aclrtArgsHandle* arguments)
{
    const HostCall call("aclrtKernelArgsInit");
    if (FunctionAt(function) == nullptr) {
        return call.Fail(NO_FUNCTION);
    }
    *arguments = &argumentLists.emplace_back();
    return ACL_SUCCESS;
}

aclError aclrtKernelArgsAppend(aclrtArgsHandle handle, void* value, size_t bytes, aclrtParamHandle* parameter)
{
    const HostCall call("aclrtKernelArgsAppend");
    Arguments* arguments = ItemAt(argumentLists, handle);
    if (arguments == nullptr || arguments->finalised) {
        return call.Fail(arguments == nullptr ? NO_ARGUMENTS : "aclrtKernelArgsFinalize has closed these arguments");
    }
    const auto* first = static_cast<const uint8_t*>(value);
    *parameter = &arguments->values.emplace_back(first, first + bytes);
    return ACL_SUCCESS;
}

aclError aclrtKernelArgsParaUpdate(aclrtArgsHandle handle, aclrtParamHandle parameter, void* value, size_t bytes)
{
    const HostCall call("aclrtKernelArgsParaUpdate");
    Arguments* arguments = ItemAt(argumentLists, handle);
    if (arguments == nullptr) {
        return call.Fail(NO_ARGUMENTS);
    }
    std::vector<uint8_t>* kept = ItemAt(arguments->values, parameter);
    if (kept == nullptr || kept->size() != bytes) {
        return call.Fail(Format("the handle is of no argument of %zu bytes", bytes));
    }
    std::memcpy(kept->data(), value, bytes);
    arguments->complete = false;
    return ACL_SUCCESS;
}

aclError aclrtKernelArgsFinalize(aclrtArgsHandle handle)
{
    const HostCall call("aclrtKernelArgsFinalize");
    Arguments* arguments = ItemAt(argumentLists, handle);
    if (arguments == nullptr) {
        return call.Fail(NO_ARGUMENTS);
    }
    arguments->finalised = arguments->complete = true;
    return ACL_SUCCESS;
}

aclError aclrtLaunchKernelWithConfig(
    aclrtFuncHandle function, uint32_t blocks, aclrtStream stream, void*, aclrtArgsHandle handle, void*)
{
    const HostCall call("aclrtLaunchKernelWithConfig");
    const std::string* name = FunctionAt(function);
    const Arguments* arguments = ItemAt(argumentLists, handle);
    if (name == nullptr || arguments == nullptr) {
        return call.Fail(name == nullptr ? NO_FUNCTION : NO_ARGUMENTS);
    }
    if (!arguments->complete) {
        return call.Fail("call aclrtKernelArgsFinalize after the last change to the arguments");
    }
    if (CountParameters(name->c_str()) != static_cast<int>(arguments->values.size())) {
        NotModelled(call.site, "a launch that does not append one value for each parameter of the kernel");
    }
    std::vector<Argument> given;
    for (const std::vector<uint8_t>& value : arguments->values) {
        given.emplace_back(value.data(), value.size());
    }
    return LaunchByName(name->c_str(), {blocks, call.site}, stream, given.data(), given.size());
}

const void* opgen_model::direct::BytesOf(const Argument& argument, size_t needed)
{
    if (argument.bytes < needed) {
        NotModelled(State().site, "a launch that appends a value shorter than the kernel's parameter");
    }
    return argument.pointer;
}
