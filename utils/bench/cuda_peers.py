"""nvcc on the same source, Triton, cuBLAS and the copy roof. PyTorch holds the memory and CuPy launches."""

import statistics
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cupy
import numpy as np
import torch
from arrays import Array, Tolerance
from cases import Case, Problem, Shape, peer_source
from harness import attempt
from launch import Measurement

BLOCKS: dict[int, list[Shape]] = {
    1: [(64,), (128,), (256,), (512,), (1024,)],
    2: [(16, 16), (32, 8), (8, 32), (128, 1), (256, 1)],
    3: [(32, 4, 2), (32, 8, 1), (128, 1, 1), (64, 2, 2)],
}
# The type through which each Triton kernel sees its buffers.
TRITON_TYPES = {
    "square": torch.int32,
    "bf16_mul_add": torch.bfloat16,
    "life": torch.int8,
    "black_scholes": torch.float32,
    "reduce": torch.int32,
}
Tensors = dict[str, Any]


def upload(problem: Problem, name: str) -> Any:
    array = problem.args[name]
    if problem.starts_as_zero(name):
        return torch.zeros(array.nbytes, dtype=torch.uint8, device="cuda")
    return torch.from_numpy(array.reshape(-1).view(np.uint8)).cuda()


class CudaPeers:
    def __init__(self, quick: bool) -> None:
        self.quick = quick
        torch.backends.cuda.matmul.allow_tf32 = False
        self.flush = torch.empty(256 << 20, dtype=torch.uint8, device="cuda")
        self.folder = tempfile.TemporaryDirectory()
        source, self.cubin = Path(self.folder.name, "kernels.cu"), str(Path(self.folder.name, "kernels.cubin"))
        source.write_text(peer_source())
        arch = "-arch=sm_{}{}".format(*torch.cuda.get_device_capability())
        self.compiler = subprocess.Popen(["nvcc", "-O3", arch, "-cubin", source, "-o", self.cubin])
        self.module: Any = None

    def __call__(self, case: Case, problem: Problem) -> dict[str, Measurement]:
        peers: dict[str, Callable[[Case, Problem, Tensors], Measurement]] = {}
        if case.set != "sizes":
            peers["nvcc"] = self.nvcc
        if case.name in TRITON_TYPES and not self.quick:
            peers["Triton"] = self.triton
        if case.kernel.startswith("matmul"):
            peers["cuBLAS"] = self.cublas
        if case.name in ("square", "bf16_mul_add"):
            peers["copy roof"] = self.roof
        inputs: Tensors = {}

        def measure(peer: Callable[[Case, Problem, Tensors], Measurement]) -> Measurement:
            inputs.update({name: upload(problem, name) for name in problem.buffers() if name not in inputs})
            return peer(case, problem, inputs)

        return {name: attempt(partial(measure, peer)) for name, peer in peers.items()}

    def median_ms(self, launch: Callable[[], object], runs: int) -> float:
        """Times as `hat bench` does: on the device, from a cold cache."""
        launch()
        events = [[torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(runs)]
        # Keeps the device busy while the host gets ahead, so that no launch waits for it.
        for _ in range(20):
            self.flush.zero_()
        for before, after in events:
            self.flush.zero_()
            before.record()
            launch()
            after.record()
        torch.cuda.synchronize()
        return float(statistics.median(before.elapsed_time(after) for before, after in events))

    def best(
        self,
        problem: Problem,
        inputs: Tensors,
        launch: Callable[[Tensors, Any], object],
        choices: list[Any],
        tolerance: Tolerance | None = None,
    ) -> Measurement:
        """Times the fastest choice, then verifies one launch of it on fresh buffers."""
        tensors = inputs | {name: inputs[name].clone() for name in problem.expected}
        choice = min(choices, key=lambda choice: self.median_ms(partial(launch, tensors, choice), 3))
        result: Measurement = {"median_ms": self.median_ms(partial(launch, tensors, choice), 11), "block": choice}
        for name in problem.expected:
            tensors[name].copy_(inputs[name])
        launch(tensors, choice)
        torch.cuda.synchronize()

        def download(name: str) -> Array:
            return np.asarray(tensors[name].cpu().numpy()).view(problem.expected[name].dtype)

        error = problem.verify(download, tolerance)
        return result | {"error": error} if error else result

    def nvcc(self, case: Case, problem: Problem, inputs: Tensors) -> Measurement:
        if self.compiler.wait() != 0:
            raise RuntimeError("nvcc failed")
        if self.module is None:
            self.module = cupy.RawModule(path=self.cubin)
        kernel = self.module.get_function(case.kernel)

        def launch(tensors: Tensors, block: Shape) -> None:
            grid = tuple(-(-size // side) for size, side in zip(problem.grid, block, strict=True))
            pointers = {name: np.uint64(tensor.data_ptr()) for name, tensor in tensors.items()}
            kernel(grid, block, tuple(problem.peer_args(pointers)))

        blocks = [problem.local] if problem.local else BLOCKS[len(problem.grid)]
        return self.best(problem, inputs, launch, blocks) | {"same_source": True}

    def triton(self, case: Case, problem: Problem, inputs: Tensors) -> Measurement:
        import triton_kernels

        def launch(tensors: Tensors, block: int) -> None:
            typed = {name: tensor.view(TRITON_TYPES[case.name]) for name, tensor in tensors.items()}
            args = [arg.item() if isinstance(arg, np.generic) else arg for arg in problem.peer_args(typed)]
            getattr(triton_kernels, case.kernel)[(-(-problem.grid[0] // block),)](*args, B=block)

        # Triton fuses the bf16 multiply and add, which changes the last bit.
        tolerance = Tolerance(absolute=1) if case.name == "bf16_mul_add" else None
        return self.best(problem, inputs, launch, [512, 1024, 2048, 4096], tolerance)

    def cublas(self, case: Case, problem: Problem, inputs: Tensors) -> Measurement:
        def launch(tensors: Tensors, _: None) -> None:
            a, b, c = (tensors[name].view(torch.float32).view(*problem.grid) for name in "abc")
            torch.mm(a, b.T if case.name == "matmul_transposed" else b, out=c)

        return self.best(problem, inputs, launch, [None])

    def roof(self, case: Case, problem: Problem, inputs: Tensors) -> Measurement:
        """The time in which a device-to-device copy moves as many bytes as the kernel does."""
        moved = sum(array.nbytes for array in problem.buffers().values())
        moved += sum(array.nbytes for name, array in problem.expected.items() if not problem.starts_as_zero(name))
        source = torch.cat(list(inputs.values()))[: moved // 2].view(torch.int32)
        destination = torch.empty_like(source)
        ms = self.median_ms(lambda: destination.copy_(source), 11)
        return {"median_ms": ms, "bytes_per_second": moved / ms * 1e3}
