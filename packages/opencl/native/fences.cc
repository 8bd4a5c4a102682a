// How far a queue's work has come, and how long it took.
#include "queue.h"

namespace gpuarray {
namespace {

constexpr uint32_t kExecutionStatus = 0x11D3;
constexpr Flags kProfiling = 1 << 1;
constexpr uint32_t kStartTime = 0x1282;
constexpr uint32_t kEndTime = 0x1283;

[[noreturn]] void failAsLost(Napi::Env env, Status status) {
  fail(env, "lost", "Queued work failed with OpenCL error " + std::to_string(status));
}

}  // namespace

// A queue that cannot even take a marker has been ended by earlier work.
void Queue::mark(Owned<Handle>& event) {
  Status status =
      driver_.enqueueMarkerWithWaitList(queue(), 0, nullptr, event.receive(driver_.releaseEvent));
  if (status == 0) status = driver_.flush(queue());
  if (status != 0) failAsLost(Env(), status);
}

bool Queue::isComplete(Handle event) {
  Status state = 0;
  const Status status =
      driver_.getEventInfo(event, kExecutionStatus, sizeof state, &state, nullptr);
  if (status != 0 || state < 0) failAsLost(Env(), status != 0 ? status : state);
  return state == 0;
}

Napi::Value Queue::placeFence(Call info) {
  auto event = std::make_shared<Owned<Handle>>();
  mark(*event);
  return events_.add(info.Env(), std::move(event));
}

Napi::Value Queue::hasPassed(Call info) {
  checkOpen();
  return Napi::Boolean::New(info.Env(), isComplete(events_.at(info[0]).get()));
}

void Queue::releaseFence(Call info) {
  checkOpen();
  events_.remove(info[0]);
}

Napi::Value Queue::finishesWithin(Call info) {
  Owned<Handle> event;
  mark(event);
  return spinUntil(info[0], [&] { return isComplete(event.get()); });
}

// The launch makes a detour through the queue that profiles, and keeps its place in the main one.
Napi::Value Queue::launchTimed(Call info) {
  Owned<Handle> before;
  mark(before);
  if (!timedQueue_.get()) createQueue(timedQueue_, kProfiling);
  auto event = std::make_shared<Owned<Handle>>();
  issue(timedQueue_.get(), Launch(info[0]), &before.get(), event->receive(driver_.releaseEvent));
  check(driver_.flush(timedQueue_.get()), "clFlush");
  check(driver_.enqueueBarrierWithWaitList(queue(), 1, &event->get(), nullptr),
        "clEnqueueBarrierWithWaitList");
  return events_.add(info.Env(), std::move(event));
}

Napi::Value Queue::takeTime(Call info) {
  checkOpen();
  const auto event = events_.remove(info[0]);
  const auto nanoseconds = [&](uint32_t id) {
    return ask<uint64_t>(info.Env(), "clGetEventProfilingInfo", driver_.getEventProfilingInfo, id,
                         event->get());
  };
  return Napi::Number::New(
      info.Env(), static_cast<double>(nanoseconds(kEndTime) - nanoseconds(kStartTime)) / 1e6);
}

}  // namespace gpuarray
