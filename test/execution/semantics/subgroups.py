# RUN: %python %s %run
"""Every call of a subgroup, with floats in the order of the manual, in groups of each kind of shape."""

import numpy as np
from harness import INPUTS, assert_same, launch

SOURCE, LANES, COUNT = INPUTS / "subgroups.wsl", np.arange(32), 384
random = np.random.default_rng(3)
x = random.normal(size=(COUNT // 32, 32)).astype(np.float32)
n = random.integers(-(2**63), 2**63, x.shape, np.int64)


def butterfly(combine, values):
    for mask in (16, 8, 4, 2, 1):
        values = combine(values, values[:, LANES ^ mask])
    return values


def prefix_sum(values):
    for half in (1, 2, 4, 8, 16):
        values = np.where(LANES & half, values[:, LANES & ~half | half - 1] + values, values)
    return np.concatenate([np.zeros_like(values[:, :1]), values[:, :-1]], axis=1)


def in_all_lanes(column):
    return np.repeat(column[:, None], 32, axis=1)


floats = [
    butterfly(np.add, x),
    butterfly(np.multiply, x),
    butterfly(np.fmin, np.where(x < -1, np.float32("nan"), x)),
    butterfly(np.fmax, x),
    prefix_sum(x),
    np.take_along_axis(x, n % 32, axis=1),
    in_all_lanes(x[:, 0]),
]
longs = [
    butterfly(np.add, n),
    butterfly(np.minimum, n),
    butterfly(np.maximum, n % 256),
    butterfly(np.bitwise_and, n | 0x7FFF0FFF0),
    butterfly(np.bitwise_or, n & n >> 8 & n >> 16 & n >> 24),
    butterfly(np.bitwise_xor, n),
    prefix_sum(n.astype(np.int16)).astype(np.int64),
    in_all_lanes(n[:, 13]),
    in_all_lanes(((x > 0) << LANES).sum(axis=1)),
    in_all_lanes((x > -2).all(axis=1) + 2 * (x > 2).any(axis=1)) + 4 * LANES + 128 * 32,
]
halves = [butterfly(np.add, x.astype(np.float16)), np.full(x.shape, 32, np.float16)]
expected = {"floats": np.stack(floats, -1), "longs": np.stack(longs, -1), "halves": np.stack(halves, -1)}
outputs = {name: np.zeros_like(value).ravel() for name, value in expected.items()}
outputs["halves"] = outputs["halves"].reshape(-1, 2)
for options in [
    "--entry any_size --global 384",
    "--entry any_size --global 12,8,4 --local 6,8,2",
    "--entry declared --global 384",
    "--entry declared --global 48,8 --define ACROSS=24 --define DOWN=4",
]:
    out = launch(SOURCE, options, {"x": x.ravel(), "n": n.ravel(), **outputs})
    for name, value in expected.items():
        assert_same(out[name], value, f"{name} with {options}")

values = random.integers(0, 300, (2, 6, 32), np.int32)
totals = np.zeros(2, np.int32)
for group, subgroup in np.ndindex(2, 6):
    sums = values[group, subgroup][None]
    for _ in range(subgroup):
        sums = prefix_sum(sums)
    while (sums > 1000).any():
        sums = np.sign(sums) * (abs(sums) // 2)
    totals[group] += sums.sum()
for across, down in [(192, 1), (16, 12), (24, 8)]:
    options = f"--entry apart --global {2 * across},{down} --define ACROSS={across} --define DOWN={down}"
    assert_same(launch(SOURCE, options, {"values": values.ravel(), "totals": 0 * totals})["totals"], totals, options)
