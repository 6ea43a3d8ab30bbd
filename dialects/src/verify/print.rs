//! The rules of `hat.print`.

use super::{Verdict, require};
use crate::Op;
use hat_runtime::{Format, Printed};

pub fn check(op: Op) -> Verdict {
    let format = Format::parse(&op.str_attr("format").unwrap_or_default());
    let takes: Vec<_> = format.map_err(|why| format!("has a format that {why}"))?.takes().collect();
    require(takes.len() == op.operand_count(), || {
        format!("has a format for {} values, and is given {}", takes.len(), op.operand_count())
    })?;
    takes.into_iter().zip(op.operands()).zip(1..).try_for_each(|((printed, value), number)| {
        let (ty, wants_float) = (value.ty(), printed == Printed::Float);
        let wanted = if wants_float { "a float" } else { "an integer" };
        require(ty.is_scalar() && ty.float().is_some() == wants_float, || {
            format!("needs {wanted} for conversion {number}, not {ty}")
        })
    })
}
