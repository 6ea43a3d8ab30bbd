# RUN: ulimit -s 2048; %python %s %run
"""A group's 16 MiB of thread arrays live across a barrier, and are not on a thread's stack."""

import numpy as np
from harness import INPUTS, assert_same, launch

ids = np.arange(2048, dtype=np.uint32)
out = launch(INPUTS / "barriers.wsl", "--entry large_thread_array --local 1024", {"out": ids, "stride": 7})["out"]
assert_same(out, 4 * ids + 6)
