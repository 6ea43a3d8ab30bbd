# RUN: %python %s %run
"""Products of bytes, with every number of iterations left over, and with the ends of both types."""

import subprocess

import numpy as np
from harness import INPUTS, assert_same, gpu_command, launch

FILE, random = INPUTS / "dots.wsl", np.random.default_rng(3)


def factors(dtype, *shape):
    return random.choice(np.array([0, 1, 127, 128, 255, 77, 200], np.uint8), shape).view(dtype)


def check(entry, size, a, b, first, expected):
    arguments = {"a": a.ravel(), "b": b.ravel(), "out": np.zeros(expected.size, np.int32)}
    options = f"--entry {entry} --global {size} --schedule matrix=off"
    found = launch(FILE, options, arguments | {"first": first, "depth": a.shape[1]})["out"]
    assert_same(found, expected.astype(np.int32), f"{entry} from {first} to {a.shape[1]}")


for first, depth in ((0, 67), (3, 37), (5, 2)):
    a, b = factors(np.int8, 19, depth), factors(np.uint8, depth, 37)
    check("product", "37,19", a, b, first, a[:, first:].astype(int) @ b[first:] + np.arange(37))
for entry, dtype, depth in (("signed_rows", np.int8, 201), ("unsigned_rows", np.uint8, 100)):
    a, b = factors(dtype, 21, depth), factors(dtype, depth)
    check(entry, 21, a, b, 0, a.astype(int) @ b)

words = "--entry signed_rows --global 2 --arg a=zeros:18 --arg b=zeros:8 --arg out=zeros:2 --arg first=0 --arg depth=9"
error = subprocess.run([*gpu_command(), FILE, *words.split()], capture_output=True, text=True).stderr
assert "index 8 is out of range for length 8" in error, error
