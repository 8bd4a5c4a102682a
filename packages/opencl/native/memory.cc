// A queue's buffers, and transfers to and from them.
#include "foreign.h"
#include "queue.h"

namespace gpuarray {
namespace {

constexpr Flags kReadWrite = 1 << 0;
constexpr Flags kOneWay = (1 << 1) | (1 << 2);
constexpr Flags kAllocateHostPointer = 1 << 4;
constexpr Flags kMapReadWrite = (1 << 0) | (1 << 1);
constexpr Flags kContentUndefined = 1 << 1;
constexpr uint32_t kBlocking = 1;
constexpr uint32_t kNonBlocking = 0;

// `cl_mem_info`, and the type of a plain buffer.
constexpr uint32_t kMemoryType = 0x1100;
constexpr uint32_t kMemoryFlags = 0x1101;
constexpr uint32_t kMemorySize = 0x1102;
constexpr uint32_t kMemoryContext = 0x1106;
constexpr uint32_t kBufferType = 0x10F0;

}  // namespace

std::shared_ptr<Queue::Buffer> Queue::createBuffer(const Napi::Value& size, Flags flags) {
  checkOpen();
  auto buffer = std::make_shared<Buffer>();
  buffer->size = toSize(size);
  buffer->serial = ++serials_;
  Status status = 0;
  *buffer->memory.receive(driver_.releaseMemObject) =
      driver_.createBuffer(context_.get(), flags, buffer->size, nullptr, &status);
  check(status, "clCreateBuffer");
  return buffer;
}

Napi::Value Queue::allocate(Call info) {
  auto buffer = createBuffer(info[0], kReadWrite);
  // Allocation is lazy, and exhaustion would otherwise show only at some later launch.
  check(driver_.enqueueMigrateMemObjects(queue(), 1, &buffer->memory.get(), kContentUndefined, 0,
                                         nullptr, nullptr),
        "clEnqueueMigrateMemObjects");
  return buffers_.add(info.Env(), std::move(buffer));
}

Napi::Value Queue::borrow(Call info) {
  checkOpen();
  const Napi::Env env = info.Env();
  const Handle memory = toForeignHandle(info[0], device_);
  uint32_t type = 0;
  if (memory) driver_.getMemObjectInfo(memory, kMemoryType, sizeof type, &type, nullptr);
  if (type != kBufferType) fail(env, "argument", "it is no buffer of this device's driver");
  constexpr const char* kCall = "clGetMemObjectInfo";
  if (ask<Handle>(env, kCall, driver_.getMemObjectInfo, kMemoryContext, memory) != context_.get()) {
    fail(env, "argument", "it belongs to another context");
  }
  if (ask<Flags>(env, kCall, driver_.getMemObjectInfo, kMemoryFlags, memory) & kOneWay) {
    fail(env, "argument", "its flags keep kernels from both reading and writing it");
  }
  auto buffer = std::make_shared<Buffer>();
  buffer->size = ask<size_t>(env, kCall, driver_.getMemObjectInfo, kMemorySize, memory);
  buffer->serial = ++serials_;
  Napi::Object borrowed = Napi::Object::New(env);
  borrowed.Set("bytes", static_cast<double>(buffer->size));
  check(driver_.retainMemObject(memory), "clRetainMemObject");
  *buffer->memory.receive(driver_.releaseMemObject) = memory;
  borrowed.Set("buffer", buffers_.add(env, std::move(buffer)));
  return borrowed;
}

Napi::Value Queue::memoryOf(Call info) {
  checkOpen();
  return fromHandle(info.Env(), buffers_.at(info[0]).memory.get());
}

void Queue::free(Call info) {
  checkOpen();
  buffers_.remove(info[0]);
}

Napi::Value Queue::allocateStaging(Call info) {
  auto staging = createBuffer(info[0], kReadWrite | kAllocateHostPointer);
  const Handle memory = staging->memory.get();
  const auto unmap = [this, memory](void* host) {
    driver_.enqueueUnmapMemObject(mapQueue_.get(), memory, host, 0, nullptr, nullptr);
    driver_.flush(mapQueue_.get());
  };
  Status status = 0;
  *staging->host.receive(unmap) =
      driver_.enqueueMapBuffer(mapQueue_.get(), memory, kBlocking, kMapReadWrite, 0, staging->size,
                               0, nullptr, nullptr, &status);
  check(status, "clEnqueueMapBuffer");
  return stagings_.add(info.Env(), std::move(staging));
}

void Queue::freeStaging(Call info) {
  checkOpen();
  stagings_.remove(info[0]);
}

void Queue::upload(Call info) {
  checkOpen();
  const Buffer& buffer = buffers_.at(info[0]);
  const size_t offset = toSize(info[1]);
  const Buffer& staging = stagings_.at(info[2]);
  const Bytes bytes = toBytes(info[3]);
  checkRange(info.Env(), offset, bytes.size, buffer.size);
  checkRange(info.Env(), 0, bytes.size, staging.size);
  copier_.copy(staging.host.get(), bytes.data, bytes.size);
  check(driver_.enqueueWriteBuffer(queue(), buffer.memory.get(), kNonBlocking, offset, bytes.size,
                                   staging.host.get(), 0, nullptr, nullptr),
        "clEnqueueWriteBuffer");
}

void Queue::download(Call info) {
  checkOpen();
  const Buffer& staging = stagings_.at(info[0]);
  const Buffer& buffer = buffers_.at(info[1]);
  const size_t offset = toSize(info[2]);
  const size_t length = toSize(info[3]);
  checkRange(info.Env(), offset, length, buffer.size);
  checkRange(info.Env(), 0, length, staging.size);
  check(driver_.enqueueReadBuffer(queue(), buffer.memory.get(), kNonBlocking, offset, length,
                                  staging.host.get(), 0, nullptr, nullptr),
        "clEnqueueReadBuffer");
}

void Queue::populate(Call info) {
  checkOpen();
  copier_.populate(toBytes(info[0]));
}

void Queue::collect(Call info) {
  checkOpen();
  const Buffer& staging = stagings_.at(info[0]);
  const Bytes into = toBytes(info[1]);
  checkRange(info.Env(), 0, into.size, staging.size);
  copier_.copy(into.data, staging.host.get(), into.size);
}

}  // namespace gpuarray
