# RUN: %python %s > %t.wsl
# RUN: exits 1 hat check %t.wsl --arg a=zeros:16 --local 16 | FileCheck %s --implicit-check-not=error:
# CHECK-COUNT-20: error: data race
# CHECK: error: index 16 is out of range
# CHECK: note: there are more findings; only the first 20 are shown
"""Eighty barriers are missing. The fault that ends the launch is shown all the same."""

print("compute void many(device int[] a) {\nthreadgroup int[16] tile;\ntile[lix()] = 0;\nbarrier();")
for step in range(80):
    print(f"tile[lix()] = a[gix()] + {step};\na[gix()] += tile[15 - lix()];")
print("if (lix() == 15) a[16] = 0;\n}")
