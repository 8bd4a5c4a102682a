"""CuPy."""

import functools

import cupy as cp

import fourier
import sparse
from linalg import decomposing
from runner import serve, stored


def chain(a, b, count):
    for _ in range(count):
        a = a + b
    return a


def sinkhorn(kernel, steps):
    n = len(kernel)
    v = cp.ones(n, dtype=kernel.dtype)
    for _ in range(steps):
        u = (1 / n) / (kernel @ v)
        v = (1 / n) / (kernel.T @ u)
    return v


def topk(a, k):
    """CuPy's argpartition is a whole sort too."""
    indices = cp.argsort(a)[:, : -k - 1 : -1]
    return cp.take_along_axis(a, indices, 1), indices


LINALG = {
    **{name: getattr(cp.linalg, name) for name in ("cholesky", "solve", "inv", "qr", "eigh")},
    "svd": lambda a: cp.linalg.svd(a, full_matrices=False),
}

OPERATIONS = {
    **LINALG,
    "copy": lambda a: a.copy(),
    "permute": cp.ascontiguousarray,
    "add": cp.add,
    "chain": chain,
    "fused": lambda a, b: cp.tanh(a * b + 0.5) * cp.exp(-a),
    "take": lambda a, rows: a.take(rows, axis=0),
    "normal": lambda a: cp.random.standard_normal(a.shape, dtype=a.dtype),
    "sum": lambda a, axis=None: a.sum(axis),
    "sumOnHost": lambda a: a.sum().item(),
    "maxAndArgmax": lambda a, axis: (a.max(axis), a.argmax(axis)),
    "cosine": lambda a, b: (a * b).sum(1) / cp.sqrt((a * a).sum(1) * (b * b).sum(1)),
    "bincount": lambda a, bins: cp.bincount(a, minlength=bins),
    "histogram": lambda a, weights=None, *, bins: cp.histogram(a, bins, (0, 1), weights=weights),
    "topk": topk,
    "median": lambda a: cp.median(a, -1),
    "unique": cp.unique,
    "matmul": cp.matmul,
    "gemv": cp.matmul,
    "gemvBatch": lambda a, x: (a @ x[:, :, None])[:, :, 0],
    "sinkhorn": sinkhorn,
    "upload": cp.asarray,
    "download": cp.asnumpy,
}


def build(spec, position):
    x = stored(spec, position, cp.asarray, cp.tile)[..., spec["start"] :][..., :: spec["step"]]
    return x.transpose(spec["axes"]) if "axes" in spec else x


def prepare(task):
    inputs = [build(spec, position) for position, spec in enumerate(task["inputs"])]
    for library in (fourier, sparse):
        if task["operation"] in library.OPERATIONS:
            return library.with_cupy(task, *inputs)
    if task["operation"] in LINALG:
        eye = functools.partial(cp.eye, dtype=cp.float32)
        return decomposing(task["operation"], *inputs, calls=LINALG, eye=eye)
    if task["operation"] == "upload":
        inputs = [cp.asnumpy(x) for x in inputs]
    return functools.partial(OPERATIONS[task["operation"]], *inputs, **task.get("options", {}))


serve(
    about={
        "device": {"name": cp.cuda.runtime.getDeviceProperties(0)["name"].decode(), "kind": "gpu"},
        "versions": {"CuPy": cp.__version__},
    },
    operations=[*OPERATIONS, *fourier.OPERATIONS, *sparse.OPERATIONS],
    prepare=prepare,
    drain=cp.cuda.runtime.deviceSynchronize,
    release=cp.get_default_memory_pool().free_all_blocks,
)
