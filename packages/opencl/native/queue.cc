#include "queue.h"

#include <cstring>

namespace gpuarray {
namespace {

constexpr Flags kReadWrite = 1 << 0;
constexpr Flags kAllocateHostPointer = 1 << 4;
constexpr Flags kMapReadWrite = (1 << 0) | (1 << 1);
constexpr Flags kContentUndefined = 1 << 1;
constexpr uint32_t kExecutionStatus = 0x11D3;
constexpr uint32_t kBuildLog = 0x1183;
constexpr uint32_t kBlocking = 1;
constexpr uint32_t kNonBlocking = 0;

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
       InstanceMethod<&Queue::releaseFence>("releaseFence"),
       InstanceMethod<&Queue::compile>("compile"), InstanceMethod<&Queue::release>("release"),
       InstanceMethod<&Queue::launch>("launch"), InstanceMethod<&Queue::flush>("flush"),
       InstanceMethod<&Queue::close>("close")});
}

Queue::Queue(Call info) : ObjectWrap(info), driver_(info[0]) {
  const std::vector<Handle> devices = driver_.devices();
  const size_t index = toSize(info[1]);
  if (index >= devices.size()) fail(info.Env(), "unavailable", "There is no such device.");
  device_ = devices[index];
  Status status = 0;
  *context_.receive(driver_.releaseContext) =
      driver_.createContext(nullptr, 1, &device_, nullptr, nullptr, &status);
  check(status, "clCreateContext");
  for (Owned<Handle>* queue : {&mapQueue_, &queue_}) {
    *queue->receive(driver_.releaseCommandQueue) =
        driver_.createCommandQueue(context_.get(), device_, 0, &status);
    check(status, "clCreateCommandQueue");
  }
}

Queue::~Queue() { shutDown(); }

void Queue::shutDown() {
  if (!queue_.get()) return;
  driver_.finish(queue_.get());
  programs_.clear();
  fences_.clear();
  stagings_.clear();
  buffers_.clear();
  driver_.finish(mapQueue_.get());
  queue_.reset();
  mapQueue_.reset();
  context_.reset();
}

Handle Queue::queue() {
  if (!queue_.get()) fail(Env(), "driver", "The queue is closed.");
  return queue_.get();
}

std::unique_ptr<Queue::Buffer> Queue::createBuffer(const Napi::Value& size, Flags flags) {
  auto buffer = std::make_unique<Buffer>();
  buffer->size = toSize(size);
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

void Queue::upload(Call info) {
  const Buffer& buffer = buffers_.at(info[0]);
  const Buffer& staging = stagings_.at(info[2]);
  const Bytes bytes = toBytes(info[3]);
  checkRange(info.Env(), 0, bytes.size, staging.size);
  std::memcpy(staging.host.get(), bytes.data, bytes.size);
  check(driver_.enqueueWriteBuffer(queue(), buffer.memory.get(), kNonBlocking, toSize(info[1]),
                                   bytes.size, staging.host.get(), 0, nullptr, nullptr),
        "clEnqueueWriteBuffer");
}

void Queue::download(Call info) {
  const Buffer& staging = stagings_.at(info[0]);
  const Buffer& buffer = buffers_.at(info[1]);
  const size_t length = toSize(info[3]);
  checkRange(info.Env(), 0, length, staging.size);
  check(driver_.enqueueReadBuffer(queue(), buffer.memory.get(), kNonBlocking, toSize(info[2]),
                                  length, staging.host.get(), 0, nullptr, nullptr),
        "clEnqueueReadBuffer");
}

void Queue::collect(Call info) {
  const Buffer& staging = stagings_.at(info[0]);
  const Bytes into = toBytes(info[1]);
  checkRange(info.Env(), 0, into.size, staging.size);
  std::memcpy(into.data, staging.host.get(), into.size);
}

Napi::Value Queue::placeFence(Call info) {
  auto event = std::make_unique<Owned<Handle>>();
  check(
      driver_.enqueueMarkerWithWaitList(queue(), 0, nullptr, event->receive(driver_.releaseEvent)),
      "clEnqueueMarkerWithWaitList");
  check(driver_.flush(queue()), "clFlush");
  return fences_.add(info.Env(), std::move(event));
}

Napi::Value Queue::hasPassed(Call info) {
  Status state = 0;
  const Status status = driver_.getEventInfo(fences_.at(info[0]).get(), kExecutionStatus,
                                             sizeof state, &state, nullptr);
  if (status != 0 || state < 0) {
    fail(info.Env(), "lost",
         "Queued work failed with OpenCL error " + std::to_string(status != 0 ? status : state));
  }
  return Napi::Boolean::New(info.Env(), state == 0);
}

Napi::Value Queue::compile(Call info) {
  auto built = std::make_unique<Program>();
  for (uint32_t axis = 0; axis < 3; axis++) {
    built->groupShape[axis] = toSize(info[3].As<Napi::Array>().Get(axis));
  }
  const std::string source = toString(info[0]);
  const char* text = source.c_str();
  Status status = 0;
  *built->program.receive(driver_.releaseProgram) =
      driver_.createProgramWithSource(context_.get(), 1, &text, nullptr, &status);
  check(status, "clCreateProgramWithSource");

  const Handle program = built->program.get();
  status = driver_.buildProgram(program, 1, &device_, toString(info[1]).c_str(), nullptr, nullptr);
  if (status != 0) {
    size_t size = 0;
    driver_.getProgramBuildInfo(program, device_, kBuildLog, 0, nullptr, &size);
    std::vector<char> log(size + 1);
    driver_.getProgramBuildInfo(program, device_, kBuildLog, size, log.data(), nullptr);
    fail(info.Env(), "compile", "OpenCL error " + std::to_string(status) + "\n" + log.data());
  }
  *built->kernel.receive(driver_.releaseKernel) =
      driver_.createKernel(program, toString(info[2]).c_str(), &status);
  check(status, "clCreateKernel");
  return programs_.add(info.Env(), std::move(built));
}

void Queue::launch(Call info) {
  const Program& program = programs_.at(info[0]);
  const Handle kernel = program.kernel.get();
  const Napi::Array buffers = info[1].As<Napi::Array>();
  const uint32_t count = buffers.Length();
  for (uint32_t i = 0; i < count; i++) {
    check(driver_.setKernelArg(kernel, i, sizeof(Handle), &buffers_.at(buffers[i]).memory.get()),
          "clSetKernelArg");
  }
  const Bytes arguments = toBytes(info[2]);
  check(driver_.setKernelArg(kernel, count, arguments.size, arguments.data), "clSetKernelArg");
  const size_t* local = program.groupShape;
  size_t global[3];
  for (size_t axis = 0; axis < 3; axis++) {
    global[axis] = toSize(info[3 + axis], INT32_MAX) * local[axis];
  }
  check(
      driver_.enqueueNDRangeKernel(queue(), kernel, 3, nullptr, global, local, 0, nullptr, nullptr),
      "clEnqueueNDRangeKernel");
}

}  // namespace gpuarray
