// The part of the CUDA driver API that this addon uses, declared here so that it needs no toolkit.
#pragma once

#include <gpuarray_addon.h>

namespace gpuarray {

using Result = int;
using Handle = void*;
using Address = unsigned long long;

struct Driver {
  explicit Driver(const Napi::Value& path);
  void check(Napi::Env env, Result result, const char* call) const;

  Result (*init)(unsigned);
  Result (*getErrorString)(Result, const char**);
  Result (*driverGetVersion)(int*);
  Result (*deviceGetCount)(int*);
  Result (*deviceGet)(int*, int);
  Result (*deviceGetName)(char*, int, int);
  Result (*deviceGetAttribute)(int*, int, int);
  Result (*deviceTotalMem)(size_t*, int);
  Result (*primaryCtxRetain)(Handle*, int);
  Result (*ctxGetCurrent)(Handle*);
  Result (*ctxSetCurrent)(Handle);
  Result (*streamCreate)(Handle*, unsigned);
  Result (*streamQuery)(Handle);
  Result (*streamSynchronize)(Handle);
  Result (*streamDestroy)(Handle);
  Result (*streamBeginCapture)(Handle, int);
  Result (*streamEndCapture)(Handle, Handle*);
  Result (*graphInstantiate)(Handle*, Handle, unsigned long long);
  Result (*graphLaunch)(Handle, Handle);
  Result (*graphExecDestroy)(Handle);
  Result (*graphDestroy)(Handle);
  Result (*memAlloc)(Address*, size_t);
  Result (*memFree)(Address);
  Result (*memAllocAsync)(Address*, size_t, Handle);
  Result (*memFreeAsync)(Address, Handle);
  Result (*memAllocHost)(void**, size_t);
  Result (*memFreeHost)(void*);
  Result (*memGetAddressRange)(Address*, size_t*, Address);
  Result (*pointerGetAttribute)(void*, int, Address);
  Result (*memcpyHtoDAsync)(Address, const void*, size_t, Handle);
  Result (*memcpyDtoHAsync)(void*, Address, size_t, Handle);
  Result (*eventCreate)(Handle*, unsigned);
  Result (*eventRecord)(Handle, Handle);
  Result (*eventQuery)(Handle);
  Result (*eventElapsedTime)(float*, Handle, Handle);
  Result (*eventDestroy)(Handle);
  Result (*moduleLoadData)(Handle*, const void*);
  Result (*moduleGetFunction)(Handle*, Handle, const char*);
  Result (*moduleUnload)(Handle);
  Result (*funcGetAttribute)(int*, int, Handle);
  Result (*launchKernel)(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                         unsigned, Handle, void**, void**);
};

// (driverPath, attributeIds) => { version, devices: { name, bytes, attributes }[] }
Napi::Value describeDriver(const Napi::CallbackInfo& info);

}  // namespace gpuarray
