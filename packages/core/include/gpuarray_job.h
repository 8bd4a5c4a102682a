// A slow driver call, made on a thread of its own. See `CompileJob` in node/precompiler.ts.
#pragma once

#include <future>
#include <utility>

#include "gpuarray_addon.h"

namespace gpuarray {

struct Steps {
  // Gives the driver's status. It may run on any thread and outlive the object that made it, so it
  // holds all that it uses.
  std::function<int()> call;
  // Turns that status into a result or an error, on JavaScript's thread.
  std::function<Napi::Value(int)> conclude;

  Napi::Value runHere() const { return conclude(call()); }
};

class Job {
 public:
  // `owner` is kept alive for `conclude`.
  static Napi::Value start(const Napi::Value& owner, Steps steps) {
    using Call = const Napi::CallbackInfo&;
    const auto job = std::make_shared<Job>(owner, std::move(steps));
    Napi::Object object = Napi::Object::New(owner.Env());
    const auto define = [&](const char* name, auto method) {
      object.Set(name, Napi::Function::New(owner.Env(), method, name));
    };
    define("endsWithin", [job](Call info) { return job->endsWithin(info[0]); });
    define("take", [job](Call info) { return job->take(info.Env()); });
    define("drop", [job](Call) { job->drop(); });
    return object;
  }

  Job(const Napi::Value& owner, Steps steps)
      : owner_(Napi::Persistent(owner.As<Napi::Object>())),
        conclude_(std::move(steps.conclude)),
        status_(std::async(std::launch::async, std::move(steps.call))) {}

 private:
  Napi::Value endsWithin(const Napi::Value& milliseconds) const {
    const std::chrono::milliseconds patience(toInt(milliseconds));
    return Napi::Boolean::New(
        milliseconds.Env(),
        !status_.valid() || status_.wait_for(patience) == std::future_status::ready);
  }

  Napi::Value take(Napi::Env env) {
    if (!status_.valid()) fail(env, "driver", "The job was already taken or dropped.");
    const int status = status_.get();
    return std::exchange(conclude_, nullptr)(status);
  }

  void drop() {
    status_ = {};
    conclude_ = nullptr;
  }

  Napi::ObjectReference owner_;
  std::function<Napi::Value(int)> conclude_;
  // Letting go of it joins the thread, so none outlives its worker, or the addon's code.
  std::future<int> status_;
};

}  // namespace gpuarray
