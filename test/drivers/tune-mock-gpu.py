# RUN: %python %s %t %S/Inputs/mock_gpu.c
"""`hat tune` on a mock GPU, whose times follow from the size of a block: what wins, and who uses the winner."""

import json
import math
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from commands import enter_folder, hat
from harness import output_of

enter_folder()
output_of("cc", "-shared", "-fPIC", sys.argv[2], "-o", "libcuda.so")
os.environ.update(
    LD_LIBRARY_PATH=os.getcwd(), HAT_TARGET="cuda", HAT_CACHE="on", HAT_CACHE_DIR="cache", MOCK_BEST="512"
)
STEP = "compute void step(device int[] a, device int[] b) { a[gix()] = b[gix()] + 1; }\n"
Path("k.wsl").write_text(STEP)


def launch(size: int = 4000, second: str = "") -> list[str]:
    return [f"--arg=a=zeros:{size}", f"--arg=b={second or f'zeros:{size}'}"]


def tune(*words: object) -> Any:
    """The budget is no limit: the search ends when no neighbours are left."""
    return json.loads(hat("tune", "k.wsl", "--json", "--budget=1h", "--runs=5", *words, says=" timed, the best").stdout)


def threads(file: str, *words: object) -> int:
    return math.prod(json.loads(hat("run", file, *words).stderr)["block"])


# The given width stays, and the group is searched.
FIXED = "--schedule=width=1"
assert threads("k.wsl", FIXED, *launch()) == 256
report = tune(FIXED, *launch())
assert report["schedule"] == "width=1x1 group=512x1x1 tile=none" and report["speedup"] == 2 and report["stored"], report
assert all(trial["schedule"].startswith("width=1x1") and trial["same_bits"] for trial in report["trials"]), report
assert threads("k.wsl", f"--schedule={report['schedule']}", *launch()) == 512

# It is for this size class, variant and options only.
assert [threads("k.wsl", FIXED, *launch(size)) for size in (2048, 2049, 4096, 4097)] == [256, 512, 512, 256]
assert threads("k.wsl", FIXED, *launch(second="same:a")) == 256
assert threads("k.wsl", FIXED, *launch(), "--unchecked") == threads("k.wsl", FIXED, *launch(), "--untuned") == 256
assert threads("k.wsl", FIXED, *launch(), "--dump-dir=ir") == 512 and list(Path("ir/tuned").iterdir())
assert json.loads(hat("bench", "k.wsl", FIXED, *launch(), "--json", "--runs=1").stdout)["tuned"]
assert not json.loads(hat("bench", "k.wsl", FIXED, *launch(9), "--json", "--runs=1").stdout)["tuned"]

explained = hat("explain", "k.wsl", FIXED, *launch()).stdout
niche = "Mock, sm_120; global size up to 4096x1x1, buffers up to 4096"
assert f"schedule: {report['schedule']}\n`hat tune` found this schedule for {niche}\n" in explained, explained
assert f"tuned for {niche}: {report['schedule']}\n" in hat("explain", "k.wsl", FIXED).stdout
assert f"  step on {niche}: {report['schedule']}\n" in hat("cache").stdout

# It follows the kernel to another file, but not through a change.
Path("moved.wsl").write_text("compute void other(device int[] a) { a[0] = 1; }\n" + STEP)
assert threads("moved.wsl", "--entry=step", FIXED, *launch()) == 512
Path("changed.wsl").write_text(STEP.replace("+ 1", "+ 2"))
assert threads("changed.wsl", FIXED, *launch()) == 256

# A bundle carries it.
hat("compile", "moved.wsl", FIXED, "--emit=bundle", "-o", "k.hat", says=f"`step` has a tuned schedule for {niche}")
hat("compile", "moved.wsl", FIXED, "--emit=bundle", "-o", "plain.hat", "--untuned")
hat("cache", "clear-code")
assert threads("k.wsl", FIXED, *launch()) == 512
hat("cache", "clear")
assert threads("k.wsl", FIXED, *launch()) == threads("plain.hat", "--entry=step", *launch()) == 256
assert [threads("k.hat", "--entry=step", "--arch=sm_120", *launch(size)) for size in (4000, 9000)] == [512, 256]

# Each class has its own winner, and a later search replaces it, with the default too.
for size, second in [(4000, ""), (9000, ""), (4000, "same:a")]:
    tune(FIXED, *launch(size, second))
    assert threads("k.wsl", FIXED, *launch(size, second)) == 512
os.environ["MOCK_BEST"] = "256"
table = hat("tune", "k.wsl", FIXED, "--budget=1h", *launch()).stdout
assert table.endswith("none is clearly faster than the default:\n--schedule 'width=1x1 group=256x1x1 tile=none'\n")
assert [threads("k.wsl", FIXED, *launch(size)) for size in (4000, 9000)] == [256, 512]

# A damaged entry is no winner.
for entry in Path("cache/tuned").iterdir():
    entry.write_bytes(entry.read_bytes().replace(b"512", b"128"))
assert threads("k.wsl", FIXED, *launch(9000)) == 256

# Other bits are a bug, and nothing is stored. With float atomics or fused multiply-add they are allowed.
hat("cache", "clear")
os.environ.update(MOCK_BEST="512", MOCK_WRONG="512")
said = hat("tune", "k.wsl", FIXED, "--budget=1h", *launch(), status=1, says="this is a bug in the compiler").stderr
assert "in `a`, 1 of 4000 values differ; at index 0 is 1, expected 0" in said and "'width=1x1 group=512x1x1" in said
assert "tuned schedules: 0" in hat("cache").stdout
assert not tune(FIXED, "--fp=contract", *launch())["trials"][0]["same_bits"]
Path("k.wsl").write_text("compute void total(device float[] a, device float[] b) { InterlockedAdd(&a[0], b[gix()]); }")
assert "order of the kernel's atomics" in hat("tune", "k.wsl", FIXED, "--budget=1h", *launch()).stdout
del os.environ["MOCK_WRONG"]

# Searches that end together keep each other's winners.
hat("cache", "clear")
words = ["hat", "tune", "k.wsl", FIXED, "--budget=1h", "--runs=5"]
quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
searches = [subprocess.Popen([*words, *launch(1000 << step)], **quiet) for step in range(3)]
assert [search.wait() for search in searches] == [0] * 3 and "tuned schedules: 3" in hat("cache").stdout

# The search varies a crew's group and tile.
Path("k.wsl").write_text("""
compute void rows(device float[] a, device float[] b) {
    float sum = 0;
    for (uint k = 0; k < gsx(); k++)
        sum += b[gix() * gsx() + k];
    a[gix()] = sum;
}""")
report = tune("--arg=a=zeros:16", "--arg=b=zeros:256", "--schedule=crew=256")
assert len({trial["schedule"] for trial in report["trials"]}) > 4, report

# Arguments that are compiled in are part of what a winner is for. Stored code still knows that it wants them.
Path("k.wsl").write_text("""
compute void window(device int[] a, device int[] b, uint n) {
    for (uint k = 0; k < n; k++)
        a[gix()] += b[gix() + k];
}""")
WINDOW = ["--schedule=width=1 tile=none", *launch(5000)]
hat("cache", "clear")
assert threads("k.wsl", *WINDOW, "--arg=n=3") == 256 and "entries: 2" in hat("cache").stdout
assert threads("k.wsl", *WINDOW, "--arg=n=4") == 256 and "entries: 3" in hat("cache").stdout
tune(*WINDOW, "--arg=n=3")
hat("compile", "k.wsl", WINDOW[0], "--emit=bundle", "-o", "k.hat", says="argument 2 = 3")
assert [threads("k.wsl", *WINDOW, f"--arg=n={n}") for n in (3, 4, 900)] == [512, 256, 256]
assert [threads("k.hat", *WINDOW[1:], f"--arg=n={n}") for n in (3, 4, 900)] == [512, 256, 256]
