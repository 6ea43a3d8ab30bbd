//! What `HAT_CPU_RUNNER` starts, for example under QEMU. `utils/aarch64.sh` builds it for AArch64.

fn main() -> std::io::Result<()> {
    hat_runtime::runner::serve()
}
