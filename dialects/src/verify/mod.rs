//! The verifier. MLIR calls it for each `hat` op and attribute, after the checks that TableGen generates.
//!
//! Every check is local to one op. The invariants:
//!
//! - Types (`types.rs`): data is made of the kernel scalars; a struct's fields have different names; only thread
//!   memory holds references; an opaque struct is only pointed to; nothing is absurdly large or deep.
//! - Ops (`ops.rs`): subscripts match the reference; results have the element's, field's or member's type and the
//!   reference's space; nothing is stored through `constant`; atomics are on `i32`, or add to `f32`; conversions
//!   have a sign exactly if one side is an integer; flat accesses agree on their lanes; flat ops read parameters of
//!   kernels only.
//! - Attributes (`attributes.rs`): each is known, in its place and in range; a kernel has a body, no results, and
//!   parameters that a host can supply.

mod attributes;
mod ops;
mod print;
mod types;

use crate::pass::guarded;
use crate::{Attribute, OpKind, bridge, has_one_location, ir};
use attributes::Owner;
pub(crate) use attributes::check_param_type;
use mlir_sys::{MlirAttribute, MlirOperation, MlirStringRef};

/// Says what is wrong, if anything.
type Verdict = Result<(), String>;

fn require(holds: bool, complaint: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(complaint()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hat_verify_op(op: MlirOperation) -> bool {
    let check = |op: crate::Op| if op.kind() == OpKind::Print { print::check(op) } else { ops::check(op) };
    unsafe { guarded(op, "the verifier", |op| check(op).map_err(|why| op.error(format!("'{}' op {why}", op.name())))) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hat_verify_attribute(
    op: MlirOperation,
    owner: i32,
    position: u32,
    name: MlirStringRef,
    value: MlirAttribute,
) -> bool {
    let owner = [Owner::Op, Owner::Param(position as usize), Owner::Result(position as usize)][owner as usize];
    unsafe {
        guarded(op, "the verifier", |op| {
            attributes::check(op, owner, &bridge::text(name), Attribute::new(value)).map_err(|why| op.error(why))
        })
    }
}

/// Whether upstream's inliner may copy the op. `hat-inline` alone keeps a variable's one location.
#[unsafe(no_mangle)]
unsafe extern "C" fn hat_may_duplicate(op: MlirOperation) -> bool {
    unsafe { ir::lend(op, |op| op.kind() != OpKind::Variable || !has_one_location(op)).0 }
}
