//! The keywords that ops carry as integer attributes.

use hat_runtime::FaultKind;
use std::fmt;

/// An enum that the IR stores by position.
pub trait Keyword: Copy + PartialEq + 'static {
    /// Every case, in the order of the dialect's definition.
    const ALL: &'static [Self];
    /// The attribute in which ops keep it.
    const ATTRIBUTE: &'static str;
    /// The width of that attribute.
    const BITS: u32 = 32;

    /// The position in [`Self::ALL`].
    fn position(self) -> usize {
        Self::ALL.iter().position(|&case| case == self).expect("ALL lists every case")
    }
}

macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident in $attribute:literal: $bits:literal { $($case:ident = $text:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name { $(#[doc = concat!("`", $text, "`")] $case),* }

        impl Keyword for $name {
            const ALL: &'static [Self] = &[$(Self::$case),*];
            const ATTRIBUTE: &'static str = $attribute;
            const BITS: u32 = $bits;
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(match self { $(Self::$case => $text),* })
            }
        }
    };
}

keywords! {
    /// An address space.
    Space in "space": 32 { Thread = "thread", Threadgroup = "threadgroup", Device = "device", Constant = "constant" }
}

keywords! {
    /// An axis of the launch. `axis as usize` indexes a size.
    Axis in "axis": 32 { X = "x", Y = "y", Z = "z" }
}

keywords! {
    /// How to read an integer.
    Sign in "sign": 32 { Signed = "signed", Unsigned = "unsigned" }
}

keywords! {
    /// An atomic operation.
    AtomicKind in "kind": 32 {
        Add = "add", And = "and", Or = "or", Xor = "xor", SMin = "smin", SMax = "smax", UMin = "umin", UMax = "umax",
        Exchange = "exchange", CompareExchange = "compare_exchange",
    }
}

keywords! {
    /// What a `hat.subgroup` does.
    #[non_exhaustive]
    SubgroupKind in "kind": 32 {
        Read = "read", ReadXor = "read_xor", Ballot = "ballot", PrefixSum = "prefix_sum", Add = "add", Mul = "mul",
        Min = "min", Max = "max", SMin = "smin", SMax = "smax", UMin = "umin", UMax = "umax", And = "and", Or = "or",
        Xor = "xor",
    }
}

keywords! {
    /// A function of the math library.
    MathFunction in "function": 32 {
        Exp = "exp", Exp2 = "exp2", Log = "log", Log2 = "log2", Log10 = "log10", Sin = "sin", Cos = "cos", Tan = "tan",
        Asin = "asin", Acos = "acos", Atan = "atan", Sinh = "sinh", Cosh = "cosh", Tanh = "tanh", Erf = "erf",
        Rsqrt = "rsqrt", Pow = "pow", Atan2 = "atan2", Fmod = "fmod",
    }
}

keywords! {
    /// The test of an `arith.cmpi`.
    IntPredicate in "predicate": 64 {
        Eq = "eq", Ne = "ne", Slt = "slt", Sle = "sle", Sgt = "sgt", Sge = "sge", Ult = "ult", Ule = "ule",
        Ugt = "ugt", Uge = "uge",
    }
}

keywords! {
    /// The test of an `arith.cmpf`.
    FloatPredicate in "predicate": 64 {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one", Ord = "ord",
        Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une", Uno = "uno", True = "true",
    }
}

impl Keyword for FaultKind {
    const ALL: &'static [Self] = &[Self::Index, Self::Null, Self::Divisor, Self::Trap];
    const ATTRIBUTE: &'static str = "cause";
}

impl MathFunction {
    /// The number of operands.
    pub fn arity(self) -> usize {
        if matches!(self, Self::Pow | Self::Atan2 | Self::Fmod) { 2 } else { 1 }
    }
}

impl IntPredicate {
    /// The test that holds exactly where this one does not.
    pub fn negated(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult][self as usize]
    }

    /// The same test with the operands exchanged.
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][self as usize]
    }

    /// How an ordering test reads its operands; `None` for the tests of equality.
    pub fn sign(self) -> Option<Sign> {
        match self {
            Self::Eq | Self::Ne => None,
            Self::Slt | Self::Sle | Self::Sgt | Self::Sge => Some(Sign::Signed),
            _ => Some(Sign::Unsigned),
        }
    }

    /// `<` with the given sign.
    pub fn less(sign: Sign) -> Self {
        if sign == Sign::Signed { Self::Slt } else { Self::Ult }
    }
}
