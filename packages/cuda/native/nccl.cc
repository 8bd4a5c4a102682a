#include "nccl.h"

#include <climits>
#include <cstring>
#include <thread>
#include <utility>

namespace gpuarray {
namespace {

constexpr int kInProgress = 7;
// How long the end of the process waits for a communicator that is leaving.
constexpr std::chrono::seconds kPatience{5};

}  // namespace

// `ncclConfig_t` as of 2.17. Other versions go by its size and version, and default the rest.
struct Nccl::Config {
  size_t size = sizeof(Config);
  unsigned magic = 0xcafebeef;
  unsigned version = 21700;
  int blocking = 0;
  int cgaClusterSize = INT_MIN;
  int minCTAs = INT_MIN;
  int maxCTAs = INT_MIN;
  const char* netName = nullptr;
};

Napi::Function Nccl::define(Napi::Env env) {
  return DefineClass(
      env, "Nccl",
      {InstanceMethod<&Nccl::createId>("createId"), InstanceMethod<&Nccl::join>("join"),
       InstanceMethod<&Nccl::start>("start"), InstanceMethod<&Nccl::isReady>("isReady"),
       InstanceMethod<&Nccl::markIdle>("markIdle"), InstanceMethod<&Nccl::leave>("leave"),
       InstanceMethod<&Nccl::hasLeft>("hasLeft")});
}

Nccl::Nccl(Call info)
    : ObjectWrap(info),
      queue_(Queue::from(info[1])),
      keepsQueue_(Napi::Persistent(info[1].As<Napi::Object>())) {
  Library library(info[0]);
  library.bind(getErrorString_, "ncclGetErrorString");
  library.bind(getLastError_, "ncclGetLastError");
  library.bind(getUniqueId_, "ncclGetUniqueId");
  library.bind(initRankConfig_, "ncclCommInitRankConfig");
  library.bind(getAsyncError_, "ncclCommGetAsyncError");
  library.bind(destroy_, "ncclCommDestroy");
  library.bind(abort_, "ncclCommAbort");
  library.bind(allReduce_, "ncclAllReduce");
  library.bind(reduce_, "ncclReduce");
  library.bind(broadcast_, "ncclBroadcast");
  library.bind(allGather_, "ncclAllGather");
  library.bind(reduceScatter_, "ncclReduceScatter");
}

// This rank's last data may still be on its way to the others.
Nccl::~Nccl() {
  startLeaving();
  if (leaving_.valid()) leaving_.wait_until(patience_);
}

void Nccl::check(int result, const char* call) {
  if (result == 0 || result == kInProgress) return;
  const std::string detail = getLastError_(nullptr);
  fail(Env(), "driver",
       std::string(call) + " failed with NCCL error " + std::to_string(result) + ": " +
           getErrorString_(result) + (detail.empty() ? "" : " (" + detail + ")"));
}

Handle Nccl::communicator() {
  if (!communicator_) fail(Env(), "driver", "The communicator is not open.");
  return communicator_;
}

Address Nccl::toAddress(const Napi::Value& value) {
  const Napi::Object stretch = value.As<Napi::Object>();
  return queue_.address(stretch["buffer"], toSize(stretch["byteOffset"]),
                        toSize(stretch["byteLength"]));
}

Napi::Value Nccl::createId(Call info) {
  queue_.enter();
  Id id{};
  check(getUniqueId_(&id), "ncclGetUniqueId");
  return Napi::Buffer<char>::Copy(info.Env(), id.bytes, sizeof id);
}

void Nccl::join(Call info) {
  if (communicator_ || leaving_.valid()) fail(Env(), "driver", "A communicator joins only once.");
  // NCCL takes its GPU from the current context.
  queue_.enter();
  const Bytes bytes = toBytes(info[0]);
  Id id{};
  checkRange(info.Env(), 0, sizeof id, bytes.size);
  std::memcpy(&id, bytes.data, sizeof id);
  Config config;
  isBusy_ = true;
  check(initRankConfig_(&communicator_, toInt(info[2]), id, toInt(info[1]), &config),
        "ncclCommInitRankConfig");
}

void Nccl::start(Call info) {
  queue_.enter();
  const Napi::Object call = info[0].As<Napi::Object>();
  const std::string name = toString(call["name"]);
  const Address from = toAddress(call["input"]);
  const Address to = toAddress(call["output"]);
  const size_t count = toSize(call["count"]);
  const int type = toInt(call["dataType"]);
  const int op = toInt(call["op"]);
  const int root = toInt(call["root"]);
  const Handle group = communicator();
  const Handle stream = queue_.stream();
  isBusy_ = true;
  if (name == "allReduce") {
    check(allReduce_(from, to, count, type, op, group, stream), "ncclAllReduce");
  } else if (name == "reduce") {
    check(reduce_(from, to, count, type, op, root, group, stream), "ncclReduce");
  } else if (name == "broadcast") {
    check(broadcast_(from, to, count, type, root, group, stream), "ncclBroadcast");
  } else if (name == "allGather") {
    check(allGather_(from, to, count, type, group, stream), "ncclAllGather");
  } else if (name == "reduceScatter") {
    check(reduceScatter_(from, to, count, type, op, group, stream), "ncclReduceScatter");
  } else {
    fail(info.Env(), "driver", "No such collective: " + name);
  }
}

Napi::Value Nccl::isReady(Call info) {
  int state = 0;
  check(getAsyncError_(communicator(), &state), "ncclCommGetAsyncError");
  check(state, "Communication");
  return Napi::Boolean::New(info.Env(), state != kInProgress);
}

void Nccl::markIdle(Call) { isBusy_ = false; }

void Nccl::leave(Call) { startLeaving(); }

// Both ways of leaving block, and may wait for other ranks for ever. So they get a thread that
// nothing has to join.
void Nccl::startLeaving() {
  if (!communicator_) return;
  std::packaged_task<int(Handle)> task(isBusy_ ? abort_ : destroy_);
  leaving_ = task.get_future();
  patience_ = std::chrono::steady_clock::now() + kPatience;
  std::thread(std::move(task), std::exchange(communicator_, nullptr)).detach();
}

Napi::Value Nccl::hasLeft(Call info) {
  const bool isLeaving =
      leaving_.valid() && leaving_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
  return Napi::Boolean::New(info.Env(), !communicator_ && !isLeaving);
}

}  // namespace gpuarray
