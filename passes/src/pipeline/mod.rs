//! The one list of stages and passes.

mod lists;
mod named;
mod run;

pub use crate::rewrite::configure::Request;
pub use lists::{complete, insert, pass_name, split, why_needed};
pub use named::platform_of;
pub use run::reach;

use crate::step::Step;
use crate::{Target, import, kernel, legalize, map, plan, print, scalar, tile};
use hat_dialect::{Op, OpKind, Options, Pass};
use std::sync::LazyLock;

/// The first pass, whose options say what the others are to do.
pub const SELECTION: &str = kernel::select_entry::PASS.name;
/// The pass that gives a kernel its schedule.
pub const PLANNING: &str = plan::PASS.name;
/// The last pass. It is in the crate `hat-lowering`.
pub const CONVERSION: &str = "hat-to-llvm";
/// The passes that may give a kernel axes or conditions of its own. The literal variant is compiled without them.
pub const NEW_AXES: [&str; 10] = [
    scalar::lift_strides::PASS.name,
    scalar::bound_loops::PASS.name,
    scalar::rebase_loops::PASS.name,
    scalar::delegate_checks::PASS.name,
    scalar::lift_loops::PASS.name,
    scalar::split_ids::PASS.name,
    scalar::join_loops::PASS.name,
    scalar::box_loops::PASS.name,
    scalar::swap_axes::PASS.name,
    scalar::assume_strides::PASS.name,
];
/// The attribute in which a dumped module has the rest of its pipeline.
pub const REMAINING: &str = "hat.remaining";

#[derive(Clone, Copy)]
enum Item {
    Ours(&'static Step),
    /// One of ours that only some targets gain from.
    If(fn(&Target) -> bool, &'static Step),
    /// A pass by its name alone.
    Upstream(&'static str),
}

use Item::{If, Ours, Upstream};

/// What comes first for a module with upstream's kernels.
static IMPORTS: &[Item] = &[
    Ours(&import::gpu::PASS),
    Ours(&import::entry::PASS),
    Upstream(import::prune_blocks::PASS.name),
    Upstream("lift-cf-to-scf"),
    Upstream(kernel::inline::PASS.name),
    Upstream("linalg-generalize-named-ops"),
    Ours(&import::linalg::PASS),
    Upstream("scf-forall-to-parallel"),
    Upstream("affine-expand-index-ops"),
    Upstream("lower-affine"),
    Ours(&import::memrefs::PASS),
    Ours(&import::launch::PASS),
];

static LIST: &[Item] = &[
    Ours(&kernel::select_entry::PASS),
    Ours(&import::prune_blocks::PASS),
    Upstream("lift-cf-to-scf"),
    Ours(&import::adopt_upstream::PASS),
    Ours(&kernel::inline::PASS),
    Ours(&kernel::lower_prints::PASS),
    Ours(&kernel::lower_views::PASS),
    Ours(&kernel::promote_memory::PASS),
    Ours(&kernel::verify_barriers::PASS),
    Ours(&scalar::fix_arguments::PASS),
    Ours(&scalar::unroll::PASS),
    // Unrolling makes subscripts into thread arrays constant.
    Ours(&kernel::promote_memory::PASS),
    Ours(&scalar::insert_checks::PASS),
    Ours(&scalar::simplify::PASS),
    Upstream("cse"),
    Ours(&scalar::join_ids::PASS),
    Ours(&scalar::lift_strides::PASS),
    Ours(&scalar::bound_loops::PASS),
    Ours(&scalar::count_loops::PASS),
    Ours(&scalar::rebase_loops::PASS),
    // Clamps are found among selects.
    Ours(&scalar::flatten_branches::PASS),
    Ours(&scalar::delegate_checks::PASS),
    Ours(&scalar::lift_loops::PASS),
    Ours(&scalar::split_ids::PASS),
    // More loops have a known length now, and those that could be axes are.
    Ours(&scalar::unroll::PASS),
    Upstream("cse"),
    Ours(&scalar::join_loops::PASS),
    Ours(&scalar::split_interior::PASS),
    Ours(&scalar::elide_checks::PASS),
    Ours(&scalar::carry_locations::PASS),
    // More branches are small without their checks.
    Ours(&scalar::flatten_branches::PASS),
    Ours(&scalar::box_loops::PASS),
    Ours(&scalar::swap_axes::PASS),
    If(Target::has_threads, &scalar::assume_strides::PASS),
    Ours(&legalize::expand_fragments::PASS),
    Ours(&legalize::expand_math::PASS),
    If(|target| target.dot_factors().is_some(), &scalar::pack_products::PASS),
    Ours(&scalar::narrow_integers::PASS),
    Ours(&plan::PASS),
    If(Target::has_matrix_units, &map::products::PASS),
    If(Target::has_threads, &tile::promote_tiles::PASS),
    If(Target::has_threads, &map::spread::PASS),
    If(Target::has_threads, &map::batch_loops::PASS),
    If(Target::has_threads, &tile::promote_bins::PASS),
    Ours(&scalar::simplify_addresses::PASS),
    Upstream("cse"),
    If(Target::needs_prefetches, &tile::prefetch::PASS),
    Ours(&map::widen::PASS),
    Ours(&legalize::expand_subgroups::PASS),
    If(|target| !target.has_simd(), &legalize::pack_bytes::PASS),
    Upstream("cse"),
    If(Target::needs_alignment, &legalize::merge_reads::PASS),
    Ours(&legalize::halves::PASS),
    Ours(&legalize::lower_checks::PASS),
    If(|target| !target.has_threads(), &map::split_barriers::PASS),
    If(|target| !target.has_threads(), &tile::pack_panels::PASS),
];

/// Our passes in pipeline order, and then those that print analyses.
fn steps() -> impl Iterator<Item = &'static Step> {
    let listed = IMPORTS.iter().chain(LIST).filter_map(|item| match *item {
        Ours(step) | If(_, step) => Some(step),
        Upstream(_) => None,
    });
    listed.chain(print::PASSES)
}

fn step_named(name: &str) -> Option<&'static Step> {
    steps().find(|step| step.name == name)
}

/// The passes from the kernel level to the LLVM dialect. They take their options from the module.
pub fn standard(target: &Target) -> Vec<String> {
    let names = LIST.iter().filter_map(|item| match *item {
        Ours(step) => Some(step.name),
        If(gains, step) => gains(target).then_some(step.name),
        Upstream(name) => Some(name),
    });
    names.chain([CONVERSION]).map(str::to_owned).collect()
}

/// The passes that bring a module with upstream's kernels to the kernel level. Any other module needs none.
pub fn imports(root: Op, entry: Option<&str>) -> Vec<String> {
    let is_foreign = |op: Op| {
        let starts = ["gpu.", "linalg.", "affine.", "memref.", "scf.parallel", "scf.forall"];
        match op.kind() {
            OpKind::Func => hat_dialect::Function(op).signature().0.iter().any(|ty| ty.is_memref()),
            kind => kind == OpKind::Other && starts.iter().any(|start| op.name().starts_with(start)),
        }
    };
    let names = IMPORTS.iter().map(|item| match (*item, entry) {
        (Ours(step), Some(entry)) if step.name == import::entry::PASS.name => {
            format!("{}{{name={}}}", step.name, Options::escape(entry))
        }
        (Ours(Step { name, .. }) | If(_, Step { name, .. }), _) => (*name).to_owned(),
        (Upstream(name), _) => name.to_owned(),
    });
    if root.walk().into_iter().any(is_foreign) { names.collect() } else { Vec::new() }
}

/// Lets a pipeline compile for these positions and values of integer arguments.
pub fn fix_arguments(passes: &mut [String], values: &[(usize, i64)]) {
    if let Some(pass) = passes.iter_mut().find(|pass| *pass == scalar::fix_arguments::PASS.name && !values.is_empty()) {
        *pass = scalar::fix_arguments::with_values(values);
    }
}

/// Makes the passes and pipelines known by name. Calling it again does nothing.
pub fn register() {
    static PASSES: LazyLock<Vec<Pass>> = LazyLock::new(|| {
        let mut passes = Vec::<Pass>::new();
        for &Step { name, summary, options, .. } in steps() {
            if passes.iter().all(|pass| pass.name != name) {
                passes.push(Pass { name, summary, options, run: run::by_name });
            }
        }
        passes
    });
    let registered = PASSES
        .iter()
        .map(Pass::register)
        .chain(named::PIPELINES.iter().chain([&named::IMPORT]).map(|it| it.register()));
    registered.collect::<Result<(), _>>().expect("our passes have names of their own");
}
