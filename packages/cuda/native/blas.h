#pragma once

#include "program.h"

namespace gpuarray {

// A batch of column-major products, in cuBLAS's terms. Read from a `Gemm` of cublas.ts.
struct GemmPlan {
  struct Matrix {
    // Which of a launch's buffers and offsets are this matrix's.
    size_t operand;
    size_t byteLength;
    int isTransposed;
    int leading;
    long long batchStride;
  };

  explicit GemmPlan(const Napi::Value& value);

  int dataType, computeType;
  int batch, m, n, k;
  size_t itemBytes;
  Matrix matrices[3];
};

// cuBLAS on one stream. The caller makes the context current.
class Blas : public std::enable_shared_from_this<Blas> {
 public:
  Blas(const Napi::Value& path, const Driver& driver, Handle stream);
  std::shared_ptr<Program> gemm(Napi::Env env, const GemmPlan& plan);

 private:
  class Gemm;

  void start(Napi::Env env);

  const Driver& driver_;
  const Handle stream_;
  int (*create_)(Handle*);
  int (*destroy_)(Handle);
  int (*setStream_)(Handle, Handle);
  int (*setWorkspace_)(Handle, Address, size_t);
  int (*setMathMode_)(Handle, int);
  int (*gemm_)(Handle, int, int, int, int, int, const void*, Address, int, int, Address, int, int,
               const void*, Address, int, int, int, int);
  int (*gemmBatch_)(Handle, int, int, int, int, int, const void*, Address, int, int, long long,
                    Address, int, int, long long, const void*, Address, int, int, long long, int,
                    int, int);
  Owned<Address> workspace_;
  Owned<Handle> handle_;
  bool hasStarted_ = false;
};

}  // namespace gpuarray
