"""JAX, under jax.jit: `with_jax.py gpu|cpu`."""

import functools
import os
import sys

# Other runners share the card.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
os.environ["NVIDIA_TF32_OVERRIDE"] = "0"

import jax
import jax.numpy as jnp
import jax.scipy.special
import numpy as np

from programs import programs_in
from runner import serve, stored

KIND = sys.argv[1]
DEVICE = jax.devices(KIND)[0]

jax.config.update("jax_default_matmul_precision", "highest")

PROGRAMS = programs_in(
    jnp,
    erf=jax.scipy.special.erf,
    softmax=jax.nn.softmax,
    logsumexp=jax.nn.logsumexp,
    take_along_axis=jnp.take_along_axis,
    arange=jnp.arange,
    grad=jax.grad,
)

OPERATIONS = {
    **PROGRAMS,
    "bincount": lambda a, bins: jnp.bincount(a, length=bins),
    "histogram": lambda a, weights=None, *, bins: jnp.histogram(a, bins, (0, 1), weights),
    "topk": lambda a, k: tuple(jax.lax.top_k(a, k)),
    "median": lambda a: jnp.median(a, -1),
    "unique": jnp.unique,
}

latest = None


@functools.cache
def jitted(operation, updates, **options):
    """JAX updates an input in place when it is donated. It compiles no shape that depends on data."""
    call = functools.partial(OPERATIONS[operation], **options)
    return call if operation == "unique" else jax.jit(call, donate_argnums=tuple(range(updates)))


def prepare(task):
    inputs = [
        jax.device_put(stored(spec, position, np.asarray, np.tile), DEVICE)
        for position, spec in enumerate(task["inputs"])
    ]
    updates = task.get("updates", 0)
    program = jitted(task["operation"], updates, **task.get("options", {}))

    def step():
        global latest
        latest = program(*inputs)
        if updates:
            inputs[:updates] = latest
        return latest

    return step


def release():
    global latest
    latest = None


serve(
    about={
        "device": {"name": DEVICE.device_kind, "kind": KIND},
        "versions": {"JAX": jax.__version__},
    },
    operations=OPERATIONS,
    prepare=prepare,
    # Calls run in order, so the last one finishes last.
    drain=lambda: jax.block_until_ready(latest),
    release=release,
)
