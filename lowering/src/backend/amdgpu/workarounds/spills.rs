//! Keeps spilled scalar registers from being overwritten.
//!
//! LLVM 22 keeps them in the lanes of a vector register, and may give that register to another value as well, on a path
//! that it takes for exclusive. But a wave runs both sides of a branch.

use inkwell::attributes::AttributeLoc;
use inkwell::module::Module;

pub fn reserve_registers(module: &Module) {
    let attribute = module.get_context().create_string_attribute("amdgpu-prealloc-sgpr-spill-vgprs", "");
    for function in module.get_functions().filter(|function| function.count_basic_blocks() > 0) {
        function.add_attribute(AttributeLoc::Function, attribute);
    }
}
