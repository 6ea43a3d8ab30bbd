//! Loads a CPU kernel into this process with ORC.

use crate::codegen::initialize;
use crate::failures::llvm_error;
use hat_dialect::Diagnostics;
use hat_runtime::abi::GroupFn;
use hat_runtime::runner::runner_for;
use hat_runtime::{Device, Error, Executable, Platform, Program};
use inkwell::llvm_sys::core::LLVMCreateMemoryBufferWithMemoryRangeCopy;
use inkwell::llvm_sys::error::{LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage};
use inkwell::llvm_sys::execution_engine::{LLVMCreateGDBRegistrationListener, LLVMCreatePerfJITEventListener};
use inkwell::llvm_sys::orc2::ee::{
    LLVMOrcCreateRTDyldObjectLinkingLayerWithSectionMemoryManager,
    LLVMOrcRTDyldObjectLinkingLayerRegisterJITEventListener,
};
use inkwell::llvm_sys::orc2::lljit::*;
use inkwell::llvm_sys::orc2::{
    LLVMOrcExecutionSessionRef, LLVMOrcExecutionSessionSetErrorReporter, LLVMOrcObjectLayerRef,
};
use std::cell::Cell;
use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr;

/// Owns an ORC instance.
struct Session(LLVMOrcLLJITRef);

// ORC locks internally, and nothing is added after loading.
unsafe impl Send for Session {}
unsafe impl Sync for Session {}

impl Drop for Session {
    fn drop(&mut self) {
        // A failure to unload leaks the code, and there is no one left to tell.
        let _ = unsafe { check(LLVMOrcDisposeLLJIT(self.0)) };
    }
}

unsafe fn check(error: LLVMErrorRef) -> Result<(), Diagnostics> {
    if error.is_null() {
        return Ok(());
    }
    unsafe {
        let message = LLVMGetErrorMessage(error);
        let failure = llvm_error(CStr::from_ptr(message).to_string_lossy());
        LLVMDisposeErrorMessage(message);
        Err(failure)
    }
}

thread_local! {
    /// Why linking failed. ORC tells that to its reporter, which by default prints it, and the caller only that it did.
    static CAUSE: Cell<Option<Diagnostics>> = const { Cell::new(None) };
}

extern "C" fn remember(_: *mut c_void, error: LLVMErrorRef) {
    CAUSE.set(unsafe { check(error) }.err());
}

/// A linker that tells gdb of the code, and perf too if `JITDUMPDIR` says where to leave the file for it.
extern "C" fn announcing_linker(
    _: *mut c_void,
    session: LLVMOrcExecutionSessionRef,
    _: *const c_char,
) -> LLVMOrcObjectLayerRef {
    // The session is live, and the listeners last as long as the process.
    unsafe {
        let linker = LLVMOrcCreateRTDyldObjectLinkingLayerWithSectionMemoryManager(session);
        let perf = std::env::var_os("JITDUMPDIR").map(|_| LLVMCreatePerfJITEventListener());
        for listener in [LLVMCreateGDBRegistrationListener()].into_iter().chain(perf).filter(|it| !it.is_null()) {
            LLVMOrcRTDyldObjectLinkingLayerRegisterJITEventListener(linker, listener);
        }
        linker
    }
}

fn has_line_tables(object: &[u8]) -> bool {
    const SECTION: &[u8] = b".debug_line\0";
    object.windows(SECTION.len()).any(|window| window == SECTION)
}

/// Loads a program that [`compile`](crate::compile) made onto a device.
pub fn load(device: &Device, program: Program) -> hat_runtime::Result<Executable> {
    if program.platform != Platform::Cpu || runner_for(&program).is_some() {
        return Executable::load(device, program);
    }
    Executable::check_suits(device, &program)?;
    let (entry, session) = link(&program).map_err(|errors| Error::Compile(errors.to_string()))?;
    unsafe { Executable::from_entry(program, entry, session) }
}

fn link(program: &Program) -> Result<(GroupFn, Session), Diagnostics> {
    initialize();
    let (symbol, code) = (CString::new(program.symbol.as_str()).map_err(llvm_error)?, &program.code);
    unsafe {
        let (mut raw, mut address) = (ptr::null_mut(), 0);
        let builder = LLVMOrcCreateLLJITBuilder();
        if has_line_tables(code) {
            LLVMOrcLLJITBuilderSetObjectLinkingLayerCreator(builder, announcing_linker, ptr::null_mut());
        }
        check(LLVMOrcCreateLLJIT(&mut raw, builder))?;
        let session = Session(raw);
        LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcLLJITGetExecutionSession(raw), remember, ptr::null_mut());
        let object = LLVMCreateMemoryBufferWithMemoryRangeCopy(code.as_ptr().cast(), code.len(), symbol.as_ptr());
        check(LLVMOrcLLJITAddObjectFile(raw, LLVMOrcLLJITGetMainJITDylib(raw), object))?;
        check(LLVMOrcLLJITLookup(raw, &mut address, symbol.as_ptr())).map_err(|error| CAUSE.take().unwrap_or(error))?;
        Ok((std::mem::transmute::<usize, GroupFn>(address as usize), session))
    }
}
