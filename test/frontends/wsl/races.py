# RUN: %python %s
"""The checker finds no race and no read of undefined memory in the WSL examples."""

import re

from harness import EXAMPLES, ROOT, documented_commands, output_of

for example in sorted(EXAMPLES.glob("*.wsl")):
    (command,) = documented_commands(example)
    output_of("bash", "-c", re.sub(r" --print \w+", "", command).replace("hat run", "hat check", 1), cwd=ROOT)
