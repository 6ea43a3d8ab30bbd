//! NVIDIA GPUs. The driver compiles our PTX when it loads it.

use crate::codegen::Machine;
use crate::to_llvm::{Gpu, Lowered};
use hat_passes::Target;
use hat_runtime::MAX_GROUP;

pub static GPU: Gpu = Gpu {
    thread_id: "llvm.nvvm.read.ptx.sreg.tid",
    block_id: "llvm.nvvm.read.ptx.sreg.ctaid",
    barrier: ("llvm.nvvm.barrier.cta.sync.aligned.all", Some(0)),
    warp_barrier: ("llvm.nvvm.bar.warp.sync", true),
    fences: false,
    group_scope: "block",
    device_scope: "device",
    stack_space: 0,
    buffer_space: 1,
};

const PTX_KERNEL: u32 = 71;

pub fn machine(target: &Target, lowered: &Lowered) -> Machine {
    // Without a bound on the block, a kernel may take more registers than a large group can have.
    let bound = match lowered.block {
        Some([x, y, z]) => ("nvvm.reqntid", format!("{x},{y},{z}")),
        None => ("nvvm.maxntid", MAX_GROUP.to_string()),
    };
    Machine {
        triple: "nvptx64-nvidia-cuda",
        processor: target.arch.clone(),
        features: String::new(),
        convention: PTX_KERNEL,
        attributes: vec![bound],
    }
}
