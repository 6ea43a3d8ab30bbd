# bf16 and f16 conversions and arithmetic have the bits of an exact reference. All values here are kept as f64.
# RUN: %python %s %run

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from floats import BF16, F16, all_pairs, corners, from_bf16, round_exactly
from harness import INPUTS, Array, assert_same, launch

np.seterr(all="ignore")
random = np.random.default_rng(1)
COUNT = 3000


@dataclass(frozen=True)
class Half:
    wsl_type: str
    kind: tuple[int, int, int]

    def of_bits(self, bits: Any) -> Array:
        return self.load(np.asarray(bits, np.uint16).view(self.store(np.zeros(0)).dtype))

    def load(self, stored: Array) -> Array:
        return (from_bf16(stored) if self.kind == BF16 else stored).astype(np.float64)

    def store(self, values: Array) -> Array:
        if self.kind == F16:
            return values.astype(np.float16)
        return (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16)

    def round(self, values: Any) -> Array:
        numbers = values.tolist() if isinstance(values, np.ndarray) else values
        return np.array([round_exactly(number, self.kind) for number in numbers])

    def compute(self, operation: Callable[..., Any], *operands: Array) -> Array:
        """In rational numbers, except that f64 decides on zeros' signs, infinities and NaN."""
        results = operation(*operands).tolist()
        for i in np.flatnonzero(np.isfinite(results) & np.isfinite(operands).all(axis=0)):
            results[i] = operation(*(Fraction(operand[i]) for operand in operands)) or results[i]
        return self.round(results)

    def special_values(self) -> Array:
        one, infinity = (0x3F80, 0x7F80) if self.kind == BF16 else (0x3C00, 0x7C00)
        least_normal = 1 << (self.kind[0] - 1)
        sizes = np.array([0, 1, least_normal - 1, least_normal, one, one + 1, infinity - 1, infinity, 0x7FFF])
        return self.of_bits([*sizes, *(sizes | 0x8000)])


HALVES = [Half("bfloat", BF16), Half("half", F16)]


def near_ties(half: Half, dtype: Any) -> Array:
    """In every binade, and among subnormals: a half, the tie above it, and the nearest numbers on both sides."""
    step = 1 << (half.kind[0] - 1)
    starts = np.arange(0, 0x7F80 if half.kind == BF16 else 0x7C00, step)
    bits = np.concatenate([starts + random.integers(0, step, len(starts)), starts + step - 1, np.arange(8)])
    below, above = half.of_bits(bits), np.minimum(half.of_bits(bits + 1), 2.0 ** (half.kind[2] + 1))
    ties = ((below + above) / 2).astype(dtype)
    values = np.concatenate([below.astype(dtype), ties, np.nextafter(ties, dtype(0)), np.nextafter(ties, dtype("inf"))])
    nans = np.array([np.inf, -np.inf], dtype).view(f"u{values.itemsize}")
    nans = np.concatenate([nans + 1, nans | ((1 << np.finfo(dtype).nmant) - 1)]).view(dtype)
    return np.concatenate([corners(dtype), nans, values * random.choice(np.array([-1, 1], dtype), len(values))])


def integers(half: Half, dtype: Any) -> Array:
    """Ties of every size and their neighbours, and the ends of the type."""
    info, digits = np.iinfo(dtype), half.kind[0]
    values = [info.min, info.max, 0, 1, 16842753, 65519, 65520]
    for shift in range(info.bits - digits):
        for top in (2**digits + 1, 2**digits + 3, 2 ** (digits + 1) - 1):
            values += [sign * ((top << shift) + offset) for sign in (1, -1) for offset in (-1, 0, 1)]
    return np.array([value for value in values if info.min <= value <= info.max], dtype)


def check_rows(half: Half, stored: Array, expected: dict[str, Array]) -> None:
    for (name, wanted), row in zip(expected.items(), half.load(stored).reshape(len(expected), -1), strict=False):
        assert_same(row, wanted, f"{half.wsl_type} {name}")


def check_convert(half: Half, file: Path) -> None:
    inputs = {"f": near_ties(half, np.float32), "d": near_ties(half, np.float64)}
    inputs |= {n: integers(half, t) for n, t in dict(i=np.int32, u=np.uint32, l=np.int64, ul=np.uint64).items()}
    count = max(map(len, inputs.values()))
    inputs = {name: np.resize(values, count) for name, values in inputs.items()}
    expected = {f"from {values.dtype}": half.round(values) for values in inputs.values()}
    expected["from int32 through f32"] = half.round(inputs["i"].astype(np.float32))
    expected["from an f32 product"] = half.round(inputs["f"] * (inputs["i"] & 3).astype(np.float32))
    out = half.store(np.zeros(len(expected) * count))
    check_rows(half, launch(file, f"--entry convert --global {count}", {"out": out, **inputs})["out"], expected)


def check_widen(half: Half, file: Path) -> None:
    stored = np.arange(2**16, dtype=np.uint16).view(half.store(np.zeros(0)).dtype)
    values = half.load(stored)
    types = dict(f=np.float32, d=np.float64, i=np.int32, h=np.float16, b=np.uint16)
    out = launch(file, "--entry widen", {"a": stored} | {name: np.zeros(2**16, t) for name, t in types.items()})
    assert_same(out["f"], values.astype(np.float32), f"{half.wsl_type} to f32")
    assert_same(out["d"], values, f"{half.wsl_type} to f64")
    assert_same(out["i"], np.nan_to_num(values).clip(-(2**31), 2**31 - 1).astype(np.int32), f"{half.wsl_type} to i32")
    for other, name in zip(HALVES, "bh", strict=True):
        assert_same(other.load(out[name])[::7], other.round(values[::7]), f"{half.wsl_type} to {other.wsl_type}")


def operands(half: Half) -> tuple[Array, Array, Array]:
    """Special pairs, unrelated pairs, pairs of one size, and products that are ties with an addend far below."""
    a_bits, any_bits, c_bits = random.integers(0, 2**16, (3, COUNT))
    close_bits = a_bits ^ random.integers(0, 1 << (half.kind[0] + 1), COUNT) ^ (any_bits & 0x8000)
    a, b = half.of_bits(a_bits), half.of_bits(np.where(np.arange(COUNT) % 3 == 0, any_bits, close_bits))
    c = np.where(np.arange(COUNT) % 4 == 0, -half.round(a * b), half.of_bits(c_bits))
    b[::5] = 1.5
    c[::5] = half.of_bits(c_bits[::5] & 0x80FF)
    special_a, special_b = all_pairs(half.special_values())
    special_c = random.choice(half.special_values(), len(special_a))
    return np.append(special_a, a), np.append(special_b, b), np.append(special_c, c)


def smaller(a: Array, b: Array) -> Array:
    return np.where(a == b, np.where(np.signbit(a), a, b), np.where(np.isnan(b) | (a < b), a, b))


def check_arithmetic(half: Half, file: Path) -> None:
    a, b, c = operands(half)
    count = len(a)

    def add(x: Array, y: Array) -> Array:
        return half.compute(lambda p, q: p + q, x, y)

    sums = [a, add(a, b)]
    sums += [add(sums[1], b), add(add(sums[1], b), b)]
    product = half.round(a * b)
    arguments = {"out": np.zeros(17 * count), "x": a, "y": b, "z": c}
    stored = {name: half.store(values) for name, values in arguments.items()}
    out = launch(file, f"--entry arithmetic --global {count}", stored)["out"]
    exp_in_f32 = half.load(out).reshape(17, count)[15]
    expected = {
        "a + b": sums[1],
        "a - b": add(a, -b),
        "a * b": product,
        "a / b": half.compute(lambda p, q: p / q, a, b),
        "fma": half.compute(lambda p, q, r: p * q + r, a, b, c),
        "a * b + c": add(product, c),
        "(a + b) - a": add(sums[1], -a),
        "sqrt": half.round(np.sqrt(a)),
        "min": smaller(a, b),
        "max": -smaller(-a, -b),
        "choice": np.where(a < b, -a, abs(b)),
        "floor": np.floor(a),
        "round": np.rint(a),
        "fmod": np.fmod(a, b),
        "exp": exp_in_f32,
        "exp in f32": exp_in_f32,
        "loop": np.choose(np.arange(count) % 4, sums),
    }
    check_rows(half, out, expected)
    # An error of 2 ulp in f32 can reach only the half on the other side of a tie.
    low, high = (half.round(np.exp(a) * (1 + error)) for error in (-(2.0**-21), 2.0**-21))
    assert ((exp_in_f32 == low) | (exp_in_f32 == high) | np.isnan(a)).all(), f"{half.wsl_type} exp"


with tempfile.TemporaryDirectory() as folder:
    for each in HALVES:
        source = Path(folder, "halves.wsl")
        source.write_text(f"typedef Half = {each.wsl_type};\n" + (INPUTS / "halves.wsl").read_text())
        check_convert(each, source)
        check_widen(each, source)
        check_arithmetic(each, source)
