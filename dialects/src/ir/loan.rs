//! The span in which handles are valid. Nothing is freed until it ends.

use crate::{Diagnostics, Error, Op, Severity, bridge};
use mlir_sys::*;
use std::cell::RefCell;

handle! {
    /// The maker of types and attributes.
    Ir(MlirContext)
}

thread_local! {
    /// The context of each loan that is open on this thread.
    static OPEN: RefCell<Vec<*mut std::ffi::c_void>> = const { RefCell::new(Vec::new()) };
    /// Ops that belong to no block.
    static DETACHED: RefCell<Vec<MlirOperation>> = const { RefCell::new(Vec::new()) };
}

/// Frees the detached `op` when the loan ends.
pub(super) fn free_later(op: Op) {
    DETACHED.with_borrow_mut(|ops| ops.push(op.raw));
}

/// Closes a loan, also when its closure panics.
struct Closer<'a> {
    context: MlirContext,
    sound: &'a mut bool,
}

impl Drop for Closer<'_> {
    fn drop(&mut self) {
        OPEN.with_borrow_mut(Vec::pop);
        if OPEN.with_borrow(|open| open.contains(&self.context.ptr)) {
            return;
        }
        let ours = |op: &mut MlirOperation| unsafe { mlirOperationGetContext(*op).ptr == self.context.ptr };
        let detached: Vec<_> = DETACHED.with_borrow_mut(|ops| ops.extract_if(.., ours).map(Op::new).collect());
        for op in &detached {
            unsafe { bridge::hatDropReferences(op.raw) };
        }
        for op in detached {
            match still_used(op) {
                // The op leaks, since freeing it would leave its user with a dangling operand.
                Some(error) => {
                    if std::mem::take(self.sound) {
                        error.emit(Severity::Error);
                    }
                }
                None => unsafe { mlirOperationDestroy(op.raw) },
            }
        }
    }
}

fn still_used(erased: Op) -> Option<Error> {
    erased.walk().into_iter().find_map(|op| {
        if op.blocks().into_iter().any(|block| unsafe { bridge::hatHasPredecessors(block.raw) }) {
            return Some(op.error("a block was erased, but a branch still leads to it"));
        }
        let arguments = op.blocks().into_iter().flat_map(|block| block.arguments());
        let user = op.results().into_iter().chain(arguments).find_map(|value| value.uses().first().copied())?.op;
        let message = format!("`{}` was erased, but `{}` still uses its value", op.name(), user.name());
        Some(op.error(message).note(user.location(), "used here"))
    })
}

/// Calls `work` with a handle to `raw`. The flag is false, and an error is reported, if it left an erased op in use.
///
/// # Safety
/// Nothing else may free or change the IR around `raw` during the call.
pub(crate) unsafe fn lend<R>(raw: MlirOperation, work: impl for<'c> FnOnce(Op<'c>) -> R) -> (R, bool) {
    let context = unsafe { mlirOperationGetContext(raw) };
    let mut sound = true;
    OPEN.with_borrow_mut(|open| open.push(context.ptr));
    let closer = Closer { context, sound: &mut sound };
    let result = work(Op::new(raw));
    drop(closer);
    (result, sound)
}

impl<'c> Ir<'c> {
    /// Parses a module apart from the IR being worked on, to copy ops from. It lasts as long as the handles do.
    pub fn parse_module(self, source: &str, name: &str) -> Result<Op<'c>, Diagnostics> {
        let raw = unsafe { bridge::hatParseModule(self.raw, bridge::lend(source), bridge::lend(name)) };
        let module = Op::optional(raw).ok_or_else(|| Diagnostics::error(format!("{name} is not valid MLIR")))?;
        free_later(module);
        Ok(module)
    }

    /// What passes make of a copy of a module, if they succeed. Like that of [`parse_module`](Self::parse_module), it
    /// lies apart from the IR being worked on, whose handles upstream's passes would leave dangling.
    #[doc(hidden)]
    pub fn copy_after(self, module: Op<'c>, passes: &str) -> Option<Op<'c>> {
        unsafe extern "C" fn ignore(_: MlirStringRef, _: *mut std::ffi::c_void) {}
        let copy = Op::optional(unsafe { mlirOperationClone(module.raw) })?;
        free_later(copy);
        let succeeds = unsafe {
            let manager = mlirPassManagerCreateOnOperation(self.raw, bridge::lend("builtin.module"));
            let nested = mlirPassManagerGetAsOpPassManager(manager);
            let parsed = mlirOpPassManagerAddPipeline(nested, bridge::lend(passes), Some(ignore), std::ptr::null_mut());
            let succeeds = parsed.value != 0 && mlirPassManagerRunOnOp(manager, copy.raw).value != 0;
            mlirPassManagerDestroy(manager);
            succeeds
        };
        succeeds.then_some(copy)
    }

    /// Makes the ops, types and attributes of an upstream dialect available. Says whether there is such a dialect.
    pub fn load_dialect(self, name: &str) -> bool {
        !unsafe { mlirContextGetOrLoadDialect(self.raw, bridge::lend(name)) }.ptr.is_null()
    }
}
