"""The decompositions for PyTorch and CuPy, checked by residuals as in apps/cli/src/bench/families/linalg.ts."""

import functools


def decomposing(operation, a, b, *, calls, eye):
    """The step to time. Its `read` gives the worst relative residual of its result."""

    def size(x):
        return (x * x).sum((-2, -1)) ** 0.5

    n = a.shape[-1]
    # Both libraries have faster routines for a single matrix.
    if len(a) == 1:
        a, b = a[0], b[0]
    if operation in ("cholesky", "eigh"):
        a = a @ a.swapaxes(-1, -2) + n * eye(n)
    residual = {
        "cholesky": lambda x: size(x @ x.swapaxes(-1, -2) - a),
        "solve": lambda x: size(a @ x - b) / size(x),
        "inv": lambda x: size(a @ x - eye(n)) / size(x),
        "qr": lambda x: size(x[0] @ x[1] - a),
        "eigh": lambda x: size(x[1] * x[0][..., None, :] @ x[1].swapaxes(-1, -2) - a),
        "svd": lambda x: size(x[0] * x[1][..., None, :] @ x[2] - a),
    }[operation]
    step = functools.partial(calls[operation], *((a, b) if operation == "solve" else (a,)))
    step.read = lambda result: (residual(result) / size(a)).max()
    return step
