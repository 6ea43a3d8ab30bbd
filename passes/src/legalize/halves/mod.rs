//! `hat-legalize-bf16`: leaves only those operations on bf16 and f16 that the target does natively and exactly.
//!
//! The rest widen their operands to f32, compute there, and round. That is the correctly rounded result, since f32 has
//! more than twice the digits; `fma` and conversions from wider types, where it would not be, round to odd first.
//! Where the target has no arithmetic for a type, flat accesses, selects, shuffles and control flow move it as `i16`.
//! Signatures, constants and kernel-level accesses keep their types.

mod convert;
mod moves;

use crate::Target;
use crate::rewrite::formula::{Bits, Real, Term};
use crate::step::{ARCH, Job, Step};
use crate::target::HalfSupport;
use convert::{Known, odd_f32_of_f64, odd_f32_of_integer, odd_sum};
use hat_dialect::{Builder, Float, Op, OpKind, Result, Sign, Value};
use rustc_hash::FxHashMap;

pub static PASS: Step = Step {
    name: "hat-legalize-bf16",
    summary: "Replace bf16 and f16 operations that the target lacks, keeping every bit",
    options: &[ARCH],
    run,
    ..Step::PLAIN
};

/// Ops of the `vector` dialect that compute, but not lane by lane.
const REDUCTIONS: [&str; 5] =
    ["vector.reduction", "vector.multi_reduction", "vector.contract", "vector.outerproduct", "vector.scan"];

fn run<'c>(root: Op<'c>, job: &Job) -> Result<'c> {
    let mut legalizer = Legalizer { target: job.target.clone(), widened: FxHashMap::default() };
    let touches_half = |op: &Op| op.operands().into_iter().chain(op.results()).any(|value| half_of(value).is_some());
    let ops: Vec<_> = root.walk().into_iter().filter(touches_half).collect();
    if ops.is_empty() {
        return Ok(());
    }
    for op in ops {
        if let Some(results) = legalizer.replacement(op)? {
            op.replace(&results);
        }
    }
    moves::move_as_integers(root, |value| half_of(value).is_some_and(|format| !legalizer.support(format).arithmetic));
    root.erase_dead_code();
    Ok(())
}

fn half_of(value: Value) -> Option<Float> {
    value.ty().lane().float().filter(|format| format.bits() == 16)
}

struct Legalizer<'c> {
    target: Target,
    /// Rounded results that also exist as f32, so that a chain of operations stays there.
    widened: FxHashMap<Value<'c>, Value<'c>>,
}

impl<'c> Legalizer<'c> {
    fn support(&self, format: Float) -> HalfSupport {
        if format == Float::BF16 { self.target.bf16 } else { self.target.f16 }
    }

    /// `value` as an f32 if it is a half, else as it is.
    fn widen(&self, value: Value<'c>, site: Op<'c>) -> Value<'c> {
        let Some(format) = half_of(value) else { return value };
        let convert = || convert::widen(Real::new(value, site), self.support(format).conversion).value();
        self.widened.get(&value).copied().unwrap_or_else(convert)
    }

    fn narrow(&mut self, x: Real<'c>, format: Float, known: Known) -> Value<'c> {
        let narrowed = convert::narrow(x, format, self.support(format).conversion, known);
        self.widened.extend(narrowed.wide.map(|wide| (narrowed.half.value(), wide.value())));
        narrowed.half.value()
    }

    /// What stands for the results of `op`, unless it stays.
    fn replacement(&mut self, op: Op<'c>) -> Result<'c, Option<Vec<Value<'c>>>> {
        use OpKind::*;
        let is_native = || half_of(op.result()).is_some_and(|format| self.support(format).arithmetic);
        let bits = |position| Real::new(op.operand(position), op).bits();
        let of_bits = |bits: Bits<'c>| Builder::before(op).bitcast(bits.value(), op.result().ty().lane());
        let result = match op.kind() {
            Select | Bitcast => return Ok(None),
            AddF | SubF | MulF | Fma | VectorFma if is_native() => return Ok(None),
            NegF => of_bits(bits(0) ^ 0x8000),
            AbsF => of_bits(bits(0) & 0x7fff),
            CopySign => of_bits((bits(0) & 0x7fff) | (bits(1) & 0x8000)),
            Fma | VectorFma => self.fma(op),
            Convert | ExtF | TruncF | SIToFP | UIToFP => self.conversion(op)?,
            AddF | SubF | MulF | DivF | Sqrt if self.target.has_short_nans => self.in_f32(op, Known::ShortNan)[0],
            Min | Max | MinNumF | MaxNumF | MinimumF | MaximumF => self.in_f32(op, Known::Exact)[0],
            Floor | Ceil | Trunc | RoundEven | Round => self.in_f32(op, Known::Exact)[0],
            kind if kind.is_elementwise() => return Ok(Some(self.in_f32(op, Known::Nothing))),
            Reduction | Other if computes(op) => {
                return Err(op.error(format!("`{}` is not supported on bf16 and f16", op.name())));
            }
            _ => return Ok(None),
        };
        Ok(Some(vec![result]))
    }

    /// The same op with f32 in place of halves.
    fn in_f32(&mut self, op: Op<'c>, known: Known) -> Vec<Value<'c>> {
        let single = op.ir().float(Float::F32);
        let operands: Vec<_> = op.operands().into_iter().map(|operand| self.widen(operand, op)).collect();
        let wide_type = |result: Value<'c>| half_of(result).map_or(result.ty(), |_| result.ty().with_lane(single));
        let types: Vec<_> = op.results().into_iter().map(wide_type).collect();
        let wide = Builder::before(op).like(op, &operands, &types);
        let narrow = |(old, new)| half_of(old).map_or(new, |format| self.narrow(Real::new(new, op), format, known));
        op.results().into_iter().zip(wide.results()).map(narrow).collect()
    }

    fn fma(&mut self, op: Op<'c>) -> Value<'c> {
        let format = Real::new(op.result(), op).format();
        // The product must be exact, and that of two bf16 can leave the range of f32.
        let working = if format == Float::BF16 { Float::F64 } else { Float::F32 };
        let [a, b, c] = [0, 1, 2].map(|position| Real::new(self.widen(op.operand(position), op), op).convert(working));
        let sum = odd_sum(a * b, c);
        self.narrow(if working == Float::F64 { odd_f32_of_f64(sum) } else { sum }, format, Known::Nothing)
    }

    fn conversion(&mut self, op: Op<'c>) -> Result<'c, Value<'c>> {
        let (from, to) = (op.operand(0).ty().lane(), op.result().ty().lane());
        if !matches!((from.bits(), to.bits()), (Some(1..=64), Some(1..))) {
            return Err(op.error(format!("converting {from} to {to} is not supported")));
        }
        if op.int_attr("roundingmode").is_some_and(|mode| mode != 0) {
            return Err(op.error("bf16 and f16 round only to nearest even"));
        }
        let sign = match op.kind() {
            OpKind::SIToFP => Some(Sign::Signed),
            OpKind::UIToFP => Some(Sign::Unsigned),
            _ => op.optional_keyword(),
        };
        let source = self.widen(op.operand(0), op);
        let Some(format) = half_of(op.result()) else {
            return Ok(if to.float() == Some(Float::F32) {
                source
            } else {
                Builder::before(op).convert(sign, source, to)
            });
        };
        let (single, known) = match (sign, from.float()) {
            (Some(sign), _) => {
                let (integer, to_f32) = (Bits::new(source, op), |bits: Bits<'c>| bits.convert(sign, Float::F32));
                // An integer that f32 must round is infinite as an f16 either way.
                (
                    if format == Float::F16 { to_f32(integer) } else { odd_f32_of_integer(integer, to_f32) },
                    Known::ShortNan,
                )
            }
            (None, Some(Float::F64)) => (odd_f32_of_f64(Real::new(source, op)), Known::Nothing),
            (None, _) => (Real::new(source, op), Known::Nothing),
        };
        Ok(self.narrow(single, format, known))
    }
}

fn computes(op: Op) -> bool {
    let name = op.name();
    name.starts_with("arith.") || name.starts_with("math.") || REDUCTIONS.contains(&&*name)
}
