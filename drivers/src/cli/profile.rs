//! `hat profile`.

use super::Failure;
use super::explain::variant_name;
use super::launch::LaunchArgs;
use super::options::KernelArgs;
use super::output::{to_stdout, warn};
use crate::compilation::{Compilation, Goal};
use crate::engine::TargetName;
use crate::printable;
use crate::render::text_of;
use clap::Args;
use hat_checker::{Counts, Interpreter};
use hat_dialect::{Op, OpKind};
use hat_runtime::Variant;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fmt::Write;

/// Lines without counts are listed between two that have some, up to this many.
const MAX_GAP: u32 = 8;

#[derive(Args)]
pub(super) struct Profile {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    kernel: KernelArgs,
    #[command(flatten)]
    launch: LaunchArgs,
}

/// By file, and then by line.
type Lines = BTreeMap<String, BTreeMap<u32, Counts>>;

impl Profile {
    pub(super) fn execute(mut self) -> Result<(), Failure> {
        let target = &mut self.kernel.target;
        if target.arch.is_empty() && matches!(target.target.last(), None | Some(TargetName::Auto | TargetName::Interp))
        {
            target.target = vec![TargetName::Cuda];
        } else if target.target.is_empty() {
            target.target = vec![TargetName::Interp];
        }
        if self.kernel.compiler.print_pipeline {
            return self.kernel.print_pipeline();
        }
        let compilation = self.kernel.compilation()?;
        let (arch, warp) = (compilation.target.arch.clone(), compilation.target.warp);
        if !compilation.target.is_gpu() {
            return Err(Failure::usage(format!(
                "a profile is of a GPU's warps, and {arch} has none; try --arch sm_90"
            )));
        }
        let mut lowered = lower(&compilation, Variant::Fast)?;
        let mut launch = self.launch.bind(lowered.0.contract())?;
        let (range, mut args) = (launch.range, launch.bindings.args());
        let mut variant = lowered.0.contract().variant;
        if let Some((own, needed)) = compilation.for_launch(lowered.0.contract(), &range, &args)? {
            (lowered, variant) = (lower(&own, needed)?, needed);
        }
        let (interpreter, uses_matrix_units) = lowered;
        let sites = interpreter.profile(&range, &mut args, warp);
        let (mut lines, mut total) = (Lines::new(), Counts::default());
        for (site, counts) in sites.map_err(|error| launch.failure(error, Some(&compilation.source)))? {
            *lines.entry(site.file).or_default().entry(site.line).or_default() += counts;
            total += counts;
        }
        if uses_matrix_units {
            warn("the work of matrix units and of asynchronous copies is counted as if plain ops did it");
        }

        let (name, variant) = (&interpreter.contract().name, variant_name(variant));
        if self.json {
            let object = json!({
                "kernel": name, "arch": arch, "variant": variant, "warp": warp, "total": to_json(total),
                "lines": lines_to_json(&lines),
            });
            return to_stdout(|out| writeln!(out, "{object}"));
        }
        let head = format!("{} for {arch}, {variant} variant, in warps of {warp}", printable::line(name));
        to_stdout(|out| writeln!(out, "{head}\n{}{} total", listing(&lines, &compilation), columns(Some(total))))
    }
}

/// The interpreter for the last IR above LLVM, and whether that has ops for matrix units.
fn lower(compilation: &Compilation, variant: Variant) -> Result<(Interpreter, bool), Failure> {
    let module = compilation.lower(variant, Goal::Interpreter)?.0;
    let is_for_tiles = |op: Op| matches!(op.kind(), OpKind::MultiplyTiles | OpKind::MultiplyFragments);
    Ok((compilation.decode(&module)?, module.inspect(|root| root.walk().into_iter().any(is_for_tiles))))
}

fn ratio(sum: u64, count: u64) -> Option<f64> {
    (count > 0).then(|| sum as f64 / count as f64)
}

fn to_json(counts: Counts) -> Value {
    json!({
        "operations": counts.operations, "active_lanes": ratio(counts.lanes, counts.operations),
        "requests": counts.requests, "sectors": counts.sectors,
        "sectors_per_request": ratio(counts.sectors, counts.requests),
        "threadgroup_requests": counts.shared_requests, "bank_conflicts": counts.conflicts,
    })
}

fn lines_to_json(lines: &Lines) -> Vec<Value> {
    let mut all = Vec::new();
    for (file, lines) in lines {
        for (&line, &counts) in lines {
            let mut object = to_json(counts);
            (object["file"], object["line"]) = (file.as_str().into(), line.into());
            all.push(object);
        }
    }
    all
}

fn row([operations, lanes, requests, sectors, shared, conflicts]: [&str; 6]) -> String {
    format!("{operations:>11} {lanes:>5} {requests:>9} {sectors:>7} {shared:>9} {conflicts:>9}")
}

fn columns(counts: Option<Counts>) -> String {
    let Counts { operations, lanes, requests, sectors, shared_requests, conflicts } = counts.unwrap_or_default();
    let count = |count: u64, of: u64| if of > 0 { count.to_string() } else { String::new() };
    let mean = |sum, count| ratio(sum, count).map(|mean| format!("{mean:.1}")).unwrap_or_default();
    row([
        &count(operations, operations),
        &mean(lanes, operations),
        &count(requests, requests),
        &mean(sectors, requests),
        &count(shared_requests, shared_requests),
        &count(conflicts, shared_requests),
    ])
}

fn listing(lines: &Lines, compilation: &Compilation) -> String {
    let (mut listing, titles) =
        (String::new(), row(["operations", "lanes", "requests", "sectors", "shared", "conflicts"]));
    for (file, counts) in lines {
        let whole = text_of(file, Some(&compilation.source)).map(|(text, _)| text).unwrap_or_default();
        let (texts, mut last): (Vec<_>, _) = (whole.lines().collect(), None);
        let name = if file.is_empty() { "without a location".to_owned() } else { printable::line(file) };
        let _ = writeln!(listing, "{titles} {name}");
        for &line in counts.keys() {
            let first = last.replace(line).filter(|last| line - last <= MAX_GAP).map_or(line, |last| last + 1);
            for line in first..=line {
                let text = texts.get((line as usize).wrapping_sub(1)).map(|text| printable::lines(text));
                let shown = format!("{} {line:>4} | {}", columns(counts.get(&line).copied()), text.unwrap_or_default());
                let _ = writeln!(listing, "{}", shown.trim_end());
            }
        }
    }
    listing
}
