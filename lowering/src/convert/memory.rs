//! Loads and stores.

use super::llvm::Llvm;
use hat_dialect::{Builder, MemoryAccess, Op, OpKind, Value};

pub fn convert<'c>(op: Op<'c>) -> Vec<Value<'c>> {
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
pub fn address<'c>(l: Llvm<'c>, access: MemoryAccess<'c>) -> Value<'c> {
    let scaled = access.offset.defined_by(OpKind::MulI).and_then(|product| {
        let lanes = product.operand(1).constant()?.as_bits()?;
        let scale = lanes.iter().all(|&lane| lane == lanes[0]).then_some(lanes[0])?;
        (1..1 << 31).contains(&scale).then(|| (product.operand(0), scale))
    });
    let (index, scale) = scaled.unwrap_or((access.offset, 1));
    l.address(access.base, index, scale)
}
