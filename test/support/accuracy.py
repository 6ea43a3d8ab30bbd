"""References and inputs for measuring the math library. Errors are in ulp of the exact result."""

from collections.abc import Callable
from typing import Any

import numpy as np
from floats import all_pairs
from harness import Array

PI = 4 * np.arctan(np.longdouble(1))


def erf(x: Array) -> Array:
    """By the series whose terms all have one sign, which NumPy can sum in extended precision."""
    near = np.clip(x, -6.5, 6.5)
    term = total = near
    for n in range(1, 200):
        term = term * (2 * near * near) / (2 * n + 1)
        total = total + term
    result: Array = np.where(abs(x) > 6.5, np.sign(x), total * np.exp(-near * near) * x.dtype.type(2 / np.sqrt(PI)))
    return result


# The reference, and the error that the function may have.
FUNCTIONS: dict[str, tuple[Callable[..., Any], int]] = {
    "exp": (np.exp, 2),
    "exp2": (np.exp2, 2),
    "log": (np.log, 2),
    "log2": (np.log2, 2),
    "log10": (np.log10, 4),
    "sin": (np.sin, 2),
    "cos": (np.cos, 2),
    "tan": (np.tan, 4),
    "asin": (np.arcsin, 4),
    "acos": (np.arccos, 4),
    "atan": (np.arctan, 4),
    "sinh": (np.sinh, 4),
    "cosh": (np.cosh, 4),
    "tanh": (np.tanh, 4),
    "erf": (erf, 4),
    "rsqrt": (lambda x: 1 / np.sqrt(x), 4),
    "pow": (np.power, 4),
    "atan2": (np.arctan2, 4),
    "fmod": (np.fmod, 0),
}
BINARY = ("pow", "atan2", "fmod")
WSL_TYPES = {np.float32: "float", np.float64: "double"}


def reference(name: str, x: Array, y: Array) -> Array:
    """The function's values with at least 11 bits more than the operands have."""
    wider = np.longdouble if x.dtype == np.float64 else np.float64
    assert np.finfo(wider).nmant >= np.finfo(x.dtype).nmant + 11, "this platform has no type wider than f64"
    with np.errstate(all="ignore"):
        result: Array = FUNCTIONS[name][0](*(a.astype(wider) for a in ([x, y] if name in BINARY else [x])))
    return result


def errors(actual: Array, exact: Array) -> Array:
    """Infinite where the sign or NaN is wrong, or an exact zero or infinity is missed."""
    info = np.finfo(actual.dtype)
    with np.errstate(all="ignore"):
        beyond = np.ldexp(exact.dtype.type(1), info.maxexp)
        distance = abs(np.clip(actual.astype(exact.dtype), -beyond, beyond) - np.clip(exact, -beyond, beyond))
        exponent = np.clip(np.frexp(exact)[1], info.minexp + 1, info.maxexp)
        ulps = np.ldexp(distance, info.nmant + 1 - exponent)
    is_wrong = (np.signbit(actual) != np.signbit(exact)) | (((exact == 0) | np.isinf(exact)) & (actual != exact))
    ulps = np.where(is_wrong | np.isnan(actual), np.inf, ulps)
    return np.where(np.isnan(exact), np.where(np.isnan(actual), 0, np.inf), ulps).astype(np.float64)


def special_operands(dtype: Any) -> tuple[Array, Array]:
    """Every pair of the values for which C has a rule."""
    info = np.finfo(dtype)
    sizes = np.array(
        [0, info.smallest_subnormal, info.tiny, 0.5, 1, 2, 3, 2.0**info.nmant + 1, info.max, np.inf], dtype
    )
    return all_pairs(np.concatenate([sizes, -sizes, np.array([np.nan], dtype)]))


def samples(name: str, dtype: Any, count: int, seed: int = 0) -> tuple[Array, Array]:
    """Operands from the whole format, and from the ranges where some function is at its worst."""
    random = np.random.default_rng(seed)
    info = np.finfo(dtype)
    part = count // 8
    exp_limit = -np.log(float(info.smallest_subnormal)) + 2

    def anywhere(size: int) -> Array:
        return np.frombuffer(random.bytes(size * info.bits // 8), dtype)

    with np.errstate(all="ignore"):
        ranges = [
            anywhere(part),
            random.uniform(-exp_limit, exp_limit, part),
            random.uniform(-1, 1, part),
            random.uniform(0.5, 2, part),
            random.uniform(-7, 7, part),
            np.exp2(random.uniform(-30, 45, part)),
            np.exp2(random.uniform(0, 42, part)).round() * PI / 2,
            info.smallest_subnormal * np.exp2(random.uniform(0, info.nmant + 2, part)),
        ]
        x = np.concatenate([values.astype(dtype) for values in ranges])
        # The f32 and the f64 that come closest to a multiple of pi/2.
        x[0] = 16367173 * 2.0**72 if dtype == np.float32 else 6381956970095103 * 2.0**797
        if name == "pow":
            y = random.uniform(-exp_limit, exp_limit, len(x)) / np.log(abs(x))
            y = np.where(x < 0, y.round(), y)
        else:
            y = x * random.uniform(-4, 4, len(x)) ** 3
        return x, np.where(random.random(len(x)) < 0.2, anywhere(len(x)), y.astype(dtype))


def kernel(names: list[str], wsl_type: str) -> str:
    """A kernel that applies the k-th function to the k-th rows of `x` and `y`, and leaves the results in `x`."""
    lines = [f"compute void apply(device {wsl_type}[] x, device {wsl_type}[] y) {{", "    uint i = gix();"]
    for name in names:
        lines += [f"    x[i] = {name}({'x[i], y[i]' if name in BINARY else 'x[i]'});", "    i += gsx();"]
    return "\n".join([*lines, "}\n"])
