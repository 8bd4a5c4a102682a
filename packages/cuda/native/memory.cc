// A queue's buffers, and transfers to and from them.
#include "queue.h"

namespace gpuarray {
namespace {

constexpr int kDeviceOrdinal = 9;

}  // namespace

Address Queue::address(const Napi::Value& buffer, size_t offset, size_t length) {
  const Buffer& found = buffers_.at(buffer);
  checkRange(Env(), offset, length, found.size);
  return found.start.get() + offset;
}

Napi::Value Queue::addressOf(Call info) {
  return Napi::BigInt::New(info.Env(), static_cast<uint64_t>(address(info[0], 0, 0)));
}

Napi::Value Queue::allocate(Call info) {
  enter();
  auto buffer = std::make_shared<Buffer>();
  buffer->size = toSize(info[0]);
  if (hasPools_) {
    // Unlike cuMemFree, freeing in stream order does not wait for the device.
    const auto release = [this](Address start) { driver_.memFreeAsync(start, stream()); };
    check(driver_.memAllocAsync(buffer->start.receive(release), buffer->size, stream()),
          "cuMemAllocAsync");
  } else {
    check(driver_.memAlloc(buffer->start.receive(driver_.memFree), buffer->size), "cuMemAlloc");
  }
  return buffers_.add(info.Env(), std::move(buffer));
}

Napi::Value Queue::findAllocation(Call info) {
  enter();
  const Address pointer = toAddress(info[0]);
  Address start = 0;
  size_t size = 0;
  int ordinal = 0;
  if (driver_.memGetAddressRange(&start, &size, pointer) != 0 ||
      driver_.pointerGetAttribute(&ordinal, kDeviceOrdinal, pointer) != 0) {
    fail(info.Env(), "argument", "CUDA knows no device memory there");
  }
  if (ordinal != ordinal_)
    fail(info.Env(), "argument", "it belongs to GPU " + std::to_string(ordinal));
  Napi::Object allocation = Napi::Object::New(info.Env());
  allocation.Set("start", Napi::BigInt::New(info.Env(), static_cast<uint64_t>(start)));
  allocation.Set("bytes", static_cast<double>(size));
  return allocation;
}

Napi::Value Queue::borrow(Call info) {
  enter();
  auto buffer = std::make_shared<Buffer>();
  *buffer->start.receive([](Address) {}) = toAddress(info[0]);
  buffer->size = toSize(info[1]);
  return buffers_.add(info.Env(), std::move(buffer));
}

void Queue::free(Call info) {
  enter();
  buffers_.remove(info[0]);
  removals_++;
}

Napi::Value Queue::allocateStaging(Call info) {
  enter();
  auto staging = std::make_shared<Staging>();
  staging->size = toSize(info[0]);
  check(driver_.memAllocHost(staging->start.receive(driver_.memFreeHost), staging->size),
        "cuMemAllocHost");
  return stagings_.add(info.Env(), std::move(staging));
}

void Queue::freeStaging(Call info) {
  enter();
  stagings_.remove(info[0]);
}

void Queue::upload(Call info) {
  enter();
  const Staging& staging = stagings_.at(info[2]);
  const Bytes bytes = toBytes(info[3]);
  const Address to = address(info[0], toSize(info[1]), bytes.size);
  checkRange(info.Env(), 0, bytes.size, staging.size);
  copier_.copy(staging.start.get(), bytes.data, bytes.size);
  check(driver_.memcpyHtoDAsync(to, staging.start.get(), bytes.size, stream()),
        "cuMemcpyHtoDAsync");
}

void Queue::download(Call info) {
  enter();
  const Staging& staging = stagings_.at(info[0]);
  const size_t length = toSize(info[3]);
  const Address from = address(info[1], toSize(info[2]), length);
  checkRange(info.Env(), 0, length, staging.size);
  check(driver_.memcpyDtoHAsync(staging.start.get(), from, length, stream()), "cuMemcpyDtoHAsync");
}

void Queue::populate(Call info) {
  enter();
  copier_.populate(toBytes(info[0]));
}

void Queue::collect(Call info) {
  const Staging& staging = stagings_.at(info[0]);
  const Bytes into = toBytes(info[1]);
  checkRange(info.Env(), 0, into.size, staging.size);
  copier_.copy(into.data, staging.start.get(), into.size);
}

}  // namespace gpuarray
