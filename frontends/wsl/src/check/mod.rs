//! Resolves names, checks types and the language's other rules, and builds the typed tree.
//!
//! A check that fails records a problem and returns `Reported`. Whatever depends on it fails silently, and checking
//! goes on with the next operand, statement or definition.

mod accessors;
mod aggregates;
mod assignments;
mod atomics;
mod builtins;
mod calls;
mod constants;
mod debugging;
mod definitions;
mod expressions;
mod formulas;
mod functions;
mod kernels;
mod layout;
mod literals;
mod math;
mod matrices;
mod operator_rules;
mod operators;
mod overloads;
mod places;
mod shifts;
mod statements;
mod switches;
mod types;
mod waves;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use hat_tree::*;

pub(crate) use self::types::unsupported_type;
use crate::ast::{self, Name};
use crate::errors::{Outcome, Problem, Reported};
use crate::limits;
use crate::source::Span;

/// Whether a name is that of a built-in function or type.
pub fn is_builtin(name: &str) -> bool {
    builtins::find(name).is_some() || types::builtin_type(name).is_some()
}

/// The typed tree of a file, which is complete only if no problem was added, and the warnings.
pub fn program(file: &ast::File, defines: &[(String, String)], problems: &mut Vec<Problem>) -> (Program, Vec<Problem>) {
    let overrides = definitions::overrides(file, defines, problems);
    let mut checker = Checker {
        file,
        problems,
        warnings: Vec::new(),
        overrides: &overrides,
        globals: HashMap::new(),
        structs: Vec::new(),
        struct_sources: Vec::new(),
        enums: HashMap::new(),
        layouts: Default::default(),
        signatures: Vec::new(),
        overloads: HashMap::new(),
        by_parameters: HashMap::new(),
        unsupported: HashSet::new(),
        frame: Frame::default(),
        depth: 0,
    };
    checker.definitions();
    let functions = checker.functions();
    (Program { files: Vec::new(), structs: checker.structs, functions }, checker.warnings)
}

struct Checker<'a, 'p> {
    file: &'a ast::File<'a>,
    problems: &'p mut Vec<Problem>,
    warnings: Vec<Problem>,
    overrides: &'a HashMap<&'a str, ast::Expr<'a>>,
    globals: HashMap<&'a str, definitions::Global<'a>>,
    structs: Vec<Struct>,
    struct_sources: Vec<definitions::StructSource<'a>>,
    /// The members of each enum.
    enums: HashMap<&'a str, HashMap<&'a str, u64>>,
    layouts: layout::Layouts,
    /// One per function of the file.
    signatures: Vec<functions::Signature>,
    /// By the names in their signatures.
    overloads: HashMap<String, Vec<FunctionId>>,
    by_parameters: HashMap<(String, Vec<Type>), FunctionId>,
    /// The unsupported features that have been reported.
    unsupported: HashSet<&'static str>,
    frame: Frame<'a>,
    /// How many expressions and definitions are being checked within each other.
    depth: usize,
}

/// The state of checking one function.
#[derive(Default)]
struct Frame<'a> {
    function: Option<FunctionId>,
    locals: Vec<Variable>,
    read_only: HashSet<Local>,
    tables: constants::Tables,
    early_counts: shifts::EarlyCounts,
    /// For each name its declarations, from the outermost in.
    names: HashMap<&'a str, Vec<Declaration>>,
    /// The names that each open scope declares.
    scopes: Vec<Vec<&'a str>>,
    targets: Vec<statements::Target>,
    labels: usize,
}

struct Declaration {
    /// How many scopes were open.
    depth: usize,
    span: Span,
    binding: Outcome<Binding>,
}

/// What a name in an expression stands for.
#[derive(Clone)]
enum Binding {
    Local(Local),
    /// A value that is put together from literals.
    Constant(Rc<Expr>),
}

impl<'a> Checker<'a, '_> {
    fn error(&mut self, message: impl Into<String>, span: Span) -> Reported {
        self.problems.push(Problem::new(message, span));
        Reported
    }

    fn duplicate(&mut self, message: String, span: Span, first: Span) -> Reported {
        self.problems.push(Problem { message, span, note: Some(("the first is here", first)) });
        Reported
    }

    /// Reports the names that repeat an earlier one.
    fn distinct(&mut self, what: &str, names: impl IntoIterator<Item = Name<'a>>) {
        let mut seen = HashMap::new();
        for Name { text, span } in names {
            if let Some(first) = seen.insert(text, span) {
                self.duplicate(format!("duplicate {what} `{text}`"), span, first);
            }
        }
    }

    /// Reports a name that stands for nothing, unless text that did not parse may have declared it.
    fn unknown(&mut self, what: &str, Name { text, span }: Name) -> Reported {
        match unsupported_type(text).filter(|_| what != "variable") {
            Some(features) if !self.unsupported.insert(features) => Reported,
            Some(features) => self.error(format!("{features} are unsupported"), span),
            None if self.file.doubtful.contains(text) => Reported,
            None => {
                let hint = crate::hints::for_name(text).map(|hint| format!("; {hint}")).unwrap_or_default();
                self.error(format!("unknown {what} `{text}`{hint}"), span)
            }
        }
    }

    /// Guards the stack where definitions and expressions refer to each other.
    fn deeper<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.depth > limits::EXPRESSION_HEIGHT + limits::NESTING {
            let limit = limits::EXPRESSION_HEIGHT;
            return Err(
                self.error(format!("definitions depend on each other more deeply than the limit of {limit}"), span)
            );
        }
        self.depth += 1;
        let result = check(self);
        self.depth -= 1;
        result
    }

    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.frame.scopes.push(Vec::new());
        let result = check(self);
        for name in self.frame.scopes.pop().unwrap_or_default() {
            self.frame.names.get_mut(name).and_then(Vec::pop);
        }
        result
    }

    fn declare(&mut self, Name { text, span }: Name<'a>, binding: Outcome<Binding>) {
        let depth = self.frame.scopes.len();
        let declarations = self.frame.names.entry(text).or_default();
        let first = declarations.last().filter(|last| last.depth == depth && !text.is_empty()).map(|last| last.span);
        declarations.push(Declaration { depth, span, binding });
        self.frame.scopes[depth - 1].push(text);
        if let Some(first) = first {
            self.duplicate(format!("duplicate variable `{text}`"), span, first);
        }
    }

    fn binding(&self, name: &str) -> Option<Outcome<Binding>> {
        self.frame.names.get(name)?.last().map(|declaration| declaration.binding.clone())
    }

    fn add_local(&mut self, variable: Variable) -> Local {
        self.frame.locals.push(variable);
        Local(self.frame.locals.len() - 1)
    }

    fn local(&self, local: Local, at: Location) -> Place {
        PlaceKind::Local(local).typed(self.frame.locals[local.0].ty.clone(), at)
    }

    /// Evaluates each operand once, in order, for an expression that may use their values in any way.
    fn with_values(
        &mut self,
        operands: Vec<Expr>,
        at: Location,
        body: impl FnOnce(&mut Self, Vec<Expr>) -> Expr,
    ) -> Expr {
        let mut bindings = Vec::new();
        let values = operands.into_iter().map(|operand| Place { at, ..self.bind(operand, &mut bindings) }.read());
        let values = values.collect();
        bound(bindings, body(self, values), at)
    }

    /// A new temporary that holds a value.
    fn bind(&mut self, value: Expr, bindings: &mut Bindings) -> Place {
        let (local, at) = (self.add_local(Variable::temporary(value.ty.clone())), value.at);
        bindings.push((local, value));
        self.local(local, at)
    }
}

/// Temporaries and their values, in the order of evaluation.
type Bindings = Vec<(Local, Expr)>;

fn bound(bindings: Bindings, body: Expr, at: Location) -> Expr {
    let ty = body.ty.clone();
    ExprKind::Bind(bindings, body.into()).typed(ty, at)
}

/// Evaluates `first` for its effects, and gives `last`.
fn sequence(first: Expr, last: Expr) -> Expr {
    let (ty, at) = (last.ty.clone(), last.at);
    ExprKind::Sequence(vec![first, last]).typed(ty, at)
}

/// Like collecting into a `Result`, but runs every check.
fn all<T>(outcomes: impl IntoIterator<Item = Outcome<T>>) -> Outcome<Vec<T>> {
    Vec::from_iter(outcomes).into_iter().collect()
}

/// The same value, but no longer something that can be assigned to.
fn rvalue(expr: Expr) -> Expr {
    let (ty, at) = (expr.ty.clone(), expr.at);
    let may_be_written = matches!(expr.kind, ExprKind::Read(_) | ExprKind::Call(..) | ExprKind::Bind(..));
    if may_be_written { ExprKind::Sequence(vec![expr]).typed(ty, at) } else { expr }
}

/// A scalar or vector from the bits of its lanes.
fn constant(ty: Type, lanes: &[u64], at: Location) -> Expr {
    match ty.element() {
        Some(lane) => {
            let lanes = lanes.iter().map(|&bits| ExprKind::Constant(bits).typed(lane.clone(), at));
            ExprKind::Construct(lanes.collect()).typed(ty, at)
        }
        None => ExprKind::Constant(lanes[0]).typed(ty, at),
    }
}

const UINT: Type = Type::Scalar(Scalar::U32);
