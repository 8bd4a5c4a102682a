// Lists of launches as CUDA graphs.
#include "queue.h"

namespace gpuarray {
namespace {

// The other modes would forbid calls that cuBLAS, or another thread, may make meanwhile.
constexpr int kRelaxedCapture = 2;

}  // namespace

// No JavaScript runs during the capture, so nothing else of ours can reach the stream.
Napi::Value Queue::capture(Call info) {
  const Napi::Env env = info.Env();
  const Napi::Array list = info[0].As<Napi::Array>();
  std::vector<Napi::Value> commands;
  for (uint32_t i = 0; i < list.Length(); i++) commands.push_back(list[i]);

  enter();
  auto graph = std::make_shared<Graph>();
  Owned<Handle> captured;
  const auto endCapture = [&] {
    return driver_.streamEndCapture(stream(), captured.receive(driver_.graphDestroy));
  };
  check(driver_.streamBeginCapture(stream(), kRelaxedCapture), "cuStreamBeginCapture");
  try {
    for (const Napi::Value& command : commands) {
      const Launch launch(command);
      issue(launch);
      graph->parts.push_back(programs_.find(env, launch.program));
      for (size_t i = 0; i < launch.bufferCount; i++) {
        graph->parts.push_back(buffers_.find(env, launch.buffers[i]));
      }
    }
  } catch (...) {
    endCapture();
    throw;
  }
  check(endCapture(), "cuStreamEndCapture");
  check(driver_.graphInstantiate(graph->executable.receive(driver_.graphExecDestroy),
                                 captured.get(), 0),
        "cuGraphInstantiate");
  return graphs_.add(env, std::move(graph));
}

void Queue::replay(Call info) {
  enter();
  Graph& graph = graphs_.at(info[0]);
  if (graph.checkedAt != removals_) {
    for (const auto& part : graph.parts) {
      if (part.expired()) fail(info.Env(), "driver", "A graph has outlived a buffer or a program.");
    }
    graph.checkedAt = removals_;
  }
  check(driver_.graphLaunch(graph.executable.get(), stream()), "cuGraphLaunch");
}

// The driver lets runs that are queued finish.
void Queue::releaseGraph(Call info) {
  enter();
  graphs_.remove(info[0]);
}

}  // namespace gpuarray
