"""Measures the math library's largest errors through the compiler, and prints the table of docs/math.md.

    python3 utils/math/measure.py --hat target/release/hat [FUNCTION ...]

Needs NumPy. The f32 functions in EXHAUSTIVE are tried on every input: a kernel compares each with the f64 function and
keeps the worst input of each block, whose error is then measured against NumPy. The rest is sampled.
"""

import argparse
import contextlib
import io
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "test" / "support"))

from accuracy import FUNCTIONS, WSL_TYPES, errors, kernel, reference, samples, special_operands
from harness import Array, launch

EXHAUSTIVE = ("exp", "log", "sin", "cos")
BLOCKS = 2**16
BATCH = 2**20

SEARCH = """
compute void search(device float[] worst) {
    double largest = -1.0;
    for (uint low = 0; low < 65536; low++) {
        float x = asfloat((gix() << 16) | low);
        float actual = FUNCTION(x);
        double exact = FUNCTION(double(x));
        // The error is scaled by the exact result's exponent, as far as f32 reaches.
        float size = clamp(float(abs(exact) * 0.99999997), 1.17549435e-38, 3.4e38);
        double error = abs(double(actual) - exact) * double(asfloat(~asuint(size) & 0x7f800000u));
        if (isnan(error) || isinf(actual))
            error = actual == float(exact) || (isnan(actual) && isnan(exact)) ? 0.0 : 1.0;
        if (error > largest) {
            largest = error;
            worst[gix()] = x;
        }
    }
}
"""


def run(command: list[str], source: str, arguments: dict[str, Array]) -> dict[str, Array]:
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        file = Path(folder, "measure.wsl")
        file.write_text(source)
        return launch(file, "", arguments, command)


def largest_error(command: list[str], name: str, x: Array, y: Array) -> float:
    actual = run(command, kernel([name], WSL_TYPES[x.dtype.type]), {"x": x, "y": y})["x"]
    return float(errors(actual, reference(name, x, y)).max())


def measure(command: list[str], name: str, dtype: Any, batches: int) -> float:
    special = np.array(special_operands(dtype))
    if dtype == np.float32 and name in EXHAUSTIVE:
        x = run(command, SEARCH.replace("FUNCTION", name), {"worst": np.zeros(BLOCKS, dtype)})["worst"]
        return largest_error(command, name, *np.concatenate([special, [x, x]], axis=1))
    operands = (np.concatenate([special, samples(name, dtype, BATCH, seed)], axis=1) for seed in range(batches))
    return max(largest_error(command, name, x, y) for x, y in operands)


def main() -> int:
    parser = argparse.ArgumentParser(description="Measure the math library's errors.")
    parser.add_argument("functions", nargs="*", metavar="FUNCTION", help="default: all")
    parser.add_argument("--hat", default="hat", help="the binary")
    parser.add_argument("--target", default="cpu")
    parser.add_argument("--batches", type=int, default=1, help="batches of 2^20 samples (default: 1)")
    options = parser.parse_args()
    if unknown := set(options.functions) - set(FUNCTIONS):
        parser.error(f"no function {', '.join(sorted(unknown))}; there are {', '.join(FUNCTIONS)}")

    command = [options.hat, "run", "--target", options.target]
    print("| Function | Bound | f32 | f64 |\n|---|---|---|---|")
    is_within_bounds = True
    for name in options.functions or FUNCTIONS:
        bound = FUNCTIONS[name][1]
        single, double = (measure(command, name, dtype, options.batches) for dtype in WSL_TYPES)
        print(f"| `{name}` | {bound} | {single:.2f} | {double:.2f} |", flush=True)
        is_within_bounds &= max(single, double) <= bound
    return 0 if is_within_bounds else 1


if __name__ == "__main__":
    sys.exit(main())
