#pragma once

#include "driver.h"

namespace gpuarray {

// One context with one in-order queue. See `OpenClQueue` in addon.ts.
class Queue : public Napi::ObjectWrap<Queue> {
 public:
  static Napi::Function define(Napi::Env env);
  explicit Queue(const Napi::CallbackInfo& info);
  ~Queue() override;

 private:
  using Call = const Napi::CallbackInfo&;

  struct Buffer {
    Owned<Handle> memory;
    size_t size;
    // Set for staging buffers, which stay mapped.
    Owned<void*> host;
  };
  struct Program {
    Owned<Handle> program;
    Owned<Handle> kernel;
    size_t groupShape[3];
  };

  Napi::Value allocate(Call info);
  void free(Call info) { buffers_.remove(info[0]); }
  Napi::Value allocateStaging(Call info);
  void freeStaging(Call info) { stagings_.remove(info[0]); }
  void upload(Call info);
  void download(Call info);
  void collect(Call info);
  Napi::Value placeFence(Call info);
  Napi::Value hasPassed(Call info);
  void releaseFence(Call info) { fences_.remove(info[0]); }
  Napi::Value compile(Call info);
  void release(Call info) { programs_.remove(info[0]); }
  void launch(Call info);
  void flush(Call) { check(driver_.flush(queue()), "clFlush"); }
  void close(Call) { shutDown(); }

  Handle queue();
  std::unique_ptr<Buffer> createBuffer(const Napi::Value& size, Flags flags);
  void shutDown();
  void check(Status status, const char* call) { gpuarray::check(Env(), status, call); }

  const Driver driver_;
  Handle device_ = nullptr;
  Owned<Handle> context_;
  Owned<Handle> queue_;
  // Always idle, so that mapping a staging buffer does not wait for queued kernels.
  Owned<Handle> mapQueue_;
  Table<Buffer> buffers_;
  Table<Buffer> stagings_;
  Table<Owned<Handle>> fences_;
  Table<Program> programs_;
};

}  // namespace gpuarray
