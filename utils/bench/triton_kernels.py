"""Triton's versions of the kernels, with the parameters of kernels.h and a block size."""

# These functions are Triton source, in which an annotation changes the compiled code.
# ruff: noqa: ANN001, ANN201
# mypy: ignore-errors

import triton
import triton.language as tl


@triton.jit
def square(a, n, B: tl.constexpr):
    i = tl.program_id(0) * B + tl.arange(0, B)
    x = tl.load(a + i, i < n)
    tl.store(a + i, x * x, i < n)


@triton.jit
def bf16_mul_add(a, b, c, n, B: tl.constexpr):
    i = tl.program_id(0) * B + tl.arange(0, B)
    y = tl.load(b + i, i < n)
    tl.store(c + i, tl.load(a + i, i < n) * y + y, i < n)


@triton.jit
def life(src, dst, w, h, B: tl.constexpr):
    i = tl.program_id(0) * B + tl.arange(0, B)
    x, y = i % w, i // w
    m = (x > 0) & (x < w - 1) & (y > 0) & (y < h - 1)
    cell = tl.load(src + i, i < w * h)
    k = tl.zeros((B,), tl.int8)
    for dy in tl.static_range(-1, 2):
        for dx in tl.static_range(-1, 2):
            if dx != 0 or dy != 0:
                k += tl.load(src + i + dy * w + dx, m, 0) & 1
    new = tl.where((k == 3) | ((k == 2) & ((cell & 1) == 1)), -1, 0).to(tl.int8)
    tl.store(dst + i, tl.where(m, new, cell), i < w * h)


@triton.jit
def normal_cdf(d):
    x = tl.abs(d)
    t = 1 / (1 + 0.2316419 * x)
    tail = (
        0.39894228
        * tl.exp(-0.5 * x * x)
        * t
        * (0.31938153 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))))
    )
    return tl.where(d >= 0, 1 - tail, tail)


@triton.jit
def black_scholes(call, put, s, x, t, r, v, n, B: tl.constexpr):
    i = tl.program_id(0) * B + tl.arange(0, B)
    spot, strike, years = tl.load(s + i, i < n), tl.load(x + i, i < n), tl.load(t + i, i < n)
    discounted, spread = strike * tl.exp(-r * years), v * tl.sqrt(years)
    d1 = (tl.log(spot / strike) + (r + 0.5 * v * v) * years) / spread
    p1, p2 = normal_cdf(d1), normal_cdf(d1 - spread)
    tl.store(call + i, spot * p1 - discounted * p2, i < n)
    tl.store(put + i, discounted * (1 - p2) - spot * (1 - p1), i < n)


@triton.jit
def reduce(src, sums, B: tl.constexpr):
    rows = tl.program_id(0) * (B // 256) + tl.arange(0, B // 256)
    tl.store(sums + rows, tl.sum(tl.load(src + rows[:, None] * 256 + tl.arange(0, 256)[None, :]), 1))


@triton.jit
def product(a, b, c, n, A_T: tl.constexpr, B_T: tl.constexpr, X: tl.constexpr, Y: tl.constexpr):
    x = (tl.program_id(0) * X + tl.arange(0, X))[None, :]
    y = (tl.program_id(1) * Y + tl.arange(0, Y))[:, None]
    sums = tl.zeros((Y, X), tl.float32)
    for first in range(0, n, 64):
        across, down = (first + tl.arange(0, 64))[None, :], (first + tl.arange(0, 64))[:, None]
        left = tl.load(a + (across * n + y if A_T else y * n + across), (y < n) & (across < n), 0.0)
        right = tl.load(b + (x * n + down if B_T else down * n + x), (x < n) & (down < n), 0.0)
        sums = tl.dot(left, right, sums)
    tl.store(c + y * n + x, sums, (y < n) & (x < n))


@triton.jit
def scale(to, source, factor, B: tl.constexpr):
    i = tl.arange(0, B)
    tl.store(to + i, tl.load(source + i) * factor)
