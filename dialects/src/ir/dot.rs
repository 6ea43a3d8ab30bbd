//! The attribute of a `hat.dot`, and what the op means.

use crate::{Builder, Op, OpKind, Sign, Value};

/// How the two words of a `hat.dot` hold their factors. The first of each is in the lowest bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dot {
    /// Two signed ones of 16 bits.
    Shorts,
    /// Four bytes, with these signs.
    Bytes([Sign; 2]),
}

const NAMES: [(&str, Dot); 5] = [
    ("s16.s16", Dot::Shorts),
    ("s8.s8", Dot::Bytes([Sign::Signed, Sign::Signed])),
    ("s8.u8", Dot::Bytes([Sign::Signed, Sign::Unsigned])),
    ("u8.s8", Dot::Bytes([Sign::Unsigned, Sign::Signed])),
    ("u8.u8", Dot::Bytes([Sign::Unsigned, Sign::Unsigned])),
];

impl Dot {
    /// That of an op, if it makes sense.
    pub fn of(op: Op) -> Option<Self> {
        let name = op.str_attr("elements")?;
        NAMES.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    /// The factors in a word.
    pub fn count(self) -> u32 {
        if self == Self::Shorts { 2 } else { 4 }
    }

    /// Builds the op.
    pub fn build<'c>(self, b: Builder<'c>, [lhs, rhs]: [Value<'c>; 2], sum: Value<'c>) -> Value<'c> {
        let name = NAMES.iter().find(|entry| entry.1 == self).expect("each has a name").0;
        b.op(OpKind::Dot, &[lhs, rhs, sum], &[sum.ty()], &[("elements", b.ir().str_attr(name))]).result()
    }

    /// Builds what an op gives, from plain ops.
    pub fn spell_out(op: Op) -> Value {
        let (b, this) = (Builder::before(op), Self::of(op).expect("the op is verified"));
        let (bits, signs) = (32 / this.count(), if let Self::Bytes(signs) = this { signs } else { [Sign::Signed; 2] });
        (1..=this.count()).fold(op.operand(2), |sum, part| {
            let [x, y] = [0, 1].map(|side| b.shr(signs[side], b.shl(op.operand(side), 32 - part * bits), 32 - bits));
            b.add(sum, b.mul(x, y))
        })
    }
}
