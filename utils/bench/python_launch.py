"""The time of one small launch from Python, beside Triton's on a GPU. It needs the wheel, NumPy and PyTorch."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import hat
import numpy as np
import torch

SIZE, CALLS, ROUNDS = 256, 2000, 15
SOURCE = """
compute void scale(device float[] to, device float[] source, float factor) { to[gix()] = source[gix()] * factor; }
"""


def report(name: str, launch: Callable[[], Any], wait: Callable[[], None] = lambda: None) -> None:
    def once() -> float:
        start = time.perf_counter()
        for _ in range(CALLS):
            launch()
        wait()
        return (time.perf_counter() - start) / CALLS * 1e6

    once()
    times = [once() for _ in range(ROUNDS)]
    print(f"| {name} | {statistics.median(times):.2f} | {max(times):.2f} |")


def of_hat(to: Any, source: Any) -> Callable[[], Any]:
    kernels = hat.compile(SOURCE)
    return lambda: kernels.scale(to, source, 2.0, global_size=SIZE)


def main() -> None:
    print("| Launch | Median, µs | Worst round |\n|---|---|---|")
    report("CPU, NumPy", of_hat(*np.ones((2, SIZE), np.float32)))
    report("CPU, PyTorch", of_hat(*torch.ones(2, SIZE)))
    if torch.cuda.is_available():
        import cupy
        from triton_kernels import scale

        report("GPU, PyTorch", of_hat(*torch.ones(2, SIZE, device="cuda")), torch.cuda.synchronize)
        report("GPU, CuPy", of_hat(*cupy.ones((2, SIZE), np.float32)), torch.cuda.synchronize)
        to, source = torch.ones(2, SIZE, device="cuda")
        report("GPU, Triton", lambda: scale[(1,)](to, source, 2.0, SIZE), torch.cuda.synchronize)


if __name__ == "__main__":
    main()
