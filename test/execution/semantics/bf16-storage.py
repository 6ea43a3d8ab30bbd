# RUN: %python %s %run
"""bf16 in every address space, mixed with f32 and integers, and in a launch of one work-item."""

import numpy as np
from floats import assert_same_bf16, from_bf16, to_bf16
from harness import INPUTS, launch

a = to_bf16(np.random.default_rng(8).random(512))
ids = np.arange(512)
expected = np.array([a[ids ^ 1], a, to_bf16(np.float32(32.1) + from_bf16(a)), to_bf16(ids), to_bf16([2.1] * 512)])
out = launch(INPUTS / "bf16-storage.wsl", "--entry through_memory --local 16", {"a": a, "out": 0 * expected})["out"]
assert_same_bf16(out, expected)

out = launch(INPUTS / "bf16-storage.wsl", "--entry alone --global 1", {"a": to_bf16([10] * 40)})["a"]
assert_same_bf16(out, to_bf16([40, 20] + [10] * 38))
