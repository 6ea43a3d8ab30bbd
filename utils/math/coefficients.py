"""Derives the math library's constants and writes them as Rust.

    python3 utils/math/coefficients.py | rustfmt > passes/src/legalize/expand_math/library/coefficients.rs

Needs mpmath. Each polynomial is a weighted minimax fit, found by Lawson's reweighting of least squares. Coefficients
are rounded to the format from the lowest up, and the higher ones are fitted again to make up for each rounding.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mpmath as mp

mp.mp.prec = 400

Real = Any
Curve = Callable[[Real], Real]
SINGLE, DOUBLE = 24, 53
NODES = 300
ROUNDS = 40


@dataclass(frozen=True)
class Fit:
    """A polynomial P such that `weight * (P - target)` is small between `low` and `high`."""

    name: str
    doc: str
    target: Curve
    weight: Curve
    low: Real
    high: Real | dict[int, Real]
    terms: dict[int, int]


def rounded(value: Real, precision: int) -> Real:
    with mp.workprec(precision):
        return +value


def solve(points: list[tuple[Real, Real, Real]], terms: int, precision: int | None) -> list[Real]:
    """Least squares over (x, y, squared weight), lowest coefficient first."""
    moments = [mp.mpf(0)] * (2 * terms - 1)
    sums = [mp.mpf(0)] * terms
    for x, y, power in points:
        for k in range(2 * terms - 1):
            moments[k] += power
            if k < terms:
                sums[k] += power * y
            power *= x
    rows = [[*moments[i : i + terms], sums[i]] for i in range(terms)]
    # Eliminating from the top leaves row i with the best coefficient i, given those below it.
    for i in reversed(range(terms)):
        for j in range(i):
            factor = rows[j][i] / rows[i][i]
            rows[j] = [a - factor * b for a, b in zip(rows[j], rows[i], strict=True)]
    result: list[Real] = []
    for i, row in enumerate(rows):
        value = (row[-1] - mp.fdot(row[:i], result)) / row[i]
        result.append(rounded(value, precision) if precision else value)
    return result


def minimax(fit: Fit, precision: int) -> tuple[list[Real], Real]:
    """The rounded coefficients, and their largest weighted error in units of 2^-precision."""
    high = fit.high[precision] if isinstance(fit.high, dict) else fit.high
    middle, radius = mp.mpf(high + fit.low) / 2, mp.mpf(high - fit.low) / 2
    nodes = [middle + radius * mp.cospi(mp.mpf(2 * i + 1) / (2 * NODES)) for i in range(NODES)]
    samples = [(x, fit.target(x), abs(fit.weight(x))) for x in nodes]
    emphasis = [mp.mpf(1)] * NODES

    def errors(coefficients: list[Real]) -> list[Real]:
        return [w * abs(mp.polyval(coefficients[::-1], x) - y) for x, y, w in samples]

    candidates = []
    for _ in range(ROUNDS):
        points = [(x, y, e * w * w) for (x, y, w), e in zip(samples, emphasis, strict=True)]
        coefficients = solve(points, fit.terms[precision], precision)
        misses = errors(coefficients)
        worst = max(misses)
        candidates.append((worst, coefficients))
        emphasis = [e * (miss / worst + 0.01) for e, miss in zip(emphasis, misses, strict=True)]
    worst, coefficients = min(candidates)
    return coefficients, worst * 2**precision


def per_ulp(value: Real) -> Real:
    """The weight that turns an error in `value` into units in its last place."""
    return mp.ldexp(1, -mp.frexp(value)[1])


def of_root(curve: Curve) -> Curve:
    return lambda z: curve(mp.sqrt(z))


def log_tail(f: Real) -> Real:
    return (mp.log1p(f) - f) / f**2


def exp_tail(r: Real) -> Real:
    return (mp.expm1(r) - r) / r**2


def low_sine(r: Real) -> Real:
    """The sine, lowered at its peak by just enough that f32 rounding errors never carry it above 1."""
    return mp.sin(r) - 0.15 * 2**-SINGLE * (2 * r / mp.pi) ** 15


def odd_fit(name: str, function: Curve, limit: Real, terms: dict[int, int], doc: str) -> Fit:
    """`function(r) = r + r^3 P(r^2)` for |r| up to the limit."""
    target = of_root(lambda r: (function(r) - r) / r**3)
    return Fit(name, doc, target, of_root(lambda r: r**3 * per_ulp(function(r))), 0, mp.mpf(limit) ** 2, terms)


# Reductions overshoot a little, since they multiply by rounded reciprocals.
LN2 = mp.ln2 * 1.0002
QUARTER_PI = mp.pi / 4 * 1.01
LOG_LOW, LOG_HIGH = mp.sqrt(0.5) - 1, mp.sqrt(2) - 1
ERF_END = {SINGLE: 4, DOUBLE: 6}

FITS = [
    Fit("EXP", "`exp(r) = 1 + r + r^2 P(r)` for `|r| <= ln 2`", exp_tail,
        lambda r: r**2 * per_ulp(mp.exp(r)), -LN2, LN2, {SINGLE: 6, DOUBLE: 12}),
    Fit("EXPM1", "`exp(r) - 1 = r + r^2 P(r)` for `|r| <= ln 2 / 2`", exp_tail,
        lambda r: r**2 / mp.expm1(r), -LN2 / 2, LN2 / 2, {SINGLE: 6, DOUBLE: 11}),
    Fit("EXP2", "`2^r = 1 + r P(r)` for `|r| <= 1/2`", lambda r: (2**r - 1) / r,
        lambda r: r * per_ulp(2**r), -0.5, 0.5, {SINGLE: 6, DOUBLE: 11}),
    Fit("LOG", "`log(1 + f) = f + f^2 P(f)` for `1 + f` between `sqrt(1/2)` and `sqrt(2)`", log_tail,
        lambda f: f**2 * per_ulp(mp.log1p(f)), LOG_LOW, LOG_HIGH, {SINGLE: 8, DOUBLE: 20}),
    Fit("LOG_PRECISE", "As [`LOG`], with the extra bits that `pow` needs", log_tail,
        lambda f: f**2 / mp.log1p(f), LOG_LOW, LOG_HIGH, {SINGLE: 12, DOUBLE: 25}),
    odd_fit("SIN_WIDE", low_sine, 2 * QUARTER_PI, {SINGLE: 4}, "`sin(r) = r + r^3 P(r^2)` for `|r| <= pi/2`"),
    odd_fit("SIN", mp.sin, QUARTER_PI, {SINGLE: 3, DOUBLE: 6}, "`sin(r) = r + r^3 P(r^2)` for `|r| <= pi/4`"),
    Fit("COS", "`cos(r) = 1 + r^2 P(r^2)` for `|r| <= pi/4`", of_root(lambda r: (mp.cos(r) - 1) / r**2),
        lambda z: z, 0, QUARTER_PI**2, {SINGLE: 4, DOUBLE: 7}),
    odd_fit("ASIN", mp.asin, 0.5, {SINGLE: 5, DOUBLE: 12}, "`asin(r) = r + r^3 P(r^2)` for `|r| <= 1/2`"),
    odd_fit("ATAN", mp.atan, 1, {SINGLE: 8, DOUBLE: 20}, "`atan(r) = r + r^3 P(r^2)` for `|r| <= 1`"),
    Fit("ERF", "`erf(r) = r + r P(r^2)` for `|r| <= 1`", of_root(lambda r: mp.erf(r) / r - 1),
        of_root(lambda r: r / mp.erf(r)), 0, 1, {SINGLE: 7, DOUBLE: 12}),
    Fit("LOG_ERFC", "`log(1 - erf(1 + u)) = P(u)` until `erf` rounds to 1", lambda u: mp.log(mp.erfc(1 + u)),
        lambda u: mp.erfc(1 + u) + 1e-15, 0, {p: end - 1 for p, end in ERF_END.items()}, {SINGLE: 7, DOUBLE: 18}),
    Fit("RSQRT", "`1 / sqrt(v) = P(v)` for what the first guess of `rsqrt` leaves", lambda v: 1 / mp.sqrt(v),
        mp.sqrt, 0.93, 1.07, {SINGLE: 3}),
]  # fmt: skip

SUMS = [
    ("LN_2", "ln 2", mp.ln2, 2),
    ("LOG2_E", "log2(e)", 1 / mp.ln2, 2),
    ("LOG10_E", "log10(e)", 1 / mp.ln10, 2),
    ("LOG10_2", "log10(2)", mp.log10(2), 2),
    ("PI", "pi", mp.pi, 3),
]


def literals(values: list[Real]) -> str:
    return "[" + ", ".join(repr(float(value)) for value in values) + "]"


def print_fit(fit: Fit) -> None:
    results = {precision: minimax(fit, precision) for precision in fit.terms}
    errors = " and ".join(mp.nstr(error, 2) for _, error in results.values())
    lists = ["&" + literals(coefficients) for coefficients, _ in results.values()]
    print(f"\n/// {fit.doc}. Error in ulp: {errors}.")
    if len(lists) == 1:
        print(f"pub const {fit.name}: &[f64] = {lists[0]};")
    else:
        print(f"pub const {fit.name}: PerFormat<&[f64]> = PerFormat {{ single: {lists[0]}, double: {lists[1]} }};")


def split(value: Real, count: int, precision: int) -> str:
    parts: list[Real] = []
    for _ in range(count):
        parts.append(rounded(value - mp.fsum(parts), precision))
    return literals(parts)


def main() -> None:
    print("//! Written by `utils/math/coefficients.py`: do not edit. Polynomials start with the constant term.\n")
    print("#![allow(clippy::approx_constant)]\n\nuse super::PerFormat;")
    for fit in FITS:
        print_fit(fit)
    for name, text, value, count in SUMS:
        single, double = (split(value, count, precision) for precision in (SINGLE, DOUBLE))
        print(f"\n/// Floats that add up to {text}.")
        print(f"pub const {name}: PerFormat<[f64; {count}]> = PerFormat {{ single: {single}, double: {double} }};")
    with mp.workprec(1400):
        words = [int(mp.ldexp(1 / (2 * mp.pi), 64 * i)) % 2**64 for i in range(20)]
    print("\n/// The binary digits of `1 / (2 pi)`, after one word for the integer part.")
    print(f"pub const TURNS_PER_RADIAN: [u64; 20] = [{', '.join(f'{word:#018x}' for word in words)}];")


if __name__ == "__main__":
    main()
