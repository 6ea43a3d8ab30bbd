//! The function that a launcher calls, as `hat_runtime::abi` describes it.

use super::llvm::{self, Llvm};
use super::{BODY, Gpu, Lowered};
use hat_dialect::{Builder, Entry, Function, IntPredicate, OpKind, Result, Sign, Type, TypeKind, Value};
use hat_runtime::{Access, Variant};
use std::fmt::Write;

/// The words of the frame after the fault record's address.
const FRAME_WORDS: usize = 12;
const MAX_GPU_ARGUMENT_BYTES: u64 = 4096;

/// The new function, and what it receives.
pub struct Inputs<'c> {
    pub function: Function<'c>,
    pub fault: Value<'c>,
    pub global_size: [Value<'c>; 3],
    pub local_size: [Value<'c>; 3],
    pub num_groups: [Value<'c>; 3],
    pub group_offset: [Value<'c>; 3],
    /// For each parameter of the kernel: a scalar, the address of an aggregate, or a base and perhaps a length.
    pub params: Vec<Vec<Value<'c>>>,
    /// Only a CPU kernel has these two.
    pub scratch: Value<'c>,
    pub group: [Value<'c>; 3],
}

impl<'c> Inputs<'c> {
    /// Makes the body use the new scalar parameters.
    pub fn replace_scalars(&self, entry: Entry<'c>) {
        for (old, new) in entry.0.params().into_iter().zip(&self.params).filter(|(old, _)| old.ty().is_scalar()) {
            old.replace_uses(new[0]);
        }
    }
}

/// A name that every assembler accepts, and that no library function has.
pub fn symbol(name: &str) -> String {
    name.bytes().take(200).fold("hat_".to_owned(), |mut symbol, byte| {
        if byte.is_ascii_alphanumeric() || byte == b'_' {
            symbol.push(byte.into());
        } else {
            write!(symbol, "_{byte:02x}").expect("writing to a string");
        }
        symbol
    })
}

/// One field of the argument block.
struct Slot<'c> {
    ty: Type<'c>,
    size: u64,
    align: u64,
    /// The position of the kernel's parameter, if it is not part of the frame.
    param: Option<usize>,
    is_aggregate: bool,
}

fn slots<'c>(entry: Entry<'c>, gpu: Option<&Gpu>) -> Vec<Slot<'c>> {
    let ir = entry.op().ir();
    let address = llvm::pointer(ir, gpu.map_or(0, |gpu| gpu.buffer_space));
    let word = |ty, param| Slot { ty, size: 8, align: 8, param, is_aggregate: false };
    let mut slots = vec![word(address, None)];
    slots.extend((0..FRAME_WORDS).map(|_| word(ir.int(64), None)));
    for (position, ty) in entry.0.signature().0.into_iter().enumerate() {
        let (param, size, align) = (Some(position), ty.size(), ty.layout().align);
        match ty.kind() {
            TypeKind::Ptr { .. } => slots.push(word(address, param)),
            TypeKind::Ref { .. } | TypeKind::Buffer { .. } => {
                slots.extend([word(address, param), word(ir.int(64), param)])
            }
            _ if ty.is_scalar() => {
                slots.push(Slot { ty: ir.int(8 * size as u32), size, align, param, is_aggregate: false })
            }
            _ if size == 0 => {}
            _ => {
                let ty = if gpu.is_some() { llvm::array(ir, size / align, 8 * align) } else { address };
                slots.push(Slot { ty, size, align, param, is_aggregate: true });
            }
        }
    }
    slots
}

/// Declares the function and unpacks its parameters. The body goes after that.
pub fn declare<'c>(entry: Entry<'c>, lowered: &Lowered, gpu: Option<&Gpu>) -> Result<'c, Inputs<'c>> {
    let (ir, slots) = (entry.op().ir(), slots(entry, gpu));
    let bytes = slots.iter().fold(0u64, |end, slot| end.next_multiple_of(slot.align) + slot.size);
    if gpu.is_some() && bytes > MAX_GPU_ARGUMENT_BYTES {
        let name = entry.0.name();
        return Err(entry.op().error(format!(
            "the arguments of `{name}` take {bytes} bytes, over the limit of {MAX_GPU_ARGUMENT_BYTES}"
        )));
    }
    let cpu_extras = [llvm::pointer(ir, 0), ir.int(64), ir.int(64), ir.int(64)];
    let types: Vec<_> =
        slots.iter().map(|slot| slot.ty).chain(cpu_extras.into_iter().filter(|_| gpu.is_none())).collect();
    let function =
        Builder::before(entry.op()).function(if gpu.is_some() { &lowered.symbol } else { BODY }, &types, &[]);
    let (b, received) = (Builder::at_end(function.body()), function.params());
    let index = |value| b.resize(Sign::Unsigned, value, ir.index());
    let axes = |start: usize| std::array::from_fn(|axis| index(received[start + axis]));

    let mut params = vec![Vec::new(); entry.0.params().len()];
    for (slot, &value) in slots.iter().zip(&received) {
        let Some(position) = slot.param else { continue };
        let ty = entry.0.body().argument(position).ty();
        let part = match gpu {
            Some(gpu) if slot.is_aggregate => {
                let copy = Llvm(b).alloca(slot.size, slot.align, gpu.stack_space);
                Llvm(b).store(value, copy, slot.align);
                copy
            }
            None if slot.is_aggregate => value,
            _ if ty.is_reference() && params[position].is_empty() => {
                describe_buffer(entry, position, function, value.position(), gpu);
                Llvm(b).generic(value)
            }
            _ if ty.is_reference() || ty.is_index() => index(value),
            _ if ty.is_bool() => b.cmp(IntPredicate::Ne, value, b.zero(slot.ty)),
            _ => b.bitcast(value, ty),
        };
        params[position].push(part);
    }
    // Nothing can be read from an aggregate without bytes, so any address will do.
    params.iter_mut().filter(|parts| parts.is_empty()).for_each(|parts| parts.push(Llvm(b).generic(received[0])));

    let (scratch, group) =
        if gpu.is_some() { (received[0], axes(1)) } else { (received[slots.len()], axes(slots.len() + 1)) };
    if gpu.is_none() {
        function.set_param_attr(slots.len(), "llvm.noalias", ir.unit_attr());
        unpack_block(function, &lowered.symbol, &slots, &cpu_extras);
    }
    let [global_size, local_size, num_groups, group_offset] = [1, 4, 7, 10].map(axes);
    Ok(Inputs {
        function,
        fault: received[0],
        global_size,
        local_size,
        num_groups,
        group_offset,
        params,
        scratch,
        group,
    })
}

/// Tells LLVM what the launch promises about a buffer.
fn describe_buffer<'c>(entry: Entry<'c>, param: usize, function: Function<'c>, position: usize, gpu: Option<&Gpu>) {
    let ir = entry.op().ir();
    function.set_param_attr(position, "llvm.align", ir.i64_attr(hat_runtime::abi::BUFFER_ALIGN as i64));
    if entry.variant() != Variant::Fast {
        return;
    }
    let read_only = matches!(entry.access(param), Access::Read | Access::None);
    if read_only {
        function.set_param_attr(position, "llvm.readonly", ir.unit_attr());
    }
    // LLVM moves the accesses through a `noalias` pointer across a barrier.
    if read_only || gpu.is_none() || entry.op().find(OpKind::Barrier).is_empty() {
        function.set_param_attr(position, "llvm.noalias", ir.unit_attr());
    }
}

/// The entry of a CPU kernel, which takes the argument block apart and calls `body`.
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
