#include "driver.h"

namespace gpuarray {
namespace {

constexpr Result kOutOfMemory = 2;
constexpr Result kNoDevice = 100;

// After an uncorrectable memory error or a fault in a kernel, the context is dead for the process.
bool endsContext(Result result) {
  return result == 214 || result == 700 || result == 702 || result == 709 || result == 710 ||
         (result >= 714 && result <= 719);
}

}  // namespace

// The suffixes name the 64-bit versions, which are the same in CUDA 12 and 13.
Driver::Driver(const Napi::Value& path) {
  Library library(path);
  library.bind(init, "cuInit");
  library.bind(getErrorString, "cuGetErrorString");
  library.bind(driverGetVersion, "cuDriverGetVersion");
  library.bind(deviceGetCount, "cuDeviceGetCount");
  library.bind(deviceGet, "cuDeviceGet");
  library.bind(deviceGetName, "cuDeviceGetName");
  library.bind(deviceGetAttribute, "cuDeviceGetAttribute");
  library.bind(deviceTotalMem, "cuDeviceTotalMem_v2");
  library.bind(primaryCtxRetain, "cuDevicePrimaryCtxRetain");
  library.bind(ctxGetCurrent, "cuCtxGetCurrent");
  library.bind(ctxSetCurrent, "cuCtxSetCurrent");
  library.bind(streamCreate, "cuStreamCreate");
  library.bind(streamQuery, "cuStreamQuery");
  library.bind(streamSynchronize, "cuStreamSynchronize");
  library.bind(streamDestroy, "cuStreamDestroy_v2");
  library.bind(streamBeginCapture, "cuStreamBeginCapture_v2");
  library.bind(streamEndCapture, "cuStreamEndCapture");
  library.bind(graphInstantiate, "cuGraphInstantiateWithFlags");
  library.bind(graphLaunch, "cuGraphLaunch");
  library.bind(graphExecDestroy, "cuGraphExecDestroy");
  library.bind(graphDestroy, "cuGraphDestroy");
  library.bind(memAlloc, "cuMemAlloc_v2");
  library.bind(memFree, "cuMemFree_v2");
  library.bind(memAllocAsync, "cuMemAllocAsync");
  library.bind(memFreeAsync, "cuMemFreeAsync");
  library.bind(memAllocHost, "cuMemAllocHost_v2");
  library.bind(memFreeHost, "cuMemFreeHost");
  library.bind(memGetAddressRange, "cuMemGetAddressRange_v2");
  library.bind(pointerGetAttribute, "cuPointerGetAttribute");
  library.bind(memcpyHtoDAsync, "cuMemcpyHtoDAsync_v2");
  library.bind(memcpyDtoHAsync, "cuMemcpyDtoHAsync_v2");
  library.bind(eventCreate, "cuEventCreate");
  library.bind(eventRecord, "cuEventRecord");
  library.bind(eventQuery, "cuEventQuery");
  library.bind(eventElapsedTime, "cuEventElapsedTime");
  library.bind(eventDestroy, "cuEventDestroy_v2");
  library.bind(moduleLoadData, "cuModuleLoadData");
  library.bind(moduleGetFunction, "cuModuleGetFunction");
  library.bind(moduleUnload, "cuModuleUnload");
  library.bind(funcGetAttribute, "cuFuncGetAttribute");
  library.bind(launchKernel, "cuLaunchKernel");
  check(path.Env(), init(0), "cuInit");
}

void Driver::check(Napi::Env env, Result result, const char* call) const {
  if (result == 0) return;
  const char* text = nullptr;
  getErrorString(result, &text);
  const char* code = result == kOutOfMemory ? "memory"
                     : result == kNoDevice  ? "unavailable"
                     : endsContext(result)  ? "lost"
                                            : "driver";
  fail(env, code,
       std::string(call) + " failed with CUDA error " + std::to_string(result) + ": " +
           (text ? text : "unknown"));
}

Napi::Value describeDriver(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  const Driver driver(info[0]);
  const Napi::Array ids = info[1].As<Napi::Array>();
  int version = 0;
  int count = 0;
  driver.check(env, driver.driverGetVersion(&version), "cuDriverGetVersion");
  driver.check(env, driver.deviceGetCount(&count), "cuDeviceGetCount");

  Napi::Array devices = Napi::Array::New(env);
  for (int ordinal = 0; ordinal < count; ordinal++) {
    int device = 0;
    char name[256] = {};
    size_t bytes = 0;
    driver.check(env, driver.deviceGet(&device, ordinal), "cuDeviceGet");
    driver.check(env, driver.deviceGetName(name, sizeof name - 1, device), "cuDeviceGetName");
    driver.check(env, driver.deviceTotalMem(&bytes, device), "cuDeviceTotalMem");
    Napi::Array attributes = Napi::Array::New(env);
    for (uint32_t i = 0; i < ids.Length(); i++) {
      int value = 0;
      const int id = toInt(ids[i]);
      driver.check(env, driver.deviceGetAttribute(&value, id, device), "cuDeviceGetAttribute");
      attributes.Set(i, value);
    }
    Napi::Object description = Napi::Object::New(env);
    description.Set("name", name);
    description.Set("bytes", static_cast<double>(bytes));
    description.Set("attributes", attributes);
    devices.Set(ordinal, description);
  }

  Napi::Object result = Napi::Object::New(env);
  result.Set("version", version);
  result.Set("devices", devices);
  return result;
}

}  // namespace gpuarray
