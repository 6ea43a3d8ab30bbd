"""A launch of each kernel in examples/, with a check of its results against NumPy."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from floats import assert_same_bf16, from_bf16, round_bf16, to_bf16
from harness import EXAMPLES, Array, assert_same, launch

random = np.random.default_rng(1)
Results = dict[str, Array]


@dataclass
class Case:
    example: str
    options: str
    arguments: dict[str, object]
    check: Callable[[Results], None]

    def run(self, command: list[str] | None = None) -> Results:
        return launch(EXAMPLES / f"{self.example}.mlir", self.options, self.arguments, command)


def expect(name: str, expected: Array) -> Callable[[Results], None]:
    return lambda results: assert_same(results[name], expected, name)


def squares() -> Case:
    values = random.integers(-(2**31), 2**31, 1003, np.int32)
    return Case("squares", "", {"values": values}, expect("values", values * values))


def group_memory(groups: int, size: int) -> Case:
    values = random.random((groups, size), np.float32)
    return Case("group_memory", f"--local {size}", {"values": values}, expect("values", values[:, ::-1]))


def view2d(width: int, height: int, columns: int, rows: int) -> Case:
    image = np.arange(width * height, dtype=np.int32)
    squared = image.copy()
    squared[np.add.outer(np.arange(rows) * width, np.arange(columns))] **= 2
    arguments = {"image": image, "image.width": width, "image.height": height}
    return Case("view2d", f"--global {columns},{rows}", arguments, expect("image", squared))


def private_and_local() -> Case:
    values = np.arange(600, dtype=np.int32)
    return Case("private_and_local", "", {"values": values}, expect("values", 2 * values + 17))


def life(width: int, height: int) -> Case:
    """The buffers have twice the grid's cells, and the second half must stay as it is."""
    alive = random.random((height, width)) < 0.4
    around = sum(np.roll(alive, (y, x), (0, 1)).astype(int) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y)
    after = alive.copy()
    after[1:-1, 1:-1] = ((around == 3) | (alive & (around == 2)))[1:-1, 1:-1]
    spare = np.full(alive.size, 7)
    grid, expected = (np.concatenate([255 * cells.ravel(), spare]).astype(np.uint8) for cells in (alive, after))
    arguments = {"grid": grid, "grid.width": width, "grid.height": height, "next": np.full_like(grid, 7)}
    return Case("life", f"--global {alive.size}", arguments, expect("next", expected))


def mandelbrot(width: int, height: int) -> Case:
    palette = np.array([0, *(step // 8 + 1 for step in range(1, 64))], np.int32)

    def check(results: Results) -> None:
        rows, columns = np.indices((height, width), np.float32)
        c_x = (columns * 3 - np.float32(1.5 * width)) / width - 1
        c_y = (rows * 3 - np.float32(1.5 * height)) / height
        x, y, steps, inside = c_x, c_y, np.zeros((height, width), int), np.ones((height, width), bool)
        with np.errstate(all="ignore"):
            for _ in palette:
                inside &= x * x + y * y < 4
                x, y = x * x - y * y + c_x, 2 * x * y + c_y
                steps += inside
        assert_same(results["image"], np.append(palette, np.int32(0))[steps])

    image = {"image": np.full((height, width), -1, np.int32), "image.width": width, "image.height": height}
    return Case("mandelbrot", "", {**image, "palette": palette, "centre_x": -1, "centre_y": 0, "scale": 3}, check)


def black_scholes(count: int) -> Case:
    spot, strike = random.uniform(1, 100, (2, count)).astype(np.float32)
    years = random.uniform(0.25, 10, count).astype(np.float32)

    def check(results: Results) -> None:
        """Against the closed form in f64. The kernel's series is good to 1e-7, and prices reach 100."""
        s, k, t = (values.astype(np.float64) for values in (spot, strike, years))
        cdf = np.vectorize(lambda d: math.erfc(-d / math.sqrt(2)) / 2)
        d1 = (np.log(s / k) + (0.02 + 0.3**2 / 2) * t) / (0.3 * np.sqrt(t))
        call = s * cdf(d1) - k * np.exp(-0.02 * t) * cdf(d1 - 0.3 * np.sqrt(t))
        np.testing.assert_allclose(results["call"], call, rtol=0, atol=1e-4)
        np.testing.assert_allclose(results["put"], call - s + k * np.exp(-0.02 * t), rtol=0, atol=1e-4)

    prices = {"call": np.full_like(spot, -1), "put": np.full_like(spot, -1)}
    market = {"spot": spot, "strike": strike, "years": years, "rate": 0.02, "volatility": 0.3}
    return Case("black_scholes", "", prices | market, check)


def bf16() -> Case:
    a_bits, b_bits = random.integers(0, 2**16, (2, 601), np.uint16)
    a_bits[:300], b_bits[:300] = to_bf16(random.random(300)), to_bf16(random.random(300))

    def check(results: Results) -> None:
        a, b, r = from_bf16(a_bits), from_bf16(b_bits), round_bf16
        with np.errstate(all="ignore"):
            assert_same_bf16(results["each"], to_bf16(r(r(a * b) + r(a / b)) + r(a - b)), "each")
            assert_same_bf16(results["once"], to_bf16(a * b + a / b + (a - b)), "once")

    return Case("bf16", "", {"a": a_bits, "b": b_bits, "each": a_bits * 0, "once": a_bits * 0}, check)


def sincos(sines: int | None) -> Case:
    """Work-items past the end of `sines`, or all if it is null, pass a null pointer."""
    angles = np.concatenate([random.uniform(-10, 10, 200), 10 ** random.uniform(-30, 30, 101)]).astype(np.float32)

    def check(results: Results) -> None:
        for name, function in {"cosines": np.cos, **({"sines": np.sin} if sines else {})}.items():
            exact = function(angles.astype(np.float64))[: len(results[name])]
            ulps = np.abs(results[name] - exact) / np.spacing(np.abs(exact).astype(np.float32))
            assert ulps.max() <= 2, f"{name}: {ulps.max()} ulp at {angles[ulps.argmax()]}"

    outputs = {"sines": np.full(sines, 9, np.float32) if sines else "null", "cosines": np.full_like(angles, 9)}
    return Case("sincos", "", {"angles": angles, **outputs}, check)


def reduction(groups: int) -> Case:
    values = random.integers(-(2**31), 2**31, (groups, 256), np.int32)
    arguments = {"values": values, "sums": np.zeros(groups, np.int32)}
    return Case("reduction", "", arguments, expect("sums", values.sum(axis=1, dtype=np.int32)))


def matmul_tiled(n: int) -> Case:
    a, b = random.standard_normal((2, n, n), np.float32)
    product = np.zeros_like(a)
    for k in range(n):
        product += np.outer(a[:, k], b[k])
    arguments = {"a": a, "b": b, "c": np.ones_like(a), "n": n}
    return Case("matmul_tiled", f"--global {n},{n}", arguments, expect("c", product))


def small_cases() -> list[Case]:
    cases = [
        squares(),
        group_memory(groups=40, size=24),
        view2d(37, 5, columns=35, rows=4),
        # Past the end of a row, but not of the buffer.
        view2d(5, 5, columns=25, rows=1),
        private_and_local(),
        life(37, 19),
        mandelbrot(37, 21),
        black_scholes(301),
        bf16(),
        sincos(sines=250),
        sincos(sines=None),
        reduction(groups=5),
        matmul_tiled(32),
    ]
    untested = {path.stem for path in EXAMPLES.glob("*.mlir")} - {case.example for case in cases}
    assert not untested, f"examples without a case: {untested}"
    return cases


def large_cases() -> list[Case]:
    """Too slow for the interpreter."""
    return [
        group_memory(groups=1000, size=256),
        life(1021, 517),
        mandelbrot(1024, 1024),
        black_scholes(100_003),
        reduction(groups=1001),
        matmul_tiled(208),
    ]
