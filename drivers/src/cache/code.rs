//! Machine code. An entry is a line with what only a compiler can use, and then a bundle of one program.

use super::{Cache, key};
use crate::compilation::Compilation;
use hat_runtime::{Bundle, Device, Executable, Program, Result, Variant};

impl Cache {
    /// Loads the stored code, or else compiles and stores it.
    pub(crate) fn executable(
        &self,
        compilation: &Compilation,
        device: &Device,
        variant: Variant,
    ) -> Result<Executable> {
        let Some(key) = key::of_product(compilation, variant) else { return compilation.executable(device, variant) };
        let stored = || hat_lowering::load(device, decode(&self.code.get(&key)?)?).ok();
        if let Some(executable) = stored() {
            return Ok(executable);
        }
        let program = compilation.program(variant)?;
        // What the format would lose is better compiled each time.
        if let Some(entry) = Some(encode(&program)).filter(|entry| decode(entry).as_ref() == Some(&program)) {
            let _ = self.code.put(&key, &entry);
        }
        hat_lowering::load(device, program)
    }
}

fn encode(program: &Program) -> Vec<u8> {
    let conditions = program.contract.specializations.as_ref().map(ToString::to_string).unwrap_or_default();
    [conditions.as_bytes(), b"\n", &Bundle::new(vec![program.clone()]).to_bytes()].concat()
}

fn decode(entry: &[u8]) -> Option<Program> {
    let (line, bundle) = entry.split_at(entry.iter().position(|&byte| byte == b'\n')?);
    let mut program = Bundle::from_bytes(&bundle[1..]).ok()?.programs().first()?.clone();
    if !line.is_empty() {
        program.contract.specializations = Some(str::from_utf8(line).ok()?.parse().ok()?);
    }
    Some(program)
}
