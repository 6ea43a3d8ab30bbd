"""What each kernel is launched on, and what it must compute. References use NumPy alone."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from arrays import Array, Tolerance, build, in_pieces, random

HERE = Path(__file__).resolve().parent
SOURCES = {"main": "kernels.wsl", "more": "more_kernels.wsl", "sizes": "kernels.wsl"}
Shape = tuple[int, ...]
I32, F32 = np.int32, np.float32
ROUNDING = Tolerance(relative=2e-6)
LONG_SUM = Tolerance(relative=5e-5)


@dataclass
class Problem:
    grid: Shape
    # In the order of the parameters.
    args: dict[str, Any]
    expected: dict[str, Array]
    # What the peers take after `args`.
    lengths: Shape = ()
    # The peers' group size, where they have no choice.
    local: Shape | None = None
    tolerance: Tolerance = field(default_factory=Tolerance)
    # The reference rounds as the kernel is written, so hat's default mode must equal it.
    same_rounding: bool = False
    # Scalars in an element of the buffers that start as zero.
    lanes: int = 1

    def buffers(self) -> dict[str, Array]:
        return {name: value for name, value in self.args.items() if isinstance(value, np.ndarray)}

    def starts_as_zero(self, name: str) -> bool:
        return not any(self.args[name].strides)

    def peer_args(self, buffers: dict[str, Any]) -> list[Any]:
        return [buffers.get(name, value) for name, value in self.args.items()] + [I32(n) for n in self.lengths]

    def verify(self, outputs: Callable[[str], Array], tolerance: Tolerance | None = None) -> str | None:
        """Describes the first wrong output."""
        for name, expected in self.expected.items():
            if difference := (tolerance or self.tolerance).difference(outputs(name), expected):
                return f"{name}: {difference}"
        return None


@dataclass(frozen=True)
class Sizes:
    on_gpu: bool
    scale: float

    def __call__(self, gpu: int, cpu: int, dimensions: int = 1, multiple: int = 1) -> int:
        """The length of a side. `scale` applies to the work, which grows with `dimensions` sides."""
        side = (gpu if self.on_gpu else cpu) * self.scale ** (1 / dimensions)
        return max(4, int(side) // multiple * multiple, multiple)


@dataclass(frozen=True)
class Case:
    name: str
    kernel: str
    set: str
    problem: Callable[[Sizes], Problem]

    @property
    def source(self) -> Path:
        return HERE / SOURCES[self.set]


def peer_source() -> str:
    return "".join((HERE / name).read_text() for name in ("kernels.h", "more_kernels.h"))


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


def square(size: Sizes) -> Problem:
    n = size(1 << 28, 1 << 26, multiple=4096)
    a = odd_integers(n)
    return Problem((n,), {"a": a}, {"a": build((n,), I32, lambda s: a[s] * a[s])}, (n,))


def bf16_mul_add(size: Sizes) -> Problem:
    def widen(bits: Array) -> Array:
        return (bits.astype(np.uint32) << 16).view(F32)

    def narrow(values: Array) -> Array:
        bits = values.view(np.uint32)
        return np.asarray((bits + 0x7FFF + ((bits >> 16) & 1)) >> 16, np.uint16)

    n = size(1 << 28, 1 << 26, multiple=4096)
    a, b = (random(seed, (n,), lambda rng, n: narrow(rng.random(n, F32))) for seed in (1, 2))
    c = build((n,), np.uint16, lambda s: narrow(widen(narrow(widen(a[s]) * widen(b[s]))) + widen(b[s])))
    return Problem((n,), {"a": a, "b": b, "c": zeros_like(c)}, {"c": c}, (n,))


def life(size: Sizes) -> Problem:
    w = size(1 << 14, 1 << 13, 2, 64)
    cells = random(1, (w, w), lambda rng, n: (np.frombuffer(rng.bytes(n), np.uint8) & 1) * np.uint8(255))

    def step(rows: slice) -> Array:
        alive = cells[rows.start - 1 : rows.stop + 1] & 1
        columns = alive[:-2] + alive[1:-1] + alive[2:]
        own = alive[1:-1, 1:-1]
        around = columns[:, :-2] + columns[:, 1:-1] + columns[:, 2:] - own
        return np.asarray(((around == 3) | ((around == 2) & (own == 1))) * np.uint8(255))

    after = cells.copy()
    fill_interior(after, step)
    return Problem((w * w,), {"cells": cells, "next": zeros_like(after), "w": I32(w), "h": I32(w)}, {"next": after})


def mandel(size: Sizes) -> Problem:
    w = size(8192, 2048, 2, 64)
    palette = np.arange(1, 257, dtype=I32)
    axis = (np.arange(w, dtype=F32) * F32(3) - F32(1.5) * F32(w)) / F32(w)

    def colors(part: slice) -> Array:
        rows, columns = np.divmod(np.arange(part.start, part.stop), w)
        result = np.zeros(len(rows), I32)
        left: Array = np.arange(len(rows))
        cx: Array = axis[columns] - F32(1)
        cy: Array = axis[rows]
        x, y = cx, cy
        for color in palette:
            xx, yy = x * x, y * y
            inside = xx + yy < 4
            if not inside.all():
                result[left[~inside]] = color
                left, x, y, xx, yy, cx, cy = (values[inside] for values in (left, x, y, xx, yy, cx, cy))
            x, y = xx - yy + cx, 2 * x * y + cy
        return result

    image = build((w * w,), I32, colors)
    args = {"image": zeros_like(image), "palette": palette, "w": I32(w), "h": I32(w)}
    # Near the boundary of the set, one fused rounding changes the count.
    return Problem((w * w,), args, {"image": image}, (256,), tolerance=Tolerance(outliers=0.005), same_rounding=True)


def black_scholes(size: Sizes) -> Problem:
    def normal_cdf(d: Array) -> Array:
        t = 1 / (1 + 0.2316419 * np.abs(d))
        series = 0.31938153 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429)))
        tail = 0.39894228 * np.exp(-0.5 * d * d) * t * series
        return np.where(d >= 0, 1 - tail, tail)

    def price(part: slice) -> None:
        spot, strike, years = (values[part].astype(np.float64) for values in (s, x, t))
        discounted, spread = strike * np.exp(-r * years), v * np.sqrt(years)
        d1 = (np.log(spot / strike) + (r + 0.5 * v * v) * years) / spread
        p1, p2 = normal_cdf(d1), normal_cdf(d1 - spread)
        call[part], put[part] = spot * p1 - discounted * p2, discounted * (1 - p2) - spot * (1 - p1)

    n, r, v = size(1 << 26, 1 << 24, multiple=4096), 0.02, 0.3
    s, x, t = (floats(seed, n) for seed in (1, 2, 3))
    call, put = np.empty(n, F32), np.empty(n, F32)
    in_pieces(n, price, 1 << 17)
    args = {"call": zeros_like(call), "put": zeros_like(put), "s": s, "x": x, "t": t, "r": F32(r), "v": F32(v)}
    return Problem((n,), args, {"call": call, "put": put}, (n,), tolerance=Tolerance(absolute=2e-5))


def reduce(size: Sizes) -> Problem:
    values = odd_integers(size(1 << 28, 1 << 26, multiple=4096) // 256, 256)
    sums = build((len(values),), I32, lambda s: values[s].sum(1, dtype=I32), 4096)
    return Problem((values.size,), {"values": values, "sums": zeros_like(sums)}, {"sums": sums}, local=(256,))


def product(n: int, local: Shape | None, transposed: bool = False) -> Problem:
    a, b = floats(1, n, n), floats(2, n, n)
    c = (a.astype(np.float64) @ (b.T if transposed else b).astype(np.float64)).astype(F32)
    return Problem((n, n), {"a": a, "b": b, "c": zeros_like(c), "n": I32(n)}, {"c": c}, (), local, LONG_SUM)


def matmul(size: Sizes) -> Problem:
    return product(size(4096, 1024, 3, 16), (16, 16))


def matmul_of(n: int, size: Sizes) -> Problem:
    return product(size(n, n, 3), None)


def matmul_transposed(size: Sizes) -> Problem:
    return product(size(2048, 1024, 3, 16), None, transposed=True)


def stencil_2d(size: Sizes) -> Problem:
    def average(s: slice) -> Array:
        row = a[s, 1:-1] + a[s, :-2] + a[s, 2:]
        return np.asarray(F32(0.2) * (row + a[shifted(s, -1), 1:-1] + a[shifted(s, 1), 1:-1]))

    w = size(8192, 4096, 2, 16)
    a, to = floats(1, w, w), np.zeros((w, w), F32)
    fill_interior(to, average)
    return Problem((w, w), {"from": a, "to": zeros_like(to), "w": I32(w), "h": I32(w)}, {"to": to})


def convolution(size: Sizes) -> Problem:
    def weighted(rows: slice) -> Array:
        return np.asarray(sum(weights[j, i] * padded[shifted(rows, j), i : i + w] for j, i in np.ndindex(5, 5)))

    w = size(8192, 2048, 2, 16)
    image, weights = floats(1, w, w), floats(2, 5, 5)
    padded = np.pad(image, 2, mode="edge")
    result = build((w, w), F32, weighted)
    args = {"image": image, "weights": weights, "result": zeros_like(result), "w": I32(w), "h": I32(w)}
    return Problem((w, w), args, {"result": result}, tolerance=ROUNDING, same_rounding=True)


def stencil_3d(size: Sizes) -> Problem:
    def average(s: slice) -> Array:
        plane = a[s, 1:-1, :-2] + a[s, 1:-1, 2:] + a[s, :-2, 1:-1] + a[s, 2:, 1:-1]
        around = plane + a[shifted(s, -1), 1:-1, 1:-1] + a[shifted(s, 1), 1:-1, 1:-1]
        return np.asarray(F32(0.4) * a[s, 1:-1, 1:-1] + F32(0.1) * around)

    n = size(401, 251, 3) | 1
    a, to = floats(1, n, n, n), np.zeros((n, n, n), F32)
    fill_interior(to, average)
    args = {"from": a, "to": zeros_like(to), "n": I32(n)}
    return Problem((n, n, n), args, {"to": to}, tolerance=ROUNDING, same_rounding=True)


def nbody(size: Sizes) -> Problem:
    def force(part: slice) -> Array:
        offsets = [axis - axis[part, None] for axis in (x, y, z)]
        squared = sum(d * d for d in offsets) + F32(0.01)
        pull = mass / (squared * np.sqrt(squared))
        return np.stack([(d * pull).sum(1) for d in offsets] + [np.zeros(len(pull), F32)], axis=1)

    n = size(1 << 16, 1 << 13, 2, 16)
    bodies = floats(1, n, 4)
    x, y, z, mass = np.ascontiguousarray(bodies.T)
    forces = build((n, 4), F32, force, max(1, (1 << 19) // n))
    # The terms cancel, so the error follows the size of the largest sums.
    tolerance = Tolerance(absolute=5e-5 * float(np.abs(forces).max()))
    args = {"bodies": bodies, "forces": zeros_like(forces)}
    return Problem((n,), args, {"forces": forces}, (n,), tolerance=tolerance, lanes=4)


def transpose(local: Shape | None, size: Sizes) -> Problem:
    n = size(8192, 4096, 2, 16)
    a = floats(1, n, n)
    to = build((n, n), F32, lambda s: a[:, s].copy().T)
    return Problem((n, n), {"from": a, "to": zeros_like(to), "n": I32(n)}, {"to": to}, local=local)


def scan(size: Sizes) -> Problem:
    values = odd_integers(size(1 << 26, 1 << 24, multiple=256) // 256, 256)
    sums = build(values.shape, I32, lambda s: values[s].cumsum(1, dtype=I32))
    return Problem((values.size,), {"values": values, "sums": zeros_like(sums)}, {"sums": sums}, local=(256,))


def gather(size: Sizes) -> Problem:
    n = size(1 << 26, 1 << 24, multiple=256)
    table = floats(1, n // 16)
    indices = random(2, (n,), lambda rng, count: rng.integers(0, len(table), count, np.uint32))
    result = build((n,), F32, lambda s: table[indices[s]])
    return Problem((n,), {"table": table, "indices": indices, "result": zeros_like(result)}, {"result": result}, (n,))


def histogram(size: Sizes) -> Problem:
    n = size(1 << 24, 1 << 22, multiple=256)
    values = random(1, (n,), lambda rng, count: rng.integers(0, 256, count, np.uint8))
    bins = np.bincount(values, minlength=256).astype(np.uint32)
    return Problem((n,), {"values": values, "bins": zeros_like(bins)}, {"bins": bins}, (n,))


def softmax(size: Sizes) -> Problem:
    def normalized(part: slice) -> Array:
        powers = np.exp(a[part].astype(np.float64))
        return np.asarray(powers / powers.sum(1, keepdims=True))

    rows, columns = size(1 << 17, 1 << 14, multiple=16), 500
    a = floats(1, rows, columns)
    to = build(a.shape, F32, normalized)
    args = {"from": a, "to": zeros_like(to), "rows": I32(rows), "columns": I32(columns)}
    return Problem((rows,), args, {"to": to}, tolerance=LONG_SUM)


def matvec(size: Sizes) -> Problem:
    rows, columns = size(1 << 16, 1 << 14, multiple=16), 2000
    matrix, x = floats(1, rows, columns), floats(2, columns)
    y = build((rows,), F32, lambda s: (matrix[s] * x).sum(1, dtype=np.float64), 512)
    args = {"matrix": matrix, "x": x, "y": zeros_like(y), "rows": I32(rows), "columns": I32(columns)}
    return Problem((rows,), args, {"y": y}, tolerance=LONG_SUM)


def saxpy_structs(size: Sizes) -> Problem:
    n, dt, point = size(1 << 25, 1 << 23, multiple=256), F32(0.3), np.dtype([(axis, F32) for axis in "xyz"])
    positions, velocities = floats(1, 3 * n), floats(2, 3 * n)
    moved = build((3 * n,), F32, lambda s: positions[s] + dt * velocities[s]).view(point)
    args = {"positions": positions.view(point), "velocities": velocities.view(point), "dt": dt}
    return Problem((n,), args, {"positions": moved}, (n,), tolerance=ROUNDING, same_rounding=True)


MAIN: dict[str, Callable[[Sizes], Problem]] = {
    "square": square,
    "bf16_mul_add": bf16_mul_add,
    "life": life,
    "mandel": mandel,
    "black_scholes": black_scholes,
    "reduce": reduce,
    "matmul_naive": matmul,
    "matmul_tiled": matmul,
}
MORE: dict[str, Callable[[Sizes], Problem]] = {
    "stencil_2d": stencil_2d,
    "convolution": convolution,
    "stencil_3d": stencil_3d,
    "nbody": nbody,
    "transpose_naive": partial(transpose, None),
    "transpose_tiled": partial(transpose, (16, 16)),
    "scan": scan,
    "gather": gather,
    "histogram": histogram,
    "softmax": softmax,
    "matvec": matvec,
    "matmul_transposed": matmul_transposed,
    "saxpy_structs": saxpy_structs,
}
CASES = [
    *(Case(name, name, "main", problem) for name, problem in MAIN.items()),
    *(Case(f"matmul_{n}", "matmul_naive", "sizes", partial(matmul_of, n)) for n in (4000, 4097)),
    *(Case(name, name, "more", problem) for name, problem in MORE.items()),
]
