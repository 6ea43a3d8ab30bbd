//! From the syntax of marked functions to the typed tree.
//!
//! Types flow up from literals, parameters and casts, which rustc has resolved. A function is lowered once for each
//! list of argument types, since the tree's references name their address space and Rust's do not.
//!
//! Lowering an expression may add statements to the current list, which run before the expression that it gives.

mod builtins;
mod closures;
mod consumers;
mod control;
mod enums;
mod expressions;
mod iterators;
mod loops;
mod numbers;
mod options;
mod patterns;
mod places;
mod printing;
mod slices;
mod unions;

use crate::reflect::{Access, Callee, Definition, Kind, Name, Node, Pattern, Position, Types};
use closures::Static;
use control::{Join, Target};
use hat_runtime::{Error, NDRange};
use hat_tree::*;
use std::collections::HashMap;
use std::mem::{replace, take};

const USIZE: Type = Type::Scalar(Scalar::U64);

/// Why an expression has no value.
enum Stop {
    /// It jumps away or faults.
    Diverged,
    Error(String, Location),
}

type Outcome<T = Expr> = Result<T, Stop>;

fn refuse<T>(message: impl Into<String>, at: Location) -> Outcome<T> {
    Err(Stop::Error(message.into(), at))
}

/// The text of the IR module of a kernel and what it calls.
pub fn kernel_ir(kernel: Callee, local_size: Option<NDRange>) -> crate::Result<String> {
    let mut lowerer = Lowerer::default();
    let outcome = loop {
        let known = lowerer.enum_spaces.len();
        let outcome = lowerer.kernel(&kernel, local_size);
        if outcome.is_ok() || lowerer.enum_spaces.len() == known {
            break outcome;
        }
        lowerer = Lowerer { types: lowerer.types, enum_spaces: lowerer.enum_spaces, ..Lowerer::default() };
    };
    let Lowerer { types, files, functions, .. } = lowerer;
    let report = |message: String, Location { file, line, column }| {
        Error::Compile(format!("error: {message}\n --> {}:{line}:{column}", files[file as usize]))
    };
    if let Err(Stop::Error(message, at)) = outcome {
        return Err(report(message, at));
    }
    let program = Program { files: files.clone(), structs: types.structs, functions };
    emit(program).map_err(|error| report(error.to_string(), error.at))
}

/// Tells marked functions apart, and the instances of a generic one.
type Identity = ([Name; 4], Position);

fn identity(callee: &Callee) -> Identity {
    ([callee.name, callee.owner, callee.function, callee.file], callee.position)
}

/// A function, its argument types, and for a function of this library the place of the call.
type Instance = (Identity, Vec<Type>, Option<[u32; 3]>);

#[derive(Default)]
struct Lowerer {
    types: Types,
    files: Vec<String>,
    functions: Vec<Function>,
    instances: HashMap<Instance, FunctionId>,
    /// The functions that are being lowered, the kernel first.
    callers: Vec<Identity>,
    /// The closures and iterators, by the types that stand for them.
    statics: HashMap<StructId, Static>,
    /// A `None` does not say where its reference would point. If a later `Some` disagrees with the guess, its type is
    /// noted here, and the kernel is lowered again.
    enum_spaces: HashMap<Type, Type>,
    /// How many bodies have been lowered in the place of their calls.
    inlined: usize,
    frame: Frame,
}

/// The state of lowering one function.
#[derive(Default)]
struct Frame {
    file: u32,
    /// Where a function of this library is called. Its faults are reported there.
    call_site: Option<Location>,
    locals: Vec<Variable>,
    scope: Vec<(Name, Local)>,
    stmts: Vec<Stmt>,
    /// The enclosing loops and labelled blocks.
    targets: Vec<Target>,
    labels: usize,
    /// The result in the signature, and the one with address spaces that the first `return` gave.
    declared_result: Option<Type>,
    result: Option<Type>,
    /// The declared result of the closure or function that is being lowered in the place of its call.
    inlined_result: Option<Type>,
    /// The fields of unions that the current assignment changes in copies.
    open_unions: Vec<unions::Opened>,
}

impl Lowerer {
    fn kernel(&mut self, kernel: &Callee, local_size: Option<NDRange>) -> Outcome<()> {
        let at = self.definition_site(kernel);
        let local_size = local_size.map(|range| range.global);
        let fits = |sizes: &[u64; 3]| {
            sizes.iter().zip(MAX_LOCAL_SIZE).all(|(size, limit)| (1..=limit.into()).contains(size))
                && sizes.iter().product::<u64>() <= MAX_GROUP.into()
        };
        if let Some(sizes) = local_size.filter(|sizes| !fits(sizes)) {
            let limits = format!("1 to {MAX_GROUP} work-items, and {} in z", MAX_LOCAL_SIZE[2]);
            return refuse(format!("the local size is {sizes:?}, but a group has {limits}"), at);
        }
        let definition = (kernel.define)();
        let types: Vec<Type> = definition.parameters.iter().map(|(_, ty)| ty(&mut self.types)).collect();
        let role = Role::Kernel(local_size.map(|sizes| sizes.map(|size| size as u32)));
        self.function(kernel, &definition, &types, role, None).map(drop)
    }

    fn definition_site(&mut self, callee: &Callee) -> Location {
        let file = self.files.iter().position(|file| file == callee.file).unwrap_or_else(|| {
            self.files.push(callee.file.to_owned());
            self.files.len() - 1
        });
        Location { file: file as u32, line: callee.position.0, column: callee.position.1 }
    }

    /// Calls a marked function. The first argument may be a receiver that is not yet borrowed or dereferenced.
    fn call(&mut self, callee: &Callee, arguments: &[&Node], at: Location) -> Outcome {
        if !callee.is_marked {
            let Callee { name, owner, .. } = callee;
            return refuse(format!("kernels cannot call `{name}` of `{owner}`; mark its `impl` block `#[device]`"), at);
        }
        let definition = (callee.define)();
        let declared: Vec<Type> = definition.parameters.iter().map(|(_, ty)| ty(&mut self.types)).collect();
        let accesses = std::iter::once(definition.receiver).chain(std::iter::repeat(Access::Shared));
        let arguments = arguments.iter().zip(&declared).zip(accesses);
        let arguments = self.in_order(arguments, |this, ((node, ty), access)| this.value_as(node, ty, access))?;
        if definition.body.is_none() {
            let result = (definition.result)(&mut self.types);
            return self.builtin_function(callee.name, arguments, result, at);
        }
        let identity = identity(callee);
        if let Some(start) = self.callers.iter().position(|caller| *caller == identity) {
            let cycle: Vec<_> = self.callers[start..].iter().map(|caller| caller.0[0]).chain([callee.name]).collect();
            return refuse(format!("a kernel cannot use recursion: {}", cycle.join(" -> ")), at);
        }
        let call_site = (callee.module.split("::").next() == module_path!().split("::").next()).then_some(at);
        if declared.contains(&Type::Unit) {
            return self.inline_function(callee, &definition, arguments, call_site, at);
        }
        let types: Vec<Type> = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let instance = (identity, types.clone(), call_site.map(|at| [at.file, at.line, at.column]));
        let id = match self.instances.get(&instance) {
            Some(id) => *id,
            None => self.function(callee, &definition, &types, Role::Helper, call_site)?,
        };
        self.instances.insert(instance, id);
        Ok(ExprKind::Call(id, arguments).typed(self.functions[id.0].result.clone(), at))
    }

    fn function(
        &mut self,
        callee: &Callee,
        definition: &Definition,
        types: &[Type],
        role: Role,
        call_site: Option<Location>,
    ) -> Outcome<FunctionId> {
        let at = call_site.unwrap_or_else(|| self.definition_site(callee));
        let declared = (definition.result)(&mut self.types);
        let frame = Frame { file: at.file, call_site, declared_result: Some(declared.clone()), ..Frame::default() };
        let caller = replace(&mut self.frame, frame);
        self.callers.push(identity(callee));
        let mut parameters = Vec::new();
        let (body, _) = self.branch(|this| {
            for ((pattern, _), ty) in definition.parameters.iter().zip(types) {
                this.parameter(pattern, ty, role, &mut parameters, at)?;
            }
            this.leave(definition.body.as_ref(), at)
        })?;
        self.callers.pop();
        let Frame { locals, result, .. } = replace(&mut self.frame, caller);
        // The kernel is lowered last, and keeps its name.
        let is_taken = self.functions.iter().any(|other| other.name == callee.name)
            || self.callers.first().is_some_and(|kernel| kernel.0[0] == callee.name);
        let name = if is_taken { format!("{}.{}", callee.name, self.functions.len()) } else { callee.name.to_owned() };
        self.functions.push(Function { name, role, parameters, result: result.unwrap_or(declared), locals, body, at });
        Ok(FunctionId(self.functions.len() - 1))
    }

    /// A kernel receives a `Buffer2D` as its width, its height and its elements, and a schema piece by piece.
    fn parameter(
        &mut self,
        pattern: &Pattern,
        ty: &Type,
        role: Role,
        all: &mut Vec<Local>,
        at: Location,
    ) -> Outcome<()> {
        let name = if let Pattern::Bind(name, _) = pattern { Some(name.to_string()) } else { None };
        let mut receive = |this: &mut Self, name, ty| {
            let local = this.local(name, ty);
            all.push(local);
            this.place_of(local, at).read()
        };
        let value = match ty {
            Type::Struct(id) if role != Role::Helper && self.types.is_view(ty) => {
                let is_image = self.types.is_image(ty);
                let fields = self.types.structs[id.0].fields.clone().into_iter().map(|(field, ty)| {
                    let suffix = if field == "(header)" || (is_image && ty.space().is_some()) {
                        String::new()
                    } else {
                        format!("_{field}")
                    };
                    receive(self, name.as_ref().map(|name| format!("{name}{suffix}")), ty)
                });
                ExprKind::Construct(fields.collect()).typed(ty.clone(), at)
            }
            Type::Unit => return refuse("a parameter cannot have the type `()` in kernels", at),
            _ => receive(self, name, ty.clone()),
        };
        self.bind(pattern, value)
    }

    fn at(&self, node: &Node) -> Location {
        let (line, column) = node.position;
        self.frame.call_site.unwrap_or(Location { file: self.frame.file, line, column })
    }

    fn push(&mut self, stmt: Stmt) {
        self.frame.stmts.push(stmt);
    }

    fn local(&mut self, name: Option<String>, ty: Type) -> Local {
        self.frame.locals.push(Variable { name, ..Variable::temporary(ty) });
        Local(self.frame.locals.len() - 1)
    }

    fn place_of(&self, local: Local, at: Location) -> Place {
        PlaceKind::Local(local).typed(self.frame.locals[local.0].ty.clone(), at)
    }

    fn declare(&mut self, name: Option<Name>, value: Expr) -> Place {
        let (local, at) = (self.local(name.map(str::to_owned), value.ty.clone()), value.at);
        match value.kind {
            _ if value.ty == Type::Unit => self.push(value.into_stmt()),
            ExprKind::Constant(0) => self.push(StmtKind::Declare(local, None).at(at)),
            _ => self.push(StmtKind::Declare(local, Some(value)).at(at)),
        }
        self.place_of(local, at)
    }

    /// Evaluates an expression now. The result is cheap to repeat, and never changes.
    fn keep(&mut self, value: Expr) -> Expr {
        match (value.fold().as_deref(), &value.kind) {
            (Some(&[bits]), _) | (_, &ExprKind::Constant(bits)) => ExprKind::Constant(bits).typed(value.ty, value.at),
            _ => read(self.declare(None, value)),
        }
    }

    /// Lowers into a statement list of its own, with its own scope. No value means that it does not end.
    fn branch<T>(&mut self, lower: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<(Vec<Stmt>, Option<T>)> {
        let (outer, scope) = (take(&mut self.frame.stmts), self.frame.scope.len());
        let outcome = lower(self);
        self.frame.scope.truncate(scope);
        let stmts = replace(&mut self.frame.stmts, outer);
        match outcome {
            Ok(value) => Ok((stmts, Some(value))),
            Err(Stop::Diverged) => Ok((stmts, None)),
            Err(error) => Err(error),
        }
    }

    /// Lowers operands so that they are evaluated from left to right, also if a later one adds statements.
    fn in_order<T>(
        &mut self,
        operands: impl IntoIterator<Item = T>,
        lower: impl Fn(&mut Self, T) -> Outcome,
    ) -> Outcome<Vec<Expr>> {
        let (mut kept, mut pending) = (Vec::new(), Vec::new());
        for operand in operands {
            let (stmts, value) = self.branch(|this| lower(this, operand))?;
            if !stmts.is_empty() {
                kept.extend(pending.drain(..).map(|earlier| self.keep(earlier)));
                self.frame.stmts.extend(stmts);
            }
            pending.push(value.ok_or(Stop::Diverged)?);
        }
        kept.append(&mut pending);
        Ok(kept)
    }
}

fn unit(at: Location) -> Expr {
    Expr::zero(Type::Unit, at)
}

/// The value in a place. The tree has no places of the unit type.
fn read(place: Place) -> Expr {
    match place.kind {
        PlaceKind::Temporary(value) => value,
        _ if place.ty == Type::Unit => unit(place.at),
        _ => place.read(),
    }
}

/// A number of the same type as another.
fn like(other: &Expr, value: i128) -> Expr {
    Expr::number(value, other.ty.clone(), other.at)
}
