#!/usr/bin/env python3
"""Reads the GPU's counters with Nsight Compute: to check `hat profile` against them, or to see what limits a case."""

import argparse
import csv
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

from cases import CASES, HERE, Case
from launch import Staged
from options import MODES, NAMES, names_among
from problem import Sizes
from report import DEFAULT, FAST

Counters = dict[str, float]
MODELLED = "mandel,transpose_naive,transpose_tiled,scan,spmv,matmul_tiled"
# The interpreter is slow, so the launches are this much smaller than a CPU's.
MODEL_SCALE = 1 / 256
# Each count of `hat profile`, and the counters whose sum it stands for.
COUNTS = {
    "operations": ["smsp__inst_executed.sum"],
    "requests": [f"l1tex__t_requests_pipe_lsu_mem_global_op_{op}.sum" for op in ("ld", "st", "atom", "red")],
    "sectors": [f"l1tex__t_sectors_pipe_lsu_mem_global_op_{op}.sum" for op in ("ld", "st", "atom", "red")],
    "threadgroup_requests": [f"smsp__inst_executed_op_shared_{op}.sum" for op in ("ld", "st", "atom")],
    "bank_conflicts": ["l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"],
    "active_lanes": ["smsp__thread_inst_executed_per_inst_executed.ratio"],
}
SECTIONS = ["SpeedOfLight", "ComputeWorkloadAnalysis", "WarpStateStats", "InstructionStats", "Occupancy"]
SHARES = {
    "Occupancy": "sm__warps_active.avg.pct_of_peak_sustained_active",
    "L1": "l1tex__throughput.avg.pct_of_peak_sustained_active",
    "L2": "lts__throughput.avg.pct_of_peak_sustained_elapsed",
    "DRAM": "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed",
}


def counters(choice: list[str], command: list[str]) -> list[Counters]:
    """Those of each kernel that a command launches. The card's clocks are left alone."""
    words = ["ncu", "--clock-control", "none", "--csv", "--page", "raw", "--print-units", "base", *choice, *command]
    lines = subprocess.run(words, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    _, *rows = csv.DictReader(line for line in lines if line.startswith('"'))
    return [
        {name: float(text.replace(",", "")) for name, text in row.items() if re.fullmatch(r"\d[\d,]*\.?\d*", text)}
        for row in rows
    ]


def launch_words(case: Case, sizes: Sizes, folder: Path) -> list[str]:
    staged = Staged(case, case.problem(sizes), folder / case.name)
    staged.write()
    words = [str(case.source), "--target", "cuda", "--entry", case.kernel]
    words += ["--global", ",".join(map(str, staged.problem.grid))]
    return words + [f"--arg={name}={staged.argument(name)}" for name in staged.problem.args]


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def model_row(hat: str, case: Case, folder: Path) -> str:
    words = launch_words(case, Sizes(False, MODEL_SCALE, False), folder)
    total = json.loads(subprocess.check_output([hat, "profile", "--json", *words]))["total"]
    [found] = counters(["--metrics", ",".join(sum(COUNTS.values(), []))], [hat, "run", *words])
    pairs = [(total[key], sum(found[name] for name in names)) for key, names in COUNTS.items()]
    return row(case.name, *(" / ".join(f"{round(count, 1):,.10g}" for count in pair) for pair in pairs))


def limits_row(case: Case, column: str, found: Counters) -> str:
    def largest(pattern: str, count: int) -> str:
        named = [(value, match[1]) for name, value in found.items() if (match := re.fullmatch(pattern, name))]
        # A pipe has two counters, of which the larger stays.
        ranked = sorted({name: value for value, name in sorted(named)}.items(), key=lambda pair: -pair[1])
        return ", ".join(f"{name} {value:.3g}" for name, value in ranked[:count])

    amounts = [f"{found['gpu__time_duration.sum'] / 1e6:.3f}", f"{found['smsp__inst_executed.sum'] / 1e6:.1f}"]
    pipes = largest(r"sm__(?:inst_executed_)?pipe_(\w+?)(?:_cycles_active)?\.avg\.pct_of_peak_sustained_active", 3)
    stalls = largest(r"smsp__average_warps_issue_stalled_(\w+)_per_issue_active\.ratio", 3)
    return row(case.name, column, *amounts, *(f"{found[name]:.0f}" for name in SHARES.values()), pipes, stalls)


def launch_peers(cases: list[Case]) -> None:
    """Launches nvcc's code for each case once with the profiler on, at its best block size."""
    from cuda_peers import CudaPeers

    peers = CudaPeers({case.set for case in cases}, quick=True, restrict=False)
    for case in cases:
        peers.launch_profiled(case, case.problem(Sizes(True, 1, False)))


def limits(options: argparse.Namespace, cases: list[Case], folder: Path, pool: ThreadPoolExecutor) -> Iterator[str]:
    sections = [f"--section={name}" for name in SECTIONS]

    def of_hat(case: Case) -> list[str]:
        command = [options.hat, "run", *launch_words(case, Sizes(True, 1, False), folder)]
        runs = [(mode, counters(sections, command + MODES[mode] + case.flags)) for mode in options.modes]
        return [limits_row(case, f"hat {mode}", found[0]) for mode, found in runs]

    for rows in pool.map(of_hat, cases):
        yield from rows
    if peers := [case for case in cases if case.has_peer and not options.no_peers]:
        command = [sys.executable, __file__, "peers", "--only", ",".join(case.name for case in peers)]
        found = counters([*sections, "--profile-from-start=off"], command)
        yield from (limits_row(case, "nvcc", each) for case, each in zip(peers, found, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["model", "limits", "peers"], help="`limits` runs `peers` under the profiler")
    parser.add_argument("--hat", default=str(HERE.parents[1] / "target/release/hat"), metavar="PATH")
    parser.add_argument("--only", type=names_among(NAMES), default=MODELLED, metavar="A,B")
    parser.add_argument("--modes", type=names_among(MODES), default=[FAST, DEFAULT], metavar="A,B")
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    cases = [case for case in CASES if case.name in options.only]
    os.environ["HAT_CACHE"] = "off"
    if options.table == "peers":
        return launch_peers(cases)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(6) as pool:
        if options.table == "model":
            titles = ["Kernel", *COUNTS]
            rows = pool.map(lambda case: model_row(options.hat, case, Path(folder)), cases)
        else:
            titles = ["Kernel", "Code", "ms", "M instructions", *SHARES, "Busiest pipes", "Stalled warps"]
            rows = limits(options, cases, Path(folder), pool)
        for line in chain([row(*titles), row(*["---"] * len(titles))], rows):
            print(line, flush=True)


if __name__ == "__main__":
    main()
