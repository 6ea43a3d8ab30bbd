//! What AVX-512 has one instruction for, where LLVM would take several.

use crate::convert::llvm::Llvm;
use hat_dialect::{Builder, Float, IntPredicate, Op, OpKind, Sign, Value};

const REGISTER_BITS: u32 = 512;
/// The intrinsic's code for "no change to the rounding mode".
const CURRENT_ROUNDING: i64 = 4;

/// `hat.min` or `hat.max` on whole registers, as `vrange`. That orders zeros and passes over a quiet NaN.
pub fn min_or_max(op: Op) -> Option<Value> {
    let (b, ty) = (Builder::before(op), op.result().ty());
    let (float, lanes) = (ty.lane().float()?, ty.lanes()?);
    let name = match float {
        Float::F32 => "llvm.x86.avx512.mask.range.ps.512",
        Float::F64 => "llvm.x86.avx512.mask.range.pd.512",
        Float::F16 | Float::BF16 => return None,
    };
    // LLVM knows what a constant is not, and needs one instruction too.
    let (register, constant) = (REGISTER_BITS / float.bits(), op.operands().iter().any(|x| x.constant().is_some()));
    (lanes.is_power_of_two() && lanes >= register && !constant).then_some(())?;

    let (word, keeps_sign) = (b.ir().int(32), 0b100);
    let (choice, all) =
        (b.int(word, keeps_sign | i64::from(op.kind() == OpKind::Max)), b.int(b.ir().int(register), -1));
    let range = |x, y| {
        Llvm(b).intrinsic(name, &[x, y, choice, x, all, b.int(word, CURRENT_ROUNDING)], Some(Value::ty(x))).result()
    };
    let piece = |position: usize, start: u32| {
        let whole = op.operand(position);
        let x = b.shuffle(whole, whole, start..start + register);
        if is_quiet(whole, name) { x } else { range(x, x) }
    };
    let pieces = (0..lanes).step_by(register as usize).map(|start| range(piece(0, start), piece(1, start)));
    Some(b.concatenate(&pieces.collect::<Vec<_>>()))
}

/// Whether a value comes from the intrinsic `range`, and so is no signalling NaN. A result of arithmetic may be one,
/// once LLVM has dropped a product with 1.
fn is_quiet(value: Value, range: &str) -> bool {
    value.op().is_some_and(|op| match op.kind() {
        OpKind::Shuffle => op.operands().into_iter().all(|part| is_quiet(part, range)),
        _ => op.str_attr("intrin").is_some_and(|name| name == range),
    })
}

/// `hat.pick`, as a `vpermi2` for each two registers of the table, and blends. Bytes are picked in pairs, since only
/// later processors permute them.
pub fn pick(op: Op) -> Option<Value> {
    let (b, table, positions) = (Builder::before(op), op.operand(0), op.operand(1));
    let (entries, bits) = (table.ty().lanes()?, table.ty().lane().bits()?);
    (positions.ty().lanes()?.is_power_of_two() && (2..=1 << 16).contains(&entries)).then_some(())?;
    let positions = b.resize(Sign::Unsigned, positions, b.ir().int(bits.max(16)));
    match (table.ty().lane() == b.ir().int(bits)).then_some(bits)? {
        8 => {
            let pairs = b.value(OpKind::VectorBitcast, &[table], b.ir().int(16).vector(entries / 2));
            let pair = permute(b, "hi", pairs, b.shr(Sign::Unsigned, positions, 1));
            let shift = b.shl(b.and(positions, b.int(positions.ty(), 1)), 3);
            Some(b.resize(Sign::Unsigned, b.binary(OpKind::ShRUI, pair, shift), table.ty().lane()))
        }
        16 => Some(permute(b, "hi", table, positions)),
        32 => Some(permute(b, "d", table, positions)),
        64 => Some(permute(b, "q", table, positions)),
        _ => None,
    }
}

/// The same for positions of the table's type, which has this suffix in the intrinsic's name.
fn permute<'c>(b: Builder<'c>, suffix: &str, table: Value<'c>, positions: Value<'c>) -> Value<'c> {
    let [entries, lanes] = [table, positions].map(|vector| vector.ty().lanes().unwrap_or(1));
    let register = REGISTER_BITS / (8 * table.ty().lane().size() as u32);
    // A vector that is too short repeats.
    let piece = |vector: Value<'c>, length: u32, start: u32| {
        b.shuffle(vector, vector, (start..start + register).map(|lane| lane % length))
    };
    let name = format!("llvm.x86.avx512.vpermi2var.{suffix}.512");
    let for_register = |start| {
        let at = piece(positions, lanes, start);
        let from_pair = |first| {
            let [low, high] = [first, first + register].map(|start| piece(table, entries, start));
            Llvm(b).intrinsic(&name, &[low, at, high], Some(at.ty())).result()
        };
        let mut candidates: Vec<_> = (0..entries).step_by(2 * register as usize).map(from_pair).collect();
        for bit in register.ilog2() + 1..entries.ilog2() {
            let is_high = b.cmp(IntPredicate::Ne, b.and(at, b.int(at.ty(), 1 << bit)), b.zero(at.ty()));
            candidates = candidates.chunks(2).map(|pair| b.select(is_high, pair[1], pair[0])).collect();
        }
        candidates[0]
    };
    let all = b.concatenate(&(0..lanes).step_by(register as usize).map(for_register).collect::<Vec<_>>());
    b.shuffle(all, all, 0..lanes)
}
