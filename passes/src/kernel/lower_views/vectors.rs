//! The source's own small vectors. They become scalars, so that after widening a lane is always a work-item.

use super::Flattener;
use hat_dialect::{Builder, IntPredicate, Op, OpKind, Value};

impl<'c> Flattener<'c> {
    /// The lanes of the op's results, or `None` if it is not an op on vectors that we know.
    pub(super) fn vector(&self, b: Builder<'c>, op: Op<'c>) -> Option<Vec<Value<'c>>> {
        use OpKind::*;
        let result = op.results().first()?.ty();
        let lanes = 0..result.lanes().unwrap_or(1) as usize;
        let all = self.all_parts(&op.operands());
        let list = |name| op.attr(name)?.as_ints();
        Some(match op.kind() {
            Constant => {
                let bits = b.ir().int(result.lane().bits()?);
                let lane = |value: u64| match result.lane().is_integer() {
                    true => b.int(result.lane(), value as i64),
                    false => b.bitcast(b.int(bits, value as i64), result.lane()),
                };
                op.attr("value")?.as_bits()?.into_iter().map(lane).collect()
            }
            Step => lanes.map(|lane| b.index(lane as i64)).collect(),
            Broadcast => lanes.map(|lane| all[lane % all.len()]).collect(),
            FromElements | ToElements => all,
            Shuffle => list("mask")?.into_iter().map(|lane| all[lane.max(0) as usize]).collect(),
            VectorExtract => {
                let (source, position) = (self.parts(op.operand(0)), self.position(b, op, 1)?);
                let lanes = source.iter().enumerate();
                vec![lanes.fold(source[0], |other, (lane, &value)| b.select(is_lane(b, position, lane), value, other))]
            }
            VectorInsert => {
                let (position, old) = (self.position(b, op, 2)?, self.parts(op.operand(1)).iter().enumerate());
                old.map(|(lane, &old)| b.select(is_lane(b, position, lane), all[0], old)).collect()
            }
            Reduction => {
                let kind = combiner(op)?;
                let start = op.operands().get(1).map(|&start| self.scalar(start));
                let values = start.into_iter().chain(self.parts(op.operand(0)).iter().copied());
                vec![values.reduce(|so_far, value| b.binary(kind, so_far, value))?]
            }
            kind if kind.is_elementwise() => {
                let types: Vec<_> = op.result_types().into_iter().map(|ty| ty.lane()).collect();
                let operands = |lane| op.operands().into_iter().map(|v| self.parts(v)[lane]).collect::<Vec<_>>();
                let copies: Vec<_> = lanes.map(|lane| b.like(op, &operands(lane), &types).results()).collect();
                (0..types.len()).flat_map(|result| copies.iter().map(move |copy| copy[result])).collect()
            }
            _ => return None,
        })
    }

    /// The lane that an extraction or insertion names: operand `dynamic` if it is there.
    fn position(&self, b: Builder<'c>, op: Op<'c>, dynamic: usize) -> Option<Value<'c>> {
        let [fixed] = op.attr("static_position")?.as_ints()?[..] else { return None };
        Some(op.operands().get(dynamic).map_or_else(|| b.index(fixed), |&position| self.scalar(position)))
    }
}

fn is_lane<'c>(b: Builder<'c>, position: Value<'c>, lane: usize) -> Value<'c> {
    match position.as_int() {
        Some(position) => b.bool(position == lane as i64),
        None => b.cmp(IntPredicate::Eq, position, b.index(lane as i64)),
    }
}

/// The op by which a `vector.reduction` combines its lanes.
fn combiner(op: Op) -> Option<OpKind> {
    use OpKind::*;
    let integer = op.result().ty().is_integer();
    let kinds = [
        ("add", if integer { AddI } else { AddF }),
        ("mul", if integer { MulI } else { MulF }),
        ("minui", MinUI),
        ("minsi", MinSI),
        ("minnumf", Min),
        ("maxui", MaxUI),
        ("maxsi", MaxSI),
        ("maxnumf", Max),
        ("and", AndI),
        ("or", OrI),
        ("xor", XOrI),
    ];
    let given = op.attr("kind");
    kinds.into_iter().find(|(name, _)| op.ir().parse_attr(&format!("#vector.kind<{name}>")) == given).map(|kind| kind.1)
}
