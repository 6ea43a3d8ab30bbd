# RUN: %python %s %run
"""The compiler's own use of threadgroup memory fits in what the kernel leaves."""

import numpy as np
from harness import INPUTS, assert_same, launch

a, b = np.random.default_rng(5).integers(-99, 99, (2, 32, 32), np.int32)
c = launch(INPUTS / "crowded.wsl", "--global 32,32", {"a": a, "b": b, "c": 0 * a, "n": 32})["c"]
assert_same(c, a @ b + np.tile(a.ravel()[255::-1].reshape(16, 16), (2, 2)))
