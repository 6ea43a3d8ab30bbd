# RUN: %python %s %run
"""One buffer passed for two parameters gives the in-place result."""

import numpy as np
from harness import INPUTS, assert_same, launch

file = INPUTS / "aliased.wsl"
values = np.arange(100, dtype=np.int32) ** 2
twice = {"input": values, "output": "same:input"}

results = launch(file, "--entry read_again", {**twice, "again": 0 * values})
assert_same(results["input"], values + 1)
assert_same(results["again"], values + 1)
assert_same(launch(file, "--entry accumulate", {**twice, "rounds": 5})["input"], values * 32)
assert_same(launch(file, "--entry across_barrier", twice)["input"], 3 * values - values[np.arange(100) ^ 1])
