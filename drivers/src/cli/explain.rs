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
use hat_dialect::{Diagnostic, Diagnostics, Entry, Module};
use hat_runtime::{Contract, Niche, Variant};
use serde_json::{Value, json};

#[derive(Args)]
pub(super) struct Explain {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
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
        let schedule = schedule.filter(|text| !text.is_empty());
        // Inlining repeats a place in the source.
        let mut seen = std::collections::HashSet::new();
        remarks.0.retain(|remark| seen.insert(remark.to_string()));
        let (target, contract) = (&compilation.target, contract_of(&module, &compilation).ok());
        let variant = variant_name(contract.as_ref().filter(|it| it.prints()).map_or(variant, |it| it.variant));
        if self.json {
            let object = json!({
                "file": compilation.source.name, "kernel": contract.map(|contract| contract.name),
                "target": target.platform.to_string(), "arch": target.arch, "variant": variant, "schedule": schedule,
                "tuning": tuning, "remarks": remarks.0.iter().map(to_json).collect::<Vec<_>>(),
            });
            return to_stdout(|out| writeln!(out, "{object}"));
        }
        let schedule = schedule.map(|text| format!("schedule: {text}\n"));
        let tuning: String = tuning.iter().map(|line| printable::line(line) + "\n").collect();
        let text = render(&remarks, Some(&compilation.source));
        let variant = if variant == "fast" { String::new() } else { format!(", {variant} variant") };
        let head = format!("{} for {} ({}){variant}", compilation.source.name, target.platform, target.arch);
        to_stdout(|out| writeln!(out, "{head}\n{}{tuning}\n{text}", schedule.unwrap_or_default()))
    }
}

pub(super) fn variant_name(variant: Variant) -> &'static str {
    match variant {
        Variant::Fast => "fast",
        Variant::Small => "small",
        Variant::Literal => "literal",
        Variant::General => "general",
    }
}

fn to_json(Diagnostic { position, message, notes, .. }: &Diagnostic) -> Value {
    let at = position.as_ref();
    json!({
        "file": at.map(|at| &at.file), "line": at.map(|at| at.line), "column": at.map(|at| at.column),
        "message": message, "notes": notes.iter().map(to_json).collect::<Vec<_>>(),
    })
}

fn contract_of(module: &Module, compilation: &Compilation) -> hat_runtime::Result<Contract> {
    let contract = module.inspect(|root| Entry::of(root).map(Entry::contract).map_err(Diagnostics::from));
    contract.map_err(|errors| compilation.source.error(&errors))
}
