# RUN: %python %s %t
"""`hat bench` reports times, and restores what a launch writes."""

import json

from commands import KERNELS, hat

in_place = ["--arg=out=same:in", "--arg=n=1", "--target=cpu", "--entry=add"]
for start, end in [("iota:3", "[1,2,3]"), ("zeros:3", "[1,1,1]")]:
    words = ["bench", KERNELS, *in_place, f"--arg=in={start}", f"--expect=out={end}"]
    report = json.loads(hat(*words, "--json", "--runs=5").stdout)
    assert 0 < report["min_ms"] <= report["median_ms"] and report["compile_ms"] > 0 and report["runs"] == 5, report
assert "median" in hat(*words).stdout
assert not hat(*words, "--global=4", status=1, says="index 3 is out of range").stdout
