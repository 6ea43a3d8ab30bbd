"""What the GPU and CPU scripts share: options, and the loop that times hat and the peers on each case."""

import argparse
import json
import shlex
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import report
from cases import CASES, HERE, Case, Problem, Sizes
from launch import Launch, Measurement, Staged
from report import CHECKED, DEFAULT, FAST, Results

FAST_FLAGS = ["--unchecked", "--fp", "contract"]
Columns = dict[str, list[str]]
Peers = Callable[[Case, Problem], dict[str, Measurement]]


def parser(description: str | None, jobs: int, limit: int) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(description=description)
    add = result.add_argument
    add("--hat", default=str(HERE.parents[1] / "target/release/hat"), metavar="PATH", help="the compiler to time")
    add("--only", metavar="A,B", help="the cases to run")
    add("--set", default="all", choices=["main", "more", "all"], help="kernels.wsl, more_kernels.wsl or both")
    add("--quick", action="store_true", help="only hat's fast mode and the main peer")
    add("--no-peers", action="store_true", help="only hat")
    add("--flags", action="append", default=[], help="add a column: the fast mode with these flags; repeatable")
    add("--scale", type=float, default=1.0, help="multiply the work of every case")
    add("--json", type=Path, metavar="PATH", help="write the results here, after every case")
    add("--jobs", type=int, default=jobs, help="hat processes that start together; they are timed in turn")
    add("--limit", type=float, default=limit, metavar="SECONDS", help="give up on a hat process after this long")
    return result


def parse(parser: argparse.ArgumentParser) -> argparse.Namespace:
    # argparse would take a value that starts with dashes for an option.
    words = iter(sys.argv[1:])
    options = parser.parse_args([f"{word}={next(words, '')}" if word == "--flags" else word for word in words])
    if not shutil.which(options.hat):
        parser.error(f"cannot run {options.hat}; build it with `make`, or give --hat")
    names = [case.name for case in CASES]
    if unknown := [name for name in options.only.split(",") if name not in names] if options.only else []:
        parser.error(f"no case is named {unknown[0]}; there are {', '.join(names)}")
    if options.scale <= 0 or options.jobs < 1:
        parser.error("--scale and --jobs must be positive")
    return options


def chosen_cases(options: argparse.Namespace, on_gpu: bool) -> list[Case]:
    if options.only:
        return [case for case in CASES if case.name in options.only.split(",")]
    sets = {"main": ["main", "sizes"], "more": ["more"], "all": ["main", "sizes", "more"]}[options.set]
    return [case for case in CASES if case.set in sets and (on_gpu or case.set != "sizes")]


def columns(options: argparse.Namespace) -> Columns:
    modes = {FAST: FAST_FLAGS} | ({} if options.quick else {CHECKED: ["--fp", "contract"], DEFAULT: []})
    return modes | {flags: FAST_FLAGS + shlex.split(flags) for flags in options.flags}


def attempt(measure: Callable[[], Measurement]) -> Measurement:
    """Turns a failure into a result, so that the other cases still run."""
    try:
        return measure()
    except Exception as error:
        return {"error": " ".join(f"{type(error).__name__}: {error}".split())[:300]}


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    memory = Path("/dev/shm")
    roomy = memory.is_dir() and shutil.disk_usage(memory).free > 16 << 30
    return tempfile.TemporaryDirectory(prefix="hat-bench-", dir=memory if roomy else None)


class Session:
    def __init__(self, options: argparse.Namespace, target: str, bench_flags: list[str], on_gpu: bool) -> None:
        self.options, self.sizes = options, Sizes(on_gpu, options.scale)
        self.command = [options.hat, "bench", "--target", target, *bench_flags]
        self.cases, self.columns = chosen_cases(options, on_gpu), columns(options)
        # Columns for one case only.
        self.extra_columns: dict[str, Columns] = {}
        self.results: Results = {"target": target, "scale": options.scale, "cases": {}, "measures": [], "errors": []}
        self.start = time.monotonic()

    def stage(self, case: Case, folder: Path) -> Staged:
        staged = Staged(case, case.problem(self.sizes), folder / case.name)
        staged.write()
        return staged

    def run(self, start_peers: Callable[[], Peers]) -> None:
        """With several jobs, the next batch's inputs and references are computed while hat runs this one."""
        self.results["columns"] = list(self.columns)
        size, ahead = max(1, self.options.jobs // len(self.columns)), self.options.jobs > 1
        batches = [self.cases[start : start + size] for start in range(0, len(self.cases), size)]
        with scratch_folder() as folder, ThreadPoolExecutor(3 if ahead else 1) as pool:

            def stage(batch: list[Case]) -> list[Future[Staged]]:
                return [pool.submit(self.stage, case, Path(folder)) for case in batch]

            pending = stage(batches[0])
            peers = None
            try:
                peers = None if self.options.no_peers else start_peers()
            except Exception as error:
                self.results["errors"].append(f"the peers: {error!r}")
                print(f"going on without the peers: {error!r}", file=sys.stderr)
            for batch, following in zip(batches, [*batches[1:], []], strict=True):
                staged = [item for pair in zip(batch, pending, strict=True) if (item := self.begin(*pair))]
                pending = stage(following) if ahead else []
                self.time_hat(staged)
                # The peers launch from this process, which must be idle.
                for future in pending:
                    future.exception()
                for item in staged:
                    row = self.results["cases"][item.case.name]
                    row["peers"] = peers(item.case, item.problem) if peers else {}
                    shutil.rmtree(item.folder)
                    print(
                        f"[{time.monotonic() - self.start:3.0f} s]", report.line(item.case.name, row), file=sys.stderr
                    )
                self.save()
                pending = pending or stage(following)

    def begin(self, case: Case, future: Future[Staged]) -> Staged | None:
        row: dict[str, Any] = {"set": case.set, "hat": {}, "peers": {}}
        self.results["cases"][case.name] = row
        if future.exception():
            row["hat"][FAST] = {"error": f"cannot prepare the inputs: {future.exception()!r}"}
            return None
        row["grid"] = future.result().problem.grid
        return future.result()

    def time_hat(self, batch: list[Staged]) -> None:
        jobs, limit = self.options.jobs, self.options.limit
        runs = [
            (staged, column, flags)
            for staged in batch
            for column, flags in (self.columns | self.extra_columns.get(staged.case.name, {})).items()
        ]
        for start in range(0, len(runs), jobs):
            launches = {
                (staged.case.name, column): Launch(self.command, flags, staged, number, jobs > 1, limit)
                for number, (staged, column, flags) in enumerate(runs[start : start + jobs], start)
            }
            for launch in launches.values():
                launch.wait_until_loaded()
            for launch in launches.values():
                launch.measure()
            for (name, column), launch in launches.items():
                self.results["cases"][name]["hat"][column] = attempt(launch.verify)

    def save(self) -> None:
        if self.options.json:
            self.options.json.parent.mkdir(parents=True, exist_ok=True)
            self.options.json.write_text(json.dumps(self.results, indent=1) + "\n")

    def finish(self) -> int:
        self.save()
        print(report.markdown(self.results))
        return 1 if report.failures(self.results) else 0
