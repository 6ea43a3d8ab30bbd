# A masked load whose value was only selected moved below the store to its address.
# RUN: %python %s %run
import sys

import numpy as np
from harness import assert_same, launch, saved

TYPES = {"char": "i1", "short": "i2", "int": "i4", "long": "i8", "half": "f2", "float": "f4", "double": "f8"}
COUNT = 128
ids = np.arange(COUNT)
# Each way of swapping a value for -1: its code, its subscript, and that for each work-item. The odd ones swap.
SWAPS = [
    ("for (uint k = 0; k < i % 2; k++) { last = *at; *at = -1; }", "i", ids),
    ("if (odd[i] != 0) { last = *at; *at = -1; }", "i", ids),
    ("if (odd[i] != 0) { last = *at; *at = -1; }", f"{COUNT - 1} - i", ids[::-1]),
    ("if (odd[i] != 0) { last = *at; *at = -1; }", f"i * 5 % {COUNT}", ids * 5 % COUNT),
    ("if (odd[i] == 0) {} else { last = *at; *at = -1; }", "i", ids),
]


def check(options: str, header: str, swaps: list[tuple[str, str, np.ndarray]]) -> None:
    body = "".join(
        f"{{ {name} last = 7; {code.replace('*at', f'{name}s[{row * COUNT} + {index}]')} "
        f"old_{name}s[{row * COUNT} + i] = last; }}\n"
        for name in TYPES
        for row, (code, index, _) in enumerate(swaps)
    )
    parameters = "".join(f", device {name}[] {name}s, device {name}[] old_{name}s" for name in TYPES)
    arguments = {"odd": (ids % 2).astype(np.int32)}
    for name, dtype in TYPES.items():
        arguments[f"{name}s"] = np.tile(ids, (len(swaps), 1)).astype(dtype)
        arguments[f"old_{name}s"] = np.zeros((len(swaps), COUNT), dtype)
    body = "".join(f"{header} {line} }}\n" for line in body.splitlines())
    results = launch(saved(f"compute void swap(device int[] odd{parameters}) {{\n{body}}}"), options, arguments)
    places = np.stack([places for *_, places in swaps])
    left = np.tile(ids, (len(swaps), 1))
    np.put_along_axis(left, places[:, 1::2], -1, axis=1)
    for name, dtype in TYPES.items():
        assert_same(results[f"old_{name}s"], np.where(ids % 2, places, 7).astype(dtype), f"old {name}s")
        assert_same(results[f"{name}s"], left.astype(dtype), f"{name}s")


check(f"--global {COUNT}", "{ uint i = gix();", SWAPS[1:2])
if "--widen" not in sys.argv:
    check(f"--global {COUNT} --widen 8", "{ uint i = gix();", SWAPS)
# Here it is LLVM's vectoriser that makes the masked loads.
check("--global 1 --unchecked", f"for (uint i = 0; i < {COUNT}; i++) {{", SWAPS[1:3])
