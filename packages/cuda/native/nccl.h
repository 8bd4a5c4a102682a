// The part of NCCL that this addon uses, declared here so that it needs no toolkit.
#pragma once

#include <chrono>
#include <future>

#include "queue.h"

namespace gpuarray {

// One non-blocking communicator on a queue's stream. See `NativeNccl` in addon.ts.
class Nccl : public Napi::ObjectWrap<Nccl> {
 public:
  static Napi::Function define(Napi::Env env);
  explicit Nccl(const Napi::CallbackInfo& info);
  ~Nccl() override;

 private:
  using Call = const Napi::CallbackInfo&;

  struct Id {
    char bytes[128];
  };
  struct Config;

  Napi::Value createId(Call info);
  void join(Call info);
  void start(Call info);
  Napi::Value isReady(Call info);
  void markIdle(Call info);
  void leave(Call info);
  Napi::Value hasLeft(Call info);

  void startLeaving();
  Handle communicator();
  Address toAddress(const Napi::Value& stretch);
  void check(int result, const char* call);

  Queue& queue_;
  const Napi::ObjectReference keepsQueue_;
  Handle communicator_ = nullptr;
  // Whether it may be waiting for another rank.
  bool isBusy_ = false;
  std::future<int> leaving_;
  std::chrono::steady_clock::time_point patience_;

  const char* (*getErrorString_)(int);
  const char* (*getLastError_)(Handle);
  int (*getUniqueId_)(Id*);
  int (*initRankConfig_)(Handle*, int, Id, int, Config*);
  int (*getAsyncError_)(Handle, int*);
  int (*destroy_)(Handle);
  int (*abort_)(Handle);
  int (*allReduce_)(Address, Address, size_t, int, int, Handle, Handle);
  int (*reduce_)(Address, Address, size_t, int, int, int, Handle, Handle);
  int (*broadcast_)(Address, Address, size_t, int, int, Handle, Handle);
  int (*allGather_)(Address, Address, size_t, int, Handle, Handle);
  int (*reduceScatter_)(Address, Address, size_t, int, int, Handle, Handle);
};

}  // namespace gpuarray
