# With AVX-512, a scalar `min` or `max` gave NaN if its other operand was known to be a number. Here is each of them on
# every pair of special values, with operands of which LLVM knows more or less.
# RUN: %python %s %run
import sys

import numpy as np
from floats import all_pairs, choose, from_bits
from harness import assert_same, launch, output_of, saved

np.seterr(invalid="ignore", over="ignore")
for name, real in [("half", np.float16), ("float", np.float32), ("double", np.float64)]:
    signalling = from_bits(np.array([np.inf], real).view(f"u{real().itemsize}") + 1, real)
    sizes = np.concatenate([np.array([0, np.finfo(real).smallest_subnormal, 1, 2, np.inf, np.nan], real), signalling])
    x, y = all_pairs(np.concatenate([sizes, -sizes]))
    whole = (np.arange(len(x)) % 3 - 1).astype(np.int32)
    constants = {"0.0": 0.0, "-0.0": -0.0, "1.0": 1.0, "-INFINITY": -np.inf, "INFINITY": np.inf, "NAN": np.nan}
    operands = {f"{name}({text})": np.full_like(x, value) for text, value in constants.items()}
    operands |= {
        "max(x, 1.0)": choose(x, np.ones_like(x), least=False),
        "max(y, 0.0)": choose(y, np.zeros_like(y), least=False),
        "min(y, -0.0)": choose(y, -np.zeros_like(y), least=True),
        "min(max(y, -1.0), 1.0)": choose(choose(y, -np.ones_like(y), least=False), np.ones_like(y), least=True),
        "max(x, y)": choose(x, y, least=False),
        "-abs(y)": -abs(y),
        "(y > 0 ? y : 0.0)": np.where(y > 0, y, real(0)),
        f"(y > 0 ? {name}(-0.0) : 1.0)": np.where(y > 0, real(-0.0), real(1)),
        f"{name}(n)": whole.astype(real),
        f"-{name}(n)": -whole.astype(real),
    }
    results = {
        f"{function}({first}, {second})": choose(x, value, least=function == "min")
        for text, value in operands.items()
        for function in ("min", "max")
        for first, second in [("x", text), (text, "x")]
    }
    # The back end would make these one op on a choice of constants.
    for function in "min", "max":
        above, below = (choose(x, np.full_like(x, limit), least=function == "min") for limit in (1.5, 0.5))
        results[f"y > 1 ? {function}(x, 1.5) : {function}(x, 0.5)"] = np.where(y > 1, above, below)
        above, below = (choose(x, np.full_like(x, limit), least=function == "min") for limit in (3, 4))
        results[f"{function}(y <= 1 ? {function}(3.0, x) : 4.0, x)"] = np.where(y <= 1, above, below)
    stores = "\n".join(f"out[{row} * gsx() + gix()] = {code};" for row, code in enumerate(results))
    text = f"""compute void nested(device {name}[] a, device {name}[] b, device int[] whole, device {name}[] out) {{
        {name} x = a[gix()]; {name} y = b[gix()]; int n = whole[gix()];
        {stores}
    }}"""
    arguments = {"a": x, "b": y, "whole": whole, "out": np.zeros((len(results), len(x)), real)}
    for row, (code, expected) in zip(launch(saved(text), "", arguments)["out"], results.items(), strict=True):
        assert_same(row, expected, f"{name}: {code}")

    # The wrong code is the only one with this instruction, and so shows on any processor.
    if "--widen" in sys.argv:
        assembly = output_of("hat", "compile", saved(text), "--arch", "x86-64-v4", "--widen", "1", "--emit", "asm")
        assert "vmins" in assembly and "vfpclass" not in assembly
