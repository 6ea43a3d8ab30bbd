//! `hat explain`.

use super::Failure;
use super::launch::LaunchArgs;
use super::options::KernelArgs;
use super::output::to_stdout;
use crate::cache::{Cache, Winner};
use crate::compilation::{Compilation, Goal};
use crate::printable;
use crate::render::render;
use clap::Args;
use hat_dialect::{Diagnostic, Diagnostics, Entry, Module};
use hat_runtime::{Arg, Contract, NDRange, Niche, Variant};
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
        let mut explanation = Explanation::new(&self.kernel)?;
        // Arguments decide which code a launch gets.
        if !self.launch.arguments.is_empty() {
            let mut launch = self.launch.bind(&explanation.contract()?)?;
            explanation.narrow(&launch.range, &launch.bindings.args())?;
        }
        let text = explanation.into_text(self.json);
        to_stdout(|out| writeln!(out, "{text}"))
    }
}

pub(super) struct Explanation<'a> {
    kernel: &'a KernelArgs,
    compilation: Compilation,
    variant: Variant,
    lowered: (Module, Diagnostics),
    winners: Vec<Winner>,
    tuning: Vec<String>,
}

impl<'a> Explanation<'a> {
    /// That of the fast variant.
    pub(super) fn new(kernel: &'a KernelArgs) -> Result<Self, Failure> {
        let compilation = kernel.compilation()?;
        let lowered = compilation.lower(Variant::Fast, Goal::Remarks)?;
        let winners = Cache::from_environment()?.map(|cache| cache.winners_of(&compilation)).unwrap_or_default();
        let tuning = winners.iter().map(|any| format!("tuned for {}: {}", any.niche, any.schedule)).collect();
        Ok(Self { kernel, compilation, variant: Variant::Fast, lowered, winners, tuning })
    }

    pub(super) fn contract(&self) -> hat_runtime::Result<Contract> {
        self.compilation.contract_of(&self.lowered.0)
    }

    /// Makes it that of the code that a launch gets.
    pub(super) fn narrow(&mut self, range: &NDRange, args: &[Arg]) -> Result<(), Failure> {
        let contract = self.contract()?;
        let engine = (!self.winners.is_empty()).then(|| self.kernel.target.engine().ok()).flatten();
        let niche = engine.map(|engine| Niche::of(&contract, &engine.device, range, args));
        let tuned = self.winners.iter().find(|winner| Some(&winner.niche) == niche.as_ref()).and_then(|winner| {
            Some((winner, winner.applied_to(&self.compilation)?.lower(winner.variant, Goal::Remarks).ok()?))
        });
        let other = self.compilation.for_launch(&contract, range, args)?;
        self.variant = other.as_ref().map_or(Variant::Fast, |other| other.1);
        if let Some((winner, lowered)) = tuned {
            (self.tuning, self.lowered) =
                (vec![format!("`hat tune` found this schedule for {}", winner.niche)], lowered);
        } else if let Some((compilation, variant)) = other {
            self.lowered = compilation.lower(variant, Goal::Remarks)?;
        }
        Ok(())
    }

    pub(super) fn into_text(self, as_json: bool) -> String {
        let contract = self.contract().ok();
        let Self {
            compilation: Compilation { source, target, .. },
            variant,
            lowered: (module, mut remarks),
            tuning,
            ..
        } = self;
        let schedule = module.inspect(|root| Entry::of(root).map(|entry| entry.op().schedule().to_string()).ok());
        let schedule = schedule.filter(|text| !text.is_empty());
        // Inlining repeats a place in the source.
        let mut seen = std::collections::HashSet::new();
        remarks.0.retain(|remark| seen.insert(remark.to_string()));
        let variant = variant_name(contract.as_ref().filter(|it| it.prints()).map_or(variant, |it| it.variant));
        if as_json {
            let object = json!({
                "file": source.name, "kernel": contract.map(|contract| contract.name),
                "target": target.platform.to_string(), "arch": target.arch, "variant": variant, "schedule": schedule,
                "tuning": tuning, "remarks": remarks.0.iter().map(to_json).collect::<Vec<_>>(),
            });
            return object.to_string();
        }
        let schedule = schedule.map(|text| format!("schedule: {text}\n"));
        let tuning: String = tuning.iter().map(|line| printable::line(line) + "\n").collect();
        let variant = if variant == "fast" { String::new() } else { format!(", {variant} variant") };
        let head = format!("{} for {} ({}){variant}", source.name, target.platform, target.arch);
        format!("{head}\n{}{tuning}\n{}", schedule.unwrap_or_default(), render(&remarks, Some(&source)))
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
