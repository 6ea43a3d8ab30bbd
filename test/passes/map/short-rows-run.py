# RUN: %python %s %run
"""Rows of every length around a thread's, whose windows reach past either edge, and chains of lookups."""

from pathlib import Path

import numpy as np
from harness import assert_same, launch

SOURCE = Path(__file__).with_name("short-rows.wsl")
WIDTH, ROWS = 61, 23
random = np.random.default_rng(0)

image = random.integers(0, 256, (ROWS, WIDTH), np.uint8)
for side in 1, 5, 15, 17, 40:
    y, x = np.divmod(np.arange(side * ROWS - side // 2), side)
    expected = sum(image[y, np.clip(x + 3 * y + u, 0, WIDTH - 1)].astype(np.int32) for u in range(-2, 3))
    arguments = {"image": image, "sums": np.zeros_like(expected), "width": WIDTH, "side": side}
    assert_same(launch(SOURCE, f"--entry blur --global {len(x)}", arguments)["sums"], expected)

following, steps = random.integers(0, 333, 333, np.uint32), random.integers(0, 9, 333, np.uint32)
ends = np.arange(333, dtype=np.uint32)
for step in range(9):
    ends = np.where(step < steps, following[ends], ends)
assert_same(launch(SOURCE, "--entry chase", {"next": following, "steps": steps, "ends": ends * 0})["ends"], ends)
