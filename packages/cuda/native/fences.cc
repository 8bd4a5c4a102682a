// How far a queue's work has come, and how long it took.
#include "queue.h"

namespace gpuarray {
namespace {

constexpr Result kNotReady = 600;
constexpr unsigned kEventWithTiming = 0;
constexpr unsigned kEventWithoutTiming = 2;

}  // namespace

bool Queue::isReady(Result result) {
  if (result != kNotReady) check(result, "Queued work");
  return result != kNotReady;
}

Napi::Value Queue::placeFence(Call info) {
  enter();
  if (spareFences_.empty()) {
    auto event = std::make_shared<Owned<Handle>>();
    check(driver_.eventCreate(event->receive(driver_.eventDestroy), kEventWithoutTiming),
          "cuEventCreate");
    spareFences_.push_back(std::move(event));
  }
  auto event = std::move(spareFences_.back());
  spareFences_.pop_back();
  check(driver_.eventRecord(event->get(), stream()), "cuEventRecord");
  return fences_.add(info.Env(), std::move(event));
}

Napi::Value Queue::hasPassed(Call info) {
  enter();
  return Napi::Boolean::New(info.Env(), isReady(driver_.eventQuery(fences_.at(info[0]).get())));
}

void Queue::releaseFence(Call info) { spareFences_.push_back(fences_.remove(info[0])); }

Napi::Value Queue::finishesWithin(Call info) {
  enter();
  return spinUntil(info[0], [this] { return isReady(driver_.streamQuery(stream())); });
}

Napi::Value Queue::launchTimed(Call info) {
  enter();
  const Launch launch(info[0]);
  auto timer = std::make_shared<Timer>();
  for (Owned<Handle>* event : {&timer->start, &timer->end}) {
    check(driver_.eventCreate(event->receive(driver_.eventDestroy), kEventWithTiming),
          "cuEventCreate");
  }
  check(driver_.eventRecord(timer->start.get(), stream()), "cuEventRecord");
  issue(launch);
  check(driver_.eventRecord(timer->end.get(), stream()), "cuEventRecord");
  return timers_.add(info.Env(), std::move(timer));
}

Napi::Value Queue::takeTime(Call info) {
  enter();
  const auto timer = timers_.remove(info[0]);
  float milliseconds = 0;
  check(driver_.eventElapsedTime(&milliseconds, timer->start.get(), timer->end.get()),
        "cuEventElapsedTime");
  return Napi::Number::New(info.Env(), milliseconds);
}

}  // namespace gpuarray
