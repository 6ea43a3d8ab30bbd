//! Masked accesses on a processor that has no fast ones.
//!
//! LLVM would test and branch for each lane, and AVX2's masked stores are slow. Instead a contiguous access is a plain
//! one wherever that does no harm, and the inactive lanes of any other go to a spare word on the stack.

use crate::convert::llvm::Llvm;
use crate::convert::{Kernel, memory};
use hat_dialect::{Builder, IntPredicate, MemoryAccess, Op, Type, Value};
use hat_passes::{Isa, Target};

/// The smallest unit in which memory is mapped.
const PAGE: u64 = 4096;

pub fn convert<'c>(op: Op<'c>, target: &Target, kernel: &Kernel<'c>) -> Option<Vec<Value<'c>>> {
    let access = MemoryAccess::of(op).filter(|access| access.ty().lane().is_scalar() && !target.has_fast_masks)?;
    let mask = access.mask.filter(|mask| mask.ty().lanes() > Some(1))?;
    let has_instruction = target.isa == Isa::X86(3) && access.ty().lane().size() >= 4;
    let (b, masked) = (Builder::before(op), Masked { access, mask, has_instruction, kernel });
    match access.value {
        _ if access.offset.ty().lanes().is_some() => Some(masked.by_lane(b, memory::address(Llvm(b), access))),
        Some(value) => Some(masked.write(b, value)),
        None => (!has_instruction).then(|| masked.read(b)),
    }
}

struct Masked<'k, 'c> {
    access: MemoryAccess<'c>,
    mask: Value<'c>,
    /// Whether the processor has a masked form of the contiguous access.
    has_instruction: bool,
    kernel: &'k Kernel<'c>,
}

impl<'c> Masked<'_, 'c> {
    fn bytes(&self) -> u64 {
        self.access.ty().lane().size() * u64::from(self.lanes())
    }

    fn lanes(&self) -> u32 {
        self.mask.ty().lanes().unwrap_or(1)
    }

    /// A page that an active lane reads can be read whole.
    fn read(&self, b: Builder<'c>) -> Vec<Value<'c>> {
        let (ty, word, address) = (self.access.ty(), b.ir().int(64), memory::address(Llvm(b), self.access));
        let within = b.and(Llvm(b).value("llvm.ptrtoint", &[address], word, &[]), b.int(word, PAGE as i64 - 1));
        let in_one_page = b.cmp(IntPredicate::Sle, within, b.int(word, PAGE as i64 - self.bytes() as i64));
        b.if_else(b.and(in_one_page, b.any(self.mask)), |b, is_safe| {
            if !is_safe {
                return self.exactly(b);
            }
            vec![b.select(self.mask, load_as_written(b, address, ty), b.zero(ty))]
        })
    }

    /// No other thread sees the group's own memory, so inactive lanes may store what is there.
    fn write(&self, b: Builder<'c>, value: Value<'c>) -> Vec<Value<'c>> {
        let (ty, address) = (value.ty(), memory::address(Llvm(b), self.access));
        let own = self.kernel.allocations.iter().find(|(base, _)| *base == self.access.base);
        let last = own.and_then(|(_, bytes)| bytes.checked_sub(self.bytes()));
        let is_inside = |last: u64| b.cmp(IntPredicate::Ule, self.access.offset, b.index(last as i64));
        b.if_else(last.map_or_else(|| b.all(self.mask), is_inside), |b, is_plain| {
            if !is_plain {
                return self.exactly(b);
            }
            let blend = |_| b.select(self.mask, value, load_as_written(b, address, ty));
            Llvm(b).store(last.map_or(value, blend), address, 1);
            Vec::new()
        })
    }

    /// A contiguous access that touches only what its active lanes do.
    fn exactly(&self, b: Builder<'c>) -> Vec<Value<'c>> {
        if self.has_instruction {
            return lowered(b.like(self.access.op, &self.access.op.operands(), &self.access.op.result_types()));
        }
        let positions = b.ramp(b.ir().index().vector(self.lanes()), 1);
        let first = memory::address(Llvm(b), self.access);
        self.by_lane(b, Llvm(b).address(first, positions, self.access.ty().lane().size()))
    }

    fn by_lane(&self, b: Builder<'c>, addresses: Value<'c>) -> Vec<Value<'c>> {
        let (ty, spare) = (self.access.ty(), self.kernel.inputs.top(b).alloca(8, 8, 0));
        let bases = b.select(self.mask, addresses, b.splat(spare, self.lanes()));
        let offsets = b.zero(b.ir().index().vector(self.lanes()));
        if let Some(value) = self.access.value {
            return lowered(b.write(bases, offsets, None, value));
        }
        let all = lowered(b.read(bases, offsets, None, ty).op().expect("a read is an op"));
        vec![b.select(self.mask, all[0], b.zero(ty))]
    }
}

/// A volatile load. LLVM assumes nothing of its bounds, and does not merge it with a blend into a masked access.
fn load_as_written<'c>(b: Builder<'c>, address: Value<'c>, ty: Type<'c>) -> Value<'c> {
    let value = Llvm(b).load(address, ty, 1);
    value.op().expect("a load is an op").set_attr("volatile_", b.ir().unit_attr());
    value
}

/// Converts an access that was just built.
fn lowered(op: Op) -> Vec<Value> {
    let results = memory::convert(op);
    op.erase();
    results
}
