#!/usr/bin/env bash
# Builds hat-runtime for AArch64, runs its tests under QEMU, and writes target/aarch64/runner, which is a value for
# HAT_CPU_RUNNER. `utils/setup.sh aarch64` installs the tools. On an AArch64 host there is nothing to do.
set -euo pipefail
cd "$(dirname "$0")/.."
[[ $(uname -m) == x86_64 ]] || exit 0
triple=aarch64-unknown-linux-gnu
folder=$PWD/target/aarch64

if [[ ! -d $(rustc --print target-libdir --target $triple) ]]; then
  usr=$folder/rustc/usr
  export RUSTC=$usr/bin/rustc LD_LIBRARY_PATH=$usr/lib/x86_64-linux-gnu:$usr/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
fi
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=qemu-aarch64
# A static program needs no libraries of the other machine, and starts sooner.
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUSTFLAGS="-C target-feature=+crt-static"
export CARGO_PROFILE_RELEASE_OPT_LEVEL=1
options=(--locked --release --package hat-runtime --target "$triple" --target-dir "$folder")
cargo build "${options[@]}" --example runner
cargo test "${options[@]}" --lib --tests
printf '#!/usr/bin/env bash\nexec qemu-aarch64 %q\n' "$folder/$triple/release/examples/runner" >"$folder/runner"
chmod +x "$folder/runner"
