# Every function is within its bound on samples, keeps C's special cases, and has the interpreter's bits.
# RUN: %python %s %run

import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from accuracy import BINARY, FUNCTIONS, WSL_TYPES, errors, kernel, reference, samples, special_operands
from harness import Array, assert_same, launch

NAMES = list(FUNCTIONS)


def check(name: str, x: Array, y: Array, actual: Array) -> None:
    exact = reference(name, x, y)
    ulps = errors(actual, exact)
    i = ulps.argmax()
    assert ulps[i] <= FUNCTIONS[name][1], f"{name}({x[i]!r}, {y[i]!r}) is {actual[i]!r}: {ulps[i]} ulp from {exact[i]}"

    is_special = (x == 0) | np.isinf(x)
    if name in BINARY:
        is_special |= (y == 0) | np.isinf(y)
    if name == "pow":
        is_special |= abs(x) == 1
    with np.errstate(all="ignore"):
        assert_same(actual[is_special], exact[is_special].astype(x.dtype), f"special cases of {name}")
    if name in ("sin", "cos", "tanh", "erf"):
        assert not (abs(actual) > 1).any(), f"{name} exceeds 1"


def check_all(dtype: Any, file: Path) -> None:
    rows = [np.concatenate([special_operands(dtype), samples(name, dtype, 2000)], axis=1) for name in NAMES]
    x, y = np.stack(rows, axis=1)
    file.write_text(kernel(NAMES, WSL_TYPES[dtype]))
    options = f"--global {x.shape[1]}"
    results = launch(file, options, {"x": x, "y": y})["x"]
    for row in zip(NAMES, x, y, results, strict=True):
        check(*row)

    # Fusing multiply-add leaves the library alone, so even then the bits are the interpreter's.
    is_interpreted = "interp" in sys.argv
    other = ["hat", "run", "--target", "cpu" if is_interpreted else "interp"]
    other_options = f"{options} --fp contract" if is_interpreted else options
    for name, actual, expected in zip(
        NAMES, results, launch(file, other_options, {"x": x, "y": y}, other)["x"], strict=True
    ):
        assert_same(actual, expected, name)


with tempfile.TemporaryDirectory() as folder:
    for float_type in WSL_TYPES:
        check_all(float_type, Path(folder, "apply.wsl"))
