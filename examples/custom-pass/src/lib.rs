//! `divide-by-uniform`: replaces an unsigned division by a multiplication, where the divisor is the same for the whole
//! group. One reciprocal then serves every lane of a vector.
//!
//! It leaves alone constant divisors, which LLVM handles, and dividends with a stride, such as the id in `id / width`,
//! which `hat-widen` handles.
#![forbid(unsafe_code)]

use hat::analysis::{Step, Uniformity};
use hat::ir::{Axis, Builder, IntPredicate, Op, OpKind, Options, Pass, PassOption, Result, Sign};

/// The pass's name, options and entry function.
pub static PASS: Pass = Pass {
    name: "divide-by-uniform",
    summary: "Multiply by a reciprocal where all work-items have the same divisor",
    options: &[PassOption { name: "min-bits", default: "32", help: "Leave narrower types alone" }],
    run,
};

fn run<'c>(root: Op<'c>, options: &Options) -> Result<'c> {
    let widths = options.get("min-bits", root)?..=32;
    // Here calls and variables hide nothing, and the check for a zero divisor is an op of its own, which stays.
    for function in hat::level::checked_functions(root)? {
        let uniformity = Uniformity::new(function);
        let mut divisions = function.body().walk();
        divisions.retain(|&op| {
            matches!(op.kind(), OpKind::Div | OpKind::Rem)
                && op.keyword::<Sign>() == Sign::Unsigned
                && op.result().ty().is_integer()
                && op.result().ty().bits().is_some_and(|bits| widths.contains(&bits))
                && uniformity.shape(op.operand(0)).along(Axis::X) == Step::Varying
                && uniformity.is_uniform(op.operand(1))
                && op.operand(1).constant().is_none()
        });
        divisions.into_iter().for_each(multiply);
    }
    Ok(())
}

/// For `n` below 2^32, `n * floor((2^32 - 1) / d) >> 32` is `n / d` or one less.
fn multiply(op: Op) {
    let b = Builder::before(op);
    let (n, d, ty) = (op.operand(0), op.operand(1), op.result().ty());
    let resize = |value, bits| b.resize(Sign::Unsigned, value, b.ir().int(bits));

    let reciprocal = b.quotient(Sign::Unsigned, b.int(b.ir().int(32), -1), resize(d, 32));
    let product = b.mul(resize(n, 64), resize(reciprocal, 64));
    let guess = b.resize(Sign::Unsigned, b.shr(Sign::Unsigned, product, 32), ty);
    let rest = b.sub(n, b.mul(guess, d));
    let is_short = b.cmp(IntPredicate::Uge, rest, d);
    op.replace(&[match op.kind() {
        OpKind::Div => b.select(is_short, b.add_int(guess, 1), guess),
        _ => b.select(is_short, b.sub(rest, d), rest),
    }]);
}
