//! Upstream's tools with our dialect.

use crate::bridge;
use melior::dialect::DialectRegistry;
use mlir_sys::MlirDialectRegistry;
use std::ffi::{CString, OsString, c_char, c_int};
use std::sync::Once;

pub(crate) fn registry() -> DialectRegistry {
    let registry = DialectRegistry::new();
    melior::utility::register_all_dialects(&registry);
    unsafe { bridge::hatInsertDialect(registry.to_raw()) };
    registry
}

pub(crate) fn has_dialect(name: &str) -> bool {
    let context = melior::Context::new_with_registry(&registry(), false);
    !unsafe { mlir_sys::mlirContextGetOrLoadDialect(context.to_raw(), bridge::lend(name)) }.ptr.is_null()
}

pub(crate) fn register_upstream_passes() {
    static ONCE: Once = Once::new();
    ONCE.call_once(melior::utility::register_all_passes);
}

type Main = unsafe extern "C" fn(c_int, *mut *mut c_char, MlirDialectRegistry) -> c_int;

fn run(main: Main, arguments: impl IntoIterator<Item = OsString>) -> u8 {
    register_upstream_passes();
    // LLVM keeps pointers to the arguments until the process ends.
    let mut argv: Vec<_> = arguments
        .into_iter()
        .map(|argument| CString::new(argument.into_encoded_bytes()).unwrap_or_default().into_raw())
        .collect();
    let argc = argv.len() as c_int;
    argv.push(std::ptr::null_mut());
    u8::from(unsafe { main(argc, argv.leak().as_mut_ptr(), registry().to_raw()) } != 0)
}

/// Runs `mlir-opt` with the `hat` dialect and every registered pass, and gives its exit status. The first argument
/// is the program's name.
#[doc(hidden)]
pub fn opt_main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    run(bridge::hatOptMain, arguments)
}

/// Runs MLIR's language server with the `hat` dialect, and gives its exit status.
#[doc(hidden)]
pub fn lsp_main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    run(bridge::hatLspMain, arguments)
}
