//! Closures, and functions that take closures or iterators. They are lowered in the place of each call.
//!
//! Such a value is an empty struct with a type of its own, by which the lowerer finds what it stands for.

use super::iterators::Sequence;
use super::*;
use crate::reflect::Lambda;
use std::rc::Rc;

/// The label of the block that `return` leaves in a body which is lowered in place. No label in Rust can be so named.
pub(super) const RETURN: Name = "return";

/// How many calls of closures one kernel may have, once those that call others are multiplied out.
const MAX_INLINED: usize = 100_000;

/// A value that exists only while the kernel is compiled.
#[derive(Clone)]
pub(super) enum Static {
    Closure(Rc<Lambda>, Surroundings),
    Iterator(Box<Sequence>),
}

/// What the names and positions in a body refer to.
#[derive(Clone)]
pub(super) struct Surroundings {
    scope: Vec<(Name, Local)>,
    file: u32,
    call_site: Option<Location>,
}

impl Lowerer {
    pub(super) fn static_value(&mut self, value: Static, at: Location) -> Expr {
        let id = self.types.new_static();
        self.statics.insert(id, value);
        Expr::zero(Type::Struct(id), at)
    }

    pub(super) fn as_static(&self, value: &Expr) -> Option<&Static> {
        if let Type::Struct(id) = &value.ty { self.statics.get(id) } else { None }
    }

    /// A closure shares the variables around it, but for those that it has `moved`.
    pub(super) fn closure(&mut self, lambda: &Rc<Lambda>, moved: &[Name], at: Location) -> Expr {
        let mut scope = self.frame.scope.clone();
        for (name, local) in scope.iter_mut().filter(|entry| moved.contains(&entry.0)) {
            *local = self.declare(Some(name), read(self.place_of(*local, at))).as_local().unwrap_or(*local);
        }
        let Frame { file, call_site, .. } = self.frame;
        self.static_value(Static::Closure(lambda.clone(), Surroundings { scope, file, call_site }), at)
    }

    /// Calls a closure. The result is cheap to repeat.
    pub(super) fn apply(&mut self, closure: &Expr, arguments: Vec<Expr>, at: Location) -> Outcome {
        let Some(Static::Closure(lambda, surroundings)) = self.as_static(closure).cloned() else {
            return refuse("calling this value is not supported in kernels; write a closure", at);
        };
        let result = (lambda.result)(&mut self.types);
        self.inline(surroundings, &lambda.parameters, arguments, &lambda.body, result, at)
    }

    pub(super) fn inline_function(
        &mut self,
        callee: &Callee,
        definition: &Definition,
        arguments: Vec<Expr>,
        call_site: Option<Location>,
        at: Location,
    ) -> Outcome {
        let file = call_site.unwrap_or_else(|| self.definition_site(callee)).file;
        let (body, result) =
            (definition.body.as_ref().expect("it is not built in"), (definition.result)(&mut self.types));
        self.callers.push(identity(callee));
        let surroundings = Surroundings { scope: Vec::new(), file, call_site };
        let value = self.inline(surroundings, &definition.parameters, arguments, body, result, at);
        self.callers.pop();
        value
    }

    fn inline(
        &mut self,
        surroundings: Surroundings,
        parameters: &[(Pattern, crate::reflect::TypeFn)],
        arguments: Vec<Expr>,
        body: &Node,
        result: Type,
        at: Location,
    ) -> Outcome {
        self.inlined += 1;
        if self.inlined > MAX_INLINED {
            return refuse(format!("this kernel has more calls of closures than the limit of {MAX_INLINED}"), at);
        }
        let outer = (self.enter(surroundings), self.frame.inlined_result.replace(result.clone()));
        let lowered = self.targeted(Some(RETURN), false, |this| {
            for ((pattern, ty), argument) in parameters.iter().zip(arguments) {
                let ty = ty(&mut this.types);
                let argument = this.coerce(argument.into_place(), &ty)?;
                this.bind(pattern, argument)?;
            }
            this.value_as(body, &result, Access::Shared)
        });
        self.enter(outer.0);
        self.frame.inlined_result = outer.1;
        let value = self.labelled(lowered?, at)?;
        Ok(self.keep(value))
    }

    /// Gives what was around before.
    fn enter(&mut self, Surroundings { scope, file, call_site }: Surroundings) -> Surroundings {
        Surroundings {
            scope: replace(&mut self.frame.scope, scope),
            file: replace(&mut self.frame.file, file),
            call_site: replace(&mut self.frame.call_site, call_site),
        }
    }
}
