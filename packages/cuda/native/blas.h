#pragma once

#include "driver.h"

namespace gpuarray {

// One column-major matrix of a batch, in cuBLAS's terms.
struct BlasMatrix {
  Address address;
  int isTransposed;
  int leading;
  long long batchStride;
};

struct Gemm {
  int dataType;
  int computeType;
  int batch, m, n, k;
  BlasMatrix a, b, c;
  // In the compute type, on the host.
  const void* alpha;
  const void* beta;
};

// cuBLAS on one stream. The caller makes the context current.
class Blas {
 public:
  Blas(const Napi::Value& path, Handle stream);
  void gemm(Napi::Env env, const Gemm& call);

 private:
  void start(Napi::Env env);

  Handle stream_;
  int (*create_)(Handle*);
  int (*destroy_)(Handle);
  int (*setStream_)(Handle, Handle);
  int (*setMathMode_)(Handle, int);
  int (*gemm_)(Handle, int, int, int, int, int, const void*, Address, int, int, Address, int, int,
               const void*, Address, int, int, int, int);
  int (*gemmBatch_)(Handle, int, int, int, int, int, const void*, Address, int, int, long long,
                    Address, int, int, long long, const void*, Address, int, int, long long, int,
                    int, int);
  Owned<Handle> handle_;
};

}  // namespace gpuarray
