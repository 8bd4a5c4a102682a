// What a native backend's addon needs in order to implement `NativeQueue`: libraries loaded at run
// time, checked arguments, and numbers that stand for handles.
#pragma once

#include <napi.h>
#include <uv.h>

#include <cmath>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace gpuarray {

// `code` is a NativeErrorCode, by which the TypeScript side picks the error's class.
[[noreturn]] inline void fail(Napi::Env env, const char* code, const std::string& message) {
  Napi::Error error = Napi::Error::New(env, message);
  error.Set("code", code);
  throw error;
}

// Never unloaded: drivers keep threads and exit handlers that outlive any use of them.
class Library {
 public:
  explicit Library(const Napi::Value& path) : env_(path.Env()) {
    if (uv_dlopen(path.As<Napi::String>().Utf8Value().c_str(), &handle_) != 0) failToLoad();
  }

  template <class Function>
  void bind(Function*& function, const char* name) {
    if (uv_dlsym(&handle_, name, reinterpret_cast<void**>(&function)) != 0) failToLoad();
  }

 private:
  [[noreturn]] void failToLoad() { fail(env_, "unavailable", uv_dlerror(&handle_)); }

  Napi::Env env_;
  uv_lib_t handle_{};
};

inline size_t toSize(const Napi::Value& value, double most = 9007199254740991.0) {
  const double number = value.As<Napi::Number>().DoubleValue();
  if (!(number >= 0 && number <= most && number == std::floor(number))) {
    fail(value.Env(), "driver", "A size or handle is out of range: " + std::to_string(number));
  }
  return static_cast<size_t>(number);
}

inline std::string toString(const Napi::Value& value) { return value.As<Napi::String>(); }

struct Bytes {
  void* data;
  size_t size;
};

inline Bytes toBytes(const Napi::Value& value) {
  Bytes bytes{};
  napi_typedarray_type type{};
  const napi_status status = napi_get_typedarray_info(value.Env(), value, &type, &bytes.size,
                                                      &bytes.data, nullptr, nullptr);
  if (status != napi_ok || type != napi_uint8_array) fail(value.Env(), "driver", "Expected bytes.");
  return bytes;
}

inline void checkRange(Napi::Env env, size_t offset, size_t length, size_t size) {
  if (offset > size || length > size - offset) fail(env, "driver", "A range overruns its buffer.");
}

// Owns driver objects, and gives JavaScript numbers for them. A stale number is an error.
template <class T>
class Table {
 public:
  Napi::Value add(Napi::Env env, std::unique_ptr<T> item) {
    if (vacant_.empty()) {
      vacant_.push_back(items_.size());
      items_.emplace_back();
    }
    const size_t id = vacant_.back();
    vacant_.pop_back();
    items_[id] = std::move(item);
    return Napi::Number::New(env, static_cast<double>(id));
  }

  T& at(const Napi::Value& id) { return *items_[find(id)]; }

  void remove(const Napi::Value& id) {
    vacant_.push_back(find(id));
    items_[vacant_.back()].reset();
  }

  void clear() {
    items_.clear();
    vacant_.clear();
  }

 private:
  size_t find(const Napi::Value& id) {
    const size_t index = toSize(id);
    if (index >= items_.size() || !items_[index]) fail(id.Env(), "driver", "No such handle.");
    return index;
  }

  std::vector<std::unique_ptr<T>> items_;
  std::vector<size_t> vacant_;
};

// A driver's handle, given back by `release` when this goes.
template <class Handle>
class Owned {
 public:
  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { reset(); }

  // Where a driver call is to put the handle.
  Handle* receive(std::function<void(Handle)> release) {
    release_ = std::move(release);
    return &handle_;
  }

  void reset() {
    if (handle_) release_(handle_);
    handle_ = Handle{};
  }

  const Handle& get() const { return handle_; }

 private:
  Handle handle_{};
  std::function<void(Handle)> release_;
};

}  // namespace gpuarray
