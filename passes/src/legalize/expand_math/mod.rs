//! `hat-expand-math`: replaces `hat.math`, and upstream's ops for the same functions, by the code of the math library.
//!
//! f16 and bf16 compute in f32 and round once. What every target does exactly is left alone: `math.sqrt`, `fma`,
//! `absf`, `copysign`, `floor`, `ceil`, `trunc`, `roundeven`, `isnan`, `isinf`, `isfinite` and the integer ops. Any
//! other op of the `math` dialect is an error.
//!
//! Three quarters of `sin` are for huge angles. That part stays one op, `hat.reduce_angle`, so that later passes are
//! quick. `hat-to-llvm` writes it out, and so does a second run of this pass.

mod library;

use crate::rewrite::formula::{Real, Term};
use crate::step::{Job, Step};
use hat_dialect::{Float, MathFunction, Op, OpKind, Result};

pub static PASS: Step = Step {
    name: "hat-expand-math",
    summary: "Replace math functions by the math library's code, which gives the same bits on all targets",
    run,
    ..Step::PLAIN
};

/// What one result of an op is.
#[derive(Clone, Copy)]
enum Function {
    Library(MathFunction),
    /// `math.round`, whose ties go away from zero.
    Round,
}

fn run<'c>(root: Op<'c>, _: &Job) -> Result<'c> {
    for op in root.walk() {
        let functions = functions_of(op)?;
        if !functions.is_empty() {
            expand(op, &functions)?;
        } else if op.kind() == OpKind::ReduceAngle {
            expand_reduction(op);
        }
    }
    Ok(())
}

/// Replaces a `hat.reduce_angle` by its code.
pub fn expand_reduction(op: Op) {
    op.replace(&library::reduce_angle(op).map(Term::value));
}

/// The function for each result; none if the op stays.
fn functions_of(op: Op<'_>) -> Result<'_, Vec<Function>> {
    use MathFunction as F;
    let function = match op.kind() {
        OpKind::Math => op.keyword(),
        OpKind::Exp => F::Exp,
        OpKind::Exp2 => F::Exp2,
        OpKind::Log => F::Log,
        OpKind::Log2 => F::Log2,
        OpKind::Log10 => F::Log10,
        OpKind::Sin => F::Sin,
        OpKind::Cos => F::Cos,
        OpKind::Tan => F::Tan,
        OpKind::Asin => F::Asin,
        OpKind::Acos => F::Acos,
        OpKind::Atan => F::Atan,
        OpKind::Sinh => F::Sinh,
        OpKind::Cosh => F::Cosh,
        OpKind::Tanh => F::Tanh,
        OpKind::Erf => F::Erf,
        OpKind::Rsqrt => F::Rsqrt,
        OpKind::PowF => F::Pow,
        OpKind::Atan2 => F::Atan2,
        OpKind::RemF => F::Fmod,
        OpKind::SinCos => return Ok(vec![Function::Library(F::Sin), Function::Library(F::Cos)]),
        OpKind::Round => return Ok(vec![Function::Round]),
        OpKind::Other if op.name().starts_with("math.") => {
            return Err(op.error(format!("the math library has no function for `{}`", op.name())));
        }
        _ => return Ok(Vec::new()),
    };
    Ok(vec![Function::Library(function)])
}

fn expand<'c>(op: Op<'c>, functions: &[Function]) -> Result<'c> {
    let ty = op.operand(0).ty();
    let Some(format) = ty.lane().float() else {
        return Err(
            op.error(format!("the math library works on f16, bf16, f32, f64 and their 1-D vectors, not on {ty}"))
        );
    };
    let working = if format == Float::F64 { Float::F64 } else { Float::F32 };
    let operands: Vec<_> = op.operands().into_iter().map(|value| Real::new(value, op).convert(working)).collect();
    let result = |&function| match function {
        Function::Library(function) => library::call(function, &operands),
        Function::Round => library::round(operands[0]),
    };
    let results: Vec<_> = functions.iter().map(|function| result(function).convert(format).value()).collect();
    op.replace(&results);
    Ok(())
}
