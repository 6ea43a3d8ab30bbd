# Loops in which each work-item walks a row: no whole piece, some, and a remainder. Buffers end at the last element.
# RUN: hat compile %S/Inputs/row-walks.wsl --entry running_sum --arch x86-64-v4 --after hat-widen | FileCheck %s
# RUN: %python %s %run
# CHECK: hat.read {{.*}} -> vector<8xi32>
# CHECK: hat.write {{.*}} : vector<8xi32>
import numpy as np
from harness import INPUTS, assert_same, launch

SOURCE, rng = INPUTS / "row-walks.wsl", np.random.default_rng(1)

for rows, columns, first in ((35, 7, 0), (17, 29, -3), (64, 16, 2**31 - 17)):
    a = rng.integers(0, 2**32, (rows, columns), np.uint32)
    sums = np.cumsum(a, axis=1, dtype=np.uint32)
    sizes = {"first": first, "end": first + columns}
    result = launch(SOURCE, f"--entry running_sum --global {rows}", {"a": a, "sums": a * 0, **sizes})
    assert_same(result["sums"], sums, f"running sums of {rows} by {columns}")

# Each iteration reads what the one before has stored, so nothing may move.
a = rng.integers(0, 2**32, (33, 21), np.uint32)
result = launch(SOURCE, "--entry in_place --global 33", {"a": a, "columns": 21})
assert_same(result["a"], np.cumsum(a, axis=1, dtype=np.uint32), "running sums in place")
