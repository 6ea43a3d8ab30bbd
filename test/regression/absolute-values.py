# `ptxas` took the absolute value of NaN or of the smallest integer to be 0 or more, and did not wrap a negated short.
# RUN: %python %s %run
import numpy as np
from floats import corners
from harness import Array, assert_same, launch, saved


def check(name: str, x: Array, results: dict[str, Array]) -> None:
    stores = " ".join(f"out[{row} * gsx() + gix()] = long({code});" for row, code in enumerate(results))
    text = f"compute void sizes(device {name}[] a, device long[] out) {{ {name} x = a[gix()]; {stores} }}"
    out = launch(saved(text), "", {"a": x, "out": np.zeros((len(results), len(x)), np.int64)})["out"]
    for row, (code, expected) in zip(out, results.items(), strict=True):
        assert_same(row, expected.astype(np.int64), f"{name}: {code}")


for name, whole in [("char", np.int8), ("short", np.int16), ("int", np.int32), ("long", np.int64)]:
    x = np.array([np.iinfo(whole).min, np.iinfo(whole).min + 1, -5, 0, 7, np.iinfo(whole).max], whole)
    signs = {"sign(abs(x))": np.sign(abs(x)), "abs(x) < 3": abs(x) < 3, "-abs(x) > 0": -abs(x) > 0}
    check(name, x, {"-x": -x, "abs(x)": abs(x), "int(-x) + 1": (-x).astype(np.int32) + 1, **signs})

for name, real in [("half", np.float16), ("float", np.float32), ("double", np.float64)]:
    x = corners(real)
    tests = {"abs(x) > -1": abs(x) > -1, "-abs(x) < 2": -abs(x) < 2, "(x < 0 ? 2 : abs(x)) >= 0": ~np.isnan(x)}
    x[np.isinf(x) | (abs(x) > 100)] = 100
    check(name, x, {**tests, "abs(x)": np.nan_to_num(abs(x))})
