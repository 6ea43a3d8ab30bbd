"""The inputs and references of more_kernels.wsl."""

from functools import partial

import numpy as np
from arrays import (
    F32,
    I32,
    U32,
    Array,
    Tolerance,
    build,
    fill_interior,
    floats,
    odd_integers,
    random,
    shifted,
    zeros_like,
)
from main_cases import product
from problem import LONG_SUM, ROUNDING, Problem, Problems, Shape, Sizes


def matmul_transposed(size: Sizes) -> Problem:
    return product(size(2048, 1024, 71, 3, 16), None, transposed=True)


def stencil_2d(size: Sizes) -> Problem:
    def average(s: slice) -> Array:
        row = a[s, 1:-1] + a[s, :-2] + a[s, 2:]
        return np.asarray(F32(0.2) * (row + a[shifted(s, -1), 1:-1] + a[shifted(s, 1), 1:-1]))

    w = size(8192, 4096, 151, 2, 16)
    a, to = floats(1, w, w), np.zeros((w, w), F32)
    fill_interior(to, average)
    return Problem((w, w), {"from": a, "to": zeros_like(to), "w": U32(w), "h": U32(w)}, {"to": to})


def convolution(size: Sizes) -> Problem:
    def weighted(rows: slice) -> Array:
        return np.asarray(sum(weights[j, i] * padded[shifted(rows, j), i : i + w] for j, i in np.ndindex(5, 5)))

    w = size(8192, 2048, 151, 2, 16)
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

    n = size(401, 251, 23, 3) | 1
    a, to = floats(1, n, n, n), np.zeros((n, n, n), F32)
    fill_interior(to, average)
    args = {"from": a, "to": zeros_like(to), "n": U32(n)}
    return Problem((n, n, n), args, {"to": to}, tolerance=ROUNDING, same_rounding=True)


def nbody(size: Sizes) -> Problem:
    def force(part: slice) -> Array:
        offsets = [axis - axis[part, None] for axis in (x, y, z)]
        squared = sum(d * d for d in offsets) + F32(0.01)
        pull = mass / (squared * np.sqrt(squared))
        return np.stack([(d * pull).sum(1) for d in offsets] + [np.zeros(len(pull), F32)], axis=1)

    n = size(1 << 16, 1 << 13, 301, 2, 16)
    bodies = floats(1, n, 4)
    x, y, z, mass = np.ascontiguousarray(bodies.T)
    forces = build((n, 4), F32, force, max(1, (1 << 19) // n))
    # The terms cancel, so the error follows the size of the largest sums.
    tolerance = Tolerance(absolute=5e-5 * float(np.abs(forces).max()))
    args = {"bodies": bodies, "forces": zeros_like(forces)}
    return Problem((n,), args, {"forces": forces}, (n,), tolerance=tolerance, lanes=4)


def transpose(local: Shape | None, size: Sizes) -> Problem:
    n = size(8192, 4096, 144 if local else 151, 2, 16)
    a = floats(1, n, n)
    to = build((n, n), F32, lambda s: a[:, s].copy().T)
    return Problem((n, n), {"from": a, "to": zeros_like(to), "n": U32(n)}, {"to": to}, local=local)


def scan(size: Sizes) -> Problem:
    values = odd_integers(size(1 << 26, 1 << 24, 21 * 256, multiple=256) // 256, 256)
    sums = build(values.shape, I32, lambda s: values[s].cumsum(1, dtype=I32))
    return Problem((values.size,), {"values": values, "sums": zeros_like(sums)}, {"sums": sums}, local=(256,))


def gather(size: Sizes) -> Problem:
    n = size(1 << 26, 1 << 24, 5003, multiple=256)
    table = floats(1, n // 16)
    indices = random(2, (n,), lambda rng, count: rng.integers(0, len(table), count, np.uint32))
    result = build((n,), F32, lambda s: table[indices[s]])
    return Problem((n,), {"table": table, "indices": indices, "result": zeros_like(result)}, {"result": result}, (n,))


def histogram(size: Sizes) -> Problem:
    n = size(1 << 24, 1 << 22, 5003, multiple=256)
    values = random(1, (n,), lambda rng, count: rng.integers(0, 256, count, np.uint8))
    bins = np.bincount(values, minlength=256).astype(np.uint32)
    return Problem((n,), {"values": values, "bins": zeros_like(bins)}, {"bins": bins}, (n,))


def softmax(size: Sizes) -> Problem:
    def normalized(part: slice) -> Array:
        powers = np.exp(a[part].astype(np.float64))
        return np.asarray(powers / powers.sum(1, keepdims=True))

    rows, columns = size(1 << 17, 1 << 14, 101, multiple=16), 500
    a = floats(1, rows, columns)
    to = build(a.shape, F32, normalized)
    args = {"from": a, "to": zeros_like(to), "rows": U32(rows), "columns": U32(columns)}
    return Problem((rows,), args, {"to": to}, tolerance=LONG_SUM)


def matvec(size: Sizes) -> Problem:
    rows, columns = size(1 << 16, 1 << 14, 101, multiple=16), 2000
    matrix, x = floats(1, rows, columns), floats(2, columns)
    y = build((rows,), F32, lambda s: (matrix[s] * x).sum(1, dtype=np.float64), 512)
    args = {"matrix": matrix, "x": x, "y": zeros_like(y), "rows": U32(rows), "columns": U32(columns)}
    return Problem((rows,), args, {"y": y}, tolerance=LONG_SUM)


def saxpy_structs(size: Sizes) -> Problem:
    n, dt, point = size(1 << 25, 1 << 23, 5003, multiple=256), F32(0.3), np.dtype([(axis, F32) for axis in "xyz"])
    positions, velocities = floats(1, 3 * n), floats(2, 3 * n)
    moved = build((3 * n,), F32, lambda s: positions[s] + dt * velocities[s]).view(point)
    args = {"positions": positions.view(point), "velocities": velocities.view(point), "dt": dt}
    return Problem((n,), args, {"positions": moved}, (n,), tolerance=ROUNDING, same_rounding=True)


MORE: Problems = {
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
