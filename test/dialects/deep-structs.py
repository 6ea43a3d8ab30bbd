# RUN: %python %s
"""The limit on nesting holds for a struct whose members earlier ops have already had verified."""

import subprocess


def verdict(depth):
    aliases = [f'!s{level + 1} = !hat.struct<"s{level + 1}", inner: !s{level}>' for level in range(depth)]
    ops = [f"%{level} = hat.zero : !s{level}" for level in [*range(100, depth, 100), depth]]
    text = "\n".join(["!s0 = i32", *aliases, "func.func @f() {", *ops, "return }"])
    return subprocess.run(["hat-opt", "-o", "/dev/null"], input=text, capture_output=True, text=True, check=False)


within, beyond = verdict(1024), verdict(1025)
assert within.returncode == 0, within.stderr[:500]
assert beyond.returncode == 1 and "nests more than 1024 deep" in beyond.stderr, beyond.stderr[:500]
