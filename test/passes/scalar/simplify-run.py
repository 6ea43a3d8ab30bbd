# RUN: %python %s %run
"""Every rule on integers, on all pairs of values at the limits of a type, as parameters and as constants."""

import itertools
import tempfile

import numpy as np
from harness import assert_same, launch

# Each is WSL and NumPy at once. `T` converts to the type, and `c` and `d` are constants.
FORMS = [
    *("T(T(x + c) + d)", "T(T(x - c) - d)", "T(c - T(x + d))", "T(c - T(d - x))", "T(T(c - x) + d)", "T(T(c * x) * d)"),
    *("T(T(x - y) + y)", "T(T(x + y) - x)", "T(T(x ^ y) ^ x)", "T(y & T(x & y))", "T(x - x)", "T(x | c)", "T(c & x)"),
    *("min(x, c)", "max(c, x)", "T(c < x)", "T(c >= x)", "T(x <= x)", "T(c + d)", "T(c * d)", "min(c, d)", "T(c < d)"),
    *("T(long(x) & long(y))", "T(ulong(x) == ulong(y))", "T(long(uint(x)) >> 31)", "T(long(short(uchar(x))) >> 7)"),
]
TYPES = {"char": np.int8, "uchar": np.uint8, "short": np.int16, "int": np.int32, "uint": np.uint32}
TYPES |= {"long": np.int64, "ulong": np.uint64}
NAMES = {name: lambda v, t=t: np.asarray(v).astype(t) for name, t in TYPES.items()}

for name in ("char", "uint", "long"):
    dtype = TYPES[name]
    values = np.array([np.iinfo(dtype).min, np.iinfo(dtype).max, 1, np.iinfo(dtype).max // 3], dtype)
    x, y = (grid.ravel() for grid in np.meshgrid(values, values))
    lines, expected = [], []
    for form, (c, d) in itertools.product(FORMS, zip(values, np.roll(values, 1), strict=True)):
        known = {"x": x, "y": y, "c": np.array([c]), "d": np.array([d]), "T": NAMES[name]}
        expected.append(np.broadcast_to(eval(form, NAMES | known | {"min": np.minimum, "max": np.maximum}), x.shape))
        lines.append(f"{{ T c = {c}; T d = {d}; to[{len(lines) * x.size} + gix()] = {form}; }}")
    head = f"typedef T = {name};\ncompute void all(device T[] xs, device T[] ys, device T[] to) {{"
    with tempfile.NamedTemporaryFile("w", suffix=".wsl") as file:
        print(head, "T x = xs[gix()]; T y = ys[gix()];", *lines, "}", sep="\n", file=file, flush=True)
        arguments = {"xs": x, "ys": y, "to": np.zeros(len(lines) * x.size, dtype)}
        assert_same(launch(file.name, "", arguments)["to"], np.concatenate(expected), name)
