#include "driver.h"
#include "foreign.h"
#include "queue.h"

static Napi::Object init(Napi::Env env, Napi::Object exports) {
  exports.Set("describeDevices", Napi::Function::New<gpuarray::describeDevices>(env));
  exports.Set("devicesOfContext", Napi::Function::New<gpuarray::devicesOfContext>(env));
  exports.Set("Queue", gpuarray::Queue::define(env));
  return exports;
}

NODE_API_MODULE(opencl, init)
