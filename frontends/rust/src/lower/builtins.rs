//! The functions of the prelude, and the methods of arrays, slices and buffers.

use super::expressions::number;
use super::places::{plain, pointee, view2d};
use super::slices::is_slice_method;
use super::*;

fn atomic(name: &str) -> Option<Atomic> {
    Some(match name.strip_prefix("atomic_")? {
        "add" | "sub" => Atomic::Add,
        "and" => Atomic::And,
        "or" => Atomic::Or,
        "xor" => Atomic::Xor,
        "min" => Atomic::Min,
        "max" => Atomic::Max,
        "exchange" => Atomic::Exchange,
        "compare_exchange" => Atomic::CompareExchange,
        _ => return None,
    })
}

/// The name that a function of subgroups has in WSL.
fn pascal_case(name: &str) -> String {
    let words = name.split('_').filter_map(|word| word.split_at_checked(1));
    words.map(|(initial, rest)| initial.to_uppercase() + rest).collect()
}

impl Lowerer {
    pub(super) fn builtin_function(
        &mut self,
        name: &str,
        mut arguments: Vec<Expr>,
        result: Type,
        at: Location,
    ) -> Outcome {
        if let Some((geometry, axis)) = Geometry::named(name) {
            return Ok(ExprKind::Geometry(geometry, axis).typed(result, at));
        }
        if let Some(function) = Wave::named(&pascal_case(name)) {
            return Ok(function.call(arguments, at).convert(result));
        }
        if let Some(function) = Fragment::named(&pascal_case(name)) {
            return Ok(function.call(arguments.into_iter().map(|argument| self.keep(argument)).collect(), at));
        }
        if let Some(atomic) = atomic(name) {
            if name == "atomic_sub" {
                arguments[1] = arguments[1].clone().unary(Unary::Negate);
            }
            return Ok(ExprKind::Atomic(atomic, arguments).typed(result, at));
        }
        Ok(match name {
            "barrier" => ExprKind::Barrier.typed(result, at),
            "wave_matrix_fill" => arguments.remove(0).splat(&result),
            "wave_matrix_convert" => arguments.remove(0).convert(result),
            "private" => Expr::zero(result, at),
            "view2d" | "view2d_mut" => view2d(arguments.remove(0), arguments.remove(0)),
            "local" => {
                let local = self.local(None, result.element().expect("local memory is behind a pointer"));
                self.frame.locals[local.0].space = Space::Threadgroup;
                self.push(StmtKind::Declare(local, None).at(at));
                self.borrow(self.place_of(local, at))
            }
            _ => unreachable!("`{name}` is not a built-in function"),
        })
    }

    pub(super) fn builtin_method(&mut self, name: Name, arguments: &[Node], result: Type, at: Location) -> Outcome {
        let [receiver, others @ ..] = arguments else { return refuse(format!("`{name}` needs an argument"), at) };
        match name {
            "clone" => {
                self.require_plain_clone(&result, at)?;
                self.value_as(receiver, &result, Access::Shared)
            }
            _ if is_slice_method(name) => self.slice_method(name, receiver, others, at),
            "as_slice" => self.value_as(receiver, &result, Access::Shared),
            "as_mut_slice" => self.value_as(receiver, &result, Access::Mutable),
            "len" | "is_empty" => {
                let collection = pointee(self.base(receiver, Access::Shared)?);
                let length = self.length(collection, at)?;
                Ok(if name == "len" { length } else { like(&length, 0).compare(Comparison::Equal, length) })
            }
            "width" | "height" => {
                self.base(receiver, Access::Shared).and_then(|image| self.member(image, name, at)).map(read)
            }
            "fill" | "swap" => {
                let target = self.base(receiver, Access::Mutable)?;
                let is_mem_swap = name == "swap" && others.len() == 1;
                let target = self.pin(if is_mem_swap { places::deref(read(target), at) } else { pointee(target) });
                let others = self.values(others)?;
                let mut others: Vec<Expr> = others.into_iter().map(|other| self.keep(other)).collect();
                match name {
                    "fill" => {
                        self.require_plain_clone(&others[0].ty, at)?;
                        self.fill(target, others.remove(0), at)?;
                    }
                    _ if is_mem_swap => self.swap([target, places::deref(others.remove(0), at)])?,
                    _ => {
                        let mut element = || self.element(target.clone(), vec![others.remove(0)], at);
                        let pair = [element()?, element()?];
                        self.swap(pair)?;
                    }
                }
                Ok(unit(at))
            }
            _ => {
                let mut operands = self.values(arguments)?;
                let is_stored = matches!(*receiver.kind, Kind::Variable(..) | Kind::Field(..) | Kind::Deref(_));
                if is_stored && matches!(name, "any" | "all" | "find" | "position" | "nth") {
                    self.refuse_partial_use(&operands[0], at)?;
                }
                if name == "into_iter" {
                    return self.sequence(operands.remove(0)).map(|items| self.iterator(items, at));
                }
                let first = plain(operands.remove(0));
                let operands = Vec::from_iter([first].into_iter().chain(operands).map(|operand| self.keep(operand)));
                self.method_of_value(name, &operands, result, at)
            }
        }
    }

    /// The operands are cheap to repeat.
    fn method_of_value(&mut self, name: Name, operands: &[Expr], result: Type, at: Location) -> Outcome {
        let first = &operands[0];
        match (self.as_static(first).cloned(), name) {
            (Some(Static::Iterator(items)), _) => self.iterate(name, *items, &operands[1..], result, at),
            (_, "from_fn") => self.array_from(first, None, &result, at),
            (_, "map") if matches!(first.ty, Type::Array(..)) => {
                self.array_from(&operands[1], Some(first), &result, at)
            }
            _ if self.types.variants(&first.ty).is_some() => self.option_method(name, operands, &result, at),
            _ if let Some(option) = self.giving_option(name, operands, at) => option,
            _ => {
                let operands = operands.iter().map(|operand| Ok(self.keep(number(operand.clone())?).located(at)));
                let operands = operands.collect::<Outcome<Vec<_>>>()?;
                let value = self.numeric(name, &operands, &result).filter(|value| value.ty == result);
                value.ok_or_else(|| Stop::Error(format!("kernels do not support `{name}` on this type"), at))
            }
        }
    }

    /// An iterator has no state, so it cannot be borrowed, run in part and then go on.
    pub(super) fn refuse_partial_use(&self, value: &Expr, at: Location) -> Outcome<()> {
        match self.as_static(value) {
            Some(Static::Iterator(_)) => {
                refuse("using a part of a stored iterator is not supported in kernels; use it up where it is made", at)
            }
            _ => Ok(()),
        }
    }

    /// Refuses to copy a value that Rust would clone in another way.
    pub(super) fn require_plain_clone(&self, ty: &Type, at: Location) -> Outcome<()> {
        let Some(name) = self.types.own_clone(ty) else { return Ok(()) };
        let remedy = "derive `Clone` below `#[device]`, or mark the `impl` and call `clone` on the struct itself";
        refuse(format!("kernels cannot call the `clone` of `{name}` here; {remedy}"), at)
    }

    fn swap(&mut self, [first, second]: [Place; 2]) -> Outcome<()> {
        let saved = self.keep(read(first.clone()));
        self.store(first, read(second.clone()))?;
        self.store(second, saved)
    }
}
