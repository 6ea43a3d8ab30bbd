# Upstream's math ops work on vectors whose lanes take different paths, also if they are expanded as vectors.
# RUN: %python %s %run
# RUN: %python %s %run --passes-after hat-select-entry=hat-expand-math

import numpy as np
from accuracy import errors, reference, samples, special_operands
from harness import INPUTS, assert_same, launch

ties = np.array([[0.49999997, 0.5, -0.5, 1.5, 2.5, -2.5, 8388607.5]] * 2, np.float32)
operands = np.concatenate([special_operands(np.float32), samples("fmod", np.float32, 800), ties], axis=1)
x, y = np.random.default_rng(0).permutation(operands, axis=1)
outputs = {name: np.zeros((len(x) // 4, 4), np.float32) for name in ("sines", "cosines", "rests", "rounded", "roots")}
results = launch(INPUTS / "upstream.mlir", "", {"x": x.reshape(-1, 4), "y": y.reshape(-1, 4), **outputs})

for name, function, bound in [("sines", "sin", 2), ("cosines", "cos", 2), ("rests", "fmod", 0), ("roots", "rsqrt", 4)]:
    assert errors(results[name].ravel(), reference(function, x, y)).max() <= bound, function
with np.errstate(all="ignore"):
    assert_same(results["rounded"], np.copysign(np.floor(abs(x.astype(np.float64)) + 0.5), x).astype(np.float32))
