//! The passes of one compilation: the target's, with the user's edits.

use crate::compilation::{Compilation, compile_error, register};
use hat_dialect::{Context, Module, Schedule, Stage, Width};
use hat_passes::pipeline::{self, CONVERSION, Request, SELECTION, pass_name, split};
use hat_runtime::{Result, Variant};
use std::collections::BTreeSet;

impl Compilation {
    /// What the options ask the passes for.
    pub(crate) fn request(&self, variant: Variant) -> Result<Request> {
        let options = &self.options;
        let mut schedule = options.schedule.clone();
        if let Some(width) = options.widen {
            let asked = schedule.width.replace(Width::UpTo(Width::check(width).map_err(compile_error)?));
            asked.map_or(Ok(()), |_| Err(compile_error("both --widen and --schedule give a width")))?;
        }
        // The plan must not count on a pass that does not run.
        for (pass, without) in [
            ("hat-widen", "widen=1"),
            ("hat-promote-tiles", "tile=none"),
            ("hat-spread", "crew=none"),
            ("hat-promote-bins", "bins=none"),
        ] {
            if options.disabled_passes.iter().any(|name| name == pass) {
                schedule = without.parse::<Schedule>().map_err(compile_error)?.or(schedule);
            }
        }
        // A schedule's tiles and groups are for the axes of the fast variant.
        if variant == Variant::Literal {
            (schedule.tile, schedule.group) = (schedule.tile.filter(|&depth| depth == 0), None);
            schedule.bins = self.target.is_gpu().then_some(0).or(schedule.bins);
            schedule.panels = schedule.panels.filter(|&panels| !panels);
        }
        if variant == Variant::Small {
            schedule.small_launch = Some(true);
        }
        Ok(Request {
            platform: None,
            arch: Some(self.target.arch.clone()),
            entry: options.entry.clone(),
            variant: Some(if variant == Variant::General { variant } else { Variant::Fast }),
            unchecked: options.unchecked,
            contract_fp: options.contract_fp,
            tensor_fp: options.tensor_fp,
            schedule,
        })
    }

    /// The pass that selects the entry. It repeats the options, so that a printed pipeline stands alone.
    pub(crate) fn selection(&self, variant: Variant) -> Result<String> {
        Ok(format!("{SELECTION}{{{}}}", self.request(variant)?.to_options()))
    }

    /// The whole pipeline, one pass per string.
    pub(crate) fn passes(&self, variant: Variant) -> Result<Vec<String>> {
        let options = &self.options;
        let (mut passes, start) = self.unedited(variant)?;
        pipeline::insert(&mut passes, 0, self.kernel_passes());
        for (anchor, extra) in options.passes_after.iter().rev() {
            let after = find_pass(&passes, anchor)? + 1;
            pipeline::insert(&mut passes, after, split(extra));
        }
        for name in options.disabled_passes.iter().collect::<BTreeSet<_>>() {
            let found = pass_name(&passes[find_pass(&passes, name)?]).to_owned();
            passes.retain(|pass| pass_name(pass) != found || pipeline::why_needed(&found).is_some());
        }
        pipeline::fix_arguments(&mut passes, &options.fixed);
        if variant == Variant::Literal {
            passes.retain(|pass| !pipeline::NEW_AXES.contains(&pass_name(pass)));
        }
        if passes.iter().all(|pass| pass_name(pass) != CONVERSION) {
            passes.push(CONVERSION.to_owned());
        }
        if let Some(conversion) = passes.iter_mut().find(|pass| options.line_tables && *pass == CONVERSION) {
            *conversion += "{lines}";
        }
        // A command may stop before it reaches a pass that the user added.
        if !options.passes_after.is_empty() || options.pipeline.is_some() {
            self.check_passes(&passes)?;
        }
        Ok(pipeline::complete(passes, start))
    }

    /// The passes before the edits, and the stage that they start from.
    fn unedited(&self, variant: Variant) -> Result<(Vec<String>, Stage)> {
        let standard = pipeline::standard(&self.target).split_off(1);
        let recorded = self.source.recorded().filter(|recorded| recorded.arch == self.target.arch);
        let rest = match (&self.options.pipeline, recorded.and_then(|recorded| recorded.remaining)) {
            (None, Some(remaining)) => return Ok((remaining, Stage::Llvm)),
            (None, None) => standard,
            (Some(own), _) => {
                let expand = |pass: String| match pass_name(&pass) {
                    SELECTION => Vec::from_iter(without_entry(&pass)),
                    name if name == pass && (name == "hat-pipeline" || self.is_own_pipeline(name)) => {
                        standard.iter().filter(|&pass| pass != CONVERSION).cloned().collect()
                    }
                    _ => vec![pass],
                };
                split(own).into_iter().flat_map(expand).collect()
            }
        };
        Ok(([vec![self.selection(variant)?], rest].concat(), Stage::Kernel))
    }

    fn is_own_pipeline(&self, name: &str) -> bool {
        pipeline::platform_of(name) == Some(self.target.platform)
    }

    /// The passes that `--passes` gives.
    pub(crate) fn kernel_passes(&self) -> Vec<String> {
        self.options.passes.iter().flat_map(|pipeline| split(pipeline)).collect()
    }

    /// Refuses passes that do not exist, without running any.
    pub(crate) fn check_passes(&self, passes: &[String]) -> Result<()> {
        register();
        // What is nested on inner modules is only parsed if there are none.
        let parse = |mut empty: Module| {
            passes
                .iter()
                .try_for_each(|pass| empty.run_pipeline(&format!("builtin.module(builtin.module({pass}))")).map(drop))
        };
        Module::parse(&Context::new(), b"", "").and_then(parse).map_err(|errors| self.source.error(&errors))
    }
}

/// A second selection, for the options that a printed pipeline has on it. The first has chosen the entry.
fn without_entry(selection: &str) -> Option<String> {
    let (_, options) = selection.trim_end_matches('}').split_once('{')?;
    let kept: Vec<_> =
        options.split_whitespace().filter(|word| !word.starts_with("name=") && *word != "fast").collect();
    (!kept.is_empty()).then(|| format!("{SELECTION}{{{}}}", kept.join(" ")))
}

/// The position of the first use of a pass. Where there is no `canonicalize`, that name finds what does its job.
pub(crate) fn find_pass(passes: &[String], name: &str) -> Result<usize> {
    let position = |name| passes.iter().position(|pass| pass_name(pass) == name);
    position(name).or_else(|| position("hat-simplify").filter(|_| name == "canonicalize")).ok_or_else(|| {
        let names: Vec<_> = passes.iter().map(|pass| pass_name(pass)).collect();
        compile_error(format!("the pipeline has no pass `{name}`; it is: {}", names.join(", ")))
    })
}

/// How many passes come before the LLVM dialect. The interpreter runs what these leave.
pub(crate) fn above_llvm(passes: &[String]) -> usize {
    passes.iter().take_while(|pass| pass_name(pass) != CONVERSION).count()
}
