"""Reference rounding to bf16 and f16, and float inputs that reach the corners. bf16 arrays are `uint16` bits."""

from fractions import Fraction
from typing import Any

import numpy as np
from harness import Array, assert_same

# Significant bits, and the exponents of the smallest and largest normal numbers.
BF16 = (8, -126, 127)
F16 = (11, -14, 15)
F32 = (24, -126, 127)


def round_exactly(value: Fraction | int | float, kind: tuple[int, int, int]) -> float:
    """Rounds once, to nearest even, in rational arithmetic."""
    if value == 0 or (isinstance(value, float) and not np.isfinite(value)):
        return float(value)
    digits, lowest, highest = kind
    size = abs(Fraction(value))
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent -= size < Fraction(2) ** exponent
    unit = Fraction(2) ** (max(exponent, lowest) - digits + 1)
    size = round(size / unit) * unit
    return (-1.0 if value < 0 else 1.0) * (float("inf") if size >= 2 ** (highest + 1) else float(size))


def to_bf16(values: Any) -> Array:
    """The bits of each number, rounded once."""
    numbers = values.tolist() if isinstance(values, np.ndarray) else values
    rounded = np.array([round_exactly(number, BF16) for number in numbers], np.float32)
    return (rounded.view(np.uint32) >> 16).astype(np.uint16)


def from_bf16(bits: Any) -> Array:
    return from_bits(np.asarray(bits, np.uint32) << 16, np.float32)


def round_bf16(values: Array) -> Array:
    """The nearest bf16 to each value, as f32."""
    return from_bf16(to_bf16(values))


def assert_same_bf16(actual: Array, expected: Any, what: str = "result") -> None:
    assert actual.dtype == np.uint16, f"{what}: bf16 came back as {actual.dtype}"
    assert_same(from_bf16(actual), from_bf16(expected), what)


def from_bits(bits: Any, dtype: Any) -> Array:
    return np.frombuffer(np.array(bits, f"u{np.dtype(dtype).itemsize}").tobytes(), dtype).reshape(np.shape(bits))


def corners(dtype: Any) -> Array:
    """Zeros, subnormals, extremes, infinities and NaN, of both signs."""
    info = np.finfo(dtype)
    sizes = [0, info.smallest_subnormal, info.tiny / 2, info.tiny, 0.5, 1, 1 + info.eps, 1.5, 2.5, 3, info.max, np.inf]
    return np.array([*sizes, *(-np.array(sizes, dtype)), np.nan], dtype)


def all_pairs(values: Array) -> tuple[Array, Array]:
    return np.repeat(values, len(values)), np.tile(values, len(values))


def choose(a: Array, b: Any, *, least: bool) -> Array:
    """`min` or `max`: one NaN gives the other operand, and -0 is below +0."""
    below = (a < b) | ((a == b) & np.signbit(a))
    return np.where(np.isnan(b) | (~np.isnan(a) & (below == least)), a, b)
