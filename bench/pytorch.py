"""Times the workloads of `gpuarray bench` in PyTorch, by the same method, and prints JSON."""

import json
import statistics
import time

import torch

BATCHES = 7
BATCH_SECONDS = 0.05
N = 8192

torch.backends.cuda.matmul.allow_tf32 = False


def measure(run, *inputs):
    """The median wall time of one call in microseconds."""

    def time_batch(calls):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(calls):
            run(*inputs)
        torch.cuda.synchronize()
        return time.perf_counter() - start

    run(*inputs)
    calls = 1
    while time_batch(calls) < BATCH_SECONDS:
        calls *= 2
    return 1e6 * statistics.median(time_batch(calls) for _ in range(BATCHES)) / calls


def pair(*shape):
    return [torch.rand(*shape, device="cuda") for _ in range(2)]


def eager(run, *inputs):
    return {"PyTorch": measure(run, *inputs)}


def distances(p, from_differences):
    """The matmul identity cancels, so both forms compute from differences, as gpuarray does."""
    a, b = pair(N, 128)

    def cdist(x, y):
        return torch.cdist(x, y, p=p, compute_mode="donot_use_mm_for_euclid_dist")

    compiled = torch.compile(lambda x, y: from_differences(x[:, None] - y[None]), dynamic=False)
    torch.testing.assert_close(compiled(a, b), cdist(a, b), rtol=2e-5, atol=0)
    return {**eager(cdist, a, b), "compiled PyTorch": measure(compiled, a, b)}


def main():
    a, b = pair(N, N)
    times = {
        "copy 8192x8192": eager(torch.clone, a),
        "add 1024": eager(torch.add, *pair(1, 1024)),
        "add 8192x8192": eager(torch.add, a, b),
        "sum 8192x8192": eager(torch.sum, a),
        "sum 8192x8192 axis 0": eager(torch.sum, a, 0),
        "sum 8192x8192 axis 1": eager(torch.sum, a, 1),
        "matmul 4096x4096x4096": eager(torch.matmul, *pair(4096, 4096)),
        "cdist 8192x8192x128 manhattan": distances(1, lambda d: d.abs().sum(-1)),
        "cdist 8192x8192x128 euclidean": distances(2, lambda d: (d * d).sum(-1).sqrt()),
    }
    print(json.dumps(times, indent=2))


if __name__ == "__main__":
    main()
