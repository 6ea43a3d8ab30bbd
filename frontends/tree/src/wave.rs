//! The functions of subgroups, which every front end has under HLSL's names.

use crate::*;

/// A built-in function of subgroups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Wave {
    LaneIndex,
    LaneCount,
    ReadLaneAt,
    ReadLaneFirst,
    /// By `Add`, `Multiply`, `Min`, `Max`, `And`, `Or` or `Xor`.
    Combine(Binary),
    PrefixSum,
    AllTrue,
    AnyTrue,
    Ballot,
}

const WORD: Type = Type::Scalar(Scalar::U32);

impl Wave {
    /// The function with a name such as `WaveActiveSum`.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.strip_prefix("Wave")? {
            "GetLaneIndex" => Self::LaneIndex,
            "GetLaneCount" => Self::LaneCount,
            "ReadLaneAt" => Self::ReadLaneAt,
            "ReadLaneFirst" => Self::ReadLaneFirst,
            "ActiveSum" => Self::Combine(Binary::Add),
            "ActiveProduct" => Self::Combine(Binary::Multiply),
            "ActiveMin" => Self::Combine(Binary::Min),
            "ActiveMax" => Self::Combine(Binary::Max),
            "ActiveBitAnd" => Self::Combine(Binary::And),
            "ActiveBitOr" => Self::Combine(Binary::Or),
            "ActiveBitXor" => Self::Combine(Binary::Xor),
            "PrefixSum" => Self::PrefixSum,
            "ActiveAllTrue" => Self::AllTrue,
            "ActiveAnyTrue" => Self::AnyTrue,
            "ActiveBallot" => Self::Ballot,
            _ => return None,
        })
    }

    /// The number of arguments.
    pub fn arity(self) -> usize {
        match self {
            Self::LaneIndex | Self::LaneCount => 0,
            Self::ReadLaneAt => 2,
            _ => 1,
        }
    }

    /// A call with well-typed arguments. The lane that it gives is a `U32`, and the lane that it takes any integer.
    pub fn call(self, mut arguments: Vec<Expr>, at: Location) -> Expr {
        let word = |value: u32| Expr::number(value.into(), WORD, at);
        let ballot = |arguments| ExprKind::Subgroup(Subgroup::Ballot, arguments).typed(WORD, at);
        let keeping_type = |operation, arguments: Vec<Expr>| {
            let ty = arguments[0].ty.clone();
            ExprKind::Subgroup(operation, arguments).typed(ty, at)
        };
        match self {
            Self::LaneIndex => ExprKind::LaneId.typed(WORD, at),
            Self::LaneCount => word(SUBGROUP),
            Self::ReadLaneAt | Self::ReadLaneFirst => {
                let (value, lane) = (arguments.remove(0), arguments.pop().map_or(word(0), |lane| lane.convert(WORD)));
                let ty = value.ty.clone();
                let number = if value.scalar() == Scalar::Bool { ty.with_scalar(Scalar::U32) } else { ty.clone() };
                keeping_type(Subgroup::Read, vec![value.convert(number), lane]).convert(ty)
            }
            Self::Combine(operator) => keeping_type(Subgroup::Combine(operator), arguments),
            Self::PrefixSum => keeping_type(Subgroup::PrefixSum, arguments),
            Self::AllTrue => ballot(arguments).compare(Comparison::Equal, word(u32::MAX)),
            Self::AnyTrue => ballot(arguments).compare(Comparison::NotEqual, word(0)),
            Self::Ballot => ballot(arguments),
        }
    }
}
