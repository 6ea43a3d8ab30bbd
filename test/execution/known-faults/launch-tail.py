# RUN: %python %s %run
# VARIANTS: interp, cpu, cpu-v3, gpu
"""Every requested work-item runs exactly once, and no other, also in grids beyond the hardware's limits."""

import math
import sys

import numpy as np
from harness import INPUTS, IS_SLOW, assert_same, launch

launches = [
    *(("plain", size) for size in [(0,), (1,), (255,), (257,), (65_537,), (33, 7)]),
    *(("free", size) for size in [(5, 0), (19, 3, 5)]),
    *(("grouped", size) for size in [(0,), (257,), (510, 2), (1, 65_539)]),
]
if "interp" not in sys.argv:
    launches += [("free", (3, 1, 70_001)), ("grouped", (2, 1, 65_539))]
if not IS_SLOW:
    launches += [("free", (3_000_017,)), ("plain", (2, 2_100_001))]

for entry, size in launches:
    count = math.prod(size)
    arguments = {"hits": np.zeros(count + 300, np.uint32), "count": np.zeros(1, np.uint32)}
    results = launch(INPUTS / "tail.wsl", f"--entry {entry} --global {','.join(map(str, size))}", arguments)
    assert_same(results["hits"], np.uint32(np.arange(count + 300) < count), "hits")
    assert_same(results["count"], count, "count")
