# Results that users expect to be exact are, although the error bounds would allow a miss.
# RUN: %python %s %run

import tempfile
from fractions import Fraction
from pathlib import Path

import numpy as np
from accuracy import WSL_TYPES, kernel
from harness import assert_same, launch

with tempfile.TemporaryDirectory() as folder:
    for dtype, wsl_type in WSL_TYPES.items():
        info = np.finfo(dtype)
        exponents = range(info.minexp - info.nmant, info.maxexp)
        powers = [(b, n, b**n) for b in range(-40, 200) for n in range(54) if abs(b) ** n <= 2 ** (info.nmant + 1)]
        cases = {
            "exp2": [(n, 0, 2.0**n) for n in exponents],
            "log2": [(2.0**n, 0, n) for n in exponents],
            "log10": [(float(Fraction(10) ** n), 0, n) for n in range(23 if dtype == np.float64 else 11)],
            "rsqrt": [(2.0**n, 0, 2.0 ** (-n // 2)) for n in exponents if n % 2 == 0],
            "pow": powers + [(2, n, 2.0**n) for n in exponents] + [(n * n, 0.5, n) for n in range(500)],
            "fmod": [(1e10, 3, 1), (-7.5, 2, -1.5), (2.0**127, 3 * 2.0**-149, 2.0**-149), (-6, 3, -0.0)],
            "cos": [(1e-5 if dtype == np.float32 else 1e-9, 0, 1), (np.pi, 0, -1), (2 * np.pi, 0, 1)],
            "sin": [(np.pi / 2, 0, 1), (-np.pi / 2, 0, -1), (1e-20, 0, 1e-20)],
            "acos": [(1, 0, 0), (-1, 0, np.pi), (0, 0, np.pi / 2)],
            "asin": [(1, 0, np.pi / 2), (-1, 0, -np.pi / 2)],
        }
        count = max(map(len, cases.values()))
        x, y, expected = np.stack([np.resize(np.array(rows, dtype), (count, 3)).T for rows in cases.values()], axis=1)
        file = Path(folder, "apply.wsl")
        file.write_text(kernel(list(cases), wsl_type))
        results = launch(file, f"--global {count}", {"x": x, "y": y})["x"]
        for name, actual, wanted in zip(cases, results, expected, strict=True):
            assert_same(actual, wanted, f"{name} of {wsl_type}")
