//! What a kernel does through each of its parameters.

use crate::analysis::origins;
use hat_dialect::{Entry, MemoryAccess, OpKind, Space};
use hat_runtime::Access;

pub fn record(entry: Entry) {
    let params = entry.0.params();
    let (mut reads, mut writes) = (vec![false; params.len()], vec![false; params.len()]);
    for access in entry.op().walk().into_iter().filter_map(MemoryAccess::of) {
        for origin in origins(access.base).into_iter().filter_map(|origin| origin.op()) {
            let touched = params.iter().filter(|param| match origin.kind() {
                OpKind::Base => origin.operand(0) == **param,
                OpKind::Alloc | OpKind::Null | OpKind::Table => false,
                _ => param.ty().space() == Some(access.space()),
            });
            for param in touched {
                writes[param.position()] |= access.writes();
                reads[param.position()] |= !access.writes() || access.op.kind() == OpKind::Update;
            }
        }
    }
    for param in params.into_iter().filter(|param| param.ty().is_reference()) {
        let position = param.position();
        let access = match (reads[position], writes[position]) {
            (false, false) => Access::None,
            (true, false) => Access::Read,
            (false, true) => Access::Write,
            (true, true) => Access::ReadWrite,
        };
        entry.set_access(position, access);
        if access == Access::Read && param.ty().space() == Some(Space::Device) {
            entry
                .op()
                .remark(format!("`{}` is never written, and takes the read-only path", entry.0.param_name(position)));
        }
    }
}
