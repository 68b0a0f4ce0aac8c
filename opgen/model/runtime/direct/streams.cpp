// Streams and events, and the check that nothing overtakes a task that uses the same memory.
#include <chrono>

#include "program.h"

namespace opgen_model::direct {

namespace {

struct Marker {
    StreamClock finished;
    std::chrono::steady_clock::time_point time;
    bool recorded = false, destroyed = false;
    Graph* capture = nullptr; // in which it was last recorded
};

std::deque<Marker>& Markers()
{
    static auto* markers = new std::deque<Marker>;
    return *markers;
}

void WaitFor(const StreamClock& clock)
{
    Merge(State().seen, clock);
    for (const auto& [data, allocation] : State().allocations) {
        if (allocation.kind == Allocation::PINNED) {
            Seal(allocation);
        }
    }
}

Marker* FindMarker(const HostCall& call, aclrtEvent handle)
{
    for (Marker& marker : Markers()) {
        if (&marker == handle && !marker.destroyed) {
            return &marker;
        }
    }
    call.Fail("this is no event, or it is destroyed");
    return nullptr;
}

template <typename Step>
aclError WithStream(const char* api, aclrtStream handle, Step action)
{
    const HostCall call(api);
    int stream = 0;
    if (!FindStream(call, handle, stream)) {
        return ACL_ERROR_INVALID_PARAM;
    }
    if (State().streams[stream].capture != nullptr) {
        return call.Fail("the stream is being captured: call aclmdlRICaptureEnd first");
    }
    action(stream);
    return ACL_SUCCESS;
}

// `atOnce` is for the capture of the stream, and `task` for its turn in the stream.
template <typename AtOnce, typename Step>
aclError EnqueueWithEvent(const char* api, aclrtEvent event, aclrtStream handle, AtOnce atOnce, Step task)
{
    const HostCall call(api);
    Marker* marker = FindMarker(call, event);
    int index = 0;
    if (marker == nullptr || !FindStream(call, handle, index)) {
        return ACL_ERROR_INVALID_PARAM;
    }
    atOnce(*marker, State().streams[index]);
    return Enqueue(call, handle, [=](const HostCall&, int stream) {
        task(*marker, State().streams[stream]);
        return ACL_SUCCESS;
    });
}

template <typename Step>
aclError WithEvent(const char* api, aclrtEvent event, Step action)
{
    const HostCall call(api);
    Marker* marker = FindMarker(call, event);
    if (marker != nullptr) {
        action(*marker);
    }
    return marker != nullptr ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

} // namespace

void Merge(StreamClock& into, const StreamClock& other)
{
    for (const auto& [stream, number] : other) {
        into[stream] = std::max(into[stream], number);
    }
}

bool FindStream(const HostCall& call, aclrtStream handle, int& stream)
{
    const std::deque<Stream>& streams = State().streams;
    for (stream = 0; stream < static_cast<int>(streams.size()); ++stream) {
        if (handle == nullptr || (&streams[stream] == handle && !streams[stream].destroyed)) {
            return true;
        }
    }
    call.Fail("this is no stream, or it is destroyed");
    return false;
}

std::shared_ptr<Task> BeginTask(const std::string& name, Site site, int stream)
{
    uint64_t number = 0;
    if (stream != HOST) {
        StreamClock& clock = State().streams[stream].finished;
        Merge(clock, State().seen);
        number = ++clock[stream];
    }
    return std::make_shared<Task>(Task{name, site, stream, number});
}

bool IsDone(const Task& task) { return task.number <= State().seen[task.stream]; }

void Order(const std::shared_ptr<Task>& task, Site site, Allocation& allocation, int64_t begin, int64_t end, bool write)
{
    StreamClock& clock = task->stream == HOST ? State().seen : State().streams[task->stream].finished;
    for (const bool written : {true, false}) {
        for (const auto& [stream, uses] : written ? allocation.writes : allocation.reads) {
            if (stream == task->stream || !(written || write)) {
                continue;
            }
            uses.Visit(begin, end, [&](int64_t first, int64_t, const std::shared_ptr<Task>& other) {
                if (other->number > clock[other->stream]) {
                    Complain("stream", site,
                        Format("%s %s byte %lld of %s while %s, started at %s, may still %s it: %s", task->name.c_str(),
                            write ? "changes" : "reads", Long{first}, allocation.name.c_str(), other->name.c_str(),
                            Where(other->site).c_str(), written ? "write" : "read",
                            task->stream == HOST ? "call aclrtSynchronizeStream first"
                                                 : "the two streams need an event between them"));
                }
            });
        }
    }
    if (task->stream != HOST) {
        (write ? allocation.writes : allocation.reads)[task->stream].Assign(begin, end, task);
    }
}

void WaitForStream(int stream) { WaitFor(State().streams[stream].finished); }

void WaitForDevice()
{
    for (const Stream& stream : State().streams) {
        WaitFor(stream.finished);
    }
}

} // namespace opgen_model::direct

using namespace opgen_model;
using namespace opgen_model::direct;

aclError aclrtSynchronizeDevice()
{
    const HostCall call("aclrtSynchronizeDevice");
    WaitForDevice();
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeDeviceWithTimeout(int32_t) { return aclrtSynchronizeDevice(); }

aclError aclrtCreateStream(aclrtStream* stream)
{
    const HostCall call("aclrtCreateStream");
    if (!call.HasDevice()) {
        return ACL_ERROR_RT_CONTEXT_NULL;
    }
    *stream = &State().streams.emplace_back();
    return ACL_SUCCESS;
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t, uint32_t) { return aclrtCreateStream(stream); }

aclError aclrtDestroyStream(aclrtStream handle)
{
    return WithStream("aclrtDestroyStream", handle, [](int stream) {
        WaitForStream(stream);
        State().streams[stream].destroyed = stream != 0;
    });
}

aclError aclrtDestroyStreamForce(aclrtStream handle) { return aclrtDestroyStream(handle); }

aclError aclrtSetStreamFailureMode(aclrtStream handle, uint64_t) // no task fails without ending the run
{
    return WithStream("aclrtSetStreamFailureMode", handle, [](int) {});
}

aclError aclrtSynchronizeStream(aclrtStream handle)
{
    return WithStream("aclrtSynchronizeStream", handle, WaitForStream);
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream handle, int32_t) { return aclrtSynchronizeStream(handle); }

aclError aclrtStreamGetId(aclrtStream handle, int32_t* id)
{
    return FindStream(HostCall("aclrtStreamGetId"), handle, *id) ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtCtxGetCurrentDefaultStream(aclrtStream* stream)
{
    const HostCall call("aclrtCtxGetCurrentDefaultStream");
    *stream = &State().streams.front();
    return call.HasDevice() ? ACL_SUCCESS : ACL_ERROR_RT_CONTEXT_NULL;
}

// The function may use the stream's results. It may also signal the host, so the host counts as having seen them too.
aclError aclrtLaunchHostFunc(aclrtStream handle, aclrtHostFunc function, void* argument)
{
    return Enqueue(HostCall("aclrtLaunchHostFunc"), handle, [=](const HostCall&, int stream) {
        WaitForStream(stream);
        function(argument);
        return ACL_SUCCESS;
    });
}

aclError aclrtStreamQuery(aclrtStream handle, aclrtStreamStatus* status)
{
    *status = ACL_STREAM_STATUS_COMPLETE;
    return WithStream("aclrtStreamQuery", handle, WaitForStream);
}

aclError aclrtStreamWaitEvent(aclrtStream handle, aclrtEvent event)
{
    const auto joinCapture = [](Marker& marker, Stream& stream) {
        for (const Stream& other : State().streams) {
            stream.capture =
                other.capture != nullptr && other.capture == marker.capture ? other.capture : stream.capture;
        }
    };
    return EnqueueWithEvent("aclrtStreamWaitEvent", event, handle, joinCapture,
        [](Marker& marker, Stream& stream) { Merge(stream.finished, marker.finished); });
}

aclError aclrtCreateEvent(aclrtEvent* event)
{
    const HostCall call("aclrtCreateEvent");
    *event = &Markers().emplace_back();
    return ACL_SUCCESS;
}

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }

aclError aclrtDestroyEvent(aclrtEvent event)
{
    return WithEvent("aclrtDestroyEvent", event, [](Marker& marker) { marker.destroyed = true; });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream handle)
{
    return EnqueueWithEvent(
        "aclrtRecordEvent", event, handle, [](Marker& marker, Stream& stream) { marker.capture = stream.capture; },
        [](Marker& marker, Stream& stream) {
            marker = {stream.finished, std::chrono::steady_clock::now(), true, marker.destroyed};
        });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream handle)
{
    return EnqueueWithEvent(
        "aclrtResetEvent", event, handle, [](Marker&, Stream&) {},
        [](Marker& marker, Stream&) { marker = {{}, {}, false, marker.destroyed}; });
}

aclError aclrtSynchronizeEvent(aclrtEvent event)
{
    return WithEvent("aclrtSynchronizeEvent", event, [](Marker& marker) { WaitFor(marker.finished); });
}

aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t) { return aclrtSynchronizeEvent(event); }

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status)
{
    *status = ACL_EVENT_RECORDED_STATUS_COMPLETE;
    return aclrtSynchronizeEvent(event);
}

aclError aclrtEventGetTimestamp(aclrtEvent event, uint64_t* microseconds)
{
    return WithEvent("aclrtEventGetTimestamp", event, [&](Marker& marker) {
        *microseconds = std::chrono::duration_cast<std::chrono::microseconds>(marker.time.time_since_epoch()).count();
    });
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end)
{
    const HostCall call("aclrtEventElapsedTime");
    const Marker *first = FindMarker(call, start), *second = FindMarker(call, end);
    if (first == nullptr || second == nullptr) {
        return ACL_ERROR_INVALID_PARAM;
    }
    if (!first->recorded || !second->recorded) {
        return call.Fail("an event has not been recorded");
    }
    *milliseconds = std::chrono::duration<float, std::milli>(second->time - first->time).count();
    return ACL_SUCCESS;
}
