# On NVIDIA GPUs, a shift into the sign bit that was then extended lost its sign. Here is every shift and product by a
# power of two, of numbers that LLVM knows not to overflow.
# RUN: %python %s %run
import numpy as np
from harness import assert_same, launch, saved

BITS = {"char": 8, "short": 16, "int": 32, "long": 64}
inputs = [-2, -1, 0, 1, 2, -1, 0, 1]


def wrap(value: int, bits: int, signed: bool) -> int:
    return (value + (signed << bits - 1)) % (1 << bits) - (signed << bits - 1)


for prefix, low, high in [("", -1, 0), ("u", 0, 1)]:
    lines, expected = [], []
    for narrow, wide in [("char", "short"), ("char", "int"), ("short", "int"), ("short", "long"), ("int", "long")]:
        bits = BITS[narrow]
        for count in range(bits):
            factor = wrap(1 << count, bits, not prefix)
            for code in [f"<< {count}"] + [f"* {prefix}{narrow}({factor})"] * (count >= bits - 2):
                # A sum keeps LLVM from extending straight to 64 bits.
                value = f"{prefix}{wide}({prefix}{narrow}(m) {code}) + {prefix}{wide}(zero)"
                lines.append(f"to[{len(lines)} * gsx() + gix()] = long({value});")
                expected.append([wrap(m << count, bits, not prefix) if low <= m <= high else 0 for m in inputs])
    body = "\n".join(lines)
    text = f"""compute void shift(device int[] from, device long[] to, int zero) {{
        int m = from[gix()];
        if (m >= {low} && m <= {high}) {{ {body} }}
    }}"""
    arguments = {"from": np.array(inputs, np.int32), "to": np.zeros(np.shape(expected), np.int64), "zero": 0}
    # LLVM finds the ranges of scalars only, and combines ops only if no check lies between them.
    results = launch(saved(text), f"--global {len(inputs)} --widen 1 --unchecked", arguments)
    assert_same(results["to"], np.array(expected, np.int64))
