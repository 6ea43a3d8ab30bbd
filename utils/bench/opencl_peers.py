"""The same source on every OpenCL CPU runtime that the ICD loader lists."""

import statistics
import time
from functools import partial

import numpy as np
import pyopencl as cl
from arrays import Array
from cases import Case, Problem, Shape, peer_source
from harness import attempt
from launch import Measurement

# None leaves the choice to the runtime.
GROUPS: dict[int, list[Shape | None]] = {
    1: [None, (256,), (4096,)],
    2: [None, (16, 16), (256, 1)],
    3: [None, (64, 4, 1), (256, 1, 1)],
}
SHORT_NAMES = {"Portable Computing Language": "PoCL", "Intel(R) OpenCL": "Intel"}


class Runtime:
    def __init__(self, platform: cl.Platform) -> None:
        self.version = platform.version
        self.context = cl.Context(platform.get_devices(cl.device_type.CPU))
        self.queue = cl.CommandQueue(self.context)
        self.program = cl.Program(self.context, peer_source()).build()

    def measure(self, case: Case, problem: Problem) -> Measurement:
        """Times the fastest group size, then verifies one launch of it on fresh buffers."""
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        hosts = {name: np.ascontiguousarray(array) for name, array in problem.buffers().items()}
        buffers = {name: cl.Buffer(self.context, flags, hostbuf=array) for name, array in hosts.items()}
        kernel = cl.Kernel(self.program, case.kernel)
        kernel.set_args(*problem.peer_args(buffers))

        def launch(group: Shape | None) -> float:
            sides = group or (1,) * len(problem.grid)
            grid = tuple(-(-size // side) * side for size, side in zip(problem.grid, sides, strict=True))
            start = time.perf_counter()
            cl.enqueue_nd_range_kernel(self.queue, kernel, grid, group).wait()
            return 1e3 * (time.perf_counter() - start)

        def download(name: str) -> Array:
            result = np.empty_like(problem.expected[name])
            cl.enqueue_copy(self.queue, result, buffers[name])
            return result

        # Padding the launch is safe only for a kernel with a guard, which the one of the `sizes` set lacks.
        groups = [problem.local] if problem.local or case.set == "sizes" else GROUPS[len(problem.grid)]
        group = min(groups, key=lambda group: min(launch(group) for _ in range(3)))
        ms = statistics.median(launch(group) for _ in range(7))
        for name in problem.expected:
            cl.enqueue_copy(self.queue, buffers[name], hosts[name])
        launch(group)
        result: Measurement = {"median_ms": ms, "group": group, "version": self.version, "same_source": True}
        error = problem.verify(download)
        return result | {"error": error} if error else result


class OpenClPeers:
    def __init__(self, quick: bool) -> None:
        platforms = {
            SHORT_NAMES.get(platform.name, platform.name): platform
            for platform in cl.get_platforms()
            if any(device.type & cl.device_type.CPU for device in platform.get_devices())
        }
        if quick and "Intel" in platforms:
            platforms = {"Intel": platforms["Intel"]}
        self.runtimes = {name: Runtime(platform) for name, platform in sorted(platforms.items())}

    def __call__(self, case: Case, problem: Problem) -> dict[str, Measurement]:
        return {name: attempt(partial(runtime.measure, case, problem)) for name, runtime in self.runtimes.items()}
