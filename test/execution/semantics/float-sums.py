# Atomic sums of floats come in any order, but are never regrouped: 2^24 + 1 is 2^24, however often.
# RUN: %python %s %run --threads 3
# VARIANTS: cpu, cpu-v3, aarch64, cpu-scalar, gpu
import numpy as np
from harness import INPUTS, assert_same, launch

terms = np.random.default_rng(2).integers(-3, 9, 200003).astype(np.float32)
expected = np.array([2**24, terms.sum(), terms[::3].sum(), -0.0, 200004, 200002], np.float32)
for rounds in (0, 3000):
    totals = np.array([2**24, 0, 0, -0.0, 0, 0], np.float32)
    arguments = {"terms": terms, "totals": totals, "count": np.zeros(2, np.uint32), "rounds": rounds}
    after = launch(INPUTS / "float-sums.wsl", "", arguments)
    assert_same(after["totals"], expected, f"{rounds} rounds")
    assert after["count"][0] == len(terms)
