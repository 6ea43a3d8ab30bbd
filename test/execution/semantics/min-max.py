# Every pair of special values, in whole SIMD registers. A signalling NaN is passed over like a quiet one.
# RUN: %python %s %run
import numpy as np
from harness import INPUTS, assert_same, launch

for entry, real, whole in [("singles", np.float32, np.int32), ("doubles", np.float64, np.int64)]:
    info = np.finfo(real)
    signalling = (np.array([np.inf], real).view(whole) + 1).view(real)
    positive = np.concatenate(
        [np.array([0, info.smallest_subnormal, 1, 2, info.max, np.inf, np.nan], real), signalling]
    )
    values = np.concatenate([positive, -positive])
    a, b = np.repeat(values, len(values)), np.tile(values, len(values))
    rank_a, rank_b = (
        np.where(x.view(whole) < 0, ~(x.view(whole) & np.iinfo(whole).max), x.view(whole)) for x in (a, b)
    )
    least, most = (np.where(np.isnan(b) | (~np.isnan(a) & first), a, b) for first in (rank_a < rank_b, rank_a > rank_b))
    out = launch(INPUTS / "min-max.wsl", f"--entry {entry}", {"a": a, "b": b, "out": np.zeros((3, len(a)), real)})[
        "out"
    ]
    assert_same(out, np.stack([least, most, most]), entry)
