#pragma once

#include <gpuarray_host.h>

#include "blas.h"
#include "driver.h"
#include "kernel.h"

namespace gpuarray {

// One stream and all that was made for it. See `CudaQueue` in addon.ts.
class Queue : public Napi::ObjectWrap<Queue> {
 public:
  static Napi::Function define(Napi::Env env);
  explicit Queue(const Napi::CallbackInfo& info);
  ~Queue() override;

  // The queue that `value` stands for. Hold a reference to `value` for as long as you keep it.
  static Queue& from(const Napi::Value& value);
  // Makes the context current, or throws if the queue is closed. Driver calls must come after it.
  void enter();
  // Null once the queue is closed.
  Handle stream() const { return stream_.get(); }
  // Where a range of a buffer starts, once it is known to lie inside that buffer.
  Address address(const Napi::Value& buffer, size_t offset, size_t length);

 private:
  using Call = const Napi::CallbackInfo&;

  struct Staging {
    Owned<void*> start;
    size_t size;
  };
  struct Timer {
    Owned<Handle> start, end;
  };
  struct Graph {
    // The programs and buffers whose addresses it holds.
    std::vector<std::weak_ptr<void>> parts;
    // The value of `removals_` when they were last seen to be all there.
    uint64_t checkedAt = 0;
    Owned<Handle> executable;
  };

  // queue.cc
  Napi::Value handles(Call info);
  void close(Call) { shutDown(); }
  void shutDown();
  void check(Result result, const char* call) { driver_.check(Env(), result, call); }

  // memory.cc
  Napi::Value allocate(Call info);
  Napi::Value findAllocation(Call info);
  Napi::Value borrow(Call info);
  Napi::Value addressOf(Call info);
  void free(Call info);
  Napi::Value allocateStaging(Call info);
  void freeStaging(Call info);
  void populate(Call info);
  void upload(Call info);
  void download(Call info);
  void collect(Call info);

  // fences.cc
  Napi::Value placeFence(Call info);
  Napi::Value hasPassed(Call info);
  void releaseFence(Call info);
  Napi::Value finishesWithin(Call info);
  Napi::Value launchTimed(Call info);
  Napi::Value takeTime(Call info);
  bool isReady(Result result);

  // programs.cc
  Napi::Value load(Call info);
  void openBlas(Call info);
  Napi::Value loadGemm(Call info);
  Napi::Value inspect(Call info);
  Napi::Value binary(Call info);
  void release(Call info);
  void launch(Call info);
  void issue(const Launch& launch);
  const Kernel& toKernel(const Napi::Value& program);

  // graphs.cc
  Napi::Value capture(Call info);
  void replay(Call info);
  void releaseGraph(Call info);

  const Driver driver_;
  const int ordinal_;
  const bool hasPools_;
  Handle context_ = nullptr;
  Owned<Handle> stream_;
  Table<Buffer> buffers_;
  Table<Staging> stagings_;
  Table<Owned<Handle>> fences_;
  std::vector<std::shared_ptr<Owned<Handle>>> spareFences_;
  Table<Timer> timers_;
  std::shared_ptr<Blas> blas_;
  Table<Program> programs_;
  Table<Graph> graphs_;
  // Counts the buffers freed and the programs released.
  uint64_t removals_ = 0;
  Copier copier_;
};

}  // namespace gpuarray
