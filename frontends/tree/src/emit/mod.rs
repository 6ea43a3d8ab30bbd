//! Writes a program as kernel-level IR.

mod branches;
mod debugging;
mod expressions;
mod loops;
mod numbers;
mod places;
mod spelling;
mod subgroups;
mod writer;

use std::fmt;

use self::spelling::{Speller, quoted, symbol};
use self::writer::{Value, Writer};
use crate::structure::structure;
use crate::usage::Usage;
use crate::*;

/// How deeply the regions of one function's IR may nest.
pub const MAX_REGION_DEPTH: usize = 1000;

/// The IR would nest deeper than [`MAX_REGION_DEPTH`].
#[derive(Clone, Copy, Debug)]
pub struct TooDeep {
    /// A statement that is past the limit.
    pub at: Location,
}

impl fmt::Display for TooDeep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "branches, loops and early exits nest more than {MAX_REGION_DEPTH} deep")
    }
}

impl std::error::Error for TooDeep {}

/// The text of the program's IR module, with a location on every op.
///
/// # Panics
/// May panic if the program is not well typed, uses a local outside its scope, or jumps to a label that does not
/// enclose the jump.
pub fn emit(mut program: Program) -> Result<String, TooDeep> {
    let results = program.functions.iter_mut().map(structure).collect::<Result<Vec<_>, _>>()?;
    let speller = Speller::new(&program.structs);
    let files: Vec<String> = program.files.iter().map(|file| quoted(file)).collect();
    let mut functions = Vec::new();
    for (function, result) in program.functions.iter().zip(&results) {
        let mut usage = Usage::of(&function.body);
        result.iter().for_each(|result| usage.expr(result));
        let emitter = Emitter {
            program: &program,
            locals: &function.locals,
            speller: &speller,
            usage,
            out: Writer::new(&files, function.at),
            values: vec![None; function.locals.len()],
            trail: Vec::new(),
        };
        functions.push(emitter.function(function, result.as_ref())?);
    }
    Ok(speller.into_aliases() + &functions.join("\n"))
}

/// The state of writing one structured function.
struct Emitter<'a> {
    program: &'a Program,
    locals: &'a [Variable],
    speller: &'a Speller<'a>,
    usage: Usage,
    out: Writer<'a>,
    /// For each local in scope its current value, or its address if it is in memory.
    values: Vec<Option<Value>>,
    /// What each change of `values` replaced, so that the end of a region can undo it.
    trail: Vec<(Local, Option<Value>)>,
}

impl Emitter<'_> {
    fn function(mut self, function: &Function, result: Option<&Expr>) -> Result<String, TooDeep> {
        let at = function.at;
        let mut parameters = Vec::new();
        for &parameter in &function.parameters {
            let (value, Variable { name, ty, .. }) = (self.out.fresh(), &self.locals[parameter.0]);
            let name = name.as_ref().map(|name| format!("hat.name = {}", quoted(name)));
            let attributes = dictionary(name.into_iter().chain(self.host_type(ty)));
            parameters.push(format!("{}: {}{attributes} {}", self.name(value), self.ty(ty), self.out.location(at)));
            self.declare(parameter, Some(value), at);
        }
        self.stmts(&function.body);
        let mut returns = String::new();
        if let Some(result) = result {
            let value = self.expr(result);
            self.out.effect(format!("return {} : {}", self.name(value), self.ty(&result.ty)), at);
            returns = format!(" -> ({}{})", self.ty(&result.ty), dictionary(self.host_type(&result.ty)));
        } else {
            self.out.effect("return".into(), at);
        }
        let (visibility, attributes) = match function.role {
            Role::Helper => ("private ", String::new()),
            Role::Exported => ("", String::new()),
            Role::Kernel(None) => ("", " attributes {hat.kernel}".into()),
            Role::Kernel(Some([x, y, z])) => {
                ("", format!(" attributes {{hat.kernel, hat.local_size = array<i32: {x}, {y}, {z}>}}"))
            }
        };
        let (name, parameters, location) = (symbol(&function.name), parameters.join(", "), self.out.location(at));
        let body = self.out.finish()?;
        Ok(format!("func.func {visibility}{name}({parameters}){returns}{attributes} {{\n{body}}} {location}\n"))
    }

    fn host_type(&self, ty: &Type) -> Option<String> {
        self.speller.for_host(ty).map(|host| format!("hat.host_type = {host}"))
    }

    fn stmts<'s>(&mut self, stmts: impl IntoIterator<Item = &'s Stmt>) {
        for stmt in stmts {
            match &stmt.kind {
                StmtKind::Declare(local, Some(value)) if self.is_unused(*local) && value.is_literal() => {}
                StmtKind::Declare(local, value) => {
                    let value = value.as_ref().map(|value| self.expr(value));
                    self.declare(*local, value, stmt.at);
                }
                StmtKind::Eval(expr) => {
                    self.expr(expr);
                }
                StmtKind::If(condition, then, otherwise) => self.if_stmt(condition, then, otherwise, stmt.at),
                StmtKind::Loop(repeat) => self.repeat(repeat, stmt.at),
                StmtKind::Trap(message) => self.trap(message.as_deref(), stmt.at),
                _ => unreachable!("structuring leaves no jumps"),
            }
        }
    }

    fn is_in_memory(&self, local: Local) -> bool {
        self.locals[local.0].space != Space::Thread
            || self.usage.escaping.contains(&local)
            || self.usage.subscripted.contains(&local)
    }

    fn is_unused(&self, local: Local) -> bool {
        !self.usage.read.contains(&local) && !self.is_in_memory(local)
    }

    fn set(&mut self, local: Local, value: Value) {
        if !self.is_unused(local) {
            self.trail.push((local, self.values[local.0].replace(value)));
        }
    }

    fn get(&self, local: Local) -> Value {
        self.values[local.0].expect("a local is used within its scope")
    }

    fn name(&self, value: Value) -> String {
        self.out.name(value)
    }

    fn names(&self, values: &[Value]) -> String {
        list(values.iter().map(|&value| self.name(value)))
    }

    fn ty(&self, ty: &Type) -> String {
        self.speller.spell(ty)
    }

    fn types<'t>(&self, types: impl IntoIterator<Item = &'t Type>) -> String {
        list(types.into_iter().map(|ty| self.ty(ty)))
    }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

fn dictionary(attributes: impl IntoIterator<Item = String>) -> String {
    let attributes = list(attributes);
    if attributes.is_empty() { attributes } else { format!(" {{{attributes}}}") }
}
