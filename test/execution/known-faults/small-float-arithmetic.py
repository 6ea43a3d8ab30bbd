# RUN: %python %s %run
"""bf16 and f16 round to nearest even after every operation, no rounding is optimised away, and `fma` rounds once."""

from fractions import Fraction

import numpy as np
from floats import BF16, F16, all_pairs, corners, from_bf16, round_exactly, to_bf16
from harness import INPUTS, Array, assert_same, launch

np.seterr(all="ignore")
random = np.random.default_rng(2)
ROWS = ["a * b", "a + b", "a / b", "sqrt(a)", "(a + b) - a", "a * b + c", "a * b - c through f32", "fma"]


def rounded(values: Array | list, kind: tuple) -> Array:
    return np.array([round_exactly(value, kind) for value in values])


def exact_fma(a: float, b: float, c: float) -> Fraction | float:
    """Floats settle infinities, NaN and the sign of zero."""
    return (np.isfinite([a, b, c]).all() and Fraction(a) * Fraction(b) + Fraction(c)) or a * b + c


def operands(kind: tuple, special: Array, first: list) -> Array:
    digits, lowest, highest = kind
    anywhere = random.standard_normal((3, 100)) * 2.0 ** random.integers(lowest - digits, highest, (3, 100))
    close = random.standard_normal((3, 100))
    # Each product is a tie, which an addend too small for f32 to hold must break.
    odd = 1 + (2 * random.integers(0, 2 ** (digits - 4), 60) + 1) * 2.0 ** (1 - digits)
    ties = [np.full(60, 1.5), odd * 1024, random.choice([-1, 0, 1], 60) * 2.0**-24]
    pairs = [*all_pairs(special), random.choice(special, len(special) ** 2)]
    return np.array([rounded(row, kind) for row in np.hstack([np.transpose(first), anywhere, close, ties, pairs])])


def check(actual: Array, a: Array, b: Array, c: Array, kind: tuple) -> None:
    product, total = rounded(a * b, kind), rounded(a + b, kind)
    through_f32 = (product - c).astype(np.float32).astype(np.float64)
    fused = list(map(exact_fma, a, b, c))
    expected = [product, total, a / b, np.sqrt(a), total - a, product + c, through_f32, fused]
    for name, row, exact in zip(ROWS, actual, expected, strict=True):
        assert_same(row.astype(np.float64), rounded(exact, kind), name)


a, b, c = operands(BF16, corners(np.float32), [(1.5, 1 + 2**-7, -(2**-40)), (256, 1, 0)])
arguments = {"a": to_bf16(a), "b": to_bf16(b), "c": to_bf16(c), "out": np.zeros((8, len(a)), np.uint16)}
out = launch(INPUTS / "small-floats.wsl", "--entry bf16_ops", arguments)["out"]
assert (out[0, 0], out[7, 0], out[4, 1]) == (0x3FC2, 0x3FC1, 0)
check(from_bf16(out), a, b, c, BF16)

a, b, c = operands(F16, corners(np.float16), [(2048, 1, 0)])
arguments = {"a": np.float16(a), "b": np.float16(b), "c": np.float16(c), "out": np.zeros((8, len(a)), np.float16)}
check(launch(INPUTS / "small-floats.wsl", "--entry f16_ops", arguments)["out"], a, b, c, F16)
