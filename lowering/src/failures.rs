//! LLVM's errors as values. By itself it ends the process on IR that it cannot compile.

use hat_dialect::{Diagnostics, catch_panic};
use inkwell::context::Context;
use inkwell::llvm_sys::LLVMDiagnosticSeverity;
use inkwell::llvm_sys::core::{
    LLVMContextSetDiagnosticHandler, LLVMDisposeMessage, LLVMGetDiagInfoDescription, LLVMGetDiagInfoSeverity,
};
use inkwell::llvm_sys::error_handling::LLVMInstallFatalErrorHandler;
use inkwell::llvm_sys::prelude::LLVMDiagnosticInfoRef;
use std::cell::{OnceCell, RefCell};
use std::ffi::{CStr, c_char, c_void};
use std::fmt::Display;
use std::sync::Once;
use std::sync::mpsc::{Sender, channel};
use std::{ptr, thread};

/// Some of LLVM's analyses recurse along chains of values.
const STACK_SIZE: usize = 128 << 20;

type Outcome = Result<Vec<u8>, Diagnostics>;

thread_local! {
    /// Who waits for this thread's work.
    static CALLER: OnceCell<Sender<Outcome>> = const { OnceCell::new() };
    /// The first error after which LLVM went on.
    static REPORTED: RefCell<Option<Diagnostics>> = const { RefCell::new(None) };
}

pub fn llvm_error(error: impl Display) -> Diagnostics {
    Diagnostics::error(format!("LLVM failed: {}", error.to_string().trim_end()))
}

/// Runs `work` on a thread of its own. LLVM can neither return nor unwind from a fatal error, so after one that thread
/// sleeps for good, and keeps its memory.
pub fn contain(context: Context, work: impl FnOnce(&Context) -> Outcome + Send + 'static) -> Outcome {
    static HANDLER: Once = Once::new();
    // Both handlers are plain functions, and the context is live.
    unsafe {
        HANDLER.call_once(|| LLVMInstallFatalErrorHandler(Some(on_fatal_error)));
        LLVMContextSetDiagnosticHandler(context.raw(), Some(on_diagnostic), ptr::null_mut());
    }
    let (sender, receiver) = channel();
    let worker = move || {
        CALLER.with(|caller| _ = caller.set(sender));
        let outcome = catch_panic(|| work(&context));
        drop(context);
        answer(outcome.unwrap_or_else(|panic| Err(Diagnostics::error(format!("internal error: {panic}")))));
    };
    let started = thread::Builder::new().name("llvm".to_owned()).stack_size(STACK_SIZE).spawn(worker);
    started.map_err(|error| Diagnostics::error(format!("out of memory or threads: cannot start LLVM: {error}")))?;
    receiver.recv().expect("the thread answers")
}

/// Says whether anyone waits for this thread.
fn answer(outcome: Outcome) -> bool {
    CALLER.with(|caller| caller.get().map(|caller| caller.send(REPORTED.take().map_or(outcome, Err))).is_some())
}

extern "C" fn on_fatal_error(reason: *const c_char) {
    // LLVM passes a C string.
    let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
    if answer(Err(llvm_error(&reason))) {
        loop {
            thread::park();
        }
    }
    eprintln!("LLVM ERROR: {reason}");
}

extern "C" fn on_diagnostic(diagnostic: LLVMDiagnosticInfoRef, _: *mut c_void) {
    // The diagnostic is live, and its description is ours to free.
    unsafe {
        if matches!(LLVMGetDiagInfoSeverity(diagnostic), LLVMDiagnosticSeverity::LLVMDSError) {
            let description = LLVMGetDiagInfoDescription(diagnostic);
            let error = llvm_error(CStr::from_ptr(description).to_string_lossy());
            LLVMDisposeMessage(description);
            REPORTED.with_borrow_mut(|first| _ = first.get_or_insert(error));
        }
    }
}
