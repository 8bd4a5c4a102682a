// Handles that other code made.
#pragma once

#include "driver.h"

namespace gpuarray {

// The handle in a bigint, if it can be an object of the driver that `device` belongs to, else null.
Handle toForeignHandle(const Napi::Value& value, Handle device);

// The context in a bigint, if it is one and `device` is among its devices, else null.
Handle contextHolding(const Driver& driver, const Napi::Value& value, Handle device);

// (libraryPath, context) => the indices of its devices
Napi::Value devicesOfContext(const Napi::CallbackInfo& info);

}  // namespace gpuarray
