# RUN: %python %s %examples
"""The `hat run` command at the top of each example finds nothing as `hat check`."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

folder = Path(sys.argv[1])
examples = sorted([*folder.glob("*.mlir"), *folder.glob("*.wsl")])
assert examples
for example in examples:
    text = re.sub(r"\\\n//", "", example.read_text())
    commands = re.findall(r"^//\s*hat run (.*)$", text, re.MULTILINE)
    assert commands, f"{example.name} does not say how to run it"
    for command in commands:
        arguments = ["hat", "check", *shlex.split(command)]
        done = subprocess.run(arguments, cwd=folder.parent, capture_output=True, text=True, check=False)
        assert done.returncode == 0 and "is clean" in done.stderr, f"{example.name}: {done.stderr}"
