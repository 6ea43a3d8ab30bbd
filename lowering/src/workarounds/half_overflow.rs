//! LLVM 22 takes an integer with few significant bits to convert exactly to f16, though it may overflow to infinity,
//! and then drops the rounding. A fence before each narrowing to f16 hides the integer while it optimises.

use inkwell::module::Module;

/// The intrinsic, which returns its operand.
pub const FENCE: &str = "llvm.arithmetic.fence";

/// Takes the fences out again, so that they cost nothing.
pub fn remove_fences(module: &Module) {
    for fence in super::calls(module, FENCE) {
        if let Some(operand) = fence.get_operand(0).and_then(|operand| operand.value()) {
            super::replace(fence, operand);
        }
    }
}
