//! The interpreter as a target.

use crate::Options;
use crate::compilation::Compilation;
use crate::options::find_pass;
use hat_checker::{DEFAULT_STEP_LIMIT, Interpreter};
use hat_dialect::{Context, Diagnostics, Entry, Module};
use hat_runtime::{Contract, Result, Variant};

/// Up to here the pipeline only analyses a kernel, and refuses what no target may run.
const LAST_CHECKING_PASS: &str = "hat-verify-barriers";

impl Compilation {
    /// An interpreter for the kernel level after `--passes`; or for what the whole pipeline leaves, if an option
    /// concerns the pipeline.
    pub(crate) fn interpreter(&self, variant: Variant) -> Result<Interpreter> {
        let Options { arch, widen, passes_after, disabled_passes, pipeline, .. } = &self.options;
        let edited = pipeline.is_some() || !passes_after.is_empty() || !disabled_passes.is_empty();
        if edited || arch.is_some() || widen.is_some() {
            return self.decode(&self.lower(&self.settings(variant))?.0);
        }
        let mut module = self.parse()?;
        let passes = [self.options.kernel_passes(), vec![self.selection()]].concat();
        self.run(&mut module, &passes, Variant::Fast)?;
        let contract = self.vet(&module)?;
        Ok(self.decode(&module)?.with_limits_of(&contract))
    }

    pub(crate) fn decode(&self, module: &Module) -> Result<Interpreter> {
        let interpreter = Interpreter::new(module).map_err(|errors| self.source.error(&errors))?;
        Ok(interpreter.with_step_limit(self.options.step_limit.unwrap_or(DEFAULT_STEP_LIMIT)))
    }

    /// Refuses passes that do not exist, without running any.
    pub(crate) fn check_passes(&self, passes: &[String]) -> Result<()> {
        crate::compilation::register();
        // What is nested on inner modules is only parsed if there are none.
        let parse = |mut empty: Module| {
            passes
                .iter()
                .try_for_each(|pass| empty.run_pipeline(&format!("builtin.module(builtin.module({pass}))")).map(drop))
        };
        Module::parse(&Context::new(), b"", "").and_then(parse).map_err(|errors| self.source.error(&errors))
    }

    /// The pass that selects the entry.
    pub(crate) fn selection(&self) -> String {
        hat_lowering::pipeline(&self.settings(Variant::General)).swap_remove(0)
    }

    /// A copy of the kernel level that has only the entry and what it calls.
    pub(crate) fn select(&self, module: &Module) -> Result<Module, Diagnostics> {
        let mut selected = module.clone();
        selected.run_pipeline(&self.selection()).map(|_| selected)
    }

    /// Refuses a selected kernel if every target would, and gives the contract that the analyses find for it.
    pub(crate) fn vet(&self, selected: &Module) -> Result<Contract> {
        let passes = hat_lowering::pipeline(&self.settings(Variant::General));
        let last = find_pass(&passes, LAST_CHECKING_PASS).unwrap_or(0);
        let mut module = selected.clone();
        let contract = module
            .run_pipeline(&passes[1..=last].join(","))
            .and_then(|_| module.inspect(|root| Ok(Entry::of(root)?.contract())));
        contract.map_err(|errors| self.source.error(&errors))
    }
}
