//! Small matrices. Their arithmetic is that of their rows.

use super::calls::Argument;
use super::formulas::{dot, with_scalar};
use super::operators::{applies, is_shift, number_type, reduce};
use super::*;
use crate::ast::Infix;

/// A built-in function of matrices.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MatrixFunction {
    Mul,
    Transpose,
    Determinant,
}

fn is_matrix(value: &Expr) -> bool {
    matches!(value.ty, Type::Matrix(..))
}

/// A vector from its lanes, or a matrix from its rows.
fn from_parts(parts: Vec<Expr>) -> Expr {
    let (count, at) = (parts.len() as u8, parts[0].at);
    let ty = match parts[0].ty.lanes() {
        Some(columns) => Type::Matrix(parts[0].scalar(), count, columns),
        None => Type::Vector(parts[0].scalar(), count),
    };
    ExprKind::Construct(parts).typed(ty, at)
}

/// The entries of a matrix that is cheap to repeat, row by row.
fn entries(matrix: &Expr) -> Vec<Vec<Expr>> {
    let Type::Matrix(_, rows, columns) = matrix.ty else { unreachable!("the caller has checked the type") };
    (0..rows).map(|row| (0..columns).map(|column| matrix.clone().lane(row).lane(column)).collect()).collect()
}

fn transposed(rows: &[Vec<Expr>]) -> Vec<Vec<Expr>> {
    (0..rows[0].len()).map(|column| rows.iter().map(|row| row[column].clone()).collect()).collect()
}

/// The 16-bit floats are summed in `float`, and round once.
fn widened(entry: &Expr) -> Expr {
    let is_narrow = matches!(entry.scalar(), Scalar::F16 | Scalar::BF16);
    if is_narrow { with_scalar(entry.clone(), Scalar::F32) } else { entry.clone() }
}

fn sum_of_products(row: &[Expr], column: &[Expr]) -> Expr {
    let products = row.iter().zip(column).map(|(a, b)| widened(a).binary(Binary::Multiply, widened(b)));
    let sum = products.reduce(|sum, product| sum.binary(Binary::Add, product)).expect("a row has entries");
    with_scalar(sum, row[0].scalar())
}

/// Expands along the first row.
fn determinant(rows: &[Vec<Expr>]) -> Expr {
    let term = |column: usize| {
        let without = |row: &Vec<Expr>| [&row[..column], &row[column + 1..]].concat();
        widened(&rows[0][column]).binary(Binary::Multiply, determinant(&Vec::from_iter(rows[1..].iter().map(without))))
    };
    match rows.len() {
        1 => widened(&rows[0][0]),
        size => {
            (1..size).fold(term(0), |sum, column| sum.binary([Binary::Add, Binary::Subtract][column % 2], term(column)))
        }
    }
}

/// A vector is a row on the left, and a column on the right.
fn product(left: &Expr, right: &Expr) -> Expr {
    let lanes =
        |vector: &Expr| Vec::from_iter((0..vector.ty.lanes().unwrap_or(0)).map(|lane| vector.clone().lane(lane)));
    let against = |row: &[Expr], columns: &[Vec<Expr>]| {
        from_parts(columns.iter().map(|column| sum_of_products(row, column)).collect())
    };
    match (is_matrix(left), is_matrix(right)) {
        (true, true) => {
            let columns = transposed(&entries(right));
            from_parts(entries(left).iter().map(|row| against(row, &columns)).collect())
        }
        (true, false) => from_parts(entries(left).iter().map(|row| sum_of_products(row, &lanes(right))).collect()),
        (false, true) => against(&lanes(left), &transposed(&entries(right))),
        (false, false) => with_scalar(dot(&widened(left), &widened(right)), left.scalar()),
    }
}

impl<'a> Checker<'a, '_> {
    /// Applies `formula` to the operands, or if the result is a matrix to each of their rows. A scalar is every entry.
    pub(super) fn by_rows(
        &mut self,
        operands: Vec<Expr>,
        result: &Type,
        at: Location,
        formula: impl Fn(Vec<Expr>) -> Expr,
    ) -> Expr {
        let &Type::Matrix(scalar, rows, columns) = result else { return formula(operands) };
        self.with_values(operands, at, |_, values| {
            let part = |value: &Expr, row| match is_matrix(value) {
                true => value.clone().lane(row),
                false => value.clone().splat(&Type::Vector(scalar, columns)),
            };
            from_parts((0..rows).map(|row| formula(values.iter().map(|value| part(value, row)).collect())).collect())
        })
    }

    /// A matrix from a scalar, or from a matrix of its shape.
    pub(super) fn convert_rows(&mut self, value: Expr, ty: &Type) -> Expr {
        let (row, at) = (ty.element().expect("it is a matrix"), value.at);
        self.by_rows(vec![value], ty, at, |mut rows| rows.remove(0).convert(row.clone()))
    }

    /// An operator with a matrix on at least one side.
    pub(super) fn matrix_operator(&mut self, operator: Infix, token: Name, left: Expr, right: Expr) -> Outcome<Expr> {
        let (ty, at) = (if is_matrix(&left) { &left.ty } else { &right.ty }.clone(), token.span.location());
        let Type::Matrix(scalar, rows, _) = ty else { unreachable!("an operand is a matrix") };
        let fits = |operand: &Expr| operand.ty == ty || operand.ty == scalar.into();
        match operator {
            Infix::Arithmetic(operator)
                if applies(operator, scalar)
                    && if is_shift(operator) { right.ty == UINT } else { fits(&left) && fits(&right) } =>
            {
                Ok(self.by_rows(vec![left, right], &ty, at, |mut rows| rows.remove(0).binary(operator, rows.remove(0))))
            }
            Infix::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual)) if left.ty == right.ty => {
                let join = if comparison == Comparison::Equal { Binary::And } else { Binary::Or };
                Ok(self.with_values(vec![left, right], at, |this, sides| {
                    let test = |row| sides[0].clone().lane(row).compare(comparison, sides[1].clone().lane(row));
                    let lanes = (1..rows).fold(test(0), |lanes, row| lanes.binary(join, test(row)));
                    this.with_values(vec![lanes], at, |_, lanes| reduce(&lanes[0], join))
                }))
            }
            Infix::Arithmetic(Binary::Multiply) if number_type(&left.ty) == number_type(&right.ty) => {
                let (left, right) = (self.show(&left.ty), self.show(&right.ty));
                let advice = "it works element by element, and `mul(a, b)` is the product";
                Err(self
                    .error(format!("`{}` is not defined for `{left}` and `{right}`; {advice}", token.text), token.span))
            }
            _ => Err(self.undefined(token.text, &[&left.ty, &right.ty], token.span)),
        }
    }

    pub(super) fn matrix_function(
        &mut self,
        function: MatrixFunction,
        name: Name,
        mut arguments: Vec<Argument<'a>>,
        hint: Option<&Type>,
    ) -> Outcome<Expr> {
        let at = name.span.location();
        if function == MatrixFunction::Mul {
            self.count(name, &arguments, 2)?;
            let hint = arguments.iter().find_map(Argument::ty).or(hint).and_then(number_type).map(Type::Scalar);
            let operands = all(arguments.into_iter().map(|argument| self.finish(argument, hint.as_ref())))?;
            return self.mul(name, operands);
        }
        self.count(name, &arguments, 1)?;
        let matrix = self.finish(arguments.remove(0), None)?;
        match (function, &matrix.ty) {
            (MatrixFunction::Transpose, Type::Matrix(..)) => Ok(self.with_values(vec![matrix], at, |_, matrix| {
                from_parts(transposed(&entries(&matrix[0])).into_iter().map(from_parts).collect())
            })),
            (MatrixFunction::Determinant, &Type::Matrix(scalar, rows, columns)) if rows == columns => {
                Ok(self
                    .with_values(vec![matrix], at, |_, matrix| with_scalar(determinant(&entries(&matrix[0])), scalar)))
            }
            (_, ty) => {
                let shape = if function == MatrixFunction::Determinant { "square " } else { "" };
                Err(self.error(format!("`{}` takes a {shape}matrix, not `{}`", name.text, self.show(ty)), name.span))
            }
        }
    }

    fn mul(&mut self, name: Name, operands: Vec<Expr>) -> Outcome<Expr> {
        let (left, right, at) = (operands[0].ty.clone(), operands[1].ty.clone(), name.span.location());
        let is_small =
            |ty: &Type| number_type(ty).is_some_and(|it| it != Scalar::Bool) && ty.lanes() != Some(FRAGMENT_LANES);
        let are_alike = is_small(&left) && is_small(&right) && number_type(&left) == number_type(&right);
        match (&left, &right) {
            (Type::Scalar(_), whole) | (whole, Type::Scalar(_)) if are_alike => {
                Ok(self.by_rows(operands, whole, at, |mut sides| {
                    sides.remove(0).splat(whole).binary(Binary::Multiply, sides.remove(0).splat(whole))
                }))
            }
            (Type::Vector(_, inner) | Type::Matrix(_, _, inner), Type::Vector(_, rows) | Type::Matrix(_, rows, _))
                if are_alike && inner == rows =>
            {
                Ok(self.with_values(operands, at, |_, sides| product(&sides[0], &sides[1])))
            }
            _ => {
                let (left, right) = (self.show(&left), self.show(&right));
                let rule = "it needs one type of number, and as many columns on the left as rows on the right";
                Err(self.error(format!("`mul` cannot multiply `{left}` by `{right}`: {rule}"), name.span))
            }
        }
    }
}
