# RUN: %python %s %run
"""Every example agrees with NumPy."""

from Inputs.cases import small_cases

for case in small_cases():
    case.check(case.run())
