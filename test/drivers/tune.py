# RUN: %python %s %t
"""`hat tune` on the CPU. Which schedule wins there is a matter of time, so tune-mock-gpu.py tests that."""

import json
import os
from pathlib import Path

from commands import enter_folder, hat

enter_folder()
os.environ["HAT_TARGET"] = "cpu"
Path("k.wsl").write_text("""
compute void step(device int[] a) { a[gix()] += 1; }
compute void shift(device int[] a) { a[gix() + 1] = a[gix()] + 1; }
compute void root(device float[] a) { a[gix()] = -sqrt(a[gix()] - 2); }
""")
STEP = ["tune", "k.wsl", "--entry=step", "--arg=a=iota:5"]

# With so few work-items the search soon has no neighbours left. The results are those of one launch.
result = hat(*STEP, "--budget=1h", "--expect=a=[1,2,3,4,5]", says="will not use the winner: the cache is off")
*table, last = result.stdout.splitlines()
assert sum("(default)" in row for row in table) <= 1 and "all gave the same bits" in table[-2], result.stdout
assert last.startswith("--schedule 'width="), last
assert hat("run", *STEP[1:], "--schedule", last.split("'")[1], "--print=a").stdout == "1 2 3 4 5\n"

report = json.loads(hat("tune", "k.wsl", "--entry=root", "--arg=a=iota:5", "--budget=1h", "--json").stdout)
assert len(report["trials"]) > 2 and report["speedup"] >= 1 and not report["stored"], report
assert len(json.loads(hat(*STEP, "--budget=1ns", "--json").stdout)["trials"]) == 1

# A race shows as a difference between widths.
shift = ["tune", "k.wsl", "--entry=shift", "--arg=a=zeros:65", "--global=64", "--threads=1", "--budget=1h"]
hat(*shift, status=1, says="unless `hat check` finds a race")

for budget in ("0", "-1", "nan", "soon", "1e99"):
    hat(*STEP, f"--budget={budget}", status=2, says="expected a time above 0")
hat(*STEP, "--target=interp", status=1, says="the interpreter has no speed to tune")
hat(*STEP, "--global=0", status=1, says="cannot tune `step` on an empty launch")
hat(*STEP, "--global=6", status=1, says="k.wsl:2:")
hat(*STEP, "--schedule=tile=8", status=1, says="cannot have this schedule")
hat("compile", "k.wsl", "--emit=bundle", "-o", "k.hat")
hat("tune", "k.hat", status=1, says="k.hat is a bundle")
