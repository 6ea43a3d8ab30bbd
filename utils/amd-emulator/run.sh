#!/usr/bin/env bash
# Runs a command with the emulator in place of the HIP runtime: utils/amd-emulator/run.sh ARCH COMMAND...
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
(($# >= 2)) || { echo "usage: $0 ARCH COMMAND..." >&2; exit 2; }
bin=$(realpath -m "${HAT_BIN:-${CARGO_TARGET_DIR:-$root/target}/release}")
[[ -f $bin/libhat_amd_emulator.so ]] || { echo "error: the emulator is not built; run 'make build'" >&2; exit 1; }
mkdir -p "$bin/amd-emulator"
ln -sf ../libhat_amd_emulator.so "$bin/amd-emulator/libamdhip64.so"
PATH=$bin:${HAT_LLVM_BIN:-$("$root/utils/setup.sh" prefix)/bin}:$PATH
LD_LIBRARY_PATH=$bin/amd-emulator${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} HAT_EMULATOR_ARCH=$1 exec "${@:2}"
