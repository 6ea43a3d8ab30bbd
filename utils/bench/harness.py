"""The loop that times hat and the peers on each case."""

import argparse
import json
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import report
from cases import Case
from launch import Launch, Measurement, Staged
from options import Column
from peers import Peers, attempt
from problem import Sizes
from report import FAST, Results


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    memory = Path("/dev/shm")
    roomy = memory.is_dir() and shutil.disk_usage(memory).free > 16 << 30
    return tempfile.TemporaryDirectory(prefix="hat-bench-", dir=memory if roomy else None)


class Session:
    def __init__(self, options: argparse.Namespace, target: str, runs: int, on_gpu: bool) -> None:
        self.options, self.sizes = options, Sizes(on_gpu, options.scale, options.small)
        self.bench = ["bench", "--target", target, "--runs", str(1 if options.small else runs)]
        self.cases: list[Case] = options.cases
        self.columns: list[Column] = options.columns
        self.results: Results = {"target": target, "scale": options.scale, "small": options.small}
        self.results |= {"cases": {}, "measures": [], "errors": [], "seconds": Counter()}
        self.start = time.monotonic()

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        """Records where the run's own time goes."""
        start = time.monotonic()
        yield
        self.results["seconds"][name] += time.monotonic() - start

    def columns_of(self, case: Case) -> list[Column]:
        return [column for column in self.columns if not column.cases or case.name in column.cases]

    def batches(self) -> list[list[Case]]:
        """As many cases at a time as have their processes within `--jobs`."""
        result: list[list[Case]] = [[]]
        for case in self.cases:
            if result[-1] and sum(len(self.columns_of(each)) for each in [*result[-1], case]) > self.options.jobs:
                result.append([])
            result[-1].append(case)
        return result

    def stage(self, case: Case, folder: Path) -> Staged:
        staged = Staged(case, case.problem(self.sizes), folder / case.name)
        staged.write()
        return staged

    def try_to_start(self, start_peers: Callable[[], Peers]) -> Peers | None:
        try:
            return None if self.options.no_peers else start_peers()
        except Exception as error:
            self.results["errors"].append(f"the peers: {error!r}")
            print(f"going on without the peers: {error!r}", file=sys.stderr)
            return None

    def run(self, start_peers: Callable[[], Peers]) -> None:
        """With several jobs, the next batch's inputs and references are computed while hat runs this one."""
        self.results["columns"] = [column.title for column in self.columns if not column.cases]
        batches, ahead = self.batches(), self.options.jobs > 1
        with scratch_folder() as folder, ThreadPoolExecutor(self.options.jobs) as pool:

            def stage(batch: list[Case]) -> list[Future[Staged]]:
                return [pool.submit(self.stage, case, Path(folder)) for case in batch]

            pending = stage(batches[0])
            with self.phase("starting the peers"):
                peers = self.try_to_start(start_peers)
            for batch, following in zip(batches, [*batches[1:], []], strict=True):
                with self.phase("inputs"):
                    staged = [item for pair in zip(batch, pending, strict=True) if (item := self.begin(*pair))]
                pending = stage(following) if ahead else []
                self.time_hat(staged)
                # The peers launch from this process, which must be idle.
                with self.phase("inputs"):
                    list(pool.map(shutil.rmtree, [item.folder for item in staged]))
                    wait(pending)
                for item in staged:
                    row = self.results["cases"][item.case.name]
                    with self.phase("peers"):
                        row["peers"] = peers(item.case, item.problem) if peers else {}
                    seconds = time.monotonic() - self.start
                    print(f"[{seconds:3.0f} s]", report.line(item.case.name, row), file=sys.stderr)
                self.save()
                pending = pending or stage(following)

    def begin(self, case: Case, future: Future[Staged]) -> Staged | None:
        row: dict[str, Any] = {"set": case.set, "counts": case.counts, "hat": {}, "peers": {}}
        self.results["cases"][case.name] = row
        if future.exception():
            row["hat"][FAST] = {"error": f"cannot prepare the inputs: {future.exception()!r}"}
            return None
        row["grid"] = future.result().problem.grid
        return future.result()

    def time_hat(self, batch: list[Staged]) -> None:
        jobs, limit = self.options.jobs, self.options.limit
        runs = [(staged, column) for staged in batch for column in self.columns_of(staged.case)]
        for start in range(0, len(runs), jobs):
            some = runs[start : start + jobs]
            with self.phase("tuning"):
                searches = [self.tune(staged, column, number) for number, (staged, column) in enumerate(some, start)]
            with self.phase("starting hat"):
                launches = [
                    Launch([column.hat, *self.bench], column, staged, number, jobs > 1, limit)
                    for number, (staged, column) in enumerate(some, start)
                ]
                for launch in launches:
                    launch.wait_until_loaded()
            with self.phase("timing hat"):
                for launch in launches:
                    launch.measure()
            with self.phase("verifying hat"), ThreadPoolExecutor(jobs) as pool:
                results = pool.map(attempt, [launch.verify for launch in launches])
                for (staged, column), result, search in zip(some, results, searches, strict=True):
                    self.results["cases"][staged.case.name]["hat"][column.title] = result | search

    def tune(self, staged: Staged, column: Column, number: int) -> Measurement:
        """Leaves the winner where the run with this number finds it. Gives what to add to that run's result."""
        if not column.is_tuned:
            return {}
        words = [column.hat, "tune", "--target", self.results["target"], f"--budget={self.options.tune}"]
        launch = Launch(words, column, staged, number, False, self.options.limit + self.options.tune)
        launch.measure()
        search = attempt(launch.verify)
        return {"error": f"hat tune: {search['error']}"} if "error" in search else {"search": search}

    def save(self) -> None:
        if self.options.json:
            self.options.json.parent.mkdir(parents=True, exist_ok=True)
            self.options.json.write_text(json.dumps(self.results, indent=1) + "\n")

    def finish(self) -> int:
        self.save()
        print(report.markdown(self.results))
        return 1 if report.failures(self.results) else 0
