#!/usr/bin/env bash
# Runs the lit suite, or the tests and lit options given, on binaries that are already built. See test/README.md.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
"$root/utils/setup.sh" python
prefix=$("$root/utils/setup.sh" prefix) || { echo "error: no LLVM 22; run 'make build' first" >&2; exit 1; }
HAT_LLVM_BIN=$prefix/bin exec "$root/target/venv/bin/python" "$root/test/support/run_suite.py" "$@"
