# RUN: %python %s %run
# RUN: %once %python %s hat run --target interp --arch x86-64-v4 --widen 8
# VARIANTS: cpu, cpu-v3, aarch64, gpu
"""Places in a list follow each other without gaps, and exactly one work-item finds each flag clear."""

from pathlib import Path

import numpy as np
from harness import assert_same, launch

SOURCE, random = Path(__file__).with_name("widen-tickets.wsl"), np.random.default_rng(2)
for count in (1, 67, 20011):
    sizes = random.integers(0, 4, count, np.uint8) * 70
    sizes[100:300] = 0
    arguments = {"sizes": sizes, "end": np.int64([2**32 - 9]), "starts": np.full(count, -1, np.int64)}
    result = launch(SOURCE, "--entry append", arguments)
    order = np.argsort(result["starts"])[np.sum(sizes == 0) :]
    ends = 2**32 - 9 + np.cumsum(np.append(0, sizes[order]), dtype=np.int64)
    assert_same(np.append(result["starts"][order], result["end"]), ends)
    assert (result["starts"][sizes == 0] == -1).all()

    values = random.integers(-(10**6), 10**6, count, np.int32)
    arguments = {"values": values, "limits": np.int32([0, 0]), "owners": np.zeros(64, np.int32), "found": values}
    result = launch(SOURCE, "--entry claim", arguments)
    assert_same(result["limits"], [min(values.min(), 0), max(values.max(), 0)])
    assert_same(np.sort(values[result["found"] == 0] & 63), np.unique(values & 63))
    assert set(result["found"]) <= {0, 1}
