# RUN: %python %s %run
"""A conversion rounds once to nearest even and keeps NaN and subnormals. Two conversions round twice."""

import numpy as np
from floats import BF16, F16, F32, corners, from_bf16, from_bits, round_exactly
from harness import INPUTS, Array, assert_same, launch

np.seterr(all="ignore")
random = np.random.default_rng(3)


def near_ties(nudge: float) -> list[float]:
    """Ties of each format, and their neighbours, from below its subnormals to above its largest number."""
    values = []
    for digits, lowest, highest in (BF16, F16, F32):
        for exponent in (lowest - digits, lowest - 2, lowest - 1, lowest, 0, highest):
            unit = 2.0 ** (max(exponent, lowest) - digits + 1)
            for tie in (max(2.0**exponent, unit) - unit / 2, 2.0**exponent + unit / 2, 2 * 2.0**exponent - unit / 2):
                values += [sign * tie * (1 + side * nudge) for sign in (1, -1) for side in (-1, 0, 1)]
    return values


def chain(values: Array, *kinds: tuple) -> Array:
    numbers = values.tolist()
    for kind in kinds:
        numbers = [round_exactly(number, kind) for number in numbers]
    return np.array(numbers, np.float32)


reported = from_bits([0x3F808000, 0x3F818000, 0x3FFFFFFF, 0x00400000, 0x7F800001, 0x7FFFFFFF, 0xFF800001], np.float32)
floats = np.concatenate([reported, corners(np.float32), np.float32(near_ties(2**-23))])
doubles = np.concatenate([[1 + 2**-8 + 2**-30], from_bits([0x7FF0000000000001], np.float64), corners(np.float64)])
doubles = np.concatenate([doubles, near_ties(2**-50)])
ties = [
    2**top + odd * 2 ** (top - digits)
    for top in (12, 25, 30, 31, 55, 62, 63)
    for digits in (8, 11, 24)
    if top > digits
    for odd in (1, 3)
]
integers = [16842753, 0, 65519, 65520, 2**31, 2**63, *(tie + side for tie in ties for side in (-1, 0, 1))]
longs = np.array([sign * value % 2**64 for sign in (1, -1) for value in integers], np.uint64).view(np.int64)

n = max(map(len, (floats, doubles, longs))) + 50
floats, doubles, longs = (
    np.concatenate([values, np.frombuffer(random.bytes((n - len(values)) * values.itemsize), values.dtype)])
    for values in (floats, doubles, longs)
)
ints, uints, ulongs = longs.astype(np.int32), longs.astype(np.uint32), longs.view(np.uint64)
expected = {
    "to_bf16": [
        *(chain(floats, BF16), chain(doubles, BF16), chain(doubles, F32, BF16)),
        *(chain(ints, BF16), chain(ints, F32, BF16), chain(uints, BF16), chain(longs, BF16), chain(ulongs, BF16)),
        chain(floats, F16, BF16),
    ],
    "to_f16": [
        *(chain(floats, F16), chain(doubles, F16), chain(doubles, F32, F16)),
        *(chain(longs, F16), chain(floats, BF16, F16)),
    ],
    "to_f32": [
        *(chain(doubles, F32), chain(longs, F32), chain(ulongs, F32), chain(longs.astype(np.float64), F32)),
        *(chain(floats, BF16), chain(floats, F16)),
    ],
}
types = {"to_bf16": np.uint16, "to_f16": np.float16, "to_f32": np.float32}
outputs = {name: np.ones((len(rows), n), types[name]) for name, rows in expected.items()}
results = launch(INPUTS / "narrowing.wsl", "", {"f": floats, "d": doubles, "l": longs, **outputs})

bits = results["to_bf16"]
assert bits[0, :4].tolist() == [0x3F80, 0x3F82, 0x4000, 0x0040]
assert np.isnan(from_bf16(bits[0, 4:7])).all()
assert (bits[1, 0], bits[3, 0], bits[4, 0]) == (0x3F81, 0x4B81, 0x4B80)
results["to_bf16"] = from_bf16(bits)
for name, rows in expected.items():
    for row, values in enumerate(rows):
        assert_same(results[name][row].astype(np.float32), values, f"{name}, row {row}")
