#pragma once

#include "program.h"

namespace gpuarray {

// A loaded cubin. The caller makes the context current.
class Kernel : public Program {
 public:
  Kernel(const Napi::Value& cubin, const EntryPoint& entry, const Driver& driver, Handle stream);
  void launch(Napi::Env env, const Launch& launch, const Table<Buffer>& buffers) override;
  const Kernel* asKernel() const override { return this; }

  Handle function() const { return function_; }
  const std::vector<char>& cubin() const { return cubin_; }

 private:
  const Driver& driver_;
  const Handle stream_;
  const EntryPoint entry_;
  std::vector<char> cubin_;
  Owned<Handle> module_;
  Handle function_ = nullptr;
  // Reused, so that a launch allocates nothing.
  std::vector<void*> parameters_;
};

}  // namespace gpuarray
