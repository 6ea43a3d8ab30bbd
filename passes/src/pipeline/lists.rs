//! Pipelines as lists of strings, one for each pass, and the stages along them.

use super::run::required;
use super::step_named;
use crate::step::Step;
use hat_dialect::Stage;

/// A pass without its options, and without the ops that it is nested on.
pub fn pass_name(pass: &str) -> &str {
    let head = pass.split(['{', ')']).next().unwrap_or(pass);
    head.rsplit('(').next().unwrap_or(head).trim()
}

/// Cuts a pipeline into single passes: `builtin.module(a,func.func(b,c))` gives `a`, `func.func(b)` and `func.func(c)`.
pub fn split(pipeline: &str) -> Vec<String> {
    let (mut depth, mut quote) = (0i32, None);
    let is_cut = |character| {
        match (quote, character) {
            (Some(open), _) if open == character => quote = None,
            (Some(_), _) => {}
            (None, '"' | '\'') => quote = Some(character),
            (None, '(' | '{') => depth += 1,
            (None, ')' | '}') => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0 && quote.is_none()
    };
    let open = |pass: &str| match pass.strip_suffix(')').and_then(|rest| rest.split_once('(')) {
        Some(("builtin.module", inner)) => split(inner),
        Some((anchor, inner)) if !anchor.contains('{') => {
            split(inner).iter().map(|pass| format!("{anchor}({pass})")).collect()
        }
        _ => vec![pass.to_owned()],
    };
    pipeline.split(is_cut).map(str::trim).filter(|pass| !pass.is_empty()).flat_map(open).collect()
}

fn step_of(pass: &str) -> Option<&'static Step> {
    step_named(pass_name(pass))
}

/// Adds passes at a position. One that needs a later stage waits, with those after it, until the list reaches that.
pub fn insert(passes: &mut Vec<String>, mut position: usize, extra: Vec<String>) {
    for pass in extra {
        let needs = step_of(&pass).filter(|step| !step.asks).map(|step| step.needs);
        let ends_it = |pass: &String| needs.is_some() && step_of(pass).is_some_and(|step| step.ends == needs);
        if let Some(first) = passes.iter().position(ends_it).filter(|&first| first >= position) {
            position = first + passes[first..].iter().take_while(|pass| ends_it(pass)).count();
        }
        passes.insert(position, pass);
        position += 1;
    }
}

/// Puts before each pass those that it would otherwise run by itself, on IR that starts at this stage.
pub fn complete(passes: Vec<String>, mut reached: Stage) -> Vec<String> {
    let mut all = Vec::new();
    for pass in passes {
        if super::platform_of(&pass).is_some() {
            reached = Stage::Mapped;
        } else if let Some(step) = step_of(&pass).filter(|step| !step.asks) {
            all.extend(required(reached, step.needs).into_iter().map(|missing| missing.name.to_owned()));
            reached = reached.max(step.ends.unwrap_or(step.needs));
        }
        all.push(pass);
    }
    all
}

/// Why a pass cannot be left out of a pipeline, if that is so.
pub fn why_needed(name: &str) -> Option<String> {
    let repeated_by = match name {
        "hat-adopt-upstream" => Some("`hat-lower-views` knows only our forms, and does the same"),
        "hat-verify-barriers" => Some("`hat-widen` relies on uniform barriers, and checks them too"),
        "hat-lower-checks" => Some("no back end takes a `hat.check`; --unchecked drops the checks"),
        super::CONVERSION => Some("code generation takes only the LLVM dialect"),
        _ => None,
    };
    let step = step_named(name);
    let stage = step.and_then(|step| step.ends.filter(|&ends| step.needs < ends && ends < Stage::Mapped));
    repeated_by.map(str::to_owned).or_else(|| stage.map(|stage| format!("later passes need the stage `{stage}`")))
}
