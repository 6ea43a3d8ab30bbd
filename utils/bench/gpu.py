#!/usr/bin/env python3
"""Times hat against nvcc, Triton and the libraries on an NVIDIA GPU, and verifies every output."""

import argparse
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import report
from arrays import CORES
from cases import Case
from harness import Session
from options import FAST_FLAGS, parse, parser
from peers import RUNS, Peers
from report import LIBRARY, ROOF, Results, add_measure, hat_ms, peer_ms, percent, ratio

LIBRARY_SHARES = {"gemm": ("cuBLAS f32", "70%"), "layernorm": ("PyTorch", "55%"), "softmax_llmc": ("PyTorch", "45%")}


def start_peers(options: argparse.Namespace) -> Peers:
    from cuda_peers import CudaPeers

    return CudaPeers({case.set for case in options.cases if case.has_peer}, options.quick, options.restrict)


def source_to_ptx(options: argparse.Namespace) -> dict[str, float]:
    """The time of the whole process, in ms."""

    def compile_ms(case: Case) -> float | None:
        command = [options.hat, "compile", str(case.source), "--entry", case.kernel, "--emit=asm", "--arch=sm_90"]
        start = time.perf_counter()
        failed = subprocess.run(command + FAST_FLAGS + case.flags + options.hat_flags, capture_output=True).returncode
        return None if failed else 1e3 * (time.perf_counter() - start)

    with ThreadPoolExecutor(max(1, CORES // 4)) as pool:
        found = zip(options.cases, pool.map(compile_ms, options.cases), strict=True)
        return {case.name: ms for case, ms in found if ms}


def matmul_rate(results: Results, name: str) -> float | None:
    """In TFLOP/s."""
    ms = hat_ms(results, name)
    return float(2 * results["cases"][name]["grid"][0] ** 3 / ms / 1e9) if ms else None


def add_measures(results: Results) -> None:
    report.add_comparisons(results, LIBRARY_SHARES)
    for name in ("square", "bf16_mul_add"):
        share = ratio(peer_ms(results, name, ROOF), hat_ms(results, name))
        add_measure(results, f"{name}: share of the copy roof", percent(share), "at least 95%")
    for name in ("matmul_naive", "matmul_4000", "matmul_4097"):
        if rate := matmul_rate(results, name):
            label, first = f"matmul_naive at {results['cases'][name]['grid'][0]}", name == "matmul_naive"
            of_cublas = percent(ratio(peer_ms(results, name, LIBRARY), hat_ms(results, name)))
            value = f"{rate:.1f} TFLOP/s" + (f", {of_cublas} of cuBLAS f32" if of_cublas else "")
            if not first and (kept := percent(ratio(rate, matmul_rate(results, "matmul_naive")))):
                value += f", {kept} of the first rate"
            add_measure(results, label, value, "at least 60% of cuBLAS" if first else "at least 80% of the first rate")
    for layout in ("nn", "nt", "tn", "tt"):
        share = ratio(peer_ms(results, f"bf16_{layout}", LIBRARY), hat_ms(results, f"bf16_{layout}"))
        add_measure(results, f"bf16_{layout}: share of cuBLAS", percent(share), "at least 60%")
    for name, target in (("bf16_4000", "75%"), ("bf16_4097", "50%")):
        share = ratio(matmul_rate(results, name), matmul_rate(results, "bf16_nn"))
        add_measure(results, f"{name}: share of the rate of bf16_nn", percent(share), f"at least {target}")
    report.add_slowest(results, "Source to PTX", results["source_to_ptx_ms"], "under 200 ms; under 1 s")
    report.add_compile_times(results, "Source to loaded code, with the driver's compiler")


def main() -> int:
    arguments = parser(__doc__, jobs=min(16, CORES), limit=40)
    arguments.add_argument("--target", default="cuda", help="another target for hat; use it with --no-peers")
    options = parse(arguments, on_gpu=True)
    session = Session(options, options.target, RUNS, on_gpu=True)
    session.run(lambda: start_peers(options))
    session.results["source_to_ptx_ms"] = source_to_ptx(options)
    add_measures(session.results)
    return session.finish()


if __name__ == "__main__":
    sys.exit(main())
