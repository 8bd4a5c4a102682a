#include "foreign.h"

#include <algorithm>
#include <cstring>

#ifdef __linux__
#include <unistd.h>
#endif

namespace gpuarray {
namespace {

constexpr uint32_t kContextDevices = 0x1081;

// The loader jumps through the table that an object's first word points to, and checks nothing.
bool sharesDriver([[maybe_unused]] Handle object, [[maybe_unused]] Handle device) {
#ifdef __linux__
  // Reading through a pipe turns a bad address into an error instead of a crash.
  int ends[2];
  if (pipe(ends) != 0) return false;
  char word[sizeof(void*)];
  const bool isReadable = write(ends[1], object, sizeof word) == sizeof word &&
                          read(ends[0], word, sizeof word) == sizeof word;
  for (int end : ends) close(end);
  return isReadable && std::memcmp(word, device, sizeof word) == 0;
#else
  return true;
#endif
}

}  // namespace

Handle toForeignHandle(const Napi::Value& value, Handle device) {
  const auto handle = reinterpret_cast<Handle>(static_cast<uintptr_t>(toAddress(value)));
  return handle && sharesDriver(handle, device) ? handle : nullptr;
}

Napi::Value devicesOfContext(const Napi::CallbackInfo& info) {
  const Driver driver(info[0]);
  const std::vector<Handle> all = driver.devices();
  Napi::Array indices = Napi::Array::New(info.Env());
  for (size_t index = 0; index < all.size(); index++) {
    if (contextHolding(driver, info[1], all[index])) indices.Set(indices.Length(), index);
  }
  return indices;
}

Handle contextHolding(const Driver& driver, const Napi::Value& value, Handle device) {
  const Handle context = toForeignHandle(value, device);
  Handle members[256] = {};
  if (!context ||
      driver.getContextInfo(context, kContextDevices, sizeof members, members, nullptr) != 0)
    return nullptr;
  return std::count(std::begin(members), std::end(members), device) > 0 ? context : nullptr;
}

}  // namespace gpuarray
