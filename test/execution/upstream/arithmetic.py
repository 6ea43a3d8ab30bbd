# RUN: %python %s %run
"""Hand-written `arith` and `math` ops, for which front ends use `hat` ops or which they never emit."""

import numpy as np
from floats import all_pairs, round_bf16
from harness import INPUTS, assert_same, launch

np.seterr(all="ignore")
file = INPUTS / "arithmetic.mlir"

a, b = all_pairs(np.array([1, -2, 3, 7, -7, 96, -1000, 2**31 - 1, -(2**31)]))
ua, ub = a % 2**32, b % 2**32
rows = {
    "divsi": np.abs(a) // np.abs(b) * np.sign(a * b),
    "divui": ua // ub,
    "remsi": np.fmod(a, b),
    "remui": ua % ub,
    "ceildivsi": -(-a // b),
    "ceildivui": -(-ua // ub),
    "floordivsi": a // b,
    "minsi": np.minimum(a, b),
    "maxui": np.maximum(ua, ub),
    "absi": np.abs(a),
    "ctpop": [v.bit_count() for v in ua.tolist()],
    "ctlz": [32 - v.bit_length() for v in ua.tolist()],
    "cttz": [(v & -v).bit_length() - 1 for v in ua.tolist()],
    "mulsi_extended": a * b >> 32,
    "addui_extended": ua + ub >> 32,
}
arguments = {"0": np.int32(a), "1": np.int32(b), "2": np.zeros((len(rows), len(a)), np.int32)}
for actual, (name, expected) in zip(launch(file, "--entry integers", arguments)["2"], rows.items(), strict=True):
    assert_same(actual, np.array(expected).astype(np.int32), name)

a, b = all_pairs(np.float32([0.3, -0.5, 0.49999997, 1.5, 2.5, -2.5, 7.001, -20.25, 33]))
b[4] = np.nan
exact = {
    "remf": np.fmod(a, b),
    "minnumf": np.fmin(a, b),
    "maxnumf": np.fmax(a, b),
    "minimumf": np.minimum(a, b),
    "maximumf": np.maximum(a, b),
    "floor": np.floor(a),
    "ceil": np.ceil(a),
    "trunc": np.trunc(a),
    "roundeven": np.rint(a),
    "round": np.float32(np.trunc(np.float64(a) + np.copysign(0.5, a))),
    "copysign": np.copysign(a, b),
    "fptosi, sitofp": np.float32(a.astype(np.int32)),
    "uitofp": np.float32(a.astype(np.int32).view(np.uint32)),
    "truncf, extf": round_bf16(a),
}
x, y = np.float64(a), np.float64(b)
close = {"exp": np.exp(x), "log": np.log(x), "sin": np.sin(x), "tanh": np.tanh(x), "rsqrt": x**-0.5, "powf": x**y}
out = launch(file, "--entry floats", {"0": a, "1": b, "2": np.zeros((len(exact | close), len(a)), np.float32)})["2"]
for actual, (name, expected) in zip(out, (exact | close).items(), strict=True):
    if name in exact:
        assert_same(actual, expected, name)
    else:
        np.testing.assert_allclose(actual, np.float32(expected), rtol=4 * 2**-23, atol=2**-147, err_msg=name)
