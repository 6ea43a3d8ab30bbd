# RUN: %python %s
"""The `hat run` command at the top of each example finds nothing as `hat check`."""

from harness import EXAMPLES, ROOT, documented_commands, output_of

examples = sorted([*EXAMPLES.glob("*.mlir"), *EXAMPLES.glob("*.wsl")])
assert examples
for example in examples:
    (command,) = documented_commands(example)
    assert "is clean" in output_of("bash", "-c", f"{command.replace('hat run', 'hat check', 1)} 2>&1", cwd=ROOT)
