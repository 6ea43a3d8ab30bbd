//! Pipelines and code generation.

/// Makes all our passes and pipelines known by name. Calling it again does nothing.
pub fn register() {
    hat_passes::register();
}
