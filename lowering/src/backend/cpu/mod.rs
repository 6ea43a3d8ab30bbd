//! x86-64 and AArch64. A thread runs a whole group, so there are no barriers and only the group has ids.

mod atomics;
mod avx512;
mod division;
mod fusion;
mod machine;
mod masks;
mod workarounds;

use super::{Backend, Code, Ids, Machine, unsuited, write_object};
use crate::convert::atomics::Update;
use crate::convert::llvm::{self, Llvm};
use crate::convert::signature::{self, Convention, Inputs, Slot};
use crate::convert::{Kernel, accepted};
use crate::interface::Interface;
use hat_dialect::{Attribute, Builder, Entry, Function, Ir, Op, OpKind, Result, Schedule, Sign, Space, Type, Value};
use hat_passes::Target;
use hat_runtime::Contract;
use hat_runtime::abi::Accumulator;
use inkwell::builder::BuilderError;
use inkwell::module::Module;
use inkwell::targets::TargetMachine;

/// A kernel may run on the caller's thread, so it keeps what exceeds this in scratch memory.
const MAX_STACK_BYTES: u64 = 96 * 1024;
/// The name of the function that the entry calls with the arguments unpacked.
const BODY: &str = "hat.body";

pub struct Cpu(pub Target);

impl Backend for Cpu {
    fn target(&self) -> &Target {
        &self.0
    }

    fn dialects(&self) -> &'static [&'static str] {
        &["llvm"]
    }

    fn check<'c>(&self, entry: Entry<'c>, _: &Contract) -> Result<'c> {
        match entry.op().walk().into_iter().find(|op| op.kind().is_convergent() || op.kind().is_id()) {
            Some(op) => Err(accepted::needs(op, "hat-split-barriers")),
            None if entry.is_per_group() => Ok(()),
            None => Err(unsuited(entry, &self.0, "the pipeline needs `hat-split-barriers`")),
        }
    }

    fn accumulators<'c>(&self, entry: Entry<'c>) -> Vec<(Accumulator, Vec<Op<'c>>)> {
        hat_passes::accumulators::accumulators(entry)
    }

    fn autovec(&self, schedule: &Schedule) -> Option<bool> {
        Some(schedule.autovec == Some(true))
    }

    /// After the argument block come the scratch memory and the group's ids.
    fn declare<'c>(&self, entry: Entry<'c>, symbol: &str) -> Result<'c, Inputs<'c>> {
        let ir = entry.op().ir();
        let extras = [llvm::pointer(ir, 0), ir.int(64), ir.int(64), ir.int(64)];
        let convention = Convention { buffer_space: 0, aggregate_space: None, extras: &extras };
        let slots = convention.slots(entry);
        let inputs = signature::declare(entry, BODY, &slots, convention);
        inputs.function.set_param_attr(slots.len(), "llvm.noalias", ir.unit_attr());
        unpack_block(inputs.function, symbol, &slots, &extras);
        Ok(inputs)
    }

    fn ids<'c>(&self, b: Builder<'c>, kernel: &Kernel<'c>) -> Ids<'c> {
        let group = [1, 2, 3].map(|position| b.resize(Sign::Unsigned, kernel.inputs.extras[position], b.ir().index()));
        Ids { group, local: group, global: group }
    }

    fn barrier<'c>(&self, _: Builder<'c>, _: &Kernel<'c>) {
        unreachable!("`check` refuses barriers")
    }

    fn atomic<'c>(&self, b: Builder<'c>, update: Update<'c>, kernel: &Kernel<'c>) -> Value<'c> {
        atomics::convert(b, update, kernel)
    }

    fn allocate<'c>(&self, b: Builder<'c>, _: Space, bytes: u64, kernel: &mut Kernel<'c>) -> Value<'c> {
        if kernel.stack_bytes + bytes <= MAX_STACK_BYTES {
            kernel.stack_bytes += bytes.next_multiple_of(64);
            return kernel.inputs.top(b).alloca(bytes, bytes.next_power_of_two().clamp(16, 64), 0);
        }
        let (scratch, start) = (kernel.inputs.extras[0], kernel.interface.scratch_bytes);
        kernel.interface.scratch_bytes += bytes.next_multiple_of(64);
        Llvm(b).at(scratch, start)
    }

    fn prefetch<'c>(&self, b: Builder<'c>, base: Value<'c>, offset: Value<'c>) {
        let [for_reading, nearest_cache, of_data] = [0, 3, 1].map(|flag| b.ir().int_attr(b.ir().int(32), flag));
        let flags = [("rw", for_reading), ("hint", nearest_cache), ("cache", of_data)];
        Llvm(b).op("llvm.intr.prefetch", &[Llvm(b).address(base, offset, 1)], None, &flags);
    }

    fn access<'c>(&self, op: Op<'c>, kernel: &Kernel<'c>) -> Option<Vec<Value<'c>>> {
        masks::convert(op, &self.0, kernel)
    }

    fn arithmetic<'c>(&self, op: Op<'c>, kernel: &Kernel<'c>) -> Option<Value<'c>> {
        let uses_avx512 = machine::uses_avx512(&self.0, &kernel.interface);
        match op.kind() {
            OpKind::Min | OpKind::Max if uses_avx512 => avx512::min_or_max(op),
            OpKind::Pick if uses_avx512 => avx512::pick(op),
            OpKind::Div | OpKind::Rem if uses_avx512 => division::of_words(op).or_else(|| division::of_longs(op)),
            OpKind::Div | OpKind::Rem => division::of_words(op),
            _ => None,
        }
    }

    fn fuse<'c>(&self, op: Op<'c>) -> Option<Value<'c>> {
        fusion::fuse(op)
    }

    fn function_attribute<'c>(&self, ir: Ir<'c>, _: &Interface) -> (&'static str, Attribute<'c>) {
        let bits = ir.str_attr(&(8 * self.0.vector_bytes).to_string());
        let widths =
            ["prefer-vector-width", "min-legal-vector-width"].map(|key| ir.list_attr(&[ir.str_attr(key), bits]));
        ("passthrough", ir.list_attr(&widths))
    }

    fn machine(&self, interface: &Interface) -> Machine {
        machine::describe(&self.0, interface)
    }

    fn llvm_passes(&self, interface: &Interface, blocks: u32) -> Vec<&'static str> {
        machine::passes(interface, blocks).to_vec()
    }

    fn work_around(&self, module: &Module) -> std::result::Result<(), BuilderError> {
        workarounds::after_optimization(module, self.0.isa)
    }

    fn object(&self, machine: &TargetMachine, module: &Module) -> Code {
        write_object(machine, module)
    }

    fn required_features(&self) -> Vec<String> {
        machine::required_features(&self.0)
    }
}

/// The entry, which takes the argument block apart and calls `body`.
fn unpack_block<'c>(body: Function<'c>, symbol: &str, slots: &[Slot<'c>], extras: &[Type<'c>]) {
    let entry = Builder::before(body.0).function(symbol, &[&extras[..1], extras].concat(), &[]);
    let (b, received) = (Builder::at_end(entry.body()), entry.params());
    let (mut end, mut arguments) = (0u64, Vec::new());
    for slot in slots {
        let start = end.next_multiple_of(slot.align);
        let address = Llvm(b).at(received[0], start);
        arguments.push(if slot.is_aggregate { address } else { Llvm(b).load(address, slot.ty, slot.align) });
        end = start + slot.size;
    }
    b.call(body, &[&arguments, &received[1..]].concat());
    b.op(OpKind::Return, &[], &[], &[]);
}
