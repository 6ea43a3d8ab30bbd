# RUN: %python %s
"""The checker finds nothing in the examples, not even where all work-items write one value to one slot."""

import re

from harness import ROOT, documented_commands, output_of

for example in sorted(ROOT.glob("examples/*.mlir")):
    for command in documented_commands(example):
        check = re.sub(r" --print \w+", "", command).replace("hat run", "hat check", 1)
        output_of("bash", "-c", check, cwd=ROOT)
