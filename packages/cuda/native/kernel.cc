#include "kernel.h"

#include <cstring>

namespace gpuarray {
namespace {

// The driver takes an image without its size, and would follow a bad header past the end.
void checkCubin(Napi::Env env, const std::vector<char>& image) {
  const auto field = [&](size_t offset, size_t size) {
    uint64_t value = 0;
    checkRange(env, offset, size, image.size());
    std::memcpy(&value, image.data() + offset, size);
    return value;
  };
  constexpr uint64_t kElfMagic = 0x464c457f;
  if (field(0, 4) != kElfMagic) fail(env, "driver", "Expected a cubin.");
  // The tables of segments and of sections: where each is, the size of an entry, and how many.
  checkRange(env, field(32, 8), field(54, 2) * field(56, 2), image.size());
  checkRange(env, field(40, 8), field(58, 2) * field(60, 2), image.size());
}

}  // namespace

Kernel::Kernel(const Napi::Value& cubin, const EntryPoint& entry, const Driver& driver,
               Handle stream)
    : driver_(driver),
      stream_(stream),
      entry_(entry),
      parameters_(entry.parameters.bufferCount + 1) {
  const Napi::Env env = cubin.Env();
  const Bytes bytes = toBytes(cubin);
  cubin_.assign(static_cast<char*>(bytes.data), static_cast<char*>(bytes.data) + bytes.size);
  checkCubin(env, cubin_);
  driver.check(env, driver.moduleLoadData(module_.receive(driver.moduleUnload), cubin_.data()),
               "cuModuleLoadData");
  driver.check(env, driver.moduleGetFunction(&function_, module_.get(), entry.name.c_str()),
               "cuModuleGetFunction");
}

void Kernel::launch(Napi::Env env, const Launch& launch, const Table<Buffer>& buffers) {
  entry_.parameters.check(env, launch);
  for (size_t i = 0; i < launch.bufferCount; i++) {
    parameters_[i] = const_cast<Address*>(&buffers.find(env, launch.buffers[i])->start.get());
  }
  parameters_.back() = const_cast<void*>(launch.arguments);
  const auto side = [this](int axis) { return static_cast<unsigned>(entry_.groupShape[axis]); };
  const Result result =
      driver_.launchKernel(function_, launch.groups[0], launch.groups[1], launch.groups[2], side(0),
                           side(1), side(2), 0, stream_, parameters_.data(), nullptr);
  driver_.check(env, result, "cuLaunchKernel");
}

}  // namespace gpuarray
