# RUN: %python %s %run
"""The WSL examples agree with NumPy."""

import numpy as np
from floats import assert_same_bf16, from_bf16, round_bf16, to_bf16
from harness import EXAMPLES, Array, assert_same, launch
from Inputs import references

random = np.random.default_rng(3)
untested = {path.stem for path in EXAMPLES.glob("*.wsl")}


def run(example: str, options: str = "", **arguments: object) -> dict[str, Array]:
    untested.discard(example)
    return launch(EXAMPLES / f"{example}.wsl", options, arguments)


ints = random.integers(-(2**31), 2**31, (3, 256), np.int32)
floats = random.standard_normal((37, 21), np.float32)

assert_same(run("squares", values=ints)["values"], ints * ints)
assert_same(run("view2d", "--global 256,3", image=ints, width=256)["image"], ints * ints)
assert_same(run("private_and_local", values=ints)["values"], 2 * ints + 17)
assert_same(run("group_memory", "--local 21", values=floats)["values"], floats[:, ::-1])
for length in (256, 64):
    sums = ints.reshape(-1, length).sum(axis=1, dtype=np.int32)
    assert_same(run("reduction", f"--define RUN={length}", values=ints, sums=0 * sums)["sums"], sums)
assert_same(run("scan", "--global 256", values=ints.ravel()[:601])["values"], np.cumsum(ints, dtype=np.int32)[:601])
assert_same(
    run("transpose", "--global 32,48", source=floats, result=0 * floats, rows=37, columns=21)["result"], floats.T
)

data = ints.view(np.uint8).ravel() // 3
counts = run("histogram", "--global 200 --local 100", bytes=data, counts=np.zeros(256, np.uint32))["counts"]
assert_same(counts, np.bincount(data, minlength=256).astype(np.uint32))

grid = references.random_grid(random, 37, 19)
assert_same(run("life", grid=grid, next=0 * grid, width=37, height=19)["next"], references.life(grid))

palette, image = np.arange(1, 65, dtype=np.int32), np.zeros((21, 37), np.int32)
image = run("mandelbrot", image=image, width=37, height=21, palette=palette, centre_x=-1, centre_y=0, scale=3)["image"]
assert_same(image, references.mandelbrot(palette, 37, 21))

a, b = random.standard_normal((2, 32, 32), np.float32)
assert_same(run("matmul_tiled", "--global 32,32", a=a, b=b, c=0 * a, n=32)["c"], references.matmul(a, b))

spot, strike, years = random.uniform(1, 10, (3, 101)).astype(np.float32)
market = {"spot": spot, "strike": strike, "years": years, "rate": 0.02, "volatility": 0.3}
prices = run("black_scholes", "", call=0 * spot, put=0 * spot, **market)
np.testing.assert_allclose([prices["call"], prices["put"]], references.black_scholes(spot, strike, years), atol=1e-5)

a_bits, b_bits = (to_bf16(random.uniform(0.1, 9, 101)) for _ in range(2))
results = run("bf16", a=a_bits, b=b_bits, each=0 * a_bits, once=0 * a_bits)
a, b, r = from_bf16(a_bits), from_bf16(b_bits), round_bf16
assert_same_bf16(results["each"], to_bf16(r(r(a * b) + r(a / b)) + r(a - b)))
assert_same_bf16(results["once"], to_bf16(a * b + a / b + (a - b)))

results = run("sincos", angles=spot, sines=spot[:50], cosines=spot)
np.testing.assert_allclose(results["sines"], np.sin(spot[:50].astype(float)), rtol=3e-7)
np.testing.assert_allclose(results["cosines"], np.cos(spot.astype(float)), rtol=3e-7)

rows = random.standard_normal((3, 150), np.float32) + np.array([[0], [1000], [-1000]], np.float32)
weights = np.exp(rows.astype(float) - rows.max(axis=1, keepdims=True))
softmax = run("softmax", "--global 192", values=rows, columns=150)["values"]
np.testing.assert_allclose(softmax, weights / weights.sum(axis=1, keepdims=True), rtol=1e-5)

bodies = random.random((19, 7), np.float32).view([("position", "f4", 3), ("mass", "f4"), ("velocity", "f4", 3)]).ravel()
towards = bodies["position"].astype(float)[None] - bodies["position"][:, None]
pulls = towards * (bodies["mass"] / ((towards**2).sum(axis=2) + 0.01) ** 1.5)[:, :, None]
velocity = bodies["velocity"] + pulls.sum(axis=1) / 64
moved = run("nbody", bodies=bodies, next=np.zeros_like(bodies), dt=1 / 64)["next"]
np.testing.assert_allclose(moved["velocity"], velocity, atol=1e-5)
np.testing.assert_allclose(moved["position"], bodies["position"] + velocity / 64, atol=1e-5)
assert_same(moved["mass"].copy(), bodies["mass"].copy())

queries, keys, values = (random.integers(low, 16, (2, 64, 64)) / 16 for low in (-32, -32, 8))
weights = np.exp(queries @ keys.transpose(0, 2, 1) / 8) * np.tri(64)
arrays = {"queries": queries, "keys": keys, "values": values, "out": 0 * values}
out = run("attention", "--global 128,2", **{name: to_bf16(it.ravel()) for name, it in arrays.items()}, tokens=64)["out"]
np.testing.assert_allclose(from_bf16(out), (weights @ values / weights.sum(axis=2, keepdims=True)).ravel(), rtol=1e-2)

assert not untested, f"examples without a test: {untested}"
