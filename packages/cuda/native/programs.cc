// Loading, inspecting and launching a queue's programs.
#include "queue.h"

namespace gpuarray {
namespace {

// The names in `ProgramFacts`, and their `CUfunction_attribute`.
constexpr std::pair<const char*, int> kFacts[] = {
    {"maxGroupSize", 0}, {"sharedBytes", 1}, {"privateBytes", 3}, {"registers", 4}};

}  // namespace

Napi::Value Queue::load(Call info) {
  const EntryPoint entry(info[1]);
  enter();
  return programs_.add(info.Env(), std::make_shared<Kernel>(info[0], entry, driver_, stream()));
}

void Queue::openBlas(Call info) {
  enter();
  blas_ = std::make_shared<Blas>(info[0], driver_, stream());
}

Napi::Value Queue::loadGemm(Call info) {
  const GemmPlan plan(info[0]);
  enter();
  if (!blas_) fail(info.Env(), "driver", "cuBLAS is not open.");
  return programs_.add(info.Env(), blas_->gemm(info.Env(), plan));
}

const Kernel& Queue::toKernel(const Napi::Value& program) {
  const Kernel* kernel = programs_.at(program).asKernel();
  if (!kernel) fail(Env(), "driver", "The program is no kernel.");
  return *kernel;
}

Napi::Value Queue::inspect(Call info) {
  enter();
  const Handle function = toKernel(info[0]).function();
  Napi::Object facts = Napi::Object::New(info.Env());
  for (const auto& [name, attribute] : kFacts) {
    int value = 0;
    check(driver_.funcGetAttribute(&value, attribute, function), "cuFuncGetAttribute");
    facts.Set(name, value);
  }
  return facts;
}

Napi::Value Queue::binary(Call info) {
  const std::vector<char>& cubin = toKernel(info[0]).cubin();
  return Napi::Buffer<char>::Copy(info.Env(), cubin.data(), cubin.size());
}

void Queue::release(Call info) {
  enter();
  programs_.remove(info[0]);
  removals_++;
}

void Queue::issue(const Launch& launch) {
  programs_.find(Env(), launch.program)->launch(Env(), launch, buffers_);
}

void Queue::launch(Call info) {
  enter();
  issue(Launch(info[0]));
}

}  // namespace gpuarray
