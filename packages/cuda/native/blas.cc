#include "blas.h"

#include <cstring>

namespace gpuarray {
namespace {

constexpr int kAllocationFailed = 3;
constexpr int kDefaultAlgorithm = -1;
constexpr int kCompute64 = 70;
// Without this, split sums of float16 are merged in float16.
constexpr int kDisallowReducedPrecisionReduction = 16;
// What Hopper's fastest kernels need. With a workspace of ours, a graph has no allocations in it.
constexpr size_t kWorkspaceBytes = 32 << 20;

// The layout of `PRODUCT_ARGUMENTS`.
struct ProductArguments {
  uint64_t offsets[3];
  double alpha[2];
  double beta[2];
};

// A complex number in the compute type. cuBLAS reads it with one aligned load.
struct alignas(16) Factor {
  Factor(const double (&parts)[2], int computeType) {
    const float narrow[] = {static_cast<float>(parts[0]), static_cast<float>(parts[1])};
    if (computeType == kCompute64)
      std::memcpy(bytes, parts, sizeof parts);
    else
      std::memcpy(bytes, narrow, sizeof narrow);
  }

  char bytes[16] = {};
};

void check(Napi::Env env, int status, const char* call) {
  if (status == 0) return;
  fail(env, status == kAllocationFailed ? "memory" : "driver",
       std::string(call) + " failed with cuBLAS status " + std::to_string(status));
}

}  // namespace

GemmPlan::GemmPlan(const Napi::Value& value) {
  const Napi::Object plan = value.As<Napi::Object>();
  const Napi::Object sizes = plan.Get("sizes").As<Napi::Object>();
  dataType = toInt(sizes["dataType"]);
  computeType = toInt(sizes["computeType"]);
  batch = toInt(sizes["batch"]);
  m = toInt(sizes["m"]);
  n = toInt(sizes["n"]);
  k = toInt(sizes["k"]);
  itemBytes = toSize(plan["itemBytes"], 16);
  for (uint32_t i = 0; i < 3; i++) {
    const auto matrix = plan.Get("matrices").As<Napi::Array>().Get(i).As<Napi::Object>();
    matrices[i] = {toSize(matrix["operand"], 2), toSize(matrix["byteLength"]),
                   matrix.Get("isTransposed").ToBoolean().Value(), toInt(matrix["leading"]),
                   static_cast<long long>(toSize(matrix["batchStride"]))};
  }
}

class Blas::Gemm : public Program {
 public:
  Gemm(std::shared_ptr<Blas> blas, const GemmPlan& plan) : blas_(std::move(blas)), plan_(plan) {}

  void launch(Napi::Env env, const Launch& launch, const Table<Buffer>& buffers) override {
    Parameters{3, sizeof(ProductArguments)}.check(env, launch);
    ProductArguments arguments;
    std::memcpy(&arguments, launch.arguments, sizeof arguments);
    const auto locate = [&](const GemmPlan::Matrix& matrix) {
      const Buffer& buffer = *buffers.find(env, launch.buffers[matrix.operand]);
      const uint64_t offset = arguments.offsets[matrix.operand];
      // Checked in elements first, so that the product cannot wrap.
      checkRange(env, offset, 0, buffer.size);
      checkRange(env, offset * plan_.itemBytes, matrix.byteLength, buffer.size);
      return buffer.start.get() + offset * plan_.itemBytes;
    };
    const auto& [type, compute, batch, m, n, k, itemBytes, matrices] = plan_;
    const auto& [a, b, c] = matrices;
    const Factor alpha(arguments.alpha, compute);
    const Factor beta(arguments.beta, compute);
    const Handle handle = blas_->handle_.get();
    const int status =
        batch == 1 ? blas_->gemm_(handle, a.isTransposed, b.isTransposed, m, n, k, &alpha,
                                  locate(a), type, a.leading, locate(b), type, b.leading, &beta,
                                  locate(c), type, c.leading, compute, kDefaultAlgorithm)
                   : blas_->gemmBatch_(handle, a.isTransposed, b.isTransposed, m, n, k, &alpha,
                                       locate(a), type, a.leading, a.batchStride, locate(b), type,
                                       b.leading, b.batchStride, &beta, locate(c), type, c.leading,
                                       c.batchStride, batch, compute, kDefaultAlgorithm);
    check(env, status, "cublasGemmEx");
  }

 private:
  const std::shared_ptr<Blas> blas_;
  const GemmPlan plan_;
};

Blas::Blas(const Napi::Value& path, const Driver& driver, Handle stream)
    : driver_(driver), stream_(stream) {
  Library library(path);
  library.bind(create_, "cublasCreate_v2");
  library.bind(destroy_, "cublasDestroy_v2");
  library.bind(setStream_, "cublasSetStream_v2");
  library.bind(setWorkspace_, "cublasSetWorkspace_v2");
  library.bind(setMathMode_, "cublasSetMathMode");
  library.bind(gemm_, "cublasGemmEx");
  library.bind(gemmBatch_, "cublasGemmStridedBatchedEx");
}

// A handle takes time and device memory, so it waits for the first product.
std::shared_ptr<Program> Blas::gemm(Napi::Env env, const GemmPlan& plan) {
  if (!hasStarted_) start(env);
  return std::make_shared<Gemm>(shared_from_this(), plan);
}

void Blas::start(Napi::Env env) {
  handle_.reset();
  workspace_.reset();
  driver_.check(env, driver_.memAlloc(workspace_.receive(driver_.memFree), kWorkspaceBytes),
                "cuMemAlloc");
  check(env, create_(handle_.receive(destroy_)), "cublasCreate");
  // Setting the stream forgets the workspace, so it comes first.
  check(env, setStream_(handle_.get(), stream_), "cublasSetStream");
  check(env, setWorkspace_(handle_.get(), workspace_.get(), kWorkspaceBytes), "cublasSetWorkspace");
  check(env, setMathMode_(handle_.get(), kDisallowReducedPrecisionReduction), "cublasSetMathMode");
  hasStarted_ = true;
}

}  // namespace gpuarray
