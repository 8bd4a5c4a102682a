#include "driver.h"

namespace gpuarray {
namespace {

constexpr Flags kAllDeviceTypes = 0xFFFFFFFF;
constexpr Status kAllocationFailure = -4;
constexpr Status kOutOfHostMemory = -6;

}  // namespace

Driver::Driver(const Napi::Value& path) {
  Library library(path);
  library.bind(getPlatformIDs, "clGetPlatformIDs");
  library.bind(getDeviceIDs, "clGetDeviceIDs");
  library.bind(getDeviceInfo, "clGetDeviceInfo");
  library.bind(createContext, "clCreateContext");
  library.bind(getContextInfo, "clGetContextInfo");
  library.bind(retainContext, "clRetainContext");
  library.bind(releaseContext, "clReleaseContext");
  library.bind(createCommandQueue, "clCreateCommandQueue");
  library.bind(releaseCommandQueue, "clReleaseCommandQueue");
  library.bind(createBuffer, "clCreateBuffer");
  library.bind(getMemObjectInfo, "clGetMemObjectInfo");
  library.bind(retainMemObject, "clRetainMemObject");
  library.bind(releaseMemObject, "clReleaseMemObject");
  library.bind(enqueueMigrateMemObjects, "clEnqueueMigrateMemObjects");
  library.bind(enqueueMapBuffer, "clEnqueueMapBuffer");
  library.bind(enqueueUnmapMemObject, "clEnqueueUnmapMemObject");
  library.bind(enqueueWriteBuffer, "clEnqueueWriteBuffer");
  library.bind(enqueueReadBuffer, "clEnqueueReadBuffer");
  library.bind(enqueueMarkerWithWaitList, "clEnqueueMarkerWithWaitList");
  library.bind(enqueueBarrierWithWaitList, "clEnqueueBarrierWithWaitList");
  library.bind(getEventInfo, "clGetEventInfo");
  library.bind(getEventProfilingInfo, "clGetEventProfilingInfo");
  library.bind(releaseEvent, "clReleaseEvent");
  library.bind(createProgramWithSource, "clCreateProgramWithSource");
  library.bind(createProgramWithBinary, "clCreateProgramWithBinary");
  library.bind(buildProgram, "clBuildProgram");
  library.bind(getProgramInfo, "clGetProgramInfo");
  library.bind(getProgramBuildInfo, "clGetProgramBuildInfo");
  library.bind(releaseProgram, "clReleaseProgram");
  library.bind(createKernel, "clCreateKernel");
  library.bind(getKernelWorkGroupInfo, "clGetKernelWorkGroupInfo");
  library.bind(setKernelArg, "clSetKernelArg");
  library.bind(releaseKernel, "clReleaseKernel");
  library.bind(enqueueNDRangeKernel, "clEnqueueNDRangeKernel");
  library.bind(flush, "clFlush");
  library.bind(finish, "clFinish");
}

// A platform without devices answers with an error, and must not hide the others.
std::vector<Handle> Driver::devices() const {
  uint32_t count = 0;
  if (getPlatformIDs(0, nullptr, &count) != 0) return {};
  std::vector<Handle> platforms(count);
  if (getPlatformIDs(count, platforms.data(), nullptr) != 0) return {};
  std::vector<Handle> all;
  for (Handle platform : platforms) {
    if (getDeviceIDs(platform, kAllDeviceTypes, 0, nullptr, &count) != 0) continue;
    std::vector<Handle> own(count);
    if (getDeviceIDs(platform, kAllDeviceTypes, count, own.data(), nullptr) != 0) continue;
    all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

void check(Napi::Env env, Status status, const char* call) {
  if (status == 0) return;
  const bool isMemory = status == kAllocationFailure || status == kOutOfHostMemory;
  fail(env, isMemory ? "memory" : "driver",
       std::string(call) + " failed with OpenCL error " + std::to_string(status));
}

Napi::Value describeDevices(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  const Driver driver(info[0]);
  const Napi::Array ids = info[1].As<Napi::Array>();
  Napi::Array devices = Napi::Array::New(env);
  for (Handle device : driver.devices()) {
    Napi::Array answers = Napi::Array::New(env);
    for (uint32_t i = 0; i < ids.Length(); i++) {
      const auto id = static_cast<uint32_t>(toSize(ids[i], UINT32_MAX));
      const auto answer = askList<char>(env, "clGetDeviceInfo", driver.getDeviceInfo, id, device);
      answers.Set(i, Napi::Buffer<char>::Copy(env, answer.data(), answer.size()));
    }
    devices.Set(devices.Length(), answers);
  }
  return devices;
}

}  // namespace gpuarray
