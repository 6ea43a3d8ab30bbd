//! Fragments: matrices of 16 by 16 that a subgroup holds. Each work-item has eight elements, as a vector.

use crate::*;

/// The lanes of the vector that is a work-item's part of a fragment.
pub const FRAGMENT_LANES: u8 = 8;

const WORD: Type = Type::Scalar(Scalar::U32);
const WORDS: Type = Type::Vector(Scalar::U32, FRAGMENT_LANES);

/// A built-in function of fragments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fragment {
    /// The row of each element.
    Rows,
    /// The column of each element.
    Columns,
    /// Takes a slice, the subscript of the first element, and the distances between rows and between columns.
    Load,
    /// Takes a fragment, and then the same.
    Store,
    /// The product of two, added to a third.
    MultiplyAdd,
    /// Each element becomes the `Add`, `Min` or `Max` of its row.
    AlongRows(Binary),
}

impl Fragment {
    /// The function with a name such as `WaveMatrixLoad`.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.strip_prefix("WaveMatrix")? {
            "Rows" => Self::Rows,
            "Columns" => Self::Columns,
            "Load" => Self::Load,
            "Store" => Self::Store,
            "MultiplyAdd" => Self::MultiplyAdd,
            "RowSum" => Self::AlongRows(Binary::Add),
            "RowMin" => Self::AlongRows(Binary::Min),
            "RowMax" => Self::AlongRows(Binary::Max),
            _ => return None,
        })
    }

    /// The number of arguments.
    pub fn arity(self) -> usize {
        match self {
            Self::Rows | Self::Columns => 0,
            Self::AlongRows(_) => 1,
            Self::MultiplyAdd => 3,
            Self::Load => 4,
            Self::Store => 5,
        }
    }

    /// A call with well-typed arguments that are cheap to repeat. Subscripts and distances have one integer type.
    pub fn call(self, arguments: Vec<Expr>, at: Location) -> Expr {
        let lanes = 0..FRAGMENT_LANES;
        match self {
            Self::Rows | Self::Columns => {
                let side = usize::from(self == Self::Columns);
                ExprKind::Construct(lanes.map(|lane| position(lane, at)[side].clone()).collect()).typed(WORDS, at)
            }
            Self::Load => {
                let elements: Vec<_> = lanes.map(|lane| element(&arguments, lane, at).read()).collect();
                let ty = WORDS.with_scalar(elements[0].scalar());
                ExprKind::Construct(elements).typed(ty, at)
            }
            Self::Store => {
                let store = |lane| element(&arguments[1..], lane, at).assign(arguments[0].clone().lane(lane));
                let nothing = ExprKind::Sequence(Vec::new()).typed(Type::Unit, at);
                ExprKind::Sequence(lanes.map(store).chain([nothing]).collect()).typed(Type::Unit, at)
            }
            Self::MultiplyAdd => {
                let ty = arguments[2].ty.clone();
                ExprKind::Subgroup(Subgroup::MultiplyAdd, arguments).typed(ty, at)
            }
            Self::AlongRows(operator) => {
                let ty = arguments[0].ty.clone();
                ExprKind::Subgroup(Subgroup::AlongRows(operator), arguments).typed(ty, at)
            }
        }
    }
}

/// The row and the column of one of the work-item's elements.
fn position(lane: u8, at: Location) -> [Expr; 2] {
    let (own, word) = (ExprKind::LaneId.typed(WORD, at), |value: u8| Expr::number(value.into(), WORD, at));
    let row = own.clone().binary(Binary::ShiftRight, word(2));
    let column = own.binary(Binary::And, word(3)).binary(Binary::Multiply, word(2));
    [row.binary(Binary::Add, word(lane / 2 % 2 * 8)), column.binary(Binary::Add, word(lane / 4 * 8 + lane % 2))]
}

fn element(layout: &[Expr], lane: u8, at: Location) -> Place {
    let steps = position(lane, at).into_iter().zip(&layout[2..]);
    let steps = steps.map(|(count, by)| count.convert(by.ty.clone()).binary(Binary::Multiply, by.clone()));
    let subscript = steps.fold(layout[1].clone(), |sum, step| sum.binary(Binary::Add, step));
    let ty = layout[0].ty.element().expect("it is a slice");
    PlaceKind::Deref(layout[0].clone(), vec![subscript]).typed(ty, at)
}
