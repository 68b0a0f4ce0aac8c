// The host's copies and fills.
#include <algorithm>
#include <cstring>

#include "program.h"

namespace opgen_model::direct {

namespace {

// One end of a copy. Ordinary host memory has no allocation.
struct End {
    explicit End(const void* pointer)
        : data(static_cast<uint8_t*>(const_cast<void*>(pointer))), allocation(FindAllocation(pointer))
    {
    }
    bool OnDevice() const { return allocation != nullptr && allocation->kind != Allocation::PINNED; }
    int64_t Offset() const { return data - allocation->data; }
    uint8_t* Shadow() const { return machine.regions[allocation->region].shadow + Offset(); }
    uint8_t* data;
    Allocation* allocation;
};

bool IsUsable(const HostCall& call, const End& end, size_t bytes, bool write)
{
    const Allocation* allocation = end.allocation;
    if (end.data == nullptr) {
        call.Fail(Format("the %s is null", write ? "destination" : "source"));
    } else if (allocation != nullptr && allocation->IsFreed()) {
        call.Fail(allocation->name + " was freed at " + Where(allocation->freed));
    } else if (allocation != nullptr &&
        (end.Offset() < 0 || end.Offset() > allocation->bytes ||
            bytes > static_cast<size_t>(allocation->bytes - end.Offset()))) {
        call.Fail(Format("it %s bytes %lld to %llu of %s, which has %lld", write ? "writes" : "reads",
            Long{end.Offset()}, static_cast<unsigned long long>(end.Offset() + bytes), allocation->name.c_str(),
            Long{allocation->bytes}));
    } else {
        return true;
    }
    return false;
}

// Holds an end open for a task.
class Use {
public:
    Use(const std::shared_ptr<Task>& task, const End& end, int64_t bytes, bool write) : allocation_(end.allocation)
    {
        if (write && end.OnDevice()) {
            machine.regions[allocation_->region].blank = false;
        }
        if (allocation_ != nullptr) {
            Order(task, task->site, *allocation_, end.Offset(), end.Offset() + bytes, write);
            Open(*allocation_);
        }
    }
    ~Use()
    {
        if (allocation_ != nullptr) {
            Seal(*allocation_);
        }
    }

private:
    Allocation* allocation_;
};

// Copying them does no harm, and programs do copy padding back. Only the program knows whether it then reads them.
void WarnOfUnknownBytes(const HostCall& call, const End& src, int64_t bytes)
{
    const uint8_t* shadow = src.Shadow();
    if (AllKnown(shadow, bytes)) {
        return;
    }
    const auto unknown = [](uint8_t byte) { return byte != KNOWN; };
    const int64_t first = src.Offset() + (std::find_if(shadow, shadow + bytes, unknown) - shadow);
    Site store{};
    src.allocation->stored.Visit(first, first + 1, [&](int64_t, int64_t, Site site) { store = site; });
    const std::string origin = store.file == nullptr
        ? "nothing has written it"
        : "the call at " + Where(store) + " took it from padding or from memory that nothing wrote";
    Warn(store.file == nullptr ? "unwritten" : "uninitialised", call.site,
        Format("%s copies back %lld of %lld bytes that hold no value. The first is byte %lld of %s: %s", call.name,
            Long{std::count_if(shadow, shadow + bytes, unknown)}, Long{bytes}, Long{first},
            src.allocation->name.c_str(), origin.c_str()));
}

// The runtime goes by the pointers.
void WarnOfKind(const HostCall& call, const End& dst, const End& src, aclrtMemcpyKind kind)
{
    static const char* const KINDS[] = {"HOST_TO_HOST", "HOST_TO_DEVICE", "DEVICE_TO_HOST", "DEVICE_TO_DEVICE"};
    const int actual = 2 * src.OnDevice() + dst.OnDevice();
    if (kind >= 0 && kind < ACL_MEMCPY_DEFAULT && kind != actual) {
        Warn("acl", call.site,
            Format("%s is told ACL_MEMCPY_%s, but its pointers make it %s", call.name, KINDS[kind], KINDS[actual]));
    }
}

aclError Copy(
    const HostCall& call, const End& dst, size_t dstMax, const End& src, size_t count, aclrtMemcpyKind kind, int stream)
{
    if (count > dstMax) {
        return call.Fail(Format("it copies %zu bytes, but is told that the destination has %zu", count, dstMax));
    }
    if (count == 0) {
        return ACL_SUCCESS;
    }
    if (!IsUsable(call, dst, count, true) || !IsUsable(call, src, count, false)) {
        return ACL_ERROR_INVALID_PARAM;
    }
    WarnOfKind(call, dst, src, kind);
    const int64_t bytes = static_cast<int64_t>(count);
    if (IsLeftOut(bytes) && (dst.OnDevice() || src.OnDevice())) {
        return ACL_SUCCESS;
    }
    {
        const auto task = BeginTask(call.name, call.site, stream);
        const Use reading(task, src, bytes, false), writing(task, dst, bytes, true);
        std::memmove(dst.data, src.data, count);
    }
    if (dst.OnDevice() && src.OnDevice()) {
        std::memmove(dst.Shadow(), src.Shadow(), count);
        if (!AllKnown(dst.Shadow(), bytes)) {
            dst.allocation->stored.Assign(dst.Offset(), dst.Offset() + bytes, call.site);
        }
    } else if (dst.OnDevice()) {
        std::memset(dst.Shadow(), KNOWN, count);
    } else if (src.OnDevice()) {
        WarnOfUnknownBytes(call, src, bytes);
    }
    if (stream != HOST && (dst.allocation == nullptr || src.allocation == nullptr)) {
        WaitForStream(stream); // a copy of memory that is not pinned returns when it is done
    }
    return ACL_SUCCESS;
}

aclError CopyRows(const HostCall& call, void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width,
    size_t height, aclrtMemcpyKind kind, int stream)
{
    if (width > std::min(dstPitch, srcPitch)) {
        return call.Fail(Format("the width of %zu bytes is more than a pitch", width));
    }
    aclError error = ACL_SUCCESS;
    for (size_t row = 0; row < height && error == ACL_SUCCESS; ++row) {
        const End to(static_cast<uint8_t*>(dst) + row * dstPitch),
            from(static_cast<const uint8_t*>(src) + row * srcPitch);
        error = Copy(call, to, width, from, width, kind, stream);
    }
    return error;
}

aclError Fill(const HostCall& call, const End& dst, size_t dstMax, int32_t value, size_t count, int stream)
{
    if (count > dstMax) {
        return call.Fail(Format("it sets %zu bytes, but is told that the destination has %zu", count, dstMax));
    }
    if (count == 0) {
        return ACL_SUCCESS;
    }
    if (!IsUsable(call, dst, count, true)) {
        return ACL_ERROR_INVALID_PARAM;
    }
    if (dst.OnDevice() && IsLeftOut(count)) {
        return ACL_SUCCESS;
    }
    const Use writing(BeginTask(call.name, call.site, stream), dst, static_cast<int64_t>(count), true);
    std::memset(dst.data, value, count);
    if (dst.OnDevice()) {
        std::memset(dst.Shadow(), KNOWN, count);
    }
    return ACL_SUCCESS;
}

} // namespace

} // namespace opgen_model::direct

using namespace opgen_model::direct;

aclError aclrtMemcpy(void* dst, size_t dstMax, const void* src, size_t count, aclrtMemcpyKind kind)
{
    const HostCall call("aclrtMemcpy");
    return Copy(call, End(dst), dstMax, End(src), count, kind, HOST);
}

aclError aclrtMemcpyAsync(
    void* dst, size_t dstMax, const void* src, size_t count, aclrtMemcpyKind kind, aclrtStream handle)
{
    return Enqueue(HostCall("aclrtMemcpyAsync"), handle,
        [=](const HostCall& call, int stream) { return Copy(call, End(dst), dstMax, End(src), count, kind, stream); });
}

aclError aclrtMemcpy2d(
    void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width, size_t height, aclrtMemcpyKind kind)
{
    return CopyRows(HostCall("aclrtMemcpy2d"), dst, dstPitch, src, srcPitch, width, height, kind, HOST);
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width, size_t height,
    aclrtMemcpyKind kind, aclrtStream handle)
{
    return Enqueue(HostCall("aclrtMemcpy2dAsync"), handle, [=](const HostCall& call, int stream) {
        return CopyRows(call, dst, dstPitch, src, srcPitch, width, height, kind, stream);
    });
}

aclError aclrtMemset(void* dst, size_t dstMax, int32_t value, size_t count)
{
    const HostCall call("aclrtMemset");
    return Fill(call, End(dst), dstMax, value, count, HOST);
}

aclError aclrtMemsetAsync(void* dst, size_t dstMax, int32_t value, size_t count, aclrtStream handle)
{
    return Enqueue(HostCall("aclrtMemsetAsync"), handle,
        [=](const HostCall& call, int stream) { return Fill(call, End(dst), dstMax, value, count, stream); });
}
