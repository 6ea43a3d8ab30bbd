# RUN: %python %s
# REQUIRES: x86_64
"""By default every example runs several work-items per CPU thread, in vector registers."""

import re

from harness import EXAMPLES, output_of

for example in sorted(EXAMPLES.glob("*.mlir")):
    compile_it = ["hat", "compile", example, "--target", "cpu", "--arch", "x86-64-v4"]
    widened = output_of(*compile_it, "--emit", "mlir", "--after", "hat-widen")
    width = re.search(r"hat.width = array<i32: (\d+), \d+>", widened)
    assert width and int(width[1]) >= 8, f"{example.name} is not widened"
    assert re.search(r"hat\.(write|scatter) .*: vector<", widened), f"{example.name} stores no vector"
    assert re.search(r"[yz]mm\d", output_of(*compile_it, "--emit", "asm")), f"{example.name} has no vector code"
