# Accesses to neighbouring elements, which are built together. The interpreter sees any access out of range.
# RUN: %python %s %run
# RUN: %python %s hat run --target interp --arch x86-64-v4 --widen 16
# VARIANTS: cpu, cpu-v3, aarch64
import numpy as np
from harness import INPUTS, Array, assert_same, launch

random, count = np.random.default_rng(1), 128


def run(entry: str, arguments: dict[str, object], items: int = count) -> dict[str, Array]:
    return launch(INPUTS / "neighbours.wsl", f"--entry {entry} --global {items}", arguments)


def integers(*shape: int) -> Array:
    return random.integers(-99, 99, shape, np.int32)


a = integers(count + 5, 3)
x, y, z = (a + np.array([1, 0, 0], np.int32)).cumsum(1, np.int32).T
assert_same(run("chained", {"a": a}, len(a))["a"], np.stack([x * z, y, z], 1))

a, ids = integers(count, 2), np.arange(count, dtype=np.int32)
result = run("crossed", {"a": a, "out": ids})
assert_same(result["out"], 3 * ids + a[:, 1])
assert_same(result["a"], np.stack([ids, np.full_like(ids, 7)], 1))

a = random.integers(0, 256, 4 * count - 1, np.uint8)
assert_same(run("gaps", {"a": a, "out": np.zeros(count, np.uint32)})["out"], 256 * a[2::4].astype(np.uint32) + a[1::4])

table, order, expected = integers(40, 5), random.integers(0, 40, count, np.uint32), integers(count, 16)
result = run("records", {"from": table, "to": expected, "order": order})
expected[:, 1:6] = table[order]
assert_same(result["to"], expected)

a = integers(37, 29)
assert_same(run("running", {"a": a, "n": 29}, 37)["a"], a.cumsum(1, np.int32))
