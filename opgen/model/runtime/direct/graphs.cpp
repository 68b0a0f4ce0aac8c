// Captured graphs. A stream that is being captured keeps its tasks, and they run each time that the graph does.
#include <cstdio>

#include "program.h"

namespace opgen_model::direct {

struct Graph {
    struct Step {
        const char* api;
        Site site;
        int stream;
        Action action;
    };
    int origin;
    std::vector<Step> steps;
    bool finished = false;
};

namespace {

std::map<aclmdlRI, std::unique_ptr<Graph>>& Graphs()
{
    static auto* graphs = new std::map<aclmdlRI, std::unique_ptr<Graph>>;
    return *graphs;
}

Graph* FindGraph(const HostCall& call, aclmdlRI handle)
{
    const auto found = Graphs().find(handle);
    if (found == Graphs().end() || !found->second->finished) {
        call.Fail("this is no graph of aclmdlRICaptureEnd's, or it is destroyed");
        return nullptr;
    }
    return found->second.get();
}

} // namespace

aclError Enqueue(const HostCall& call, aclrtStream handle, const Action& action)
{
    int stream = 0;
    if (!FindStream(call, handle, stream)) {
        return ACL_ERROR_INVALID_PARAM;
    }
    if (Graph* graph = State().streams[stream].capture) {
        graph->steps.push_back({call.name, call.site, stream, action});
        return ACL_SUCCESS;
    }
    return action(call, stream);
}

} // namespace opgen_model::direct

using namespace opgen_model;
using namespace opgen_model::direct;

aclError aclmdlRICaptureBegin(aclrtStream handle, aclmdlRICaptureMode)
{
    const HostCall call("aclmdlRICaptureBegin");
    int stream = 0;
    if (!FindStream(call, handle, stream)) {
        return ACL_ERROR_INVALID_PARAM;
    }
    if (State().streams[stream].capture != nullptr) {
        return call.Fail("the stream is being captured already");
    }
    Graph* graph = State().streams[stream].capture = new Graph{stream};
    Graphs()[graph].reset(graph);
    return ACL_SUCCESS;
}

aclError aclmdlRICaptureEnd(aclrtStream handle, aclmdlRI* result)
{
    const HostCall call("aclmdlRICaptureEnd");
    int stream = 0;
    if (!FindStream(call, handle, stream)) {
        return ACL_ERROR_INVALID_PARAM;
    }
    Graph* graph = State().streams[stream].capture;
    if (graph == nullptr || graph->origin != stream) {
        return call.Fail("no capture began on this stream");
    }
    for (Stream& other : State().streams) {
        other.capture = other.capture == graph ? nullptr : other.capture;
    }
    graph->finished = true;
    *result = graph;
    return ACL_SUCCESS;
}

aclError aclmdlRIExecuteAsync(aclmdlRI handle, aclrtStream onStream)
{
    const HostCall call("aclmdlRIExecuteAsync");
    const Graph* graph = FindGraph(call, handle);
    int stream = 0;
    if (graph == nullptr || !FindStream(call, onStream, stream)) {
        return ACL_ERROR_INVALID_PARAM;
    }
    StreamClock &outer = State().streams[stream].finished, &inner = State().streams[graph->origin].finished;
    Merge(inner, outer);
    aclError error = ACL_SUCCESS;
    for (auto step = graph->steps.begin(); step != graph->steps.end() && error == ACL_SUCCESS; ++step) {
        NoteCall(step->site);
        error = step->action(HostCall(step->api), step->stream);
    }
    Merge(outer, inner);
    return error;
}

// The file lists the tasks, in a form of the model's own.
aclError aclmdlRIDebugJsonPrint(aclmdlRI handle, const char* path, uint32_t)
{
    const HostCall call("aclmdlRIDebugJsonPrint");
    const Graph* graph = FindGraph(call, handle);
    if (graph == nullptr) {
        return ACL_ERROR_INVALID_PARAM;
    }
    std::string tasks;
    for (const Graph::Step& step : graph->steps) {
        tasks +=
            Format("%s\n{\"call\": \"%s\", \"stream\": %d, \"at\": ", tasks.empty() ? "" : ",", step.api, step.stream) +
            Quote(Where(step.site)) + "}";
    }
    std::FILE* file = std::fopen(path, "w");
    if (file == nullptr) {
        return ACL_ERROR_INVALID_FILE;
    }
    std::fprintf(file, "[%s\n]\n", tasks.c_str());
    return std::fclose(file) == 0 ? ACL_SUCCESS : ACL_ERROR_INVALID_FILE;
}

aclError aclmdlRIDestroy(aclmdlRI handle)
{
    const HostCall call("aclmdlRIDestroy");
    return FindGraph(call, handle) != nullptr && Graphs().erase(handle) != 0 ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}
