// The part of OpenCL 1.2 that this addon uses, declared here so that it needs no SDK.
#pragma once

#include <gpuarray_addon.h>

namespace gpuarray {

using Status = int32_t;
using Handle = void*;
using Flags = uint64_t;

struct Driver {
  explicit Driver(const Napi::Value& path);
  // The devices of every platform, in the order that `Queue` counts them.
  std::vector<Handle> devices() const;

  Status (*getPlatformIDs)(uint32_t, Handle*, uint32_t*);
  Status (*getDeviceIDs)(Handle, Flags, uint32_t, Handle*, uint32_t*);
  Status (*getDeviceInfo)(Handle, uint32_t, size_t, void*, size_t*);
  Handle (*createContext)(const intptr_t*, uint32_t, const Handle*, void*, void*, Status*);
  Status (*getContextInfo)(Handle, uint32_t, size_t, void*, size_t*);
  Status (*retainContext)(Handle);
  Status (*releaseContext)(Handle);
  Handle (*createCommandQueue)(Handle, Handle, Flags, Status*);
  Status (*releaseCommandQueue)(Handle);
  Handle (*createBuffer)(Handle, Flags, size_t, void*, Status*);
  Status (*getMemObjectInfo)(Handle, uint32_t, size_t, void*, size_t*);
  Status (*retainMemObject)(Handle);
  Status (*releaseMemObject)(Handle);
  Status (*enqueueMigrateMemObjects)(Handle, uint32_t, const Handle*, Flags, uint32_t,
                                     const Handle*, Handle*);
  void* (*enqueueMapBuffer)(Handle, Handle, uint32_t, Flags, size_t, size_t, uint32_t,
                            const Handle*, Handle*, Status*);
  Status (*enqueueUnmapMemObject)(Handle, Handle, void*, uint32_t, const Handle*, Handle*);
  Status (*enqueueWriteBuffer)(Handle, Handle, uint32_t, size_t, size_t, const void*, uint32_t,
                               const Handle*, Handle*);
  Status (*enqueueReadBuffer)(Handle, Handle, uint32_t, size_t, size_t, void*, uint32_t,
                              const Handle*, Handle*);
  Status (*enqueueMarkerWithWaitList)(Handle, uint32_t, const Handle*, Handle*);
  Status (*enqueueBarrierWithWaitList)(Handle, uint32_t, const Handle*, Handle*);
  Status (*getEventInfo)(Handle, uint32_t, size_t, void*, size_t*);
  Status (*getEventProfilingInfo)(Handle, uint32_t, size_t, void*, size_t*);
  Status (*releaseEvent)(Handle);
  Handle (*createProgramWithSource)(Handle, uint32_t, const char**, const size_t*, Status*);
  Handle (*createProgramWithBinary)(Handle, uint32_t, const Handle*, const size_t*,
                                    const unsigned char**, Status*, Status*);
  Status (*buildProgram)(Handle, uint32_t, const Handle*, const char*, void*, void*);
  Status (*getProgramInfo)(Handle, uint32_t, size_t, void*, size_t*);
  Status (*getProgramBuildInfo)(Handle, Handle, uint32_t, size_t, void*, size_t*);
  Status (*releaseProgram)(Handle);
  Handle (*createKernel)(Handle, const char*, Status*);
  Status (*getKernelWorkGroupInfo)(Handle, Handle, uint32_t, size_t, void*, size_t*);
  Status (*setKernelArg)(Handle, uint32_t, size_t, const void*);
  Status (*releaseKernel)(Handle);
  Status (*enqueueNDRangeKernel)(Handle, Handle, uint32_t, const size_t*, const size_t*,
                                 const size_t*, uint32_t, const Handle*, Handle*);
  Status (*flush)(Handle);
  Status (*finish)(Handle);
};

void check(Napi::Env env, Status status, const char* call);

// The answer of one of the clGet*Info functions, about the objects in `subjects`.
template <class Answer, class Function, class... Subjects>
Answer ask(Napi::Env env, const char* call, Function function, uint32_t id, Subjects... subjects) {
  Answer answer{};
  check(env, function(subjects..., id, sizeof answer, &answer, nullptr), call);
  return answer;
}

// The same, for an answer that is a list.
template <class Item, class Function, class... Subjects>
std::vector<Item> askList(Napi::Env env, const char* call, Function function, uint32_t id,
                          Subjects... subjects) {
  size_t size = 0;
  check(env, function(subjects..., id, 0, nullptr, &size), call);
  std::vector<Item> items(size / sizeof(Item));
  if (!items.empty())
    check(env, function(subjects..., id, items.size() * sizeof(Item), items.data(), nullptr), call);
  return items;
}

// (libraryPath, infoIds) => for each device, the bytes of each answer
Napi::Value describeDevices(const Napi::CallbackInfo& info);

}  // namespace gpuarray
