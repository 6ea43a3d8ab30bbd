//! The interpreter as a target.

use crate::Options;
use crate::compilation::{Compilation, Goal};
use crate::pass_list::find_pass;
use hat_checker::{DEFAULT_STEP_LIMIT, Interpreter};
use hat_dialect::{Diagnostics, Entry, Module, Schedule};
use hat_passes::pipeline::{self, Request, SELECTION};
use hat_runtime::{Contract, Result, Variant};

/// Up to here the pipeline only analyses a kernel, and refuses what no target may run.
const LAST_CHECKING_PASS: &str = "hat-verify-barriers";

impl Compilation {
    /// An interpreter for the kernel level after `--passes`; or for what the whole pipeline leaves, if an option
    /// concerns the pipeline.
    pub(crate) fn interpreter(&self, variant: Variant) -> Result<Interpreter> {
        let Options { arch, widen, schedule, passes_after, disabled_passes, pipeline, .. } = &self.options;
        let edited = pipeline.is_some() || !passes_after.is_empty() || !disabled_passes.is_empty();
        if edited || arch.is_some() || widen.is_some() || *schedule != Schedule::default() {
            return self.decode(&self.lower(variant, Goal::Interpreter)?.0);
        }
        let mut module = self.configured(Variant::General)?;
        let passes = [self.kernel_passes(), vec![SELECTION.to_owned()]].concat();
        self.run(&mut module, &passes, passes.len(), Variant::Fast)?;
        let contract = self.vet(&module)?;
        Ok(self.decode(&module)?.with_limits_of(&contract))
    }

    pub(crate) fn decode(&self, module: &Module) -> Result<Interpreter> {
        let interpreter = Interpreter::new(module).map_err(|errors| self.source.error(&errors))?;
        Ok(interpreter.with_step_limit(self.options.step_limit.unwrap_or(DEFAULT_STEP_LIMIT)))
    }

    /// A copy of the kernel level that has only the entry and what it calls.
    pub(crate) fn select(&self, module: &Module) -> Result<Module, Diagnostics> {
        let request = Request { entry: self.options.entry.clone(), ..Request::default() };
        let (mut selected, selection) = (module.clone(), format!("{SELECTION}{{{}}}", request.to_options()));
        selected.run_pipeline(&selection).map(|_| selected)
    }

    /// The contract once the standard passes have planned the fast variant, unless one of them fails.
    pub(crate) fn fast_contract(&self) -> Option<Contract> {
        let mut passes = pipeline::standard(&self.target);
        passes.truncate(1 + passes.iter().position(|pass| pass == pipeline::PLANNING)?);
        pipeline::fix_arguments(&mut passes, &self.options.fixed);
        let mut module = self.configured(Variant::Fast).ok()?;
        module.run_pipeline(&passes.join(",")).ok()?;
        module.inspect(|root| Entry::of(root).map(Entry::contract).ok())
    }

    /// Refuses a selected kernel if every target would, and gives the contract that the analyses find for it.
    pub(crate) fn vet(&self, selected: &Module) -> Result<Contract> {
        let passes = pipeline::standard(&self.target);
        let last = find_pass(&passes, LAST_CHECKING_PASS)?;
        let mut module = selected.clone();
        let contract = module
            .run_pipeline(&passes[1..=last].join(","))
            .and_then(|_| module.inspect(|root| Ok(Entry::of(root)?.contract())));
        contract.map_err(|errors| self.source.error(&errors))
    }
}
