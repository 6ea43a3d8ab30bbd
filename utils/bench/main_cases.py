"""The inputs and references of kernels.wsl."""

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
    from_bf16,
    in_pieces,
    odd_integers,
    random,
    zeros_like,
)
from problem import LONG_SUM, Problem, Problems, Shape, Sizes


def square(size: Sizes) -> Problem:
    n = size(1 << 28, 1 << 26, 5003, multiple=4096)
    a = odd_integers(n)
    return Problem((n,), {"a": a}, {"a": build((n,), I32, lambda s: a[s] * a[s])}, (n,))


def bf16_mul_add(size: Sizes) -> Problem:
    def narrow(values: Array) -> Array:
        bits = values.view(np.uint32)
        return np.asarray((bits + 0x7FFF + ((bits >> 16) & 1)) >> 16, np.uint16)

    n = size(1 << 28, 1 << 26, 5003, multiple=4096)
    a, b = (random(seed, (n,), lambda rng, n: narrow(rng.random(n, F32))) for seed in (1, 2))
    c = build((n,), np.uint16, lambda s: narrow(from_bf16(narrow(from_bf16(a[s]) * from_bf16(b[s]))) + from_bf16(b[s])))
    return Problem((n,), {"a": a, "b": b, "c": zeros_like(c)}, {"c": c}, (n,))


def life(size: Sizes) -> Problem:
    w = size(1 << 14, 1 << 13, 151, 2, 64)
    cells = random(1, (w, w), lambda rng, n: (np.frombuffer(rng.bytes(n), np.uint8) & 1) * np.uint8(255))

    def step(rows: slice) -> Array:
        alive = cells[rows.start - 1 : rows.stop + 1] & 1
        columns = alive[:-2] + alive[1:-1] + alive[2:]
        own = alive[1:-1, 1:-1]
        around = columns[:, :-2] + columns[:, 1:-1] + columns[:, 2:] - own
        return np.asarray(((around == 3) | ((around == 2) & (own == 1))) * np.uint8(255))

    after = cells.copy()
    fill_interior(after, step)
    return Problem((w * w,), {"cells": cells, "next": zeros_like(after), "w": U32(w), "h": U32(w)}, {"next": after})


def mandel(size: Sizes) -> Problem:
    w = size(8192, 2048, 101, 2, 64)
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
    args = {"image": zeros_like(image), "palette": palette, "w": U32(w), "h": U32(w)}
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

    n, r, v = size(1 << 26, 1 << 24, 5003, multiple=4096), 0.02, 0.3
    s, x, t = (floats(seed, n) for seed in (1, 2, 3))
    call, put = np.empty(n, F32), np.empty(n, F32)
    in_pieces(n, price, 1 << 17)
    args = {"call": zeros_like(call), "put": zeros_like(put), "s": s, "x": x, "t": t, "r": F32(r), "v": F32(v)}
    return Problem((n,), args, {"call": call, "put": put}, (n,), tolerance=Tolerance(absolute=2e-5))


def reduce(size: Sizes) -> Problem:
    values = odd_integers(size(1 << 28, 1 << 26, 48 * 256, multiple=4096) // 256, 256)
    sums = build((len(values),), I32, lambda s: values[s].sum(1, dtype=I32), 4096)
    return Problem((values.size,), {"values": values, "sums": zeros_like(sums)}, {"sums": sums}, local=(256,))


def product(n: int, local: Shape | None, transposed: bool = False) -> Problem:
    a, b = floats(1, n, n), floats(2, n, n)
    c = (a.astype(np.float64) @ (b.T if transposed else b).astype(np.float64)).astype(F32)
    return Problem((n, n), {"a": a, "b": b, "c": zeros_like(c), "n": U32(n)}, {"c": c}, (), local, LONG_SUM)


def matmul(size: Sizes) -> Problem:
    return product(size(4096, 1024, 80, 3, 16), (16, 16))


def matmul_of(n: int, size: Sizes) -> Problem:
    return product(size(n, n, n // 57, 3), None)


MAIN: Problems = {
    "square": square,
    "bf16_mul_add": bf16_mul_add,
    "life": life,
    "mandel": mandel,
    "black_scholes": black_scholes,
    "reduce": reduce,
    "matmul_naive": matmul,
    "matmul_tiled": matmul,
}
SIZES: Problems = {f"matmul_{n}": partial(matmul_of, n) for n in (4000, 4097)}
