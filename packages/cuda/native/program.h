#pragma once

#include <gpuarray_launch.h>

#include "driver.h"

namespace gpuarray {

struct Buffer {
  Owned<Address> start;
  size_t size;
};

class Kernel;

// A kernel, or a call to a library, bound to a stream.
class Program {
 public:
  virtual ~Program() = default;
  // The caller makes the context current.
  virtual void launch(Napi::Env env, const Launch& launch, const Table<Buffer>& buffers) = 0;
  virtual const Kernel* asKernel() const { return nullptr; }
};

}  // namespace gpuarray
