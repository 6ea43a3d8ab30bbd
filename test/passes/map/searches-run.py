# RUN: %python %s %run
# VARIANTS: interp, gpu
"""Searches that end in every iteration of a batch, at either end of their buffer, or with a fault."""

import subprocess
from pathlib import Path

import numpy as np
from harness import assert_same, gpu_command, launch

SOURCE = Path(__file__).with_name("searches.wsl")


def ends(entry, flags, arguments):
    arguments["at"] = np.zeros(41, np.int32)
    return launch(SOURCE, f"--entry {entry} --global 41 {flags}", arguments, gpu_command())["at"]


items, text = np.arange(41, dtype=np.int32), np.ones(41, np.uint8)
for flags in "", "--unchecked", "--schedule batch=3":
    found = ends("find", flags, {"a": items[:37] + 2, "keys": items, "n": 37})
    assert_same(found, np.where((items >= 2) & (items < 39), items - 2, -1))
    assert_same(ends("measure", flags, {"text": text * (items < 40), "step": 1}), items * 0 + 40)
    assert_same(ends("measure", flags, {"text": text * (items > 2), "step": -3}), items % 3)

words = ["--entry=measure", "--global=1", f"--arg=text={text.tolist()}", "--arg=at=zeros:1", "--arg=step=1"]
failed = subprocess.run([*gpu_command(), SOURCE, *words], capture_output=True, text=True, check=False)
assert "index 41 is out of range for length 41" in failed.stderr, failed.stderr
