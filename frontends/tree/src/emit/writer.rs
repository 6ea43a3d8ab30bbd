//! Lines of IR, value names, and the constants at the top of a function.

use std::cell::Cell;
use std::collections::HashMap;
use std::mem::{replace, take};

use crate::{Location, MAX_REGION_DEPTH, TooDeep};

/// An SSA value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Value {
    /// What an expression without a value gives.
    Unit,
    Computed(usize),
    /// A position among the constants, and the bits of each lane.
    Constant(usize, u64),
}

impl Value {
    pub fn bits(self) -> Option<u64> {
        match self {
            Self::Constant(_, bits) => Some(bits),
            _ => None,
        }
    }
}

pub(super) struct Writer<'a> {
    files: &'a [String],
    function: Location,
    /// The innermost open region.
    text: String,
    depth: usize,
    computed: usize,
    /// Each constant's op, and whether anything has named it.
    constants: Vec<(String, Cell<bool>)>,
    positions: HashMap<String, usize>,
    too_deep: Option<Location>,
}

impl<'a> Writer<'a> {
    pub fn new(files: &'a [String], function: Location) -> Self {
        let (text, constants, positions) = Default::default();
        Self { files, function, text, depth: 1, computed: 0, constants, positions, too_deep: None }
    }

    pub fn fresh(&mut self) -> Value {
        self.computed += 1;
        Value::Computed(self.computed - 1)
    }

    pub fn constant(&mut self, op: String, bits: u64) -> Value {
        let position = self.positions.entry(op).or_insert_with_key(|op| {
            self.constants.push((op.clone(), Cell::new(false)));
            self.constants.len() - 1
        });
        Value::Constant(*position, bits)
    }

    pub fn name(&self, value: Value) -> String {
        match value {
            Value::Computed(number) => format!("%{number}"),
            Value::Constant(position, _) => {
                self.constants[position].1.set(true);
                format!("%c{position}")
            }
            Value::Unit => panic!("an operand has a value"),
        }
    }

    pub fn location(&self, at: Location) -> String {
        format!("loc({}:{}:{})", self.files[at.file as usize], at.line, at.column)
    }

    fn indent(&self) -> String {
        "  ".repeat(self.depth)
    }

    /// Writes an op without results.
    pub fn effect(&mut self, op: String, at: Location) {
        if self.depth > MAX_REGION_DEPTH {
            self.too_deep.get_or_insert(at);
        }
        let line = format!("{}{op} {}\n", self.indent(), self.location(at));
        self.text.push_str(&line);
    }

    /// Writes an op with one result.
    pub fn value(&mut self, op: String, at: Location) -> Value {
        self.values(1, op, at)[0]
    }

    /// Writes an op with any number of results.
    pub fn values(&mut self, count: usize, op: String, at: Location) -> Vec<Value> {
        let results: Vec<Value> = (0..count).map(|_| self.fresh()).collect();
        let names = super::list(results.iter().map(|&result| self.name(result)));
        self.effect(if count == 0 { op } else { format!("{names} = {op}") }, at);
        results
    }

    /// Goes on writing in a region that has this text so far. Returns what `leave` needs.
    pub fn enter(&mut self, region: String) -> String {
        self.depth += 1;
        replace(&mut self.text, region)
    }

    /// Returns to the enclosing region, and gives the text of the one that was open.
    pub fn leave(&mut self, outer: String) -> String {
        self.depth -= 1;
        replace(&mut self.text, outer)
    }

    /// A region in braces. `header` is the label of its block, if it needs one.
    pub fn braces(&self, header: Option<String>, region: &str) -> String {
        let indent = self.indent();
        let header = header.map(|header| format!("{indent}{header}\n")).unwrap_or_default();
        format!("{{\n{header}{region}{indent}}}")
    }

    /// The body of the function.
    pub fn finish(mut self) -> Result<String, TooDeep> {
        let body = take(&mut self.text);
        for (position, (op, is_used)) in take(&mut self.constants).into_iter().enumerate() {
            if is_used.get() {
                self.effect(format!("%c{position} = {op}"), self.function);
            }
        }
        self.too_deep.map_or(Ok(self.text + &body), |at| Err(TooDeep { at }))
    }
}
