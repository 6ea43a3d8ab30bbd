"""What the examples and the benchmark kernels compute, in NumPy."""

import math

import numpy as np
from harness import Array


def random_grid(random: np.random.Generator, width: int, height: int) -> Array:
    return np.where(random.random((height, width)) < 0.4, 255, 0).astype(np.uint8)


def life(grid: Array) -> Array:
    alive = grid > 0
    around = np.lib.stride_tricks.sliding_window_view(alive, (3, 3)).sum(axis=(2, 3)) - alive[1:-1, 1:-1]
    after = grid.copy()
    after[1:-1, 1:-1] = np.where((around == 3) | (alive[1:-1, 1:-1] & (around == 2)), 255, 0)
    return after


def mandelbrot(palette: Array, width: int, height: int) -> Array:
    """Three units wide and high around -1, with every operation rounded to f32."""
    rows, columns = np.indices((height, width), np.float32)
    c_x, c_y = (columns * 3 - 1.5 * width) / width - 1, (rows * 3 - 1.5 * height) / height
    x, y, image, inside = c_x, c_y, np.zeros(rows.shape, np.int32), np.ones(rows.shape, bool)
    with np.errstate(all="ignore"):
        for colour in palette:
            escapes = inside & ~(x * x + y * y < 4)
            image[escapes] = colour
            inside &= ~escapes
            x, y = x * x - y * y + c_x, 2 * x * y + c_y
    return image


def matmul(a: Array, b: Array) -> Array:
    """Adds the products in order, in f32."""
    product = np.zeros_like(a)
    for column, row in zip(a.T, b, strict=True):
        product += np.outer(column, row)
    return product


def black_scholes(spot: Array, strike: Array, years: Array) -> list[Array]:
    """Calls and puts in f64, at a rate of 0.02 and a volatility of 0.3."""
    s, k, t = (values.astype(float) for values in (spot, strike, years))
    cdf = np.vectorize(lambda d: math.erfc(-d / math.sqrt(2)) / 2)
    d1 = (np.log(s / k) + (0.02 + 0.3**2 / 2) * t) / (0.3 * np.sqrt(t))
    d2, discounted = d1 - 0.3 * np.sqrt(t), k * np.exp(-0.02 * t)
    return [s * cdf(d1) - discounted * cdf(d2), discounted * cdf(-d2) - s * cdf(-d1)]
