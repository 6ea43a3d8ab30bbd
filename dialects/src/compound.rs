//! Passes that run other passes, which they choose by looking at the IR.

use crate::bridge;
use crate::panic::catch_panic;
use crate::pass::{guarded, register};
use crate::{NameTaken, Op, OpKind, Options, PassOption, Result};
use mlir_sys::{MlirOperation, MlirStringRef, mlirOperationVerify};
use std::ffi::c_void;

/// A pass on a module that alternates between editing it and running pipelines on it.
#[doc(hidden)]
pub struct CompoundPass {
    /// The flag of `hat-opt`, and the name in pipelines.
    pub name: &'static str,
    /// One line for `--help`.
    pub summary: &'static str,
    /// Its options.
    pub options: &'static [PassOption],
    /// Does the work.
    pub run: fn(&mut Running, &Options) -> std::result::Result<(), Reported>,
}

/// A failure whose error MLIR has been given.
#[doc(hidden)]
pub struct Reported(());

/// The module that a [`CompoundPass`] runs on.
#[doc(hidden)]
pub struct Running {
    name: &'static str,
    root: MlirOperation,
    /// The C++ pass.
    pass: *mut c_void,
}

impl Running {
    /// Lends the IR out. It need not verify afterwards if a pipeline that mends it follows.
    pub fn edit<R>(&mut self, edit: impl for<'c> FnOnce(Op<'c>) -> Result<'c, R>) -> std::result::Result<R, Reported> {
        let (mut result, who) = (None, format!("the pass `{}`", self.name));
        let succeeded = unsafe { guarded(self.root, &who, |root| edit(root).map(|value| result = Some(value))) };
        result.filter(|_| succeeded).ok_or(Reported(()))
    }

    /// Checks what an edit has left, before an upstream pass relies on it.
    pub fn verify(&mut self) -> std::result::Result<(), Reported> {
        unsafe { mlirOperationVerify(self.root) }.then_some(()).ok_or(Reported(()))
    }

    /// Runs passes given as for `mlir-opt`.
    pub fn run_pipeline(&mut self, pipeline: &str) -> std::result::Result<(), Reported> {
        unsafe { bridge::hatRunNested(self.pass, self.root, bridge::lend(pipeline)) }.then_some(()).ok_or(Reported(()))
    }
}

impl CompoundPass {
    /// Makes the name known to this process. Registering the same pass again does nothing.
    pub fn register(&'static self) -> std::result::Result<(), NameTaken> {
        register(self.name, self.summary, self.options, (&raw const *self).cast(), bridge::hatRegisterCompoundPass)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hat_run_compound_pass(
    definition: *const CompoundPass,
    pass: *mut c_void,
    root: MlirOperation,
    values: *const MlirStringRef,
) -> bool {
    let CompoundPass { name, options, run, .. } = unsafe { &*definition };
    let (options, mut running) = (unsafe { Options::from_raw(name, options, values) }, Running { name, root, pass });
    let on_module = running.edit(|root| match root.kind() {
        OpKind::Module => Ok(()),
        _ => Err(root.error(format!("`{name}` runs on a whole module"))),
    });
    let outcome = catch_panic(|| on_module.and_then(|()| run(&mut running, &options)));
    outcome.unwrap_or_else(|panic| running.edit(|root| Err(root.error(format!("the pass `{name}` {panic}"))))).is_ok()
}
