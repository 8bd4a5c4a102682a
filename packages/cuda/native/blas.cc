#include "blas.h"

namespace gpuarray {
namespace {

constexpr int kAllocationFailed = 3;
constexpr int kDefaultAlgorithm = -1;
// Without this, split sums of float16 are merged in float16.
constexpr int kDisallowReducedPrecisionReduction = 16;

void check(Napi::Env env, int status, const char* call) {
  if (status == 0) return;
  fail(env, status == kAllocationFailed ? "memory" : "driver",
       std::string(call) + " failed with cuBLAS status " + std::to_string(status));
}

}  // namespace

Blas::Blas(const Napi::Value& path, Handle stream) : stream_(stream) {
  Library library(path);
  library.bind(create_, "cublasCreate_v2");
  library.bind(destroy_, "cublasDestroy_v2");
  library.bind(setStream_, "cublasSetStream_v2");
  library.bind(setMathMode_, "cublasSetMathMode");
  library.bind(gemm_, "cublasGemmEx");
  library.bind(gemmBatch_, "cublasGemmStridedBatchedEx");
}

// A handle takes time and device memory, so it waits for the first product.
void Blas::start(Napi::Env env) {
  check(env, create_(handle_.receive(destroy_)), "cublasCreate");
  check(env, setStream_(handle_.get(), stream_), "cublasSetStream");
  check(env, setMathMode_(handle_.get(), kDisallowReducedPrecisionReduction), "cublasSetMathMode");
}

void Blas::gemm(Napi::Env env, const Gemm& call) {
  if (!handle_.get()) start(env);
  const auto& [type, compute, batch, m, n, k, a, b, c, alpha, beta] = call;
  const int status = batch == 1
                         ? gemm_(handle_.get(), a.isTransposed, b.isTransposed, m, n, k, alpha,
                                 a.address, type, a.leading, b.address, type, b.leading, beta,
                                 c.address, type, c.leading, compute, kDefaultAlgorithm)
                         : gemmBatch_(handle_.get(), a.isTransposed, b.isTransposed, m, n, k, alpha,
                                      a.address, type, a.leading, a.batchStride, b.address, type,
                                      b.leading, b.batchStride, beta, c.address, type, c.leading,
                                      c.batchStride, batch, compute, kDefaultAlgorithm);
  check(env, status, "cublasGemmEx");
}

}  // namespace gpuarray
