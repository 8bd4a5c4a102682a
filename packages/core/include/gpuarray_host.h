// The host's half of a transfer. One thread copies more slowly than a GPU's bus, and far more
// slowly into fresh memory, where each page faults on its first touch.
#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstring>
#include <mutex>
#include <thread>

#include "gpuarray_addon.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace gpuarray {

// Only advice, so a refusal is no error.
inline void preferHugePages([[maybe_unused]] Bytes bytes) {
#ifdef __linux__
  constexpr uintptr_t kHugePage = 2 << 20;
  const auto start = reinterpret_cast<uintptr_t>(bytes.data);
  const uintptr_t first = (start + kHugePage - 1) / kHugePage * kHugePage;
  const uintptr_t end = (start + bytes.size) / kHugePage * kHugePage;
  if (first < end) madvise(reinterpret_cast<void*>(first), end - first, MADV_HUGEPAGE);
#endif
}

// A memcpy that a few threads help with. The caller takes chunks too, so it never waits for a
// helper to wake, only for one to finish its chunk.
class Copier {
 public:
  ~Copier() { stop(); }

  void copy(void* to, const void* from, size_t size) {
    if (size < kFewestChunks * kChunk) {
      if (size > 0) std::memcpy(to, from, size);
      return;
    }
    if (helpers_.empty()) start();
    to_ = static_cast<char*>(to);
    from_ = static_cast<const char*>(from);
    size_ = size;
    unfinished_ = static_cast<ptrdiff_t>((size + kChunk - 1) / kChunk);
    {
      const std::lock_guard lock(mutex_);
      unclaimed_ = unfinished_.load();
    }
    wake_.notify_one();
    while (copyChunk()) continue;
    while (unfinished_ > 0) std::this_thread::yield();
  }

  void stop() {
    {
      const std::lock_guard lock(mutex_);
      isStopping_ = true;
    }
    wake_.notify_all();
    for (std::thread& helper : helpers_) helper.join();
    helpers_.clear();
    isStopping_ = false;
  }

 private:
  static constexpr size_t kChunk = 64 << 10;
  static constexpr size_t kFewestChunks = 4;
  static constexpr unsigned kMostHelpers = 7;
  // Waking takes as long as copying a megabyte, and a transfer's next piece comes within this time.
  static constexpr std::chrono::microseconds kWakefulness{250};

  void start() {
    const unsigned count = std::min(kMostHelpers, uv_available_parallelism() / 2);
    for (unsigned i = 0; i < count; i++) helpers_.emplace_back([this] { help(); });
  }

  // A claim keeps `copy` from returning, so the fields that describe the job stay put.
  bool copyChunk() {
    ptrdiff_t left = unclaimed_;
    do {
      if (left == 0) return false;
    } while (!unclaimed_.compare_exchange_weak(left, left - 1));
    const size_t start = ((size_ + kChunk - 1) / kChunk - static_cast<size_t>(left)) * kChunk;
    std::memcpy(to_ + start, from_ + start, std::min(kChunk, size_ - start));
    unfinished_--;
    return true;
  }

  void help() {
    using Clock = std::chrono::steady_clock;
    while (awaitWork()) {
      // Each wakes the next, which spares the caller all but one system call.
      wake_.notify_one();
      for (auto worked = Clock::now(); Clock::now() - worked < kWakefulness;) {
        if (copyChunk()) worked = Clock::now();
      }
    }
  }

  bool awaitWork() {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [this] { return isStopping_ || unclaimed_ > 0; });
    return !isStopping_;
  }

  char* to_ = nullptr;
  const char* from_ = nullptr;
  size_t size_ = 0;
  std::atomic<ptrdiff_t> unclaimed_{0};
  std::atomic<ptrdiff_t> unfinished_{0};
  bool isStopping_ = false;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<std::thread> helpers_;
};

}  // namespace gpuarray
