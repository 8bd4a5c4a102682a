// How a kernel and its launches cross from JavaScript. See native/commands.ts.
#pragma once

#include "gpuarray_addon.h"

namespace gpuarray {

// A view of one command.
struct Launch {
  explicit Launch(const Napi::Value& command) {
    constexpr size_t kHeaderWords = 6;
    const Bytes bytes = toBytes(command);
    const auto* words = static_cast<const uint32_t*>(bytes.data);
    if (reinterpret_cast<uintptr_t>(words) % 4 != 0 || bytes.size < 4 * kHeaderWords) {
      fail(command.Env(), "driver", "Expected a launch command.");
    }
    program = words[0];
    groups = words + 1;
    bufferCount = words[4];
    argumentBytes = words[5];
    checkRange(command.Env(), 4 * (kHeaderWords + bufferCount), argumentBytes, bytes.size);
    buffers = words + kHeaderWords;
    arguments = buffers + bufferCount;
  }

  size_t program;
  const uint32_t* groups;
  size_t bufferCount;
  const uint32_t* buffers;
  size_t argumentBytes;
  const void* arguments;
};

// What a program takes. A driver would trust a launch to match it.
struct Parameters {
  void check(Napi::Env env, const Launch& launch) const {
    if (launch.bufferCount != bufferCount || launch.argumentBytes != argumentBytes) {
      fail(env, "driver", "A launch does not match its program's parameters.");
    }
  }

  size_t bufferCount;
  size_t argumentBytes;
};

// Read from a `Kernel`.
struct EntryPoint {
  explicit EntryPoint(const Napi::Value& value) {
    const Napi::Object kernel = value.As<Napi::Object>();
    name = toString(kernel["name"]);
    parameters = {kernel.Get("buffers").As<Napi::Array>().Length(),
                  toSize(kernel["argumentBytes"])};
    for (uint32_t axis = 0; axis < 3; axis++) {
      groupShape[axis] = toSize(kernel.Get("groupShape").As<Napi::Array>().Get(axis), INT32_MAX);
    }
  }

  std::string name;
  Parameters parameters;
  size_t groupShape[3];
};

}  // namespace gpuarray
