# LLVM's loop vectoriser read `table[i % 4]` as `table[i]` if it could not tell that the counter `i` does not wrap.
# RUN: %python %s %run
import numpy as np
from harness import assert_same, launch, saved

COUNT = 600
i = np.arange(COUNT)
SUBSCRIPTS = {
    "i % 4": i % 4,
    "i & 63": i & 63,
    "(i + 1) % 16": (i + 1) % 16,
    "2 * i % 64": 2 * i % 64,
    "uchar(i)": i % 256,
    "uint(uchar(i) % uchar(32))": i % 32,
    "128 + long(char(i))": (i + 128) % 256,
    "8 + (long(i) << 60 >> 60)": (i + 8) % 16,
}
CONDITIONS = ["i <= last", "ulong(i) < count"]
loops = [
    f"for (uint i = 0; {condition}; i++) to[{len(SUBSCRIPTS) * half + row} * count + ulong(i)] = table[{subscript}];"
    for half, condition in enumerate(CONDITIONS)
    for row, subscript in enumerate(SUBSCRIPTS)
]
table = (np.arange(2 * COUNT) % 251).astype(np.uint8)
expected = np.stack([table[subscript] for subscript in SUBSCRIPTS.values()] * len(CONDITIONS))
text = f"compute void look_up(device uchar[] table, device uchar[] to, uint last, ulong count) {{ {' '.join(loops)} }}"
arguments = {"table": table, "to": np.zeros_like(expected), "last": COUNT - 1, "count": COUNT}
for checks in ["", "--unchecked"]:
    assert_same(launch(saved(text), f"--global 1 {checks}", arguments)["to"], expected, checks)
