//! The built-in functions by name. A function of the program with matching parameters comes first.

use super::calls::Argument;
use super::matrices::MatrixFunction;
use super::*;

#[derive(Clone, Copy)]
pub(super) enum Builtin {
    Geometry(Geometry, u8),
    Barrier,
    Wave(Wave),
    Fragment(Fragment),
    Atomic(Atomic),
    SinCos,
    Modf,
    Ldexp,
    Slice,
    Matrix(MatrixFunction),
    Numeric(math::Numeric),
}

pub(super) fn find(name: &str) -> Option<Builtin> {
    Some(match name {
        "barrier"
        | "GroupMemoryBarrierWithGroupSync"
        | "DeviceMemoryBarrierWithGroupSync"
        | "AllMemoryBarrierWithGroupSync" => Builtin::Barrier,
        "InterlockedAdd" => Builtin::Atomic(Atomic::Add),
        "InterlockedAnd" => Builtin::Atomic(Atomic::And),
        "InterlockedOr" => Builtin::Atomic(Atomic::Or),
        "InterlockedXor" => Builtin::Atomic(Atomic::Xor),
        "InterlockedMin" => Builtin::Atomic(Atomic::Min),
        "InterlockedMax" => Builtin::Atomic(Atomic::Max),
        "InterlockedExchange" => Builtin::Atomic(Atomic::Exchange),
        "InterlockedCompareExchange" => Builtin::Atomic(Atomic::CompareExchange),
        "sincos" => Builtin::SinCos,
        "modf" => Builtin::Modf,
        "ldexp" => Builtin::Ldexp,
        "slice" => Builtin::Slice,
        "mul" => Builtin::Matrix(MatrixFunction::Mul),
        "transpose" => Builtin::Matrix(MatrixFunction::Transpose),
        "determinant" => Builtin::Matrix(MatrixFunction::Determinant),
        _ => {
            let geometry = Geometry::named(name).map(|(geometry, axis)| Builtin::Geometry(geometry, axis));
            let wave = || Wave::named(name).map(Builtin::Wave).or(Fragment::named(name).map(Builtin::Fragment));
            return geometry.or_else(wave).or_else(|| math::find(name).map(Builtin::Numeric));
        }
    })
}

/// Where a built-in function puts a result.
pub(super) enum Output {
    Nowhere,
    /// `&local`, which needs no address.
    Local(Local),
    Pointer(Expr),
}

impl<'a> Checker<'a, '_> {
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        name: Name,
        arguments: Vec<Argument<'a>>,
        hint: Option<&Type>,
    ) -> Outcome<Expr> {
        let at = name.span.location();
        match builtin {
            Builtin::Geometry(geometry, axis) => {
                self.count(name, &arguments, 0).map(|()| ExprKind::Geometry(geometry, axis).typed(UINT, at))
            }
            Builtin::Barrier => self.count(name, &arguments, 0).map(|()| ExprKind::Barrier.typed(Type::Unit, at)),
            Builtin::Wave(function) => self.wave(function, name, arguments, hint),
            Builtin::Fragment(function) => self.fragment(function, name, arguments),
            Builtin::Atomic(atomic) => self.atomic(atomic, name, arguments),
            Builtin::SinCos => self.sincos(name, arguments),
            Builtin::Modf => self.modf(name, arguments),
            Builtin::Ldexp => self.ldexp(name, arguments, hint),
            Builtin::Slice => self.slice(name, arguments),
            Builtin::Matrix(function) => self.matrix_function(function, name, arguments, hint),
            Builtin::Numeric(function) => self.numeric(function, name, arguments, hint),
        }
    }

    pub(super) fn count(&mut self, name: Name, arguments: &[Argument], wanted: usize) -> Outcome<()> {
        if arguments.len() == wanted {
            return Ok(());
        }
        let noun = if wanted == 1 { "argument" } else { "arguments" };
        Err(self.error(format!("`{}` takes {wanted} {noun}, not {}", name.text, arguments.len()), name.span))
    }

    fn sincos(&mut self, name: Name, mut arguments: Vec<Argument<'a>>) -> Outcome<Expr> {
        self.count(name, &arguments, 3)?;
        let pointers = arguments.split_off(1);
        let hint = pointers.iter().find_map(|pointer| pointer.checked.as_ref()?.ty.element());
        let angle = self.uniform(math::Domain::Floats, name, arguments, hint.as_ref())?;
        let outputs = all(pointers.into_iter().map(|pointer| self.output(pointer, &angle[0].ty)))?;
        Ok(self.with_outputs(angle, outputs, name.span.location(), |angle| {
            vec![angle[0].clone().math(Math::Sin), angle[0].clone().math(Math::Cos)]
        }))
    }

    /// Gives the fraction and stores the whole part, both with the sign of the number.
    fn modf(&mut self, name: Name, mut arguments: Vec<Argument<'a>>) -> Outcome<Expr> {
        self.count(name, &arguments, 2)?;
        let (pointer, at) = (arguments.remove(1), name.span.location());
        let hint = pointer.ty().and_then(Type::element);
        let number = self.uniform(math::Domain::Floats, name, arguments, hint.as_ref())?;
        let output = self.output(pointer, &number[0].ty)?;
        Ok(self.with_values(number, at, |this, number| {
            let fraction = formulas::fraction(&number[0]);
            sequence(this.with_outputs(number, vec![output], at, |mut x| vec![x.remove(0).math(Math::Trunc)]), fraction)
        }))
    }

    /// The exponent is of the number's type, or an integer.
    fn ldexp(&mut self, name: Name, mut arguments: Vec<Argument<'a>>, hint: Option<&Type>) -> Outcome<Expr> {
        self.count(name, &arguments, 2)?;
        let scalar = arguments[0].ty().or(hint).and_then(Type::scalar).filter(|scalar| scalar.is_float());
        let is_integer = |exponent: &mut Expr| operators::lane_type(&exponent.ty).is_some_and(Scalar::is_integer);
        if let Some(exponent) = arguments[1].checked.take_if(is_integer) {
            arguments[1].checked = Some(formulas::with_scalar(exponent, scalar.unwrap_or(Scalar::F32)));
        }
        self.numeric(math::LDEXP, name, arguments, hint)
    }

    /// Checks `null`, or a pointer to this type in any writable space.
    pub(super) fn output(&mut self, argument: Argument<'a>, ty: &Type) -> Outcome<Output> {
        let (span, space) = (argument.source.span, argument.checked.as_ref().and_then(|pointer| pointer.ty.space()));
        let space = space.unwrap_or(Space::Thread);
        self.refuse_constant(space, span)?;
        let pointer = self.pass(argument, &ty.pointer(space))?;
        Ok(match &pointer.kind {
            ExprKind::Constant(_) => Output::Nowhere,
            ExprKind::Address(place) if let Some(local) = place.as_local() => Output::Local(local),
            _ => Output::Pointer(pointer),
        })
    }

    /// Evaluates the operands and then the pointers, computes one result for each output, and stores it there.
    pub(super) fn with_outputs(
        &mut self,
        mut operands: Vec<Expr>,
        outputs: Vec<Output>,
        at: Location,
        compute: impl FnOnce(Vec<Expr>) -> Vec<Expr>,
    ) -> Expr {
        let count = operands.len();
        let pointer =
            |output: &Output| if let Output::Pointer(pointer) = output { Some(pointer.clone()) } else { None };
        operands.extend(outputs.iter().filter_map(pointer));
        let nothing = || ExprKind::Sequence(Vec::new()).typed(Type::Unit, at);
        self.with_values(operands, at, |this, mut values| {
            let mut pointers = values.split_off(count).into_iter();
            this.with_values(compute(values), at, |this, results| {
                let stores = outputs.iter().zip(results).filter_map(|(output, result)| match output {
                    Output::Nowhere => None,
                    Output::Local(local) => Some(this.local(*local, at).assign(result)),
                    Output::Pointer(original) => {
                        let pointer = pointers.next()?;
                        let store =
                            PlaceKind::Deref(pointer.clone(), Vec::new()).typed(result.ty.clone(), at).assign(result);
                        if is_never_null(original) {
                            return Some(store);
                        }
                        let is_set = pointer.compare(Comparison::NotEqual, Expr::zero(original.ty.clone(), at));
                        Some(
                            is_set.conditional(
                                ExprKind::Sequence(vec![store, nothing()]).typed(Type::Unit, at),
                                nothing(),
                            ),
                        )
                    }
                });
                ExprKind::Sequence(stores.chain([nothing()]).collect()).typed(Type::Unit, at)
            })
        })
    }
}

/// Taking the address of a field or element faults rather than giving null, but `&*p` is just `p`.
fn is_never_null(pointer: &Expr) -> bool {
    let ExprKind::Address(place) = &pointer.kind else { return false };
    !matches!(&place.kind, PlaceKind::Deref(_, subscripts) if subscripts.is_empty())
}
