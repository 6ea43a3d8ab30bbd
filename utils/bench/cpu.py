#!/usr/bin/env python3
"""Times hat against Intel's OpenCL runtime and PoCL on the CPU, and verifies every output."""

import argparse
import json
import platform
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import report
from arrays import CORES, Array
from cases import HERE, Case
from harness import Session
from launch import Measurement
from options import FAST_FLAGS, Column, parse, parser
from peers import Peers
from problem import Problem
from report import Results, add_measure, hat_ms, peer_ms, percent, ratio

SCALING_CORES = min(CORES, 16)
# Enough launches that a moment in which another process has a core does not reach the median.
RUNS = 21
# A child inherits its parent's peak memory, so a small process starts the one that is measured.
PEAK_KIB = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def memory_pass(array: Array) -> Measurement:
    """Reads and writes every element once, with one thread per core."""
    parts, times = np.array_split(array.copy(), CORES), []
    with ThreadPoolExecutor(CORES) as pool:
        for _ in range(11):
            start = time.perf_counter()
            list(pool.map(lambda part: np.add(part, 1, out=part), parts))
            times.append(1e3 * (time.perf_counter() - start))
    return {"median_ms": statistics.median(times)}


def start_peers(options: argparse.Namespace) -> Peers:
    from opencl_peers import OpenClPeers

    opencl = OpenClPeers(options.quick, options.restrict)

    def peers(case: Case, problem: Problem) -> dict[str, Measurement]:
        roof = {"memory pass": memory_pass(problem.args["a"])} if case.name == "square" else {}
        return opencl(case, problem) | roof

    return peers


def output_of(command: list[str], source: str = "") -> str:
    return subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout


def megabytes_beyond_buffers(hat: str, length: int) -> float:
    command = [hat, "run", str(HERE / "kernels.wsl"), "--entry", "square", "--target", "cpu", f"--arg=a=iota:{length}"]
    return (1024 * int(output_of([sys.executable, "-S", "-c", PEAK_KIB, *command, *FAST_FLAGS])) - 4 * length) / 1e6


def compile_ms_of_length(hat: str, steps: int) -> float:
    """For a kernel that repeats a load, some arithmetic and a branch."""
    body = "".join(f"x = x * {k}.5 + a[i + {k}]; if (x > {k + 9}.0) x -= a[i];\n" for k in range(steps))
    source = f"compute void k(device float[] b, device float[] a) {{ uint i = gix(); float x;\n{body}b[i] = x; }}"
    command = [hat, "bench", "-", "--json", "--runs", "1", "--target", "cpu", *FAST_FLAGS]
    command += ["--arg=b=zeros:4096", f"--arg=a=random:{4096 + steps}"]
    return float(json.loads(output_of(command, source))["compile_ms"])


def add_measures(results: Results) -> None:
    report.add_comparisons(results, {"gemm": ("OpenBLAS", "70%")})
    share = ratio(peer_ms(results, "square", "memory pass"), hat_ms(results, "square"))
    add_measure(results, "square: share of a threaded in-place memory pass", percent(share), "at least 90%")
    if gain := ratio(hat_ms(results, "mandel", "one core"), hat_ms(results, "mandel", "many cores")):
        name = f"mandel on {SCALING_CORES} cores against one"
        add_measure(results, name, f"{gain:.2f}x", f"at least {0.85 * SCALING_CORES:.2f}x")
    report.add_compile_times(results, "Source to first launch", "under 500 ms")


def add_growth(results: Results, hat: str) -> None:
    try:
        short, long = (compile_ms_of_length(hat, steps) for steps in (20, 200))
        value = f"{long / short:.1f}x ({short:.0f} ms, {long:.0f} ms)"
        add_measure(results, "Compile time of a kernel ten times as long", value, "at most 15x")
        if "grid" in results["cases"].get("square", {}):
            length = results["cases"]["square"]["grid"][0]
            value = "; ".join(f"{megabytes_beyond_buffers(hat, times * length):.0f} MB" for times in (1, 10))
            add_measure(results, "Memory beyond the buffers: square; at ten times the size", value, "at most 200 MB")
    except subprocess.CalledProcessError as error:
        results["errors"].append(f"compile time and memory: {' '.join(error.stderr.split())[:300]}")


def main() -> int:
    options = parse(parser(__doc__, jobs=1, limit=300), on_gpu=False)
    session = Session(options, "cpu", RUNS, on_gpu=False)
    # Runs that choose their modes or only check results leave out the side measures.
    thorough = not (options.quick or options.modes or options.small)
    if thorough:
        fast = FAST_FLAGS + options.hat_flags
        if platform.machine() == "x86_64":
            session.columns.append(Column("AVX2", options.hat, [*fast, "--arch", "x86-64-v3"]))
        for title, threads in (("one core", 1), ("many cores", SCALING_CORES)):
            session.columns.append(Column(title, options.hat, [*fast, f"--threads={threads}"], ["mandel"]))
    session.run(lambda: start_peers(options))
    add_measures(session.results)
    if thorough and not options.only:
        add_growth(session.results, options.hat)
    return session.finish()


if __name__ == "__main__":
    sys.exit(main())
