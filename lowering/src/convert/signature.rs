//! The function that a launcher calls, as `hat_runtime::abi` describes it.

use super::llvm::{self, Llvm};
use hat_dialect::{Builder, Entry, Function, IntPredicate, OpKind, Sign, Type, TypeKind, Value};
use hat_runtime::{Access, Variant};
use std::fmt::Write;

/// The words of the frame after the fault record's address.
const FRAME_WORDS: usize = 12;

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
    /// The values of [`Convention::extras`].
    pub extras: Vec<Value<'c>>,
}

impl<'c> Inputs<'c> {
    /// Builds at the start of the function, with the location of `b`.
    pub fn top(&self, b: Builder<'c>) -> Llvm<'c> {
        Llvm(Builder::at_start(self.function.body()).at(b.location()))
    }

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
pub struct Slot<'c> {
    pub ty: Type<'c>,
    pub size: u64,
    pub align: u64,
    /// The position of the kernel's parameter, if it is not part of the frame.
    param: Option<usize>,
    pub is_aggregate: bool,
}

/// How a back end passes the argument block to the function that has the kernel's body.
#[derive(Clone, Copy)]
pub struct Convention<'a, 'c> {
    /// The address space of buffers.
    pub buffer_space: u32,
    /// The address space of the stack that aggregates are copied to, if they come by value and not by address.
    pub aggregate_space: Option<u32>,
    /// The types of the parameters after the block's.
    pub extras: &'a [Type<'c>],
}

impl<'c> Convention<'_, 'c> {
    pub fn slots(self, entry: Entry<'c>) -> Vec<Slot<'c>> {
        let ir = entry.op().ir();
        let address = llvm::pointer(ir, self.buffer_space);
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
                    let ty =
                        if self.aggregate_space.is_some() { llvm::array(ir, size / align, 8 * align) } else { address };
                    slots.push(Slot { ty, size, align, param, is_aggregate: true });
                }
            }
        }
        slots
    }
}

/// Declares the function and unpacks its parameters. The body goes after that.
pub fn declare<'c>(entry: Entry<'c>, name: &str, slots: &[Slot<'c>], convention: Convention<'_, 'c>) -> Inputs<'c> {
    let ir = entry.op().ir();
    let types: Vec<_> = slots.iter().map(|slot| slot.ty).chain(convention.extras.iter().copied()).collect();
    let function = Builder::before(entry.op()).function(name, &types, &[]);
    let (b, received) = (Builder::at_end(function.body()), function.params());
    let index = |value| b.resize(Sign::Unsigned, value, ir.index());
    let axes = |start: usize| std::array::from_fn(|axis| index(received[start + axis]));

    let mut params = vec![Vec::new(); entry.0.params().len()];
    for (slot, &value) in slots.iter().zip(&received) {
        let Some(position) = slot.param else { continue };
        let ty = entry.0.body().argument(position).ty();
        let part = match convention.aggregate_space {
            Some(space) if slot.is_aggregate => {
                // Wide reads count on the alignment of an allocation.
                let copy = Llvm(b).alloca(slot.size, 16, space);
                Llvm(b).store(value, copy, slot.align);
                copy
            }
            None if slot.is_aggregate => value,
            _ if ty.is_reference() && params[position].is_empty() => {
                describe_buffer(entry, position, function, value.position(), convention.buffer_space != 0);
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

    let extras = received[slots.len()..].to_vec();
    let [global_size, local_size, num_groups, group_offset] = [1, 4, 7, 10].map(axes);
    Inputs { function, fault: received[0], global_size, local_size, num_groups, group_offset, params, extras }
}

/// Tells LLVM what the launch promises about a buffer.
fn describe_buffer<'c>(entry: Entry<'c>, param: usize, function: Function<'c>, position: usize, on_gpu: bool) {
    let ir = entry.op().ir();
    if entry.variant() != Variant::Fast {
        return;
    }
    if on_gpu {
        function.set_param_attr(position, "llvm.align", ir.i64_attr(hat_runtime::abi::WIDE_ALIGN as i64));
    }
    let read_only = matches!(entry.access(param), Access::Read | Access::None);
    if read_only {
        function.set_param_attr(position, "llvm.readonly", ir.unit_attr());
    }
    // LLVM moves the accesses through a `noalias` pointer across a barrier.
    if read_only || entry.op().find(OpKind::Barrier).is_empty() {
        function.set_param_attr(position, "llvm.noalias", ir.unit_attr());
    }
}
