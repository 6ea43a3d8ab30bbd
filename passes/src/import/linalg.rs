//! `hat-import-linalg`: turns each `linalg.generic` on memrefs into loops.
//!
//! The parallel dimensions become one `scf.parallel`, whatever their position, and the others become `scf.for`s in it,
//! in their order. Operands that disagree on the size of a dimension fail an assertion.

use crate::step::Step;
use hat_dialect::{Attribute, Builder, IntPredicate, Op, OpKind, OpSpec, Result, Sign, Type, Value};

pub static PASS: Step = Step {
    name: "hat-import-linalg",
    summary: "Turn linalg.generic into a parallel loop around its reductions",
    run: |root, _| run(root),
    ..Step::PLAIN
};

fn run(root: Op) -> Result {
    let generics: Vec<_> = root.walk().into_iter().filter(|op| op.name() == "linalg.generic").collect();
    generics.into_iter().rev().try_for_each(expand)?;
    match root.walk().into_iter().find(|op| op.name().starts_with("linalg.")) {
        Some(op) => Err(op.error(format!("`{}` cannot be imported: it has no form as `linalg.generic`", op.name()))),
        None => Ok(()),
    }
}

/// For each axis of an operand: the map to its subscript, and the dimension if that is all.
type Subscripts<'c> = Vec<(Attribute<'c>, Option<usize>)>;

fn build<'c>(
    b: Builder<'c>,
    name: &str,
    operands: &[Value<'c>],
    results: &[Type<'c>],
    attributes: &[(&str, Attribute<'c>)],
) -> Op<'c> {
    b.create(OpSpec { name, operands, results, attributes, ..OpSpec::default() })
}

fn expand(op: Op) -> Result {
    let list = |name| op.attr(name).and_then(Attribute::as_list).unwrap_or_default();
    let maps: Vec<_> = list("indexing_maps").into_iter().filter_map(Attribute::as_affine_results).collect();
    let is_parallel: Vec<_> = list("iterator_types").iter().map(|kind| kind.to_string().contains("parallel")).collect();
    let is_plain = |value: &Value| value.ty().as_memref().is_some() || value.ty().is_scalar();
    if let Some(other) = op.operands().into_iter().find(|operand| !is_plain(operand)) {
        return Err(op.error(format!("an operand of type {} cannot be imported", other.ty())));
    }
    ["memref", "affine"].into_iter().for_each(|dialect| _ = op.ir().load_dialect(dialect));

    let (mut b, sizes) = (Builder::before(op), sizes(op, &maps, is_parallel.len())?);
    let (zero, one) = (b.index(0), b.index(1));
    let (parallel, ordered): (Vec<_>, Vec<_>) = (0..sizes.len()).partition(|&dimension| is_parallel[dimension]);
    let mut ids = vec![zero; sizes.len()];
    if !parallel.is_empty() {
        let (count, ends) = (parallel.len(), parallel.iter().map(|&dimension| sizes[dimension]).collect());
        let nest = b.create(OpSpec {
            name: "scf.parallel",
            operands: &[vec![zero; count], ends, vec![one; count]].concat(),
            attributes: &[("operandSegmentSizes", b.ir().i32s_attr(&[count as i32, count as i32, count as i32, 0]))],
            regions: 1,
            ..OpSpec::default()
        });
        let body = nest.add_block(0);
        parallel.into_iter().for_each(|dimension| ids[dimension] = body.add_argument(zero.ty()));
        b = Builder::before(build(b.inside(body), "scf.reduce", &[], &[], &[]));
    }
    for dimension in ordered {
        let counted = b.open_for(Sign::Signed, [zero, sizes[dimension], one], &[]);
        ids[dimension] = counted.counter();
        b = Builder::before(b.inside(counted.body()).op(OpKind::Yield, &[], &[], &[]));
    }
    compute(b, op, &maps, &ids);
    op.erase();
    Ok(())
}

/// The size of each dimension, from the first operand that has it.
fn sizes<'c>(op: Op<'c>, maps: &[Subscripts<'c>], count: usize) -> Result<'c, Vec<Value<'c>>> {
    let (b, ir, mut known) = (Builder::before(op), op.ir(), vec![None; count]);
    for (position, (operand, subscripts)) in op.operands().into_iter().zip(maps).enumerate() {
        for (axis, dimension) in subscripts.iter().enumerate().filter_map(|(axis, own)| Some((axis, own.1?))) {
            let size = build(b, "memref.dim", &[operand, b.index(axis as i64)], &[ir.index()], &[]).result();
            let (first, owner, its_axis) = *known[dimension].get_or_insert((size, position, axis));
            if first != size {
                let message =
                    format!("axis {axis} of operand {position} is not as long as axis {its_axis} of operand {owner}");
                let trap = |b: Builder<'c>| _ = b.op(OpKind::Trap, &[], &[], &[("hat.message", ir.str_attr(&message))]);
                b.if_then(b.cmp(IntPredicate::Ne, first, size), trap);
            }
        }
    }
    let sizes: Option<_> = known.into_iter().map(|found| Some(found?.0)).collect();
    sizes.ok_or_else(|| op.error("no operand gives the size of one of the dimensions"))
}

/// The body, for one point.
fn compute<'c>(b: Builder<'c>, op: Op<'c>, maps: &[Subscripts<'c>], ids: &[Value<'c>]) {
    let (body, operands) = (op.block(0), op.operands());
    let place = |position: usize| {
        let subscript = |&(map, dimension): &(Attribute<'c>, Option<usize>)| match dimension {
            Some(dimension) => ids[dimension],
            None => build(b, "affine.apply", ids, &[b.ir().index()], &[("map", map)]).result(),
        };
        [operands[position]].into_iter().chain(maps[position].iter().map(subscript)).collect::<Vec<_>>()
    };
    for index in body.walk().into_iter().filter(|inner| inner.name() == "linalg.index") {
        index.replace(&[ids[index.int_attr("dim").unwrap_or(0) as usize]]);
    }
    let element = |(position, argument): (usize, Value<'c>)| {
        let is_read = argument.is_used() && operands[position].ty().is_memref();
        if is_read {
            build(b, "memref.load", &place(position), &[argument.ty()], &[]).result()
        } else {
            operands[position]
        }
    };
    let results = b.take_block(body, &body.arguments().into_iter().enumerate().map(element).collect::<Vec<_>>());
    for (position, result) in (operands.len() - results.len()..).zip(results) {
        build(b, "memref.store", &[vec![result], place(position)].concat(), &[], &[]);
    }
}
