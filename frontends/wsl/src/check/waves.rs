//! The functions of subgroups and of their fragments.

use super::calls::Argument;
use super::*;

impl<'a> Checker<'a, '_> {
    pub(super) fn wave(
        &mut self,
        function: Wave,
        name: Name,
        mut arguments: Vec<Argument<'a>>,
        hint: Option<&Type>,
    ) -> Outcome<Expr> {
        use math::Domain::*;
        self.count(name, &arguments, function.arity())?;
        let lane = (function == Wave::ReadLaneAt).then(|| arguments.split_off(1));
        let mut operands = match function {
            Wave::LaneIndex | Wave::LaneCount => Vec::new(),
            Wave::AllTrue | Wave::AnyTrue | Wave::Ballot => vec![self.pass(arguments.remove(0), &Type::BOOL)?],
            Wave::ReadLaneAt | Wave::ReadLaneFirst => self.uniform(Any, name, arguments, hint)?,
            Wave::Combine(Binary::And | Binary::Or | Binary::Xor) => self.uniform(Integers, name, arguments, hint)?,
            Wave::Combine(_) | Wave::PrefixSum => self.uniform(Numbers, name, arguments, hint)?,
        };
        for lane in lane.into_iter().flatten() {
            let given = lane.checked.as_ref().map(|lane| lane.ty.clone());
            let integer = given.filter(|ty| matches!(ty, Type::Scalar(scalar) if scalar.is_integer()));
            operands.push(self.pass(lane, &integer.unwrap_or(UINT))?);
        }
        Ok(function.call(operands, name.span.location()))
    }

    pub(super) fn fragment(
        &mut self,
        function: Fragment,
        name: Name,
        mut arguments: Vec<Argument<'a>>,
    ) -> Outcome<Expr> {
        self.count(name, &arguments, function.arity())?;
        let operands = match function {
            Fragment::Rows | Fragment::Columns => Vec::new(),
            Fragment::Load => self.placement(name, arguments)?,
            Fragment::Store => {
                let (span, layout) = (arguments[1].source.span, arguments.split_off(1));
                let layout = self.placement(name, layout)?;
                self.refuse_constant(layout[0].ty.space().expect("it is a reference"), span)?;
                let scalar = layout[0].ty.element().and_then(|element| element.scalar()).expect("it is of numbers");
                [vec![self.pass(arguments.remove(0), &Type::Vector(scalar, FRAGMENT_LANES))?], layout].concat()
            }
            Fragment::MultiplyAdd => {
                let is_factor = |scalar| matches!(scalar, Scalar::F16 | Scalar::BF16 | Scalar::F32);
                let left = self.fragment_of("`half`, `bfloat` or `float`", is_factor, name, arguments.remove(0))?;
                let right = self.pass(arguments.remove(0), &left.ty)?;
                vec![left, right, self.pass(arguments.remove(0), &Type::Vector(Scalar::F32, FRAGMENT_LANES))?]
            }
            Fragment::AlongRows(_) => {
                vec![self.fragment_of("numbers", |it| it != Scalar::Bool, name, arguments.remove(0))?]
            }
        };
        let at = name.span.location();
        Ok(self.with_values(operands, at, |_, values| function.call(values, at)))
    }

    fn fragment_of(
        &mut self,
        what: &str,
        suits: fn(Scalar) -> bool,
        name: Name,
        argument: Argument<'a>,
    ) -> Outcome<Expr> {
        let (span, value) = (argument.source.span, self.finish(argument, None)?);
        match value.ty {
            Type::Vector(scalar, FRAGMENT_LANES) if suits(scalar) => Ok(value),
            _ => Err(self.error(
                format!("`{}` takes a `WaveMatrix` of {what}, not `{}`", name.text, self.show(&value.ty)),
                span,
            )),
        }
    }

    /// An array reference to numbers, a subscript and two distances.
    fn placement(&mut self, name: Name, mut arguments: Vec<Argument<'a>>) -> Outcome<Vec<Expr>> {
        let (span, array) = (arguments[0].source.span, self.finish(arguments.remove(0), None)?);
        if !matches!(&array.ty, Type::Reference(Reference::Slice, element, _) if matches!(**element, Type::Scalar(_))) {
            let found = self.show(&array.ty);
            return Err(self.error(format!("`{}` takes an array reference to scalars, not `{found}`", name.text), span));
        }
        let numbers = self.uniform(math::Domain::Integers, name, arguments, None)?;
        if numbers[0].ty.lanes().is_some() {
            return Err(self.error(format!("`{}` takes scalars after the array, not vectors", name.text), name.span));
        }
        Ok([vec![array], numbers].concat())
    }
}
