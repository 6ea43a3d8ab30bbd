# RUN: %python %s %run
"""Ids and sizes in three dimensions, with a given local size and with the default one."""

import numpy as np
from harness import INPUTS, assert_same, launch

for options, size, local in [
    ("--global 38,6,4 --local 19,2,2", (38, 6, 4), (19, 2, 2)),
    ("--global 2,2,64 --local 1,2,64", (2, 2, 64), (1, 2, 64)),
    ("--global 514,2", (514, 2, 1), (2, 1, 1)),
    ("--global 600", (600, 1, 1), (200, 1, 1)),
]:
    ids = np.stack(np.indices(size[::-1])[::-1], axis=-1)
    rows = np.broadcast_arrays(ids, size, ids % local, local, ids // local, np.floor_divide(size, local))
    expected = np.array(rows, np.uint32)
    assert_same(launch(INPUTS / "geometry.wsl", options, {"out": expected + 1})["out"], expected, options)
