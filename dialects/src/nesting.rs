//! The limit on nesting in MLIR. Passes and MLIR's verifier take time that is quadratic in the depth of regions.

use crate::{Context, Diagnostics, Module, Position, bridge};
use mlir_sys::{MlirStringCallback, MlirStringRef};
use std::ffi::c_void;

const MAX_DEPTH: usize = 2048;
/// Room for the braces of the module, and of the attributes of the innermost op.
const SLACK: usize = 64;

impl Module {
    /// Whether `bytes` start as MLIR's bytecode does.
    #[doc(hidden)]
    pub fn is_bytecode(bytes: &[u8]) -> bool {
        bytes.starts_with(b"ML\xefR")
    }

    /// As [`Self::parse`], and refuses IR that is nested too deeply.
    #[doc(hidden)]
    pub fn parse_shallow(context: &Context, source: &[u8], name: &str) -> Result<Self, Diagnostics> {
        check_text(source, name)?;
        check_module(Self::parse(context, source, name)?)
    }
}

/// Whether `hat-opt` may parse its input. If not, the error goes to `append`.
#[unsafe(no_mangle)]
unsafe extern "C" fn hat_check_nesting(
    text: MlirStringRef,
    name: MlirStringRef,
    append: MlirStringCallback,
    output: *mut c_void,
) -> bool {
    unsafe {
        let Err(error) = check_text(bridge::bytes(text), &bridge::text(name)) else { return true };
        append.expect("the bridge passes a callback")(bridge::lend(&error.to_string()), output);
    }
    false
}

/// Refuses text whose brackets show, before it is parsed, that it is far too deep.
fn check_text(text: &[u8], file: &str) -> Result<(), Diagnostics> {
    let Some(offset) = too_deep_at(text).filter(|_| !Module::is_bytecode(text)) else { return Ok(()) };
    let before = &text[..offset];
    let line = before.iter().filter(|&&byte| byte == b'\n').count() as u32 + 1;
    let column = before.iter().rev().take_while(|&&byte| byte != b'\n').count() as u32 + 1;
    let mut error = Diagnostics::error(format!("brackets are nested more than {MAX_DEPTH} deep"));
    error.0[0].position = Some(Position::new(file, line, column));
    Err(error)
}

fn too_deep_at(text: &[u8]) -> Option<usize> {
    let (mut depths, mut at) = ([0usize; 4], 0);
    loop {
        let rest = text.get(at..)?;
        at += match rest {
            [] => return None,
            [b'/', b'/', ..] => rest.iter().position(|&byte| byte == b'\n')?,
            [b'"', ..] => string_length(rest)?,
            [b'-', b'>', ..] | [b'<' | b'>', b'=', ..] => 2,
            [byte, ..] => {
                if let Some(bracket) = b"{}[]()<>".iter().position(|bracket| bracket == byte) {
                    let depth = &mut depths[bracket / 2];
                    *depth = if bracket % 2 == 0 { *depth + 1 } else { depth.saturating_sub(1) };
                    if *depth > MAX_DEPTH + SLACK {
                        return Some(at);
                    }
                }
                1
            }
        };
    }
}

/// The length of the string literal that `text` starts with.
fn string_length(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    while *text.get(at)? != b'"' {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

/// Refuses a module whose regions are too deep.
fn check_module(module: Module) -> Result<Module, Diagnostics> {
    module.inspect(|root| {
        let mut level = vec![root];
        for _ in 0..=MAX_DEPTH {
            level = level.into_iter().flat_map(|op| op.blocks()).flat_map(|block| block.ops()).collect();
        }
        let refusal = level.first().map(|op| op.error(format!("regions are nested more than {MAX_DEPTH} deep")));
        refusal.map_or(Ok(()), |error| Err(Diagnostics::from(error)))
    })?;
    Ok(module)
}
