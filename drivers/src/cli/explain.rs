//! `hat explain`.

use super::Failure;
use super::launch::LaunchArgs;
use super::options::KernelArgs;
use super::output::to_stdout;
use crate::cache::Cache;
use crate::compilation::{Compilation, Goal};
use crate::printable;
use crate::render::render;
use clap::Args;
use hat_dialect::{Diagnostics, Entry, Module};
use hat_runtime::{Contract, Niche, Variant};

#[derive(Args)]
pub(super) struct Explain {
    #[command(flatten)]
    kernel: KernelArgs,
    #[command(flatten)]
    launch: LaunchArgs,
}

impl Explain {
    pub(super) fn execute(self) -> Result<(), Failure> {
        if self.kernel.compiler.print_pipeline {
            return self.kernel.print_pipeline();
        }
        let mut compilation = self.kernel.compilation()?;
        let mut variant = Variant::Fast;
        let (mut module, mut remarks) = compilation.lower(variant, Goal::Remarks)?;
        let winners = Cache::from_environment()?.map(|cache| cache.winners_of(&compilation)).unwrap_or_default();
        let mut tuning: Vec<_> =
            winners.iter().map(|any| format!("tuned for {}: {}", any.niche, any.schedule)).collect();
        // Arguments decide which code a launch gets.
        if !self.launch.arguments.is_empty() {
            let mut contract = contract_of(&module, &compilation)?;
            let mut launch = self.launch.bind(&contract)?;
            let args = launch.bindings.args();
            let engine = (!winners.is_empty()).then(|| self.kernel.target.engine().ok()).flatten();
            let niche = engine.map(|engine| Niche::of(&contract, &engine.device, &launch.range, &args));
            let tuned = winners.iter().find(|winner| Some(&winner.niche) == niche.as_ref()).and_then(|winner| {
                Some((winner, winner.applied_to(&compilation)?.lower(winner.variant, Goal::Remarks).ok()?))
            });
            let fixed = contract.fixed_for(&launch.range, &args);
            if !fixed.is_empty() {
                compilation = compilation.specialized(&fixed);
                (module, remarks) = compilation.lower(variant, Goal::Remarks)?;
                contract = contract_of(&module, &compilation)?;
            }
            variant = contract.variant_for(&launch.range, &args);
            if let Some((winner, lowered)) = tuned {
                tuning = vec![format!("`hat tune` found this schedule for {}", winner.niche)];
                (module, remarks) = lowered;
            } else if variant != Variant::Fast {
                (module, remarks) = compilation.lower(variant, Goal::Remarks)?;
            }
        }
        let schedule = module.inspect(|root| Entry::of(root).map(|entry| entry.op().schedule().to_string()).ok());
        let schedule = schedule.filter(|text| !text.is_empty()).map(|text| format!("schedule: {text}\n"));
        let tuning: String = tuning.iter().map(|line| printable::line(line) + "\n").collect();
        // Inlining repeats a place in the source.
        let mut seen = std::collections::HashSet::new();
        remarks.0.retain(|remark| seen.insert(remark.to_string()));
        let (target, text) = (&compilation.target, render(&remarks, Some(&compilation.source)));
        let variant = match variant {
            Variant::Fast => "",
            Variant::Small => ", small variant",
            Variant::Literal => ", literal variant",
            Variant::General => ", general variant",
        };
        let head = format!("{} for {} ({}){variant}", compilation.source.name, target.platform, target.arch);
        to_stdout(|out| writeln!(out, "{head}\n{}{tuning}\n{text}", schedule.unwrap_or_default()))
    }
}

fn contract_of(module: &Module, compilation: &Compilation) -> hat_runtime::Result<Contract> {
    let contract = module.inspect(|root| Entry::of(root).map(Entry::contract).map_err(Diagnostics::from));
    contract.map_err(|errors| compilation.source.error(&errors))
}
