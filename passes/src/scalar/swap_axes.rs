//! `hat-swap-axes`: makes x the axis along which the accesses of a kernel are contiguous.
//!
//! Lanes and warps run along x. A kernel whose x counts the rows of a row-major array would scatter every access.

use crate::Target;
use crate::analysis::axes::{MIN_LANES, Sources, Symbols, may_change, scattering};
use crate::analysis::products::Product;
use crate::analysis::stage::work_item_kernels;
use crate::rewrite::axes::{geometry, move_to_axis};
use crate::step::Step;
use hat_dialect::{Axis, Entry, Keyword, MemoryAccess, Stage};
use hat_runtime::{Axes, Formula};

pub static PASS: Step = Step {
    name: "hat-swap-axes",
    summary: "Make x the axis along which most accesses are contiguous",
    needs: Stage::Checked,
    run: |root, job| {
        let kernels = work_item_kernels(root).into_iter().filter(|&entry| may_change(entry));
        kernels.for_each(|entry| swap(entry, &job.target));
        Ok(())
    },
    ..Step::PLAIN
};

fn swap(entry: Entry, target: &Target) {
    let (geometry, mut ops) = (geometry(entry), entry.0.body().walk());
    // A window's bounds differ along x too, but its reads are neighbours all the same.
    ops.retain(|&op| MemoryAccess::of(op).is_some());
    if let Some(product) = target.has_matrix_units().then(|| Product::find(entry).ok()).flatten() {
        // Its factors are staged in any layout.
        ops.retain(|&op| !product.op.0.contains(op));
    }
    let ids: Vec<_> =
        geometry.iter().filter(|op| op.kind().is_id()).map(|id| (id, id.keyword::<Axis>() as usize)).collect();
    let is_used = |axis| ids.iter().any(|id| id.1 == axis);
    if !is_used(0) || !(is_used(1) || is_used(2)) {
        return;
    }
    let (sources, mut symbols) =
        (Sources::new(entry, ids.iter().map(|(id, axis)| (id.result(), 1 << axis))), Symbols::new());
    let cost = |&axis: &usize| scattering(&ops, &symbols.id(axis), 1 << axis, (&sources, &mut symbols));
    let Some(best @ 1..) = (0..3).filter(|&axis| is_used(axis)).min_by_key(cost) else { return };

    let mut axes = Axes::default();
    axes.sizes.swap(0, best);
    axes.ids.swap(0, best);
    axes.wants.push(Formula::from(MIN_LANES).at_most(axes.sizes[0].clone()));
    for op in geometry {
        match op.keyword::<Axis>() as usize {
            0 => move_to_axis(op, best),
            axis if axis == best => move_to_axis(op, 0),
            _ => {}
        }
    }
    entry.op().remark(format!("x and {0} change places: more accesses are contiguous along {0}", Axis::ALL[best]));
    entry.set_grouping(entry.grouping());
    entry.set_axes(&axes);
}
