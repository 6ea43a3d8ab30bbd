# RUN: %python %s %run
# VARIANTS: interp, cpu, gpu
"""A group of 1,024 launches although its kernel wants more registers than that many GPU threads can have."""

import numpy as np
from harness import INPUTS, assert_same, launch

seeds = np.random.default_rng(4).integers(0, 2**64, (1024, 4), np.uint64)
state = [seeds * np.uint64(k + 1) for k in range(16)]
for k in [*range(16)] * 2:
    state[k] = state[k] + state[(k + 1) % 16] * state[k - 1]

arguments = {"seeds": seeds, "out": np.zeros(1024, np.uint64), "rounds": 2}
for options in ("--entry launch_chooses --global 1024 --local 1024", "--entry source_chooses --global 32,32"):
    assert_same(launch(INPUTS / "full-group.wsl", options, arguments)["out"], np.bitwise_xor.reduce(state[15], axis=1))
