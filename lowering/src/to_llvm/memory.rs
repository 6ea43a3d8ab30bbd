//! Loads, stores and atomics.

use super::Gpu;
use super::llvm::Llvm;
use hat_dialect::{AtomicKind, Builder, IntPredicate, MemoryAccess, Op, OpKind, Sign, Space, Value};

/// Atomics on more lanes than this become a loop.
const MAX_UNROLLED_LANES: u32 = 16;

pub fn convert<'c>(op: Op<'c>, gpu: Option<&Gpu>) -> Vec<Value<'c>> {
    let access = MemoryAccess::of(op).expect("only accesses come here");
    let (b, ir, ty) = (Builder::before(op), op.ir(), access.ty());
    let (l, address) = (Llvm(b), address(Llvm(b), access));
    // The only element without a width is a base, which is a pointer by now.
    let natural = ty.lane().bits().map_or(8, |bits| i64::from(bits) / 8);
    let align = op.int_attr("align").unwrap_or(natural);
    let alignment = [("alignment", ir.int_attr(ir.int(32), align))];
    let mask = || access.mask.unwrap_or_else(|| b.int(ty.with_lane(ir.bool()), 1));
    let zero = || if ty.lane().is_scalar() { b.zero(ty) } else { l.value("llvm.mlir.zero", &[], ty, &[]) };
    match (op.kind(), access.value, access.mask) {
        (OpKind::Update, Some(value), _) => return vec![update(b, access, address, value, gpu)],
        (OpKind::Read, _, None) => return vec![l.load(address, ty, align as u64)],
        (OpKind::Read, ..) => {
            return vec![l.value("llvm.intr.masked.load", &[address, mask(), zero()], ty, &alignment)];
        }
        (_, None, _) => return vec![l.value("llvm.intr.masked.gather", &[address, mask(), zero()], ty, &alignment)],
        (OpKind::Write, Some(value), None) => l.store(value, address, align as u64),
        (OpKind::Write, Some(value), _) => {
            _ = l.op("llvm.intr.masked.store", &[value, address, mask()], None, &alignment)
        }
        (_, Some(value), _) => _ = l.op("llvm.intr.masked.scatter", &[value, address, mask()], None, &alignment),
    }
    Vec::new()
}

/// A scaled 32-bit subscript is passed on as such, for gathers with 32-bit indices.
fn address<'c>(l: Llvm<'c>, access: MemoryAccess<'c>) -> Value<'c> {
    let scaled = access.offset.defined_by(OpKind::MulI).and_then(|product| {
        let lanes = product.operand(1).constant()?.as_bits()?;
        let scale = lanes.iter().all(|&lane| lane == lanes[0]).then_some(lanes[0])?;
        (1..1 << 31).contains(&scale).then(|| (product.operand(0), scale))
    });
    let (index, scale) = scaled.unwrap_or((access.offset, 1));
    l.address(access.base, index, scale)
}

fn update<'c>(
    b: Builder<'c>,
    access: MemoryAccess<'c>,
    address: Value<'c>,
    value: Value<'c>,
    gpu: Option<&Gpu>,
) -> Value<'c> {
    let scope = match (access.op.keyword(), gpu) {
        (Space::Thread, _) | (Space::Threadgroup, None) => None,
        (_, None) => Some(""),
        (Space::Threadgroup, Some(gpu)) => Some(gpu.group_scope),
        (_, Some(gpu)) => Some(gpu.device_scope),
    };
    let one = |b: Builder<'c>, pick: &dyn Fn(Value<'c>) -> Value<'c>| {
        let (kind, address, value, expected) =
            (access.op.keyword(), pick(address), pick(value), access.expected.map(pick));
        match scope {
            Some(scope) => Llvm(b).atomic(kind, address, value, expected, scope),
            None => unshared_update(b, kind, address, value, expected),
        }
    };
    let Some(lanes) = value.ty().lanes() else { return one(b, &|scalar| scalar) };
    if access.mask.is_none() && lanes <= MAX_UNROLLED_LANES {
        return b.vector_of(&(0..lanes).map(|lane| one(b, &|vector| b.lane(vector, lane))).collect::<Vec<_>>());
    }
    let bounds = [b.index(0), b.index(lanes.into()), b.index(1)];
    b.for_loop(Sign::Signed, bounds, &[b.zero(value.ty())], |b, lane, old| {
        let active = access.mask.map_or(b.bool(true), |mask| b.lane_at(mask, lane));
        b.if_else(active, |b, active| match active {
            true => vec![b.with_lane_at(old[0], lane, one(b, &|vector| b.lane_at(vector, lane)))],
            false => old.to_vec(),
        })
    })[0]
}

/// An atomic on memory that only this thread reaches.
fn unshared_update<'c>(
    b: Builder<'c>,
    kind: AtomicKind,
    address: Value<'c>,
    value: Value<'c>,
    expected: Option<Value<'c>>,
) -> Value<'c> {
    let old = Llvm(b).load(address, value.ty(), 4);
    let new = match kind {
        AtomicKind::Add => b.add(old, value),
        AtomicKind::And => b.and(old, value),
        AtomicKind::Or => b.or(old, value),
        AtomicKind::Xor => b.xor(old, value),
        AtomicKind::SMin => b.min(Sign::Signed, old, value),
        AtomicKind::SMax => b.max(Sign::Signed, old, value),
        AtomicKind::UMin => b.min(Sign::Unsigned, old, value),
        AtomicKind::UMax => b.max(Sign::Unsigned, old, value),
        AtomicKind::Exchange | AtomicKind::CompareExchange => {
            expected.map_or(value, |expected| b.select(b.cmp(IntPredicate::Eq, old, expected), value, old))
        }
    };
    Llvm(b).store(new, address, 4);
    old
}
