# RUN: %python %s %run
"""Values that take turns in one array, and those that must not."""

from pathlib import Path

import numpy as np
from harness import assert_same, launch

SOURCE = Path(__file__).with_name("split-barriers-twins.wsl")
a = np.random.default_rng(0).integers(-99, 99, (2, 32), np.int32)

for m in range(4):
    s = a + np.roll(a, -1, 1) if m > 0 else a
    s = s * np.roll(s, -2, 1) if m > 1 else s
    assert_same(launch(SOURCE, "--entry chained", {"a": a, "m": m})["a"], s)

    s, u = a, a * a
    for k in range(3):
        old, kept, w = s + k, u + 1, a + a * a
        s, u = old, kept
        if m > k:
            s = s + np.roll(s, -1, 1)
            u = u ^ s
            w = w + u + old
        s = s + kept + w
    assert_same(launch(SOURCE, "--entry overlapping", {"a": a, "m": m})["a"], s + u)
