#pragma once

#include "blas.h"
#include "driver.h"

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

  template <class Pointer>
  struct Block {
    Owned<Pointer> start;
    size_t size;
  };
  struct Program {
    Owned<Handle> module;
    Handle function;
    unsigned groupShape[3];
  };

  Napi::Value allocate(Call info);
  void free(Call info);
  Napi::Value allocateStaging(Call info);
  void freeStaging(Call info);
  void upload(Call info);
  void download(Call info);
  void collect(Call info);
  Napi::Value placeFence(Call info);
  Napi::Value hasPassed(Call info);
  void releaseFence(Call info);
  Napi::Value load(Call info);
  void release(Call info);
  void launch(Call info);
  void openBlas(Call info);
  void gemm(Call info);
  void close(Call info);

  void shutDown();
  void check(Result result, const char* call) { driver_.check(Env(), result, call); }
  BlasMatrix toMatrix(const Napi::Value& value);

  const Driver driver_;
  const bool hasPools_;
  Handle context_ = nullptr;
  Owned<Handle> stream_;
  Table<Block<Address>> buffers_;
  Table<Block<void*>> stagings_;
  Table<Owned<Handle>> fences_;
  Table<Program> programs_;
  std::unique_ptr<Blas> blas_;
  // Reused, so that a launch allocates nothing.
  std::vector<void*> parameters_;
};

}  // namespace gpuarray
