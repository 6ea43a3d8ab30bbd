# RUN: %python %s %t
"""Random `linalg.generic`s on random windows agree with NumPy on a CPU, and after the passes for a GPU."""

import random
import sys
from pathlib import Path

import numpy as np
from harness import assert_same, launch

COMMANDS = [["hat", "run", "--target", "cpu"], ["hat", "run", "--target", "interp", "--arch", "sm_90"]]
path = Path(sys.argv[1] + ".mlir")

for seed in range(10):
    choose, rng = random.Random(seed), np.random.default_rng(seed)
    names = "abcde"[: choose.randint(1, 5)]
    size = {name: choose.choice([1, 2, 3, 5, 17][: 7 - len(names)]) for name in names}
    first = choose.sample(names, len(names))
    axes = [first, *(choose.sample(names, choose.randint(1, len(names))) for _ in range(2))]
    params, views, types, arrays, windows = [], [], [], {}, []
    for n, own in enumerate(axes):
        starts, steps = [choose.randint(0, 2) for _ in own], [choose.randint(1, 2) for _ in own]
        sizes = [size[name] for name in own]
        shape = [start + step * length for start, step, length in zip(starts, steps, sizes, strict=True)]
        arrays[str(n)] = rng.integers(-9, 9, shape, np.int32)
        windows.append(tuple(slice(start, None, step) for start, step in zip(starts, steps, strict=True)))
        given = "memref<" + "".join(choose.choice(["?x", f"{length}x"]) for length in shape) + "i32>"
        loose = "memref<" + "?x" * len(own) + f"i32, strided<[{', '.join('?' * len(own))}], offset: ?>>"
        types.append(loose.replace("?x" * len(own), "".join(f"{length}x" for length in sizes)))
        params.append(f"%p{n}: {given}")
        views.append(f"%l{n} = memref.cast %p{n} : {given} to {loose}")
        views.append(f"%v{n} = memref.subview %l{n}{starts} {sizes} {steps} : {loose} to {types[n]}")
    maps = ", ".join(f"affine_map<({', '.join(names)}) -> ({', '.join(own)})>" for own in axes)
    kinds = ", ".join('"parallel"' if name in axes[2] else '"reduction"' for name in names)
    body = "\n".join(views)
    path.write_text(f"""func.func @f({", ".join(params)}) {{
        {body}
        linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
            ins(%v0, %v1 : {types[0]}, {types[1]}) outs(%v2 : {types[2]}) {{
        ^bb0(%x: i32, %y: i32, %z: i32):
          %product = arith.muli %x, %y : i32
          %sum = arith.addi %z, %product : i32
          linalg.yield %sum : i32
        }}
        return
    }}""")
    expected = arrays["2"].copy()
    formula = "{},{}->{}".format(*("".join(own) for own in axes))
    expected[windows[2]] += np.einsum(formula, arrays["0"][windows[0]], arrays["1"][windows[1]])
    for command in COMMANDS:
        assert_same(launch(path, "", arrays, command)["2"], expected, f"seed {seed}")
