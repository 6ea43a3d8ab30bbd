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

/// Indentation stops growing here, so that the text stays proportional to the program.
const MAX_INDENT: usize = 48;

/// The ops of a region. Nested regions are moved in, and only joined at the end.
#[derive(Default)]
pub(super) struct Ops(Vec<Piece>);

enum Piece {
    Text(String),
    Region(Ops),
}

impl Ops {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn append_to(self, whole: &mut String) {
        for piece in self.0 {
            match piece {
                Piece::Text(text) => whole.push_str(&text),
                Piece::Region(ops) => ops.append_to(whole),
            }
        }
    }
}

/// A finished region of an op.
pub(super) struct Body {
    /// What the op's syntax has before the opening brace.
    pub before: String,
    /// The label of the block, if it needs one.
    pub label: Option<String>,
    pub ops: Ops,
}

pub(super) struct Writer<'a> {
    files: &'a [String],
    function: Location,
    /// The innermost open region.
    ops: Ops,
    depth: usize,
    computed: usize,
    /// Each constant's op, and whether anything has named it.
    constants: Vec<(String, Cell<bool>)>,
    positions: HashMap<String, usize>,
    too_deep: Option<Location>,
}

impl<'a> Writer<'a> {
    pub fn new(files: &'a [String], function: Location) -> Self {
        let (ops, constants, positions) = Default::default();
        Self { files, function, ops, depth: 1, computed: 0, constants, positions, too_deep: None }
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
        "  ".repeat(self.depth.min(MAX_INDENT))
    }

    /// Writes an op without results.
    pub fn effect(&mut self, op: String, at: Location) {
        if self.depth > MAX_REGION_DEPTH {
            self.too_deep.get_or_insert(at);
        }
        let line = format!("{}{op} {}\n", self.indent(), self.location(at));
        self.ops.0.push(Piece::Text(line));
    }

    /// Writes an op with one result.
    pub fn value(&mut self, op: String, at: Location) -> Value {
        self.values(1, op, at)[0]
    }

    /// Writes an op with any number of results.
    pub fn values(&mut self, count: usize, op: String, at: Location) -> Vec<Value> {
        let (results, definition) = self.results(count);
        self.effect(definition + &op, at);
        results
    }

    /// Writes an op that ends in its regions.
    pub fn with_regions(&mut self, count: usize, bodies: impl IntoIterator<Item = Body>, at: Location) -> Vec<Value> {
        let ((results, definition), indent) = (self.results(count), self.indent());
        let mut text = format!("{indent}{definition}");
        for Body { before, label, ops } in bodies {
            let label = label.map(|label| format!("{indent}{label}\n")).unwrap_or_default();
            self.ops.0.extend([Piece::Text(format!("{text}{before} {{\n{label}")), Piece::Region(ops)]);
            text = format!("{indent}}} ");
        }
        self.ops.0.push(Piece::Text(format!("{text}{}\n", self.location(at))));
        results
    }

    /// New values, and the text before the op that defines them.
    fn results(&mut self, count: usize) -> (Vec<Value>, String) {
        let results: Vec<Value> = (0..count).map(|_| self.fresh()).collect();
        let names = super::list(results.iter().map(|&result| self.name(result)));
        (results, if count == 0 { names } else { names + " = " })
    }

    /// Goes on writing in a region that has these ops so far. Returns what `leave` needs.
    pub fn enter(&mut self, region: Ops) -> Ops {
        self.depth += 1;
        replace(&mut self.ops, region)
    }

    /// Returns to the enclosing region, and gives the ops of the one that was open.
    pub fn leave(&mut self, outer: Ops) -> Ops {
        self.depth -= 1;
        replace(&mut self.ops, outer)
    }

    /// The body of the function.
    pub fn finish(mut self) -> Result<String, TooDeep> {
        let body = take(&mut self.ops);
        for (position, (op, is_used)) in take(&mut self.constants).into_iter().enumerate() {
            if is_used.get() {
                self.effect(format!("%c{position} = {op}"), self.function);
            }
        }
        let mut text = String::new();
        self.ops.append_to(&mut text);
        body.append_to(&mut text);
        self.too_deep.map_or(Ok(text), |at| Err(TooDeep { at }))
    }
}
