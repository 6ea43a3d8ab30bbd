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


@dataclass(frozen=True)
class Tolerance:
    """How far a value may be from its reference, and the share of values that may be further. Exact by default."""

    relative: float = 0.0
    absolute: float = 0.0
    outliers: float = 0.0

    def difference(self, actual: Array, expected: Array) -> str | None:
        """Describes how the arrays differ, if they do."""
        actual, expected = scalars(actual), scalars(expected)
        if (actual.size, actual.dtype) != (expected.size, expected.dtype):
            return f"{actual.size} of {actual.dtype}, expected {expected.size} of {expected.dtype}"

        def wrong(part: slice) -> tuple[int, int]:
            good = actual[part] == expected[part]
            if not good.all():
                wanted = expected[part].astype(np.float64)
                good |= np.abs(actual[part] - wanted) <= self.absolute + self.relative * np.abs(wanted)
            return good.size - int(np.count_nonzero(good)), part.start + int(good.argmin())

        found = [(count, index) for count, index in in_pieces(expected.size, wrong) if count]
        count = sum(count for count, _ in found)
        if count <= self.outliers * expected.size:
            return None
        first = found[0][1]
        return f"{count} of {expected.size} values differ; [{first}] is {actual[first]}, expected {expected[first]}"


def scalars(array: Array) -> Array:
    """A flat view. The fields of a structured array must have one type."""
    flat = np.asarray(array).reshape(-1)
    return flat.view(flat.dtype[0]) if flat.dtype.names else flat
