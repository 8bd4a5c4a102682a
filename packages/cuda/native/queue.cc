#include "queue.h"

#include <cstring>

namespace gpuarray {
namespace {

constexpr Result kNotReady = 600;
constexpr unsigned kNonBlockingStream = 1;
constexpr unsigned kEventWithoutTiming = 2;
constexpr napi_type_tag kQueueTag = {0x6770756172726179, 0x6375646171756575};

int toInt(const Napi::Value& value) { return static_cast<int>(toSize(value, INT32_MAX)); }

}  // namespace

Napi::Function Queue::define(Napi::Env env) {
  return DefineClass(
      env, "Queue",
      {InstanceMethod<&Queue::allocate>("allocate"), InstanceMethod<&Queue::free>("free"),
       InstanceMethod<&Queue::allocateStaging>("allocateStaging"),
       InstanceMethod<&Queue::freeStaging>("freeStaging"), InstanceMethod<&Queue::upload>("upload"),
       InstanceMethod<&Queue::download>("download"), InstanceMethod<&Queue::collect>("collect"),
       InstanceMethod<&Queue::placeFence>("placeFence"),
       InstanceMethod<&Queue::hasPassed>("hasPassed"),
       InstanceMethod<&Queue::releaseFence>("releaseFence"), InstanceMethod<&Queue::load>("load"),
       InstanceMethod<&Queue::release>("release"), InstanceMethod<&Queue::launch>("launch"),
       InstanceMethod<&Queue::openBlas>("openBlas"), InstanceMethod<&Queue::gemm>("gemm"),
       InstanceMethod<&Queue::close>("close")});
}

Queue::Queue(Call info) : ObjectWrap(info), driver_(info[0]), hasPools_(info[2].ToBoolean()) {
  int device = 0;
  check(driver_.deviceGet(&device, toInt(info[1])), "cuDeviceGet");
  // Never released: making the context again would cost each later device half a second.
  check(driver_.primaryCtxRetain(&context_, device), "cuDevicePrimaryCtxRetain");
  check(driver_.ctxSetCurrent(context_), "cuCtxSetCurrent");
  check(driver_.streamCreate(stream_.receive(driver_.streamDestroy), kNonBlockingStream),
        "cuStreamCreate");
  info.This().As<Napi::Object>().TypeTag(&kQueueTag);
}

Queue& Queue::from(const Napi::Value& value) {
  if (!value.IsObject() || !value.As<Napi::Object>().CheckTypeTag(&kQueueTag)) {
    fail(value.Env(), "driver", "Expected a queue.");
  }
  return *Unwrap(value.As<Napi::Object>());
}

Address Queue::address(const Napi::Value& buffer, size_t offset, size_t length) {
  const auto& block = buffers_.at(buffer);
  checkRange(Env(), offset, length, block.size);
  return block.start.get() + offset;
}

Queue::~Queue() { shutDown(); }

void Queue::close(Call) { shutDown(); }

void Queue::shutDown() {
  if (!stream_.get()) return;
  driver_.ctxSetCurrent(context_);
  buffers_.clear();
  // This also hands the freed memory back to the system.
  driver_.streamSynchronize(stream_.get());
  blas_.reset();
  programs_.clear();
  fences_.clear();
  stagings_.clear();
  stream_.reset();
}

// Other code on this thread may have made another context current.
void Queue::enter() {
  if (!stream_.get()) fail(Env(), "driver", "The queue is closed.");
  check(driver_.ctxSetCurrent(context_), "cuCtxSetCurrent");
}

Napi::Value Queue::allocate(Call info) {
  enter();
  auto buffer = std::make_unique<Block<Address>>();
  buffer->size = toSize(info[0]);
  if (hasPools_) {
    // Unlike cuMemFree, freeing in stream order does not wait for the device.
    const auto release = [this](Address start) { driver_.memFreeAsync(start, stream_.get()); };
    check(driver_.memAllocAsync(buffer->start.receive(release), buffer->size, stream_.get()),
          "cuMemAllocAsync");
  } else {
    check(driver_.memAlloc(buffer->start.receive(driver_.memFree), buffer->size), "cuMemAlloc");
  }
  return buffers_.add(info.Env(), std::move(buffer));
}

void Queue::free(Call info) {
  driver_.ctxSetCurrent(context_);
  buffers_.remove(info[0]);
}

Napi::Value Queue::allocateStaging(Call info) {
  enter();
  auto staging = std::make_unique<Block<void*>>();
  staging->size = toSize(info[0]);
  check(driver_.memAllocHost(staging->start.receive(driver_.memFreeHost), staging->size),
        "cuMemAllocHost");
  return stagings_.add(info.Env(), std::move(staging));
}

void Queue::freeStaging(Call info) {
  driver_.ctxSetCurrent(context_);
  stagings_.remove(info[0]);
}

void Queue::upload(Call info) {
  enter();
  const auto& buffer = buffers_.at(info[0]);
  const size_t offset = toSize(info[1]);
  const auto& staging = stagings_.at(info[2]);
  const Bytes bytes = toBytes(info[3]);
  checkRange(info.Env(), offset, bytes.size, buffer.size);
  checkRange(info.Env(), 0, bytes.size, staging.size);
  std::memcpy(staging.start.get(), bytes.data, bytes.size);
  check(driver_.memcpyHtoDAsync(buffer.start.get() + offset, staging.start.get(), bytes.size,
                                stream_.get()),
        "cuMemcpyHtoDAsync");
}

void Queue::download(Call info) {
  enter();
  const auto& staging = stagings_.at(info[0]);
  const auto& buffer = buffers_.at(info[1]);
  const size_t offset = toSize(info[2]);
  const size_t length = toSize(info[3]);
  checkRange(info.Env(), offset, length, buffer.size);
  checkRange(info.Env(), 0, length, staging.size);
  check(driver_.memcpyDtoHAsync(staging.start.get(), buffer.start.get() + offset, length,
                                stream_.get()),
        "cuMemcpyDtoHAsync");
}

void Queue::collect(Call info) {
  const auto& staging = stagings_.at(info[0]);
  const Bytes into = toBytes(info[1]);
  checkRange(info.Env(), 0, into.size, staging.size);
  std::memcpy(into.data, staging.start.get(), into.size);
}

Napi::Value Queue::placeFence(Call info) {
  enter();
  auto event = std::make_unique<Owned<Handle>>();
  check(driver_.eventCreate(event->receive(driver_.eventDestroy), kEventWithoutTiming),
        "cuEventCreate");
  check(driver_.eventRecord(event->get(), stream_.get()), "cuEventRecord");
  return fences_.add(info.Env(), std::move(event));
}

Napi::Value Queue::hasPassed(Call info) {
  enter();
  const Result result = driver_.eventQuery(fences_.at(info[0]).get());
  if (result != kNotReady) check(result, "Queued work");
  return Napi::Boolean::New(info.Env(), result != kNotReady);
}

void Queue::releaseFence(Call info) { fences_.remove(info[0]); }

Napi::Value Queue::load(Call info) {
  enter();
  auto program = std::make_unique<Program>();
  for (uint32_t axis = 0; axis < 3; axis++) {
    program->groupShape[axis] = toInt(info[2].As<Napi::Array>().Get(axis));
  }
  check(
      driver_.moduleLoadData(program->module.receive(driver_.moduleUnload), toBytes(info[0]).data),
      "cuModuleLoadData");
  check(driver_.moduleGetFunction(&program->function, program->module.get(),
                                  toString(info[1]).c_str()),
        "cuModuleGetFunction");
  return programs_.add(info.Env(), std::move(program));
}

void Queue::release(Call info) {
  driver_.ctxSetCurrent(context_);
  programs_.remove(info[0]);
}

void Queue::launch(Call info) {
  enter();
  const Program& program = programs_.at(info[0]);
  const Napi::Array buffers = info[1].As<Napi::Array>();
  parameters_.clear();
  for (uint32_t i = 0, count = buffers.Length(); i < count; i++) {
    parameters_.push_back(const_cast<Address*>(&buffers_.at(buffers[i]).start.get()));
  }
  parameters_.push_back(toBytes(info[2]).data);
  check(driver_.launchKernel(program.function, toInt(info[3]), toInt(info[4]), toInt(info[5]),
                             program.groupShape[0], program.groupShape[1], program.groupShape[2], 0,
                             stream_.get(), parameters_.data(), nullptr),
        "cuLaunchKernel");
}

void Queue::openBlas(Call info) { blas_ = std::make_unique<Blas>(info[0], stream_.get()); }

BlasMatrix Queue::toMatrix(const Napi::Value& value) {
  const Napi::Object matrix = value.As<Napi::Object>();
  const auto& buffer = buffers_.at(matrix["buffer"]);
  const size_t offset = toSize(matrix["byteOffset"]);
  checkRange(Env(), offset, toSize(matrix["byteLength"]), buffer.size);
  return {buffer.start.get() + offset, matrix.Get("isTransposed").ToBoolean().Value(),
          toInt(matrix["leading"]), static_cast<long long>(toSize(matrix["batchStride"]))};
}

void Queue::gemm(Call info) {
  enter();
  if (!blas_) fail(info.Env(), "driver", "cuBLAS is not open.");
  const Napi::Object sizes = info[0].As<Napi::Object>();
  const Bytes factors = toBytes(info[4]);
  constexpr size_t kFactorBytes = 16;
  checkRange(info.Env(), 0, 2 * kFactorBytes, factors.size);
  // cuBLAS reads a complex128 factor with one aligned load.
  alignas(kFactorBytes) char aligned[2 * kFactorBytes];
  std::memcpy(aligned, factors.data, sizeof aligned);
  blas_->gemm(info.Env(),
              {toInt(sizes["dataType"]), toInt(sizes["computeType"]), toInt(sizes["batch"]),
               toInt(sizes["m"]), toInt(sizes["n"]), toInt(sizes["k"]), toMatrix(info[1]),
               toMatrix(info[2]), toMatrix(info[3]), aligned, aligned + kFactorBytes});
}

}  // namespace gpuarray
