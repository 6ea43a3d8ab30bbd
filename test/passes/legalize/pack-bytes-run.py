# No carry, borrow or shifted bit crosses from one packed byte into the next.
# RUN: %python %s hat run --target interp --arch sm_90 --widen 8
# RUN: %if amd-emulator %{ %emulate{gfx1100} %python %s hat run --target hip --widen 8 %}
import numpy as np
from harness import INPUTS, assert_same, launch

edges = np.array([0, 1, 2, 126, 127, 128, 129, 254, 255], np.uint8)
x, y = np.repeat(np.arange(256, dtype=np.uint8), len(edges)), np.tile(edges, 256)
rows = [
    x + y,
    x - y,
    (x << 3) ^ (y >> 7) ^ (x.view(np.int8) >> 2).view(np.uint8),
    np.where(x < y, x, ~y),
    np.where(x.view(np.int8) >= y.view(np.int8), 1, 254),
    np.where((x == y) | ((x & 127) + (y & 1) > 127), x, y),
]
expected = np.array(rows).astype(np.uint8)
result = launch(INPUTS / "bytes.wsl", "--entry packed", {"a": x, "b": y, "out": np.zeros_like(expected)})
assert_same(result["out"], expected)
