"""Runs `hat` for the tests of the command line, in a folder of their own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

KERNELS = Path(__file__).resolve().parent / "kernels.mlir"


def enter_folder() -> None:
    """Makes the test's first argument an empty working folder."""
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    os.makedirs(sys.argv[1])
    os.chdir(sys.argv[1])


def hat(*words: object, status: int = 0, says: str = "") -> subprocess.CompletedProcess[str]:
    """Checks the exit status, and that standard error has the given text."""
    command = ["hat", *map(str, words)]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    context = f"{command}: status {result.returncode}\n{result.stderr}"
    assert result.returncode == status and says in result.stderr and "internal error" not in result.stderr, context
    return result


def run(entry: str, *words: object, status: int = 0, says: str = "") -> str:
    """The standard output of a kernel of kernels.mlir."""
    return hat("run", KERNELS, "--target", "cpu", "--entry", entry, *words, status=status, says=says).stdout
