# RUN: %python %s %run
"""Groups that run at the same time have threadgroup memory of their own, also small ones that share a block."""

import numpy as np
from harness import INPUTS, assert_same, launch

for groups, size in [(64, 64), (1001, 5)]:
    out = launch(
        INPUTS / "barriers.wsl", f"--entry own_group --local {size}", {"out": np.ones((groups, size), np.uint32)}
    )
    assert_same(out["out"], [[group] for group in range(groups)])
