# RUN: %python %s %run
"""The benchmark kernels agree with NumPy: in bits, or for Black-Scholes closely and in bits with the interpreter."""

import numpy as np
from floats import assert_same_bf16, from_bf16, round_bf16, to_bf16
from harness import ROOT, Array, assert_same, launch
from Inputs import references

KERNELS = ROOT / "utils/bench/kernels.wsl"
random = np.random.default_rng(4)


def run(entry: str, **arguments: object) -> dict[str, Array]:
    return launch(KERNELS, f"--entry {entry}", arguments)


ints = random.integers(-(2**31), 2**31, (5, 256), np.int32)
assert_same(run("square --global 1301", a=ints)["a"], ints * ints)
assert_same(run("reduce", values=ints, sums=np.zeros(5, np.int32))["sums"], ints.sum(axis=1, dtype=np.int32))

a, b = (to_bf16(random.standard_normal(301)) for _ in range(2))
expected = to_bf16(round_bf16(from_bf16(a) * from_bf16(b)) + from_bf16(b))
assert_same_bf16(run("bf16_mul_add", a=a, b=b, c=0 * a)["c"], expected)

grid = references.random_grid(random, 67, 19)
assert_same(run("life --global 1280", cells=grid, next=0 * grid, w=67, h=19)["next"], references.life(grid))

palette, image = np.arange(1, 65, dtype=np.int32), np.full((21, 37), -1, np.int32)
assert_same(run("mandel", image=image, palette=palette, w=37, h=21)["image"], references.mandelbrot(palette, 37, 21))

for entry, n in (("matmul_naive", 37), ("matmul_tiled", 48)):
    a, b = random.standard_normal((2, n, n), np.float32)
    assert_same(run(f"{entry} --global {n},{n}", a=a, b=b, c=0 * a, n=n)["c"], references.matmul(a, b), entry)

s, x, t = random.uniform([[1], [1], [0.25]], [[100], [100], [10]], (3, 301)).astype(np.float32)
market = {"call": 0 * s, "put": 0 * s, "s": s, "x": x, "t": t, "r": 0.02, "v": 0.3}
prices = launch(KERNELS, "--entry black_scholes", market)
np.testing.assert_allclose([prices["call"], prices["put"]], references.black_scholes(s, x, t), rtol=0, atol=1e-4)
interpreted = launch(KERNELS, "--entry black_scholes", market, ["hat", "run", "--target", "interp"])
for name in ("call", "put"):
    assert_same(prices[name], interpreted[name], name)
