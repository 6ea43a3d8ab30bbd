"""One `hat bench` or `hat tune` process."""

import contextlib
import errno
import io
import json
import os
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from arrays import Array, Tolerance
from cases import Case
from options import Column
from problem import Problem

# `median_ms` if it was timed, and `error` if it failed or gave wrong values.
Measurement = dict[str, Any]


@dataclass
class Staged:
    """A problem whose inputs are files in `folder`."""

    case: Case
    problem: Problem
    folder: Path

    def write(self) -> None:
        self.folder.mkdir()
        for name, array in self.problem.buffers().items():
            if not self.problem.starts_as_zero(name):
                np.save(self.folder / f"{name}.npy", array)

    def argument(self, name: str) -> str:
        value = self.problem.args[name]
        if not isinstance(value, np.ndarray):
            return str(value)
        if self.problem.starts_as_zero(name):
            return f"zeros:{value.size // self.problem.lanes}"
        return str(self.folder / f"{name}.npy")


class Launch:
    """Starts at once. If `held`, it compiles and loads its data but waits for `measure` before it launches.

    Starting takes much longer than timing, so several processes can start together and then take turns on the device.
    To hold one, its last argument with data comes through a pipe, whose last byte is kept back.
    """

    def __init__(self, hat: list[str], column: Column, staged: Staged, number: int, held: bool, limit: float) -> None:
        flags = column.flags + staged.case.flags
        self.problem, self.limit = staged.problem, limit
        self.strict = not any(mode in flag for flag in flags for mode in ("contract", "tensor"))
        self.result: Measurement = {}
        self.outputs = {name: staged.folder / f"{name}.{number}.npy" for name in self.problem.expected}
        self.log = staged.folder / f"{number}.log"
        self.loaded, self.released = threading.Event(), threading.Event()
        args = {name: staged.argument(name) for name in self.problem.args}
        last = next(name for name in reversed(args) if not args[name].startswith("zeros:"))
        pipe = staged.folder / f"pipe.{number}.npy"
        if held:
            os.mkfifo(pipe)
            args[last] = str(pipe)
        command = [*hat, str(staged.case.source), "--json", "--entry", staged.case.kernel, *flags]
        command += ["--global", ",".join(map(str, self.problem.grid))]
        command += [f"--arg={name}={value}" for name, value in args.items()]
        command += [f"--out={name}={path}" for name, path in self.outputs.items()]
        own_cache = {"HAT_CACHE": "on", "HAT_CACHE_DIR": str(staged.folder / f"cache.{number}")}
        cache = own_cache if column.is_tuned else {}
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, text=True, env=os.environ | cache
            )
        if held:
            threading.Thread(target=self.feed, args=(pipe, self.problem.args[last]), daemon=True).start()
        else:
            self.loaded.set()

    def feed(self, pipe: Path, array: Array) -> None:
        header = io.BytesIO()
        array = np.ascontiguousarray(array)
        np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(array))
        data = array.reshape(-1).view(np.uint8).data
        try:
            with contextlib.suppress(BrokenPipeError), self.connect(pipe) as stream:
                stream.write(header.getvalue())
                stream.write(data[:-1])
                stream.flush()
                self.loaded.set()
                self.released.wait()
                stream.write(data[-1:])
        finally:
            self.loaded.set()

    def connect(self, pipe: Path) -> io.BufferedWriter:
        while self.process.poll() is None:
            try:
                descriptor = os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)
            except OSError as error:
                if error.errno != errno.ENXIO:
                    raise
                time.sleep(0.02)
            else:
                os.set_blocking(descriptor, True)
                return open(descriptor, "wb")
        raise BrokenPipeError

    def stop(self) -> None:
        self.result["error"] = f"no result within {self.limit:g} s"
        self.process.kill()

    def wait_until_loaded(self) -> None:
        if not self.loaded.wait(self.limit):
            self.stop()

    def measure(self) -> None:
        """Returns when the timing is over. The process goes on to write its outputs."""
        assert self.process.stdout
        self.released.set()
        watchdog = threading.Timer(self.limit, self.stop)
        watchdog.daemon = True
        watchdog.start()
        line = self.process.stdout.readline()
        watchdog.cancel()
        with contextlib.suppress(json.JSONDecodeError):
            self.result |= json.loads(line)

    def verify(self) -> Measurement:
        try:
            self.process.communicate(timeout=self.limit)
        except subprocess.TimeoutExpired:
            self.stop()
        if self.process.returncode != 0 or "median_ms" not in self.result:
            message = " ".join(self.log.read_text(errors="replace").split())[:300]
            return {"error": f"exit status {self.process.returncode}: {message}"} | self.result
        exact = Tolerance() if self.strict and self.problem.same_rounding else None
        if error := self.problem.verify(lambda name: np.load(self.outputs[name], mmap_mode="r"), exact):
            self.result["error"] = error
        for path in self.outputs.values():
            path.unlink()
        return self.result
