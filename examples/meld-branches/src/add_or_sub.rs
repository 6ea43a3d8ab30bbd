//! `meld.add_or_sub %adds, %a, %b`: `a + b` where the condition holds, and otherwise `a - b`, with one addition.

use hat::ir::melior::dialect::arith;
use hat::ir::{Builder, CustomOp, Float, Meaning, Op, Result, Sign, Value};

/// The op's definition.
pub struct AddOrSub;

impl CustomOp for AddOrSub {
    fn name(&self) -> &'static str {
        "meld.add_or_sub"
    }

    fn verify(&self, op: Op) -> std::result::Result<(), String> {
        let types: Vec<_> = op.operands().into_iter().chain(op.results()).map(|value| value.ty().lane()).collect();
        let single = op.ir().float(Float::F32);
        let fits = op.operand_count() == 3 && types == [op.ir().bool(), single, single, single];
        if fits { Ok(()) } else { Err("takes an i1 and two f32, and gives an f32".into()) }
    }

    fn meaning(&self, _: Op) -> Meaning {
        Box::new(|operands, results| {
            let [a, b] = [operands[1], operands[2]].map(|bits| f32::from_bits(bits as u32));
            results[0] = if operands[0] == 1 { a + b } else { a - b }.to_bits().into();
        })
    }

    /// Flips the sign bit of `b`. The addition is melior's, to show how its builders fit in.
    fn lower<'c>(&self, b: Builder<'c>, op: Op<'c>) -> Result<'c, Vec<Value<'c>>> {
        let (word, single) = (b.ir().int(32), b.ir().float(Float::F32));
        let sign = b.shl(b.resize(Sign::Unsigned, b.not(op.operand(0)), word), 31);
        let signed = b.bitcast(b.xor(b.bitcast(op.operand(2), word), sign), single);
        let sum = arith::addf(op.operand(1).to_melior(), signed.to_melior(), op.location().to_melior());
        Ok(b.insert_melior(sum).results())
    }
}
