# RUN: %python %s %t
"""`hat profile` gives the counts that can be worked out by hand."""

import json
from pathlib import Path

from commands import enter_folder, hat

enter_folder()
Path("k.wsl").write_text("""[numthreads(64, 1, 1)]
compute void k(device float[] a, device float[] b, uint stride) {
    threadgroup float[2048] tile;
    float x = a[gix() * stride];
    tile[lix() * stride % 2048] = x;
    barrier();
    if (lix() % 4 == 0)
        b[gix()] = tile[0];
    for (uint k = 0; k < lix() % 32; k++)
        x = x * x;
    b[gix() + 256] = WaveReadLaneAt(x, 1);
}
""")
LAUNCH = ["k.wsl", "--arg=a=zeros:4096", "--arg=b=zeros:512", "--global=128", "--unchecked", "--widen=1"]


def profile(*words):
    report = json.loads(hat("profile", *LAUNCH, "--json", *words).stdout)
    assert report["total"]["operations"] == sum(line["operations"] for line in report["lines"])
    return report, {line["line"]: line for line in report["lines"]}


# Each of four warps makes one request for each access.
for stride, sectors, ways in [(1, 4, 1), (2, 8, 2), (3, 12, 1), (8, 32, 8), (32, 32, 32), (0, 1, 1)]:
    report, lines = profile("--arch=sm_90", f"--arg=stride={stride}")
    assert (lines[4]["requests"], lines[4]["sectors_per_request"], lines[4]["active_lanes"]) == (4, sectors, 32), lines
    assert (lines[5]["threadgroup_requests"], lines[5]["bank_conflicts"]) == (4, 4 * (ways - 1)), lines
assert (report["kernel"], report["arch"], report["warp"]) == ("k", "sm_90", 32)
assert (lines[6]["operations"], lines[8]["active_lanes"], lines[8]["bank_conflicts"]) == (4, 8, 0), lines
# The loop runs 31 times, with one lane fewer each time, and all meet again after it.
assert (lines[10]["operations"], lines[10]["active_lanes"], lines[11]["active_lanes"]) == (4 * 31, 16, 32), lines

report, lines = profile("--arch=gfx942", "--arg=stride=1")
assert (report["warp"], lines[4]["requests"], lines[4]["sectors_per_request"]) == (64, 2, 8), report

listing = hat("profile", *LAUNCH, "--arg=stride=2").stdout.splitlines()
assert "32.0 4 8.0 4 | float x = a[gix() * stride];" in [" ".join(line.split()[1:]) for line in listing], listing

# A thread with four work-items moves 16 bytes at a time.
Path("copy.wsl").write_text("compute void copy(device float[] a, device float[] b) { a[gix()] = b[gix()]; }")
COPY = ["profile", "copy.wsl", "--arg=a=zeros:4096", "--widen=4"]
total = json.loads(hat(*COPY, "--arg=b=zeros:4096", "--json").stdout)["total"]
assert (total["requests"], total["sectors_per_request"]) == (2 * 32, 16), total
hat(*COPY, "--arg=b=zeros:4095", status=1, says="index 4095 is out of range")
hat(*COPY, "--arg=b=zeros:4096", "--step-limit=10", status=1, says="step limit")
hat(*COPY, "--arg=b=zeros:4096", "--target=cpu", status=2, says="a profile is of a GPU's warps")

explained = json.loads(hat("explain", "copy.wsl", "--arch=sm_90", "--widen=4", "--json").stdout)
assert explained["schedule"].startswith("width=4x1") and explained["variant"] == "fast", explained
assert any(remark["line"] == 1 and "check is kept" in remark["message"] for remark in explained["remarks"]), explained
