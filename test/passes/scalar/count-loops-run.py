# RUN: %python %s %run
"""Counters near the limits of their types: with bounds in the source, through a helper, and from memory."""

import tempfile

import numpy as np
from harness import assert_same, launch

TYPES = {"char": np.int8, "uchar": np.uint8, "short": np.int16, "int": np.int32, "uint": np.uint32, "long": np.int64}


def trips(dtype, low, high, step):
    """How often the loop runs, or None if that is over 300."""
    info, count = np.iinfo(dtype), 0
    while low < high and count <= 300:
        low, count = (low + step - info.min) % (1 << info.bits) + info.min, count + 1
    return count if count <= 300 else None


def loops(dtype):
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    span = most - least
    bounds = [(least + span // 9, most - span // 9), (most - span // 32, most - span // 256 - 1), (least + 1, most)]
    found = [(low, high, step) for low, high in bounds for step in (1, span // 17, (span + 1) // 8)]
    return [(*loop, count) for loop in found if (count := trips(dtype, *loop)) is not None]


for name, dtype in TYPES.items():
    helpers, body, cases = [], [], loops(dtype)
    for n, (low, high, step, _) in enumerate(cases):
        loop = f"for ({name} k = LOW; k < HIGH; k += {step}) to[AT] += 1;"
        written = loop.replace("LOW", str(low)).replace("HIGH", str(high))
        helper = loop.replace("LOW", "low").replace("HIGH", "high").replace("AT", "at")
        helpers.append(f"void count{n}(device uint[] to, uint at, {name} low, {name} high) {{ {helper} }}")
        body += [
            written.replace("AT", str(3 * n)),
            f"count{n}(to, {3 * n + 1}, {low}, {high});",
            f"count{n}(to, {3 * n + 2}, bounds[{2 * n}], bounds[{2 * n + 1}]);",
        ]
    source = "\n".join([*helpers, f"compute void all(device uint[] to, device {name}[] bounds) {{", *body, "}"])
    arguments = {"to": np.zeros(3 * len(cases), np.uint32), "bounds": np.array([case[:2] for case in cases], dtype)}
    expected = np.repeat([case[3] for case in cases], 3).astype(np.uint32)
    with tempfile.NamedTemporaryFile("w", suffix=".wsl") as file:
        print(source, file=file, flush=True)
        assert_same(launch(file.name, "--global 1", arguments)["to"], expected, name)
