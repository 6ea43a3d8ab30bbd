"""nvcc on the same source, Triton, the libraries and the copy roof. PyTorch holds the memory and CuPy launches."""

import statistics
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

import cupy
import numpy as np
import peers
import torch
from arrays import CORES, Array, Tolerance
from cases import Case, peer_source
from launch import Measurement
from libraries import torch_operations
from peers import Action, Candidate
from problem import Problem, Shape
from report import LIBRARY, RESTRICT, ROOF

BLOCKS: dict[int, list[Shape]] = {
    1: [(32,), (64,), (128,), (256,), (512,), (1024,)],
    2: [(16, 16), (32, 8), (8, 32), (32, 32), (4, 32), (128, 1), (256, 1)],
    3: [(32, 4, 2), (32, 8, 1), (16, 16, 1), (8, 8, 4), (64, 2, 2), (64, 4, 1), (128, 1, 1)],
}
# The type through which each Triton kernel sees its buffers.
TRITON_TYPES = {
    "square": torch.int32,
    "bf16_mul_add": torch.bfloat16,
    "life": torch.int8,
    "black_scholes": torch.float32,
    "reduce": torch.int32,
}
LIBRARY_TYPES = {"float32": torch.float32, "uint16": torch.bfloat16}
Tensors = dict[str, Any]


def upload(problem: Problem, name: str) -> Any:
    array = problem.args[name]
    if problem.starts_as_zero(name):
        return torch.zeros(array.nbytes, dtype=torch.uint8, device="cuda")
    return torch.from_numpy(array.reshape(-1).view(np.uint8)).cuda()


def download(tensor: Any) -> Array:
    """Through pinned memory, which PyTorch uses again."""
    return np.asarray(torch.empty(tensor.shape, dtype=tensor.dtype, pin_memory=True).copy_(tensor).numpy())


def compile_set(set_name: str, restrict: bool, arch: str, folder: Path) -> str:
    source = folder / f"{set_name}-{restrict}.cu"
    source.write_text(peer_source(set_name))
    cubin, flags = str(source.with_suffix(".cubin")), ["-DNO_ALIAS"] if restrict else []
    subprocess.run(["nvcc", "-O3", f"-arch={arch}", "-cubin", *flags, str(source), "-o", cubin], check=True)
    return cubin


class CudaPeers:
    def __init__(self, sets: set[str], quick: bool, restrict: bool) -> None:
        self.quick, self.restrict, self.operations = quick, restrict, torch_operations(torch)
        torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
        torch.backends.cudnn.benchmark = True
        self.flush = torch.empty(256 << 20, dtype=torch.uint8, device="cuda")
        self.folder, pool = tempfile.TemporaryDirectory(), ThreadPoolExecutor(CORES)
        arch = "sm_{}{}".format(*torch.cuda.get_device_capability())
        cubins = {
            (name, promise): pool.submit(compile_set, name, promise, arch, Path(self.folder.name))
            for name in sets
            for promise in {False, restrict}
        }
        self.module = cache(lambda name, promise: cupy.RawModule(path=cubins[name, promise].result()))
        self.bytes_per_ms = cache(self.copy_rate)

    def __call__(self, case: Case, problem: Problem) -> dict[str, Measurement]:
        chosen: dict[str, Callable[[Case, Problem, Tensors], Measurement]] = {}
        if case.has_peer:
            chosen["nvcc"] = partial(self.nvcc, False)
        if case.has_peer and self.restrict:
            chosen[RESTRICT] = partial(self.nvcc, True)
        if case.name in TRITON_TYPES and not self.quick:
            chosen["Triton"] = self.triton
        if case.source.stem == "tensor_kernels" and not self.quick:
            chosen["Triton"] = self.triton_product
        if case.name in self.operations:
            chosen[LIBRARY] = self.library
        chosen[ROOF] = self.roof
        inputs: Tensors = {}

        def measure(peer: Callable[[Case, Problem, Tensors], Measurement]) -> Measurement:
            inputs.update({name: upload(problem, name) for name in problem.buffers() if name not in inputs})
            return peer(case, problem, inputs)

        return {name: peers.attempt(partial(measure, peer)) for name, peer in chosen.items()}

    def median_ms(self, launch: Action, runs: int, restore: Action) -> float:
        """Times as `hat bench` does: on the device, with the outputs restored and from a cold cache."""
        launch()
        events = [[torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(runs)]
        # Keeps the device busy while the host gets ahead, so that no launch waits for it.
        for _ in range(40):
            self.flush.zero_()
        for before, after in events:
            restore()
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
        launch: Callable[[Tensors, Shape], object],
        blocks: list[Shape],
        tolerance: Tolerance | None = None,
    ) -> Measurement:
        tensors = inputs | {name: inputs[name].clone() for name in problem.expected}

        def restore() -> None:
            for name in problem.expected:
                tensors[name].copy_(inputs[name])

        def output(name: str) -> Array:
            return download(tensors[name]).view(problem.expected[name].dtype)

        candidates = [
            Candidate(peers.label(block), partial(launch, tensors, block), restore, output) for block in blocks
        ]
        return peers.best(self.median_ms, problem, candidates, tolerance)

    def launch(self, restrict: bool, case: Case, problem: Problem, tensors: Tensors, block: Shape) -> None:
        kernel = self.module(case.set, restrict).get_function(case.kernel)
        pointers = {name: np.uint64(tensor.data_ptr()) for name, tensor in tensors.items()}
        kernel(peers.groups(problem.grid, block), block, tuple(problem.peer_args(pointers)))

    def nvcc(self, restrict: bool, case: Case, problem: Problem, inputs: Tensors) -> Measurement:
        blocks = [problem.local] if problem.local else BLOCKS[len(problem.grid)]
        launch = partial(self.launch, restrict, case, problem)
        return self.best(problem, inputs, launch, blocks) | {"same_source": not restrict}

    def launch_profiled(self, case: Case, problem: Problem) -> None:
        inputs = {name: upload(problem, name) for name in problem.buffers()}
        block = tuple(map(int, self.nvcc(False, case, problem, inputs)["group"].split("x")))
        with torch.cuda.profiler.profile():
            self.launch(False, case, problem, inputs, block)
            torch.cuda.synchronize()

    def triton(self, case: Case, problem: Problem, inputs: Tensors) -> Measurement:
        import triton_kernels

        def launch(tensors: Tensors, block: Shape) -> None:
            typed = {name: tensor.view(TRITON_TYPES[case.name]) for name, tensor in tensors.items()}
            args = [arg.item() if isinstance(arg, np.generic) else arg for arg in problem.peer_args(typed)]
            getattr(triton_kernels, case.kernel)[peers.groups(problem.grid, block)](*args, B=block[0])

        # Triton fuses the bf16 multiply and add, which changes the last bit.
        tolerance = Tolerance(absolute=1) if case.name == "bf16_mul_add" else None
        # Its `reduce` has no mask, so the block must divide the launch.
        blocks: list[Shape] = [(n,) for n in (512, 1024, 2048, 4096) if not problem.local or problem.grid[0] % n == 0]
        return self.best(problem, inputs, launch, blocks, tolerance)

    def triton_product(self, case: Case, problem: Problem, inputs: Tensors) -> Measurement:
        import triton_kernels

        n, layout = problem.grid[0], case.kernel[-2:]

        def launch(tensors: Tensors, block: Shape) -> None:
            a, b = (tensors[name].view(torch.bfloat16) for name in "ab")
            shape = {"A_T": layout[0] == "t", "B_T": layout[1] == "t", "X": block[0], "Y": block[1]}
            kernel = triton_kernels.product[peers.groups(problem.grid, block)]
            kernel(a, b, tensors["c"].view(torch.float32), n, **shape, num_warps=8, num_stages=3)

        return self.best(problem, inputs, launch, [(256, 128)])

    def library(self, case: Case, problem: Problem, inputs: Tensors) -> Measurement:
        def typed(name: str, array: Array) -> Any:
            return inputs[name].view(LIBRARY_TYPES[array.dtype.name]).view(array.shape)

        operation = self.operations[case.name]
        return peers.library(self.median_ms, problem, operation, typed, lambda result: download(result.float()))

    def copy_rate(self) -> float:
        source, destination = (torch.zeros(128 << 20, dtype=torch.int32, device="cuda") for _ in range(2))
        return (1 << 30) / self.median_ms(lambda: destination.copy_(source), peers.RUNS, lambda: None)

    def roof(self, case: Case, problem: Problem, inputs: Tensors) -> Measurement:
        """The time in which a device-to-device copy moves as many bytes as the kernel must."""
        return {"median_ms": problem.moved_bytes() / self.bytes_per_ms()}
