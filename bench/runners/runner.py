"""What the Python runners share: inputs, checking, timing, and the protocol of ../runner-process.js."""

import functools
import json
import math
import os
import statistics
import sys
import time

import numpy as np

PERIOD = 1_048_573


@functools.cache
def cycle_of(dtype, low, high, position):
    """One period of an input, as in apps/cli/src/bench/inputs.ts."""
    words = np.arange(position * PERIOD + 1, (position + 1) * PERIOD + 1, dtype=np.uint32)
    words = (words ^ (words >> 16)) * np.uint32(0x85EBCA6B)
    words = (words ^ (words >> 13)) * np.uint32(0xC2B2AE35)
    words ^= words >> 16
    bits = 11 if dtype == "float16" else 24
    return (low + (words >> (32 - bits)) / 2**bits * (high - low)).astype(dtype)


def stored(spec, position, upload, tile):
    """An input before its view is taken, from one period on the device."""
    size = math.prod(spec["shape"])
    cycle = upload(cycle_of(spec["dtype"], spec.get("low", 0), spec["high"], position))
    return tile(cycle, (math.ceil(size / PERIOD),))[:size].reshape(spec["shape"])


def verify(results, probes):
    outputs = results if isinstance(results, tuple) else (results,)
    for probe in probes:
        output, index, value = outputs[probe["output"]], probe["index"], probe["value"]
        found = float(output[tuple(index)] if index else output)
        if not abs(found - value) <= probe["tolerance"] * probe.get("magnitude", abs(value)):
            raise ValueError(f"result {probe['output']} has {found} at {index}, not {value}")


def time_steps(step, drain, batch_seconds):
    """The median wall time of one step in microseconds, as in apps/cli/src/bench/timing.ts."""

    def time_batch(steps):
        start = time.perf_counter()
        for _ in range(steps):
            step()
        drain()
        return time.perf_counter() - start

    drain()
    steps, times = 1, []
    while len(times) < (31 if steps > 400 else 7):
        seconds = time_batch(steps)
        if seconds >= batch_seconds:
            times.append(seconds)
        else:
            steps, times = math.ceil(steps * min(10, 1.2 * batch_seconds / seconds)), []
    return 1e6 * statistics.median(times) / steps


def mean_square(x):
    return (x * x).mean()


def serve(*, about, operations, prepare, drain, release, read=lambda result: result):
    """Answers requests until stdin ends.

    `prepare(task)` gives the step to time, `read` makes its result fit to index, and `release`
    returns cached memory to the device, which other runners share.
    """
    replies = os.fdopen(3, "w")

    def answer(task):
        if task["operation"] not in operations:
            return {"skipped": True}
        step = prepare(task)
        results = getattr(step, "read", read)(step())
        verify(mean_square(results) if task["operation"] == "normal" else results, task["probes"])
        del results
        if "batchMilliseconds" not in task:
            return {}
        return {"microseconds": time_steps(step, drain, task["batchMilliseconds"] / 1000)}

    print(json.dumps(about), file=replies, flush=True)
    for line in sys.stdin:
        try:
            reply = answer(json.loads(line))
        except Exception as error:
            reply = {"error": f"{type(error).__name__}: {error}".splitlines()[0]}
        release()
        print(json.dumps(reply), file=replies, flush=True)
