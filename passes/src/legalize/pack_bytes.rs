//! `hat-pack-bytes`: computes on vectors of bytes four to a 32-bit word, for targets without byte SIMD.
//!
//! Logic, sums, differences, shifts by constants, comparisons and the selects that follow them are packed. Any other
//! op is left alone, and gets its operands unpacked.

use crate::step::Step;
use hat_dialect::{Builder, Function, IntPredicate, Op, OpKind, Sign, Type, Value};
use rustc_hash::FxHashMap;

pub static PASS: Step = Step {
    name: "hat-pack-bytes",
    summary: "Compute on four byte lanes at a time in 32-bit words",
    run: |root, _| {
        root.functions().into_iter().for_each(pack);
        Ok(())
    },
    ..Step::PLAIN
};

const TOP: u8 = 0x80;

/// Byte lanes as words.
#[derive(Clone, Copy)]
struct Words<'c> {
    value: Value<'c>,
    /// No lane is greater, whether it is active or not.
    most: u8,
}

#[derive(Default)]
struct Packer<'c> {
    bytes: FxHashMap<Value<'c>, Words<'c>>,
    /// For masks: words in which the top bit of each byte is the lane. The other bits mean nothing.
    masks: FxHashMap<Value<'c>, Value<'c>>,
}

fn pack(function: Function) {
    let mut packer = Packer::default();
    for op in function.body().walk().into_iter().filter(|op| op.kind().is_elementwise() && op.results().len() == 1) {
        let b = Builder::before(op);
        if let Some(mask) = packer.mask(b, op) {
            packer.masks.insert(op.result(), mask);
        } else if let Some(words) = packer.arithmetic(b, op) {
            let bytes = b.value(OpKind::VectorBitcast, &[words.value], op.result().ty());
            packer.bytes.insert(bytes, words);
            op.replace(&[bytes]);
        }
    }
    if !packer.bytes.is_empty() || !packer.masks.is_empty() {
        function.0.erase_dead_code();
    }
}

/// The words for a vector of bytes.
fn word_type(ty: Type) -> Option<Type> {
    let lanes = ty.lanes().filter(|lanes| lanes % 4 == 0 && ty.lane() == ty.ir().int(8))?;
    Some(ty.ir().int(32).vector(lanes / 4))
}

/// `byte` in every lane of words like `model`.
fn repeated<'c>(b: Builder<'c>, model: Value<'c>, byte: u8) -> Value<'c> {
    b.int(model.ty(), i64::from(byte) * 0x0101_0101)
}

/// The constant that all lanes have.
fn constant(value: Value) -> Option<u8> {
    let lanes = value.constant()?.as_bits()?;
    lanes.iter().all(|&lane| lane == lanes[0]).then_some(lanes[0] as u8)
}

/// Sums and differences set the top bits apart, so that no carry leaves a byte.
fn sum<'c>(b: Builder<'c>, x: Value<'c>, y: Value<'c>) -> Value<'c> {
    let (top, rest) = (repeated(b, x, TOP), repeated(b, x, !TOP));
    b.xor(b.add(b.and(x, rest), b.and(y, rest)), b.and(b.xor(x, y), top))
}

fn difference<'c>(b: Builder<'c>, x: Value<'c>, y: Value<'c>) -> Value<'c> {
    let (top, rest) = (repeated(b, x, TOP), repeated(b, x, !TOP));
    b.xor(b.sub(b.or(x, top), b.and(y, rest)), b.and(b.xor(x, b.not(y)), top))
}

impl<'c> Packer<'c> {
    fn words(&self, b: Builder<'c>, bytes: Value<'c>) -> Option<Words<'c>> {
        let ty = word_type(bytes.ty())?;
        Some(self.bytes.get(&bytes).copied().unwrap_or_else(|| match constant(bytes) {
            Some(byte) => Words { value: repeated(b, b.zero(ty), byte), most: byte },
            None => Words { value: b.value(OpKind::VectorBitcast, &[bytes], ty), most: u8::MAX },
        }))
    }

    fn arithmetic(&self, b: Builder<'c>, op: Op<'c>) -> Option<Words<'c>> {
        use OpKind::*;
        let kind = op.kind();
        let chooser = if kind == Select { Some(*self.masks.get(&op.operand(0))?) } else { None };
        let count = if matches!(kind, ShLI | ShRUI) { constant(op.operand(1)).filter(|&count| count < 8)? } else { 0 };
        matches!(kind, AndI | OrI | XOrI | AddI | SubI | ShLI | ShRUI | Select).then_some(())?;
        let first = usize::from(kind == Select);
        let (Words { value: x, most: m }, Words { value: y, most: n }) =
            (self.words(b, op.operand(first))?, self.words(b, op.operand(first + 1))?);
        let (value, most) = match (kind, chooser) {
            (AndI, _) => (b.and(x, y), m.min(n)),
            (OrI | XOrI, _) => (b.binary(kind, x, y), u8::MAX.unbounded_shr((m | n).leading_zeros())),
            (AddI, _) => m.checked_add(n).map_or_else(|| (sum(b, x, y), u8::MAX), |most| (b.add(x, y), most)),
            (ShLI, _) => (b.and(b.shl(x, count.into()), repeated(b, x, u8::MAX << count)), u8::MAX),
            (ShRUI, _) => (b.and(b.shr(Sign::Unsigned, x, count.into()), repeated(b, x, u8::MAX >> count)), m >> count),
            (_, Some(mask)) => {
                let whole = b.mul_int(b.and(b.shr(Sign::Unsigned, mask, 7), repeated(b, x, 1)), u8::MAX.into());
                (b.or(b.and(x, whole), b.and(y, b.not(whole))), m.max(n))
            }
            _ => (difference(b, x, y), u8::MAX),
        };
        Some(Words { value, most })
    }

    fn mask(&self, b: Builder<'c>, op: Op<'c>) -> Option<Value<'c>> {
        use IntPredicate::*;
        if matches!(op.kind(), OpKind::AndI | OpKind::OrI | OpKind::XOrI) {
            let x = *self.masks.get(&op.operand(0))?;
            let y = self
                .masks
                .get(&op.operand(1))
                .copied()
                .or_else(|| Some(repeated(b, x, constant(op.operand(1))? << 7)))?;
            return Some(b.binary(op.kind(), x, y));
        }
        let predicate = (op.kind() == OpKind::CmpI)
            .then(|| op.keyword::<IntPredicate>())
            .filter(|p| p.sign() != Some(Sign::Signed))?;
        let (x, y) = (self.words(b, op.operand(0))?, self.words(b, op.operand(1))?);
        let below = |x, y| b.or(b.and(b.not(x), y), b.and(b.not(b.xor(x, y)), difference(b, x, y)));
        let holds = match predicate {
            Eq | Ne => {
                let (bits, rest) = (b.xor(x.value, y.value), repeated(b, x.value, !TOP));
                if x.most.max(y.most) < TOP { b.add(bits, rest) } else { b.or(b.add(b.and(bits, rest), rest), bits) }
            }
            Ult | Uge => below(x.value, y.value),
            _ => below(y.value, x.value),
        };
        Some(if matches!(predicate, Eq | Uge | Ule) { b.not(holds) } else { holds })
    }
}
