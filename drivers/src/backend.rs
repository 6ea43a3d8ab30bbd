//! The calls into the code generator.

use hat_dialect::{Diagnostics, Module};
use hat_passes::Target;
use hat_runtime::{Program, Variant};

#[allow(dead_code)]
pub(crate) struct Settings {
    pub(crate) target: Target,
    pub(crate) entry: Option<String>,
    pub(crate) variant: Variant,
    pub(crate) unchecked: bool,
    pub(crate) contract_fp: bool,
    pub(crate) widen: Option<[u32; 2]>,
    pub(crate) explain: bool,
}

pub(crate) enum Emit {
    Llvm,
    Asm,
    Obj,
}

pub(crate) fn pipeline(settings: &Settings) -> Vec<String> {
    let name = settings.entry.as_deref().map(hat_dialect::Options::escape);
    vec![name.map_or("hat-select-entry".to_owned(), |name| format!("hat-select-entry{{name={name}}}"))]
}

pub(crate) fn emit(_: &Module, _: &Settings, _: Emit) -> Result<Vec<u8>, Diagnostics> {
    Err(Diagnostics::error("this build has no code generator"))
}

pub(crate) fn compile(_: &Module, _: &Settings) -> Result<Program, Diagnostics> {
    Err(Diagnostics::error("this build has no code generator"))
}
