# RUN: %python %s %run
# VARIANTS: interp, gpu
"""Every example leaves the same bits in every buffer as it does on the CPU."""

from floats import assert_same_bf16
from harness import IS_SLOW, assert_same
from Inputs.cases import large_cases, small_cases

for case in small_cases() + ([] if IS_SLOW else large_cases()):
    compare = assert_same_bf16 if case.example == "bf16" else assert_same
    on_cpu = case.run(["hat", "run", "--target", "cpu"])
    for name, values in case.run().items():
        compare(values, on_cpu[name], f"{case.example}: {name}")
