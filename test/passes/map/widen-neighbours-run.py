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

for n in (128, 77):
    a = random.integers(0, 256, (n, 3), np.uint8)
    assert_same(run("flipped", {"a": a, "out": a, "n": n}, n)["out"], a[::-1] + np.uint8([0, 1, 2]))
    a = integers(n, 4)
    result = run("flipped_sums", {"a": a, "out": integers(n, 2), "n": n}, n)
    assert_same(result["out"], np.stack([a[:, 1] + 5 * a[:, 3], a[:, 1]], 1))

    take, a, out = random.integers(0, 2, n, np.uint8), np.int16(integers(2 * n, 3)), np.int16(integers(n - 6, 3))
    take[n - 7 :] = [1, 0, 0, 0, 0, 0, 0]
    result, ids = run("chosen", {"take": take, "a": a, "out": out, "n": n}, n), np.flatnonzero(take)
    out[ids] = 3 * out[ids] + a[ids, ::-1]
    a[2 * n - 1 - ids, 1] = ids
    assert_same(result["out"], out)
    assert_same(result["a"], a)
