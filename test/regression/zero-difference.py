# RUN: %python %s %run
"""`0 - x` is +0 for either zero, however it is spelled. AMD's instructions take it for a negation of their operand."""

import numpy as np
from harness import assert_same, launch, saved

SPELLINGS = ["T(0) - x", "-x + T(0)", "fma(x, T(-1), T(0))", "(T2(0, 3) - T2(x, y)).x", "(y > 9 ? y : T(0)) - x"]
USES = ["double({})", "double(({}) * y)", "double(min({}, y))"]
EXPRESSIONS = [use.format(spelling) for spelling in SPELLINGS for use in USES]
# Each has an `x` of its own, so that none is computed for another.
BODY = "".join(f"x = from[{i} * gsx() + gix()]; to[{i} * gsx() + gix()] = {e};\n" for i, e in enumerate(EXPRESSIONS))

for name, dtype in (("half", np.float16), ("float", np.float32), ("double", np.float64)):
    source = saved(f"""
        typedef T = {name};
        typedef T2 = {name}2;
        compute void differences(device T[] from, device T[] ones, device double[] to) {{
            T x = 0;
            T y = ones[gix()];
            {BODY}
        }}""")
    values = np.tile(np.array([0, -0.0, 0.5, -0.5], dtype), len(EXPRESSIONS) * 2)
    arguments = {"from": values, "ones": np.ones(8, dtype), "to": np.ones(values.size)}
    assert_same(launch(source, "--global 8", arguments)["to"], 0 - values.astype(np.float64), name)
