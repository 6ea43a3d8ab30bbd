# RUN: %python %s %run
"""Structuring keeps the meaning of `return`, `break`, `continue` and `switch` in random programs."""

import os
import tempfile
from pathlib import Path

import numpy as np
from harness import assert_same, launch
from Inputs.jumps import Code, Generator, sequence


def result(body: Code, start: int) -> int:
    state = {"h": start}
    body.run(state)
    return state["h"]


generator = Generator(int(os.environ.get("SEED", "1")))
bodies = [generator.statement(3, ["return"]) for _ in range(12)]
bodies.append(sequence([generator.rare_exit() for _ in range(40)] + [generator.statement(2, ["return"])]))
functions = [f"uint f{n}(uint h) {{ {body.text} return h; }}\n" for n, body in enumerate(bodies)]
calls = "".join(f"out[{n} * gsx() + gix()] = f{n}(gix());" for n in range(len(bodies)))
expected = np.array([[result(body, start) for start in range(101)] for body in bodies], np.uint32)

with tempfile.TemporaryDirectory() as folder:
    source = Path(folder) / "jumps.wsl"
    source.write_text(f"{''.join(functions)}compute void k(device uint[] out) {{ {calls} }}")
    assert_same(launch(source, "--global 101", {"out": np.zeros_like(expected)})["out"], expected)
