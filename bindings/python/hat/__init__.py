"""Compute kernels on the arrays of NumPy, PyTorch, CuPy and JAX, with the same bits on CPUs and GPUs."""

import os

from . import _native
from ._errors import CheckError, CompileError, Error, Fault
from ._kernels import Kernel, Kernels, Options, Timing, compile, load

__all__ = [
    "CheckError",
    "CompileError",
    "Error",
    "Fault",
    "Kernel",
    "Kernels",
    "Options",
    "Timing",
    "compile",
    "load",
    "synchronize",
]


def synchronize() -> None:
    """Waits for each GPU that a kernel has run on, and raises the fault of any launch there."""
    _native.synchronize()


os.register_at_fork(before=_native.before_fork, after_in_parent=_native.after_fork, after_in_child=_native.after_fork)
