# Loops in which each work-item walks a row: no whole piece, some, and a remainder. Buffers end at the last element.
# RUN: hat compile %S/Inputs/row-walks.wsl --entry running_sum --arch x86-64-v4 --widen 16 --after hat-widen \
# RUN:   | FileCheck %s
# RUN: hat compile %S/Inputs/row-walks.wsl --entry look_up --arch x86-64-v4 --after hat-widen \
# RUN:   | FileCheck %s --check-prefix=PIECES
# RUN: exits 1 %run %S/Inputs/row-walks.wsl --entry look_up --global 32 --arg a=iota:512 --arg table=zeros:511 \
# RUN:   --arg sums=zeros:32 --arg columns=16 | FileCheck %s --check-prefix=FAULT
# RUN: %python %s %run
# CHECK: hat.read {{.*}} -> vector<8xi32>
# CHECK: hat.write {{.*}} : vector<8xi32>
# PIECES: hat.read {{.*}} -> vector<8xi32>
# FAULT: index 511 is out of range for length 511 in work-item (31, 0, 0)
import sys

import numpy as np
from harness import INPUTS, assert_same, launch

SOURCE, rng = INPUTS / "row-walks.wsl", np.random.default_rng(1)

for rows, columns, first in ((35, 7, 0), (17, 29, -3), (64, 16, 2**31 - 17)):
    a = rng.integers(0, 2**32, (rows, columns), np.uint32)
    sums = np.cumsum(a, axis=1, dtype=np.uint32)
    sizes = {"first": first, "end": first + columns}
    for width in ("", "--widen 8") if "--widen" not in sys.argv else ("",):
        result = launch(SOURCE, f"--entry running_sum --global {rows} {width}", {"a": a, "sums": a * 0, **sizes})
        assert_same(result["sums"], sums, f"running sums of {rows} by {columns}")

# A check on what was read does not keep the row from being read in pieces.
a, table = rng.integers(0, 50, (37, 29), np.uint32), rng.integers(0, 99, 50).astype(np.float32)
result = launch(SOURCE, "--entry look_up --global 37", {"a": a, "table": table, "sums": table[:37] * 0, "columns": 29})
assert_same(result["sums"], table[a].sum(axis=1), "sums from a table")

# Each iteration reads what the one before has stored, so nothing may move.
a = rng.integers(0, 2**32, (33, 21), np.uint32)
result = launch(SOURCE, "--entry in_place --global 33", {"a": a, "columns": 21})
assert_same(result["a"], np.cumsum(a, axis=1, dtype=np.uint32), "running sums in place")

# The array is written, but not in the loop.
expected = a.copy()
expected[:, -1] = (a[:, :-1] * a[0, :-1]) @ 3 ** np.arange(19, -1, -1, dtype=np.uint32)
assert_same(launch(SOURCE, "--entry last_column --global 33", {"a": a, "columns": 21})["a"], expected, "last column")
