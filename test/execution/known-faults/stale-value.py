# RUN: %python %s %run
"""No value of shared memory is carried across a barrier."""

import numpy as np
from harness import INPUTS, assert_same, launch

ids = np.arange(3 * 50, dtype=np.uint32).reshape(3, 50)
both, digest = 3 * ids, 0 * ids
for turn in (1, 2, 3):
    before = both + both[:, :1]
    both = np.roll(turn * ids + turn + ids, 1, axis=1)
    digest = (digest * 31 + before) * 31 + both + both[:, :1]

arguments = {"memory": 0 * ids, "out": 0 * ids, "rounds": 3}
assert_same(launch(INPUTS / "barriers.wsl", "--entry fresh --local 50", arguments)["out"], digest)
