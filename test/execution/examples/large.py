# RUN: %python %s %run
# VARIANTS: cpu, cuda
"""Examples agree with NumPy in launches that fill the device."""

from Inputs.cases import large_cases

for case in large_cases():
    results = case.run()
    case.check(results)
    if case.example == "mandelbrot":
        assert results["image"].sum() == 747_084
