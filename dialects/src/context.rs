//! The owners of IR.

use crate::ir::lend;
use crate::{Diagnostic, Diagnostics, Op, Severity, bridge, tools};
use mlir_sys::*;
use std::cell::RefCell;
use std::ffi::c_void;
use std::rc::Rc;

type Log = RefCell<Vec<Diagnostic>>;

struct Shared {
    // Dropped before the log, to which its handler points.
    context: melior::Context,
    log: Box<Log>,
}

/// An MLIR context that knows `hat` and every upstream dialect. Clones share it, and its modules keep it alive.
#[derive(Clone)]
pub struct Context(Rc<Shared>);

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl Context {
    /// A context for use on this thread.
    pub fn new() -> Self {
        unsafe extern "C" fn record(diagnostic: MlirDiagnostic, log: *mut c_void) -> MlirLogicalResult {
            unsafe { (*log.cast::<Log>()).borrow_mut().push(Diagnostic::from_raw(diagnostic)) };
            MlirLogicalResult { value: 1 }
        }
        let context = melior::Context::new_with_registry(&tools::registry(), false);
        context.get_or_load_dialect("hat");
        let log = Box::<Log>::default();
        unsafe {
            mlirContextAttachDiagnosticHandler(
                context.to_raw(),
                Some(record),
                (&raw const *log).cast_mut().cast(),
                None,
            )
        };
        Self(Rc::new(Shared { context, log }))
    }

    fn raw(&self) -> MlirContext {
        self.0.context.to_raw()
    }

    /// What MLIR has reported since the last call.
    fn reported(&self) -> Diagnostics {
        Diagnostics(self.0.log.take())
    }

    /// As [`Self::reported`], after a failure.
    fn failure(&self, fallback: &str) -> Diagnostics {
        let mut reported = self.reported();
        reported.0.retain(|diagnostic| diagnostic.severity == Severity::Error);
        if reported.0.is_empty() { Diagnostics::error(fallback) } else { reported }
    }
}

/// A `builtin.module` and all the IR in it.
pub struct Module {
    raw: MlirOperation,
    context: Context,
}

impl Module {
    /// Reads and verifies text or bytecode. `name` is the file name in locations.
    pub fn parse(context: &Context, source: &[u8], name: &str) -> Result<Self, Diagnostics> {
        let source = source.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(source);
        context.reported();
        let raw = unsafe { bridge::hatParseModule(context.raw(), bridge::lend(source), bridge::lend(name)) };
        if raw.ptr.is_null() {
            return Err(context.failure(&format!("{name} is not MLIR")));
        }
        Ok(Self { raw, context: context.clone() })
    }

    /// Lends the IR out for reading.
    pub fn inspect<R>(&self, read: impl for<'c> FnOnce(Op<'c>) -> R) -> R {
        let (result, sound) = unsafe { lend(self.raw, read) };
        assert!(sound, "{}", self.context.failure("the IR was left broken"));
        result
    }

    /// Lends the IR out for rewriting, then verifies it.
    pub fn edit<R>(&mut self, edit: impl for<'c> FnOnce(Op<'c>) -> crate::Result<'c, R>) -> Result<R, Diagnostics> {
        let (result, sound) = unsafe { lend(self.raw, |root| edit(root).map_err(Diagnostics::from)) };
        let result = result?;
        if sound && unsafe { mlirOperationVerify(self.raw) } {
            Ok(result)
        } else {
            Err(self.context.failure("the IR does not verify"))
        }
    }

    /// Runs passes given as for `mlir-opt`, with or without `builtin.module(...)` around them, and verifies the IR
    /// after each. Success gives their remarks and warnings.
    pub fn run_pipeline(&mut self, pipeline: &str) -> Result<Diagnostics, Diagnostics> {
        let trimmed = pipeline.trim();
        let passes = trimmed.strip_prefix("builtin.module(").and_then(|rest| rest.strip_suffix(')')).unwrap_or(trimmed);
        // MLIR's pipeline parser reads up to a terminating zero when it reports an error.
        let terminated = format!("{passes}\0");
        tools::register_upstream_passes();
        self.context.reported();
        unsafe {
            let manager = melior::pass::PassManager::from_raw(mlirPassManagerCreateOnOperation(
                self.context.raw(),
                bridge::lend("builtin.module"),
            ));
            bridge::hatNameInvalidatingPasses(manager.to_raw());
            let mut parsed = false;
            let complaint = bridge::collect_text(|callback, data| {
                let nested = mlirPassManagerGetAsOpPassManager(manager.to_raw());
                let text = bridge::lend(&terminated[..passes.len()]);
                parsed = mlirOpPassManagerAddPipeline(nested, text, callback, data).value != 0;
            });
            if !parsed {
                let reason = complaint.lines().next().unwrap_or_default();
                let reason = reason.split_once("error: ").map_or(reason, |(_, reason)| reason);
                return Err(Diagnostics::error(format!("cannot read the pipeline `{passes}`: {reason}")));
            }
            if mlirPassManagerRunOnOp(manager.to_raw(), self.raw).value == 0 {
                return Err(self.context.failure(&format!("`{passes}` failed")));
            }
        }
        Ok(self.context.reported())
    }

    /// The IR as text.
    pub fn to_text(&self, locations: bool) -> String {
        bridge::print(self.raw, locations)
    }

    /// Translates a module in the LLVM dialect, and gives an `LLVMModuleRef` that the caller owns.
    ///
    /// # Safety
    /// `llvm_context` must be a live `LLVMContextRef`.
    #[doc(hidden)]
    pub unsafe fn translate(&self, llvm_context: *mut c_void) -> Result<*mut c_void, Diagnostics> {
        melior::utility::register_all_llvm_translations(&self.context.0.context);
        let module = unsafe { mlirTranslateModuleToLLVMIR(self.raw, llvm_context.cast()) };
        if module.is_null() { Err(self.context.failure("cannot translate to LLVM IR")) } else { Ok(module.cast()) }
    }
}

impl Clone for Module {
    fn clone(&self) -> Self {
        Self { raw: unsafe { mlirOperationClone(self.raw) }, context: self.context.clone() }
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        unsafe { mlirOperationDestroy(self.raw) }
    }
}
