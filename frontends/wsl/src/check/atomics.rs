//! The `Interlocked` functions, and reads of atomic types.

use super::builtins::Output;
use super::calls::Argument;
use super::*;

impl<'a> Checker<'a, '_> {
    pub(super) fn atomic(&mut self, atomic: Atomic, name: Name, mut arguments: Vec<Argument<'a>>) -> Outcome<Expr> {
        let count = if atomic == Atomic::CompareExchange { 3 } else { 2 };
        if arguments.len() != count {
            self.count(name, &arguments, count + 1)?;
        }
        let (old, target) = (arguments.split_off(count).pop(), arguments.remove(0));
        let span = target.source.span;
        let pointer = self.finish(target, None)?;
        let ty = self.atomic_operand(atomic, name, &pointer.ty, span)?;
        let mut operands = all(arguments.into_iter().map(|argument| self.pass(argument, &ty)))?;
        operands.insert(0, pointer);
        let old = old.map_or(Ok(Output::Nowhere), |old| self.output(old, &ty))?;
        let at = name.span.location();
        Ok(self
            .with_outputs(operands, vec![old], at, |operands| vec![ExprKind::Atomic(atomic, operands).typed(ty, at)]))
    }

    /// The type of the values that update what this pointer points to.
    fn atomic_operand(&mut self, atomic: Atomic, name: Name, pointer: &Type, span: Span) -> Outcome<Type> {
        if let Type::Reference(Reference::Pointer, element, space) = pointer {
            self.refuse_constant(*space, span)?;
            match **element {
                Type::Scalar(scalar @ (Scalar::I32 | Scalar::U32 | Scalar::I64 | Scalar::U64)) => {
                    return Ok(scalar.into());
                }
                Type::Scalar(Scalar::F32) if atomic == Atomic::Add => return Ok(Scalar::F32.into()),
                Type::Newtype(_, scalar) if types::is_atomic(element) => return Ok(scalar.into()),
                _ => {}
            }
        }
        let float = if atomic == Atomic::Add { "`float`, " } else { "" };
        let (name, found) = (name.text, self.show(pointer));
        Err(self.error(
            format!(
                "`{name}` needs a pointer to {float}`int`, `uint`, `long`, `ulong` or their atomic forms, not `{found}`"
            ),
            span,
        ))
    }

    /// Reads shared memory with an atomic that changes nothing, so that it does not race with other atomics.
    pub(super) fn atomic_read(&self, value: Expr, ty: Type) -> Expr {
        let (at, place) = (value.at, value.into_place());
        match place.space(&self.frame.locals) {
            Some(space @ (Space::Device | Space::Threadgroup)) => {
                ExprKind::Atomic(Atomic::Or, vec![places::pointer_to(place, space), Expr::zero(ty.clone(), at)])
                    .typed(ty, at)
            }
            _ => place.read().convert(ty),
        }
    }
}
