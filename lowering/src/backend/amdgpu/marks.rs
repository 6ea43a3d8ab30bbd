//! What LLVM's code generator is told of the runtime, and of the memory that it gives to kernels.

use crate::backend::workarounds::edit::instructions;
use inkwell::module::{FlagBehavior, Module};
use inkwell::values::InstructionOpcode;

/// Version 6 needs ROCm 6.3, and only adds architectures that stand for a family.
const CODE_OBJECT_VERSION: u64 = 500;

/// Without these, LLVM makes a compare-exchange loop of most atomics. Buffers come from `hipMalloc` on the device that
/// runs the kernel, and an atomic sum of floats may flush subnormals.
const OF_ATOMICS: [&str; 3] =
    ["amdgpu.no.fine.grained.memory", "amdgpu.no.remote.memory", "amdgpu.ignore.denormal.mode"];

pub fn add(module: &Module) {
    let context = module.get_context();
    let version = context.i32_type().const_int(CODE_OBJECT_VERSION, false);
    module.add_basic_value_flag("amdhsa_code_object_version", FlagBehavior::Error, version);
    for atomic in instructions(module).filter(|it| it.get_opcode() == InstructionOpcode::AtomicRMW) {
        for name in OF_ATOMICS {
            atomic.set_metadata(context.metadata_node(&[]), context.get_kind_id(name)).expect("it is a node");
        }
    }
}
