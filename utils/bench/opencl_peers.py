"""The same source on every OpenCL CPU runtime that the ICD loader lists, and NumPy's BLAS."""

import statistics
import time
import warnings
from collections.abc import Iterator
from functools import cache, partial

import numpy as np
import peers
import pyopencl as cl
from arrays import Array, from_bf16
from cases import Case, peer_source
from launch import Measurement
from libraries import PRODUCTS
from peers import Action, Candidate
from problem import Problem, Shape
from report import LIBRARY, RESTRICT

# None leaves the choice to the runtime.
GROUPS: dict[int, list[Shape | None]] = {
    1: [None, (32,), (256,), (4096,)],
    2: [None, (16, 16), (32, 8), (256, 1)],
    3: [None, (16, 16, 1), (64, 4, 1)],
}
SHORT_NAMES = {"Portable Computing Language": "PoCL", "Intel(R) OpenCL": "Intel"}


def median_ms(launch: Action, runs: int, restore: Action) -> float:
    times = []
    for _ in range(1 + runs):
        restore()
        start = time.perf_counter()
        launch()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[1:])


class Runtime:
    def __init__(self, name: str, platform: cl.Platform) -> None:
        self.name, self.context = name, cl.Context(platform.get_devices(cl.device_type.CPU))
        self.queue, self.program = cl.CommandQueue(self.context), cache(self.build)

    def build(self, set_name: str, restrict: bool) -> cl.Program:
        return cl.Program(self.context, peer_source(set_name)).build(["-DNO_ALIAS"] if restrict else [])

    def candidates(self, case: Case, problem: Problem, restrict: bool) -> Iterator[Candidate]:
        hosts = {name: np.ascontiguousarray(array) for name, array in problem.buffers().items()}
        buffers = {name: cl.Buffer(self.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=hosts[name]) for name in hosts}
        kernel = cl.Kernel(self.program(case.set, restrict), case.kernel)
        kernel.set_args(*problem.peer_args(buffers))

        def launch(group: Shape | None) -> None:
            sides = group or (1,) * len(problem.grid)
            grid = tuple(n * side for n, side in zip(peers.groups(problem.grid, sides), sides, strict=True))
            cl.enqueue_nd_range_kernel(self.queue, kernel, grid, group).wait()

        def restore() -> None:
            for name in problem.expected:
                cl.enqueue_copy(self.queue, buffers[name], hosts[name])

        def download(name: str) -> Array:
            result = np.empty(hosts[name].shape, hosts[name].dtype)
            cl.enqueue_copy(self.queue, result, buffers[name])
            return result

        for group in [problem.local] if problem.local else GROUPS[len(problem.grid)]:
            yield Candidate(f"{self.name} {peers.label(group)}", partial(launch, group), restore, download)


class OpenClPeers:
    def __init__(self, quick: bool, restrict: bool) -> None:
        warnings.simplefilter("ignore", cl.CompilerWarning)
        platforms = {
            SHORT_NAMES.get(platform.name, platform.name): platform
            for platform in cl.get_platforms()
            if any(device.type & cl.device_type.CPU for device in platform.get_devices())
        }
        if quick and "Intel" in platforms:
            platforms = {"Intel": platforms["Intel"]}
        self.runtimes = [Runtime(name, platform) for name, platform in sorted(platforms.items())]
        self.restrict = restrict

    def __call__(self, case: Case, problem: Problem) -> dict[str, Measurement]:
        chosen = {}
        if case.counts:
            chosen["OpenCL"] = partial(self.fastest, False)
        if case.counts and self.restrict:
            chosen[RESTRICT] = partial(self.fastest, True)
        results = {name: peers.attempt(partial(peer, case, problem)) for name, peer in chosen.items()}
        return results | ({LIBRARY: peers.attempt(partial(blas, case, problem))} if case.name in PRODUCTS else {})

    def fastest(self, restrict: bool, case: Case, problem: Problem) -> Measurement:
        candidates = [each for runtime in self.runtimes for each in runtime.candidates(case, problem, restrict)]
        return peers.best(median_ms, problem, candidates) | {"same_source": not restrict}


def blas(case: Case, problem: Problem) -> Measurement:
    def widened(_: str, array: Array) -> Array:
        return from_bf16(array) if array.dtype == np.uint16 else array

    return peers.library(median_ms, problem, PRODUCTS[case.name], widened, np.asarray)
