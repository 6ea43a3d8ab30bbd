//! `hat explain`.

use super::Failure;
use super::options::KernelArgs;
use super::output::to_stdout;
use crate::render::render;
use clap::Args;
use hat_runtime::Variant;

#[derive(Args)]
pub(super) struct Explain {
    #[command(flatten)]
    kernel: KernelArgs,
}

impl Explain {
    pub(super) fn execute(self) -> Result<(), Failure> {
        if self.kernel.compiler.print_pipeline {
            return self.kernel.print_pipeline();
        }
        let compilation = self.kernel.compilation()?;
        let mut settings = compilation.settings(Variant::Fast);
        settings.explain = true;
        let (_, mut remarks) = compilation.lower(&settings)?;
        // Inlining repeats a place in the source.
        let mut seen = std::collections::HashSet::new();
        remarks.0.retain(|remark| seen.insert(remark.to_string()));
        let (target, text) = (&compilation.target, render(&remarks, Some(&compilation.source)));
        to_stdout(|out| {
            writeln!(out, "{} for {} ({})\n\n{text}", compilation.source.name, target.platform, target.arch)
        })
    }
}
