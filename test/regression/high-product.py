# On x86, high bits of a negative product of small numbers lost their sign if it was computed in 64 bits. Here is every
# shift of such products.
# RUN: %python %s %run
import numpy as np
from floats import all_pairs
from harness import assert_same, launch, saved

a, b = all_pairs(np.array([0, 1, -1, 102, -102, 12345, 32767, -32768], np.int16))
for wide, dtype in [("long", np.int64), ("ulong", np.uint64), ("int", np.int32)]:
    product = a.astype(dtype) * b.astype(dtype)
    counts = range(8 * product.itemsize)
    stores = "\n".join(
        f"{{ uint i = {count} * gsx() + gix(); to[i] = short({wide}(a[i]) * {wide}(b[gix()]) >> {count}); }}"
        for count in counts
    )
    text = f"compute void high(device short[] a, device short[] b, device short[] to) {{ {stores} }}"
    arguments = {"a": np.tile(a, len(counts)), "b": b, "to": np.zeros((len(counts), len(a)), np.int16)}
    results = launch(saved(text), f"--global {len(a)} --unchecked", arguments)
    assert_same(results["to"], np.stack([product >> dtype(count) for count in counts]).astype(np.int16), wide)
