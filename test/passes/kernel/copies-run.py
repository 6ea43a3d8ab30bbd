# A copy keeps its value when the original changes, whether it is made or not.
# RUN: %python %s %run
import numpy as np
from harness import INPUTS, assert_same, launch

for length in (100, 6):
    items, shift = 20, 3
    at = (np.arange(items) + shift) % length
    records = np.zeros(items, [("values", np.int32, length)])
    records["values"] = np.random.default_rng(1).integers(0, 1000, (items, length))
    expected = np.repeat(records["values"][np.arange(items), at], 10).reshape(items, 10)
    expected[:, :3] = (length + at)[:, None]
    for alias in (records, "same:records"):
        arguments = {"to": np.zeros(10 * items, np.int32), "records": records, "alias": alias}
        arguments |= {"table": str(list(range(2 * length))).replace(" ", ""), "shift": shift}
        found = launch(INPUTS / "copies.wsl", f"--global {items} --define N={length}", arguments)["to"]
        assert_same(found, expected.ravel(), f"{length} values")
