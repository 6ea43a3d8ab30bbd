# RUN: %python %s
"""Each op of the dialect stands, in a test of this folder, right below FileCheck lines for all three back ends."""

import re
from pathlib import Path

from harness import ROOT

BACK_ENDS = {"CPU", "NVPTX", "AMDGPU"}


def checked_ops(test: str) -> set[str]:
    runs = [set(prefixes.split(",")) for prefixes in re.findall(r"--check-prefixes=(\S+)", test)]
    found = set()
    for comments, code in re.findall(r"((?:^ +//.*\n)+)((?:^ +[^/\s].*\n)+)", test, re.MULTILINE):
        used = set(re.findall(r"// (\w+)(?:-NEXT|-DAG|-SAME|-COUNT-\d+)?:", comments))
        if set().union(*(run for run in runs if run & used)) >= BACK_ENDS:
            found.update(re.findall(r"^ +(?:%[\w:]+ = )?hat\.(\w+)", code, re.MULTILINE))
    return found


tablegen = "".join(path.read_text() for path in ROOT.glob("dialects/tablegen/*.td"))
defined = set(re.findall(r'^def \w+\s*: \w*Op<"(\w+)"', tablegen, re.MULTILINE))
assert len(defined) == len(re.findall(r"^def Hat_\w+Op\b", tablegen, re.MULTILINE)) > 0
checked = set().union(*(checked_ops(path.read_text()) for path in Path(__file__).parent.glob("*.mlir")))
assert defined == checked, f"no check of {sorted(defined - checked)}; no definition of {sorted(checked - defined)}"
