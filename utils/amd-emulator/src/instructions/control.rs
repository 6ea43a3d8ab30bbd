//! Branches, barriers, and what only matters for timing and caches.

use super::source::{Source, scalar_register};
use super::{Addresses, Step, step};
use crate::syntax::{Statement, Term};
use crate::wave::{EXEC, Registers, State, VCC};

/// The starts of the names of instructions that do nothing here.
const IGNORED: [&str; 19] = [
    "buffer_gl",
    "buffer_inv",
    "buffer_wb",
    "global_inv",
    "global_wb",
    "s_barrier_signal",
    "s_clause",
    "s_code_end",
    "s_delay_alu",
    "s_inst_prefetch",
    "s_nop",
    "s_sendmsg",
    "s_set_gpr_idx_off",
    "s_set_inst_prefetch",
    "s_setprio",
    "s_sleep",
    "s_wait_",
    "s_waitcnt",
    "v_nop",
];

pub fn decode(statement: &mut Statement, address: u64, addresses: &Addresses) -> Option<Step> {
    let (name, first, after) = (statement.name, statement.operands.first().copied(), address + 4);
    let sets_scratch = name == "s_setreg_b32" && statement.modifiers.iter().all(|word| word.contains("FLAT_SCR"));
    if sets_scratch || IGNORED.iter().any(|start| name.starts_with(start)) {
        statement.modifiers.clear();
        return step(|_| {});
    }
    let is_taken: fn(&Registers) -> bool = match name {
        "s_branch" => |_| true,
        "s_cbranch_scc0" => |registers| !registers.scc,
        "s_cbranch_scc1" => |registers| registers.scc,
        "s_cbranch_vccz" => |registers| registers.mask(VCC) == 0,
        "s_cbranch_vccnz" => |registers| registers.mask(VCC) != 0,
        "s_cbranch_execz" => |registers| registers.mask(EXEC) == 0,
        "s_cbranch_execnz" => |registers| registers.mask(EXEC) != 0,
        "s_endpgm" => return step(|wave| wave.state = State::Ended),
        "s_barrier" | "s_barrier_wait" => return step(|wave| wave.state = State::AtBarrier),
        "s_getpc_b64" => {
            let register = scalar_register(&first?)?;
            return step(move |wave| wave.registers.set_pair(register, after));
        }
        "s_setpc_b64" => {
            let (target, addresses) = (Source::pair(first?), addresses.clone());
            return Some(Box::new(move |wave, _| {
                addresses.position_of(target.get(&wave.registers, 0)).map(|position| wave.next = position)
            }));
        }
        _ => return None,
    };
    let Term::Inline(words) = first?.term else { return None };
    let target = addresses.position_of(after.wrapping_add_signed(4 * i64::from(words as i16))).ok()?;
    step(move |wave| {
        if is_taken(&wave.registers) {
            wave.next = target;
        }
    })
}
