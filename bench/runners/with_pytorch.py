"""PyTorch: `with_pytorch.py eager|compiled|graphed cuda|cpu`."""

import functools
import sys

import torch

import fourier
import sparse
from linalg import decomposing
from programs import programs_in
from runner import serve, stored

MODE, DEVICE = sys.argv[1:]
ON_GPU = DEVICE == "cuda"

torch.backends.cuda.matmul.allow_tf32 = False
torch.set_grad_enabled(False)


def chain(a, b, count):
    for _ in range(count):
        a = a + b
    return a


def tf32_matmul(a, b):
    torch.backends.cuda.matmul.allow_tf32 = True
    try:
        return a @ b
    finally:
        torch.backends.cuda.matmul.allow_tf32 = False


def cdist(a, b, metric, by=None):
    if by == "differences":
        return torch.cdist(a, b, compute_mode="donot_use_mm_for_euclid_dist")
    return torch.cdist(a, b, p=1 if metric == "manhattan" else 2)


def compilable_cdist(a, b, metric, by=None):
    """The compiler fuses broadcast differences, but leaves torch.cdist's own kernels as they are."""
    if metric == "euclidean" and by is None:
        return cdist(a, b, metric)
    d = a[:, None] - b[None]
    return d.abs().sum(-1) if metric == "manhattan" else (d * d).sum(-1).sqrt()


def cosine(a, b):
    return (a * b).sum(1) / ((a * a).sum(1) * (b * b).sum(1)).sqrt()


def sinkhorn(kernel, steps):
    n = len(kernel)
    mass = torch.full((n,), 1 / n, device=DEVICE)
    v = torch.ones(n, device=DEVICE)
    for _ in range(steps):
        u = mass / (kernel @ v)
        v = mass / (kernel.T @ u)
    return v


def histogram(x, weights=None, *, bins):
    """torch.histogram runs only on the CPU, and histc takes no weights."""
    if weights is None:
        return torch.histc(x, bins, 0, 1)
    return torch.bincount((x * bins).int(), weights, bins)


def knn(a, b, k, metric):
    if metric == "dot":
        return tuple((a @ b.T).topk(k))
    if metric == "cosine":
        a, b = (torch.nn.functional.normalize(x) for x in (a, b))
        values, indices = (a @ b.T).topk(k)
        return 1 - values, indices
    return tuple(torch.cdist(a, b).topk(k, largest=False))


def k_means(x, centres):
    values, labels = torch.cdist(x, centres).min(1)
    sums = torch.zeros_like(centres).index_add_(0, labels, x)
    sizes = torch.zeros_like(centres[:, 0]).index_add_(0, labels, torch.ones_like(values))
    return values[:, None], sums / sizes[:, None], sums.sum(0)


def in_place(program):
    def update(*arrays):
        for x, value in zip(arrays, program(*arrays)):
            x.copy_(value)

    return update


PROGRAMS = programs_in(
    torch,
    erf=torch.erf,
    softmax=torch.softmax,
    logsumexp=torch.logsumexp,
    take_along_axis=lambda x, indices, axis: x.gather(axis, indices.long()),
    arange=lambda n: torch.arange(n, device=DEVICE),
    grad=torch.func.grad,
)

# The _ex forms do not wait for the device to see whether a matrix failed.
LINALG = {
    "cholesky": lambda a: torch.linalg.cholesky_ex(a).L,
    "solve": lambda a, b: torch.linalg.solve_ex(a, b).result,
    "inv": lambda a: torch.linalg.inv_ex(a).inverse,
    "qr": torch.linalg.qr,
    "eigh": torch.linalg.eigh,
    "svd": lambda a: torch.linalg.svd(a, full_matrices=False),
}

EAGER = {
    **LINALG,
    **PROGRAMS,
    "sgd": in_place(PROGRAMS["sgd"]),
    "sgdByGrad": in_place(PROGRAMS["sgdByGrad"]),
    "adam": in_place(PROGRAMS["adam"]),
    "copy": torch.clone,
    "permute": lambda a: a.contiguous(),
    "add": torch.add,
    "chain": chain,
    "fused": lambda a, b: torch.tanh(a * b + 0.5) * torch.exp(-a),
    "take": lambda a, rows: torch.index_select(a, 0, rows),
    "normal": torch.randn_like,
    "sum": torch.sum,
    "sumOnHost": lambda a: a.sum().item(),
    "maxAndArgmax": lambda a, axis: tuple(torch.max(a, axis)),
    "cosine": torch.nn.functional.cosine_similarity,
    "sort": lambda a: torch.sort(a).values,
    "cumsum": lambda a, axis: torch.cumsum(a, axis),
    "bincount": lambda a, bins: torch.bincount(a, minlength=bins),
    "histogram": histogram,
    "topk": lambda a, k: tuple(a.topk(k)),
    "median": lambda a: a.median() if a.ndim == 1 else a.median(-1).values,
    "unique": torch.unique,
    "matmul": torch.matmul,
    "tf32Matmul": tf32_matmul,
    "gemv": torch.mv,
    "gemvBatch": lambda a, x: torch.bmm(a, x[:, :, None])[:, :, 0],
    "gerBatch": lambda a, x, y: a.addcmul_(x[:, :, None], y[:, None]),
    "cdist": cdist,
    "knn": knn,
    "kMeans": k_means,
    "sinkhorn": sinkhorn,
    "upload": lambda a: a.to(DEVICE, copy=True),
    "download": lambda a: a.to("cpu", copy=True),
}

# The compiler hands a matrix product to cuBLAS, but writes a kernel of its own for a sum of products.
COMPILABLE = {
    **EAGER,
    "cdist": compilable_cdist,
    "cosine": cosine,
    "gemv": lambda a, x: (a * x).sum(-1),
    "gemvBatch": lambda a, x: (a * x[:, None]).sum(-1),
}

COMPILED = {
    name: torch.compile(operation, dynamic=False)
    for name, operation in COMPILABLE.items()
    if MODE != "eager"
}

# Sinkhorn has nothing to fuse, and is too long to compile.
OPERATIONS = EAGER if MODE == "eager" else {**COMPILED, "sinkhorn": sinkhorn}


def build(spec, position):
    x = stored(spec, position, lambda cycle: torch.from_numpy(cycle).to(DEVICE), torch.tile)
    x = x[..., spec["start"] :]
    # PyTorch has no negative strides. It gets a reversed copy for nothing, which favours it.
    x = (x.flip(-1) if spec["step"] < 0 else x)[..., :: abs(spec["step"])]
    return x.permute(spec["axes"]) if "axes" in spec else x


def graphed(step):
    originals = [x.clone() for x in step.args]
    # cuBLAS must have run on a side stream before it can be captured.
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        step()
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = step()
    # The check is of a replay, not of the run before it.
    for x, original in zip(step.args, originals):
        x.copy_(original)

    def replay():
        graph.replay()
        return result

    # A graph holds only the addresses of its inputs.
    replay.inputs = step.args
    return replay


def prepare(task):
    inputs = [build(spec, position) for position, spec in enumerate(task["inputs"])]
    for library in (fourier, sparse):
        if task["operation"] in library.OPERATIONS:
            return library.with_pytorch(task, *inputs)
    if task["operation"] in LINALG:
        eye = functools.partial(torch.eye, device=DEVICE)
        return decomposing(task["operation"], *inputs, calls=LINALG, eye=eye)
    if task["operation"] == "upload":
        inputs = [x.cpu() for x in inputs]
    step = functools.partial(OPERATIONS[task["operation"]], *inputs, **task.get("options", {}))
    if MODE == "graphed":
        step = graphed(step)
    updated = tuple(inputs[: task.get("updates", 0)])
    return (lambda: step() or updated) if updated else step


serve(
    about={
        "device": {
            "name": torch.cuda.get_device_name() if ON_GPU else "CPU",
            "kind": "gpu" if ON_GPU else "cpu",
        },
        "versions": {"PyTorch": torch.__version__, "CUDA": torch.version.cuda},
    },
    operations=[*OPERATIONS, *fourier.OPERATIONS, *sparse.OPERATIONS],
    prepare=prepare,
    drain=torch.cuda.synchronize if ON_GPU else torch.cpu.synchronize,
    release=torch.cuda.empty_cache,
)
