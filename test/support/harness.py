"""Launches kernels on NumPy arrays, for tests whose RUN line is `%python %s %run`."""

import atexit
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parent.parent.parent
EXAMPLES = ROOT / "examples"
INPUTS = Path(sys.argv[0]).resolve().parent / "Inputs"
# Whether the variant interprets the kernel or its machine code.
IS_SLOW = not {"interp", "hip", "aarch64"}.isdisjoint(sys.argv)

Array = np.ndarray[Any, np.dtype[Any]]


def output_of(*words: object, cwd: Path | None = None) -> str:
    """The standard output of a command that must succeed."""
    command = [str(word) for word in words]
    print(shlex.join(command), flush=True)
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, cwd=cwd, check=False)
    if result.returncode:
        sys.exit(f"{result.stdout}error: exit status {result.returncode} of {shlex.join(command)}")
    return result.stdout


def gpu_command() -> list[str]:
    """The variant's command, with which the interpreter runs what the passes make for a GPU."""
    return [*sys.argv[1:], *(["--arch", "sm_90"] if "interp" in sys.argv else [])]


def documented_commands(example: Path) -> list[str]:
    """The `hat` commands in an example's comments."""
    text = re.sub(r"\\\n//\s*", "", example.read_text())
    return re.findall(r"^//\s+(hat \w+ .*)", text, re.MULTILINE)


def saved(wsl: str) -> Path:
    """A file with this text, which lasts until the test ends."""
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    path = Path(folder.name) / "kernel.wsl"
    path.write_text(wsl)
    return path


def launch(
    file: Path, options: str, arguments: Mapping[str, object], command: Sequence[str] | None = None
) -> dict[str, Array]:
    """Runs a kernel and returns the arrays among the arguments as it left them. Other arguments go as text."""
    words = [*(command or sys.argv[1:]), str(file), *shlex.split(options)]
    with tempfile.TemporaryDirectory() as folder:
        outputs = {}
        for name, value in arguments.items():
            if isinstance(value, np.ndarray):
                np.save(f"{folder}/{name}.npy", value)
                outputs[name] = f"{folder}/{name}.out.npy"
                words += ["--arg", f"{name}={folder}/{name}.npy", "--out", f"{name}={outputs[name]}"]
            else:
                words += ["--arg", f"{name}={value}"]
        output_of(*words)
        return {name: np.load(path) for name, path in outputs.items()}


def assert_same(actual: Array, expected: Any, what: str = "result") -> None:
    """Compares bits, except that any NaN equals any other. Plain numbers take the type of `actual`."""
    if not isinstance(expected, np.ndarray):
        expected = np.broadcast_to(np.array(expected, actual.dtype), actual.shape)
    assert actual.dtype == expected.dtype, f"{what}: {actual.dtype} instead of {expected.dtype}"
    assert actual.size == expected.size, f"{what}: {actual.size} elements instead of {expected.size}"
    actual, expected = actual.ravel(), expected.ravel()
    bits = f"u{actual.itemsize}"
    wrong = actual.view(bits) != expected.view(bits)
    if actual.dtype.kind == "f":
        wrong &= ~(np.isnan(actual) & np.isnan(expected))
    first = [f"[{i}] is {actual[i]!s}, not {expected[i]!s}" for i in np.flatnonzero(wrong)[:8]]
    assert not first, f"{what}: {wrong.sum()} of {wrong.size} differ: {'; '.join(first)}"
