"""The Fourier transforms for PyTorch and CuPy, as in apps/cli/src/bench/families/fft.ts."""

import functools

OPERATIONS = ("fft", "fft2", "fftn", "rfft")


def transforming(module, task, re, im=None):
    """The step to time. Both libraries keep their cuFFT plans from call to call."""
    step = functools.partial(getattr(module, task["operation"]), re if im is None else re + 1j * im)
    step.read = lambda result: (result.real, result.imag)
    return step


def with_pytorch(task, *inputs):
    import torch

    return transforming(torch.fft, task, *inputs)


def with_cupy(task, *inputs):
    import cupy

    return transforming(cupy.fft, task, *inputs)
