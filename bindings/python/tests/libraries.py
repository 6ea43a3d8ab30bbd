"""Each library's arrays on each device, made from NumPy's and read back."""

import ctypes
import os
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import ml_dtypes
import numpy as np
import pytest


class Library(NamedTuple):
    put: Callable
    get: Callable
    is_gpu: bool = False


@cache
def has_cuda():
    try:
        return ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        return False


needs_cuda = pytest.mark.skipif(not has_cuda(), reason="there is no NVIDIA GPU")
needs_emulator = pytest.mark.skipif("HAT_EMULATOR_ARCH" not in os.environ, reason="the AMD emulator is not loaded")


def of_torch(device):
    import torch

    def put(array):
        if array.dtype == ml_dtypes.bfloat16:
            return put(array.view(np.int16)).view(torch.bfloat16)
        return torch.tensor(array, device=device)

    def get(tensor):
        if tensor.dtype == torch.bfloat16:
            return get(tensor.view(torch.int16)).view(ml_dtypes.bfloat16)
        return tensor.cpu().numpy()

    return Library(put, get, device != "cpu")


def of_cupy():
    import cupy

    return Library(cupy.asarray, cupy.asnumpy, True)


class Emulated:
    """An array on the emulated AMD GPU, as a library that we do not know would offer it: by DLPack alone."""

    ROCM, TO_DEVICE, TO_HOST = 10, 1, 2

    def __init__(self, like, address=None, device=0):
        self.hip, self.like, self.device = ctypes.CDLL("libamdhip64.so"), np.ascontiguousarray(like), device
        self.address = ctypes.c_void_p(address)
        if address is None:
            assert self.hip.hipMalloc(ctypes.byref(self.address), ctypes.c_size_t(max(like.nbytes, 1))) == 0
            self.copy(self.address, self.like.ctypes, self.TO_DEVICE)

    def copy(self, to, source, kind):
        assert self.hip.hipMemcpy(to, source, ctypes.c_size_t(self.like.nbytes), kind) == 0

    def get(self):
        found = np.empty_like(self.like)
        self.copy(found.ctypes, self.address, self.TO_HOST)
        return found

    def __getitem__(self, part):
        offset = self.like[part].ctypes.data - self.like.ctypes.data
        return Emulated(self.like[part], self.address.value + offset, self.device)

    def __dlpack__(self):
        capsule = self.like.__dlpack__()
        pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        tensor = pointer_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        ctypes.c_void_p.from_address(tensor).value = self.address.value
        (ctypes.c_int32 * 2).from_address(tensor + 8)[:] = self.ROCM, self.device
        return capsule


MAKERS = {
    "numpy": lambda: Library(np.array, np.array),
    "torch": lambda: of_torch("cpu"),
    "emulated": lambda: Library(Emulated, Emulated.get, True),
    "torch-cuda": lambda: of_torch("cuda"),
    "cupy": of_cupy,
}
MARKS = {"emulated": needs_emulator, "torch-cuda": needs_cuda, "cupy": needs_cuda}


def in_libraries(*names):
    """Runs a test with each of these, or with all, as its `library`."""
    params = [pytest.param(name, marks=MARKS.get(name, ())) for name in names or MAKERS]
    return pytest.mark.parametrize("library", params, indirect=True)
