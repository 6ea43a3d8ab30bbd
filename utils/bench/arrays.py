"""Builds and compares large arrays, piece by piece on every core."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
T = TypeVar("T")
F32, F64, I32, U32, U8 = np.float32, np.float64, np.int32, np.uint32, np.uint8

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
PIECE = 1 << 20


def in_pieces(count: int, work: Callable[[slice], T], step: int = PIECE) -> list[T]:
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, (slice(start, min(start + step, count)) for start in range(0, count, step))))


def build(shape: tuple[int, ...], dtype: DTypeLike, piece: Callable[[slice], Array], step: int = 0) -> Array:
    """An array whose slices along the first axis come from `piece`."""
    result = np.empty(shape, dtype)
    step = step or max(1, PIECE * shape[0] // result.size)
    in_pieces(shape[0], lambda rows: result.__setitem__(rows, piece(rows)), step)
    return result


def random(seed: int, shape: tuple[int, ...], draw: Callable[[np.random.Generator, int], Array]) -> Array:
    def piece(part: slice) -> Array:
        return draw(np.random.default_rng([seed, part.start]), part.stop - part.start)

    return build((int(np.prod(shape)),), piece(slice(0, 1)).dtype, piece).reshape(shape)


def zeros_like(array: Array) -> Array:
    """Takes no memory."""
    return np.broadcast_to(np.zeros((), array.dtype), array.shape)


def floats(seed: int, *shape: int) -> Array:
    return random(seed, shape, lambda rng, n: rng.random(n, F32) * 9 + 1)


def odd_integers(*shape: int) -> Array:
    return random(0, shape, lambda rng, n: rng.integers(-99, 99, n, I32) | 1)


def shifted(part: slice, by: int) -> slice:
    return slice(part.start + by, part.stop + by)


def fill_interior(result: Array, piece: Callable[[slice], Array]) -> None:
    """Sets all but the border. `piece` gets a slice of the first axis."""
    inner = (slice(1, -1),) * (result.ndim - 1)
    step = max(1, (1 << 20) // result[0].size)
    in_pieces(len(result) - 2, lambda s: result.__setitem__((shifted(s, 1), *inner), piece(shifted(s, 1))), step)


def uniform(seed: int, *shape: int, low: float = 0, high: float = 1, dtype: Any = F32) -> Array:
    return random(seed, shape, lambda rng, n: rng.random(n, dtype) * (high - low) + low)


def integers(seed: int, end: int, *shape: int, dtype: Any = I32) -> Array:
    return random(seed, shape, lambda rng, n: rng.integers(0, end, n, dtype))


def structs(fields: str, array: Array) -> Array:
    """The last axis becomes the fields."""
    return array.view([(name, array.dtype) for name in fields.split()]).reshape(-1)


def from_bf16(bits: Array) -> Array:
    return (bits.astype(np.uint32) << 16).view(F32)


@dataclass(frozen=True)
class Tolerance:
    """How far a value may be from its reference, and the share of values that may be further. Exact by default."""

    relative: float = 0.0
    absolute: float = 0.0
    outliers: float = 0.0

    @staticmethod
    def around(expected: Array, error: float) -> "Tolerance":
        """Allows `error` times the sum of a value's size and the mean size, as terms may cancel. Integers are exact."""
        flat = scalars(expected)
        if flat.dtype.kind != "f":
            return Tolerance()
        sample = np.abs(flat[:: 1 + 2 * (flat.size // PIECE)])
        sample = sample[np.isfinite(sample) & (sample > 0)]
        return Tolerance(error, error * float(sample.mean()) if sample.size else 0.0)

    def difference(self, actual: Array, expected: Array) -> str | None:
        """Describes how the arrays differ, if they do."""
        actual, expected = scalars(actual), scalars(expected)
        if (actual.size, actual.dtype) != (expected.size, expected.dtype):
            return f"{actual.size} of {actual.dtype}, expected {expected.size} of {expected.dtype}"

        def wrong(part: slice) -> tuple[int, int]:
            good = actual[part] == expected[part]
            if (self.relative or self.absolute) and not good.all():
                wanted = expected[part] if expected.dtype.kind == "f" else expected[part].astype(F64)
                with np.errstate(invalid="ignore"):
                    near = np.abs(actual[part] - wanted) <= self.absolute + self.relative * np.abs(wanted)
                good |= near & np.isfinite(wanted)
            return good.size - int(np.count_nonzero(good)), part.start + int(good.argmin())

        found = [(count, index) for count, index in in_pieces(expected.size, wrong, PIECE // 4) if count]
        count = sum(count for count, _ in found)
        if count <= self.outliers * expected.size:
            return None
        first = found[0][1]
        return f"{count} of {expected.size} values differ; [{first}] is {actual[first]}, expected {expected[first]}"


def scalars(array: Array) -> Array:
    """A flat view. The fields of a structured array must have one type."""
    flat = np.asarray(array).reshape(-1)
    return flat.view(flat.dtype[0]) if flat.dtype.names else flat
