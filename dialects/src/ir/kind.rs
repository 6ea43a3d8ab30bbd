//! The ops that passes tell apart.

use rustc_hash::FxHashMap;
use std::sync::LazyLock;

macro_rules! kinds {
    ($($dialect:literal { $($case:ident $name:literal,)* })*) => {
        /// An op's name as an enum.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum OpKind {
            $($(#[doc = concat!("`", $dialect, ".", $name, "`")] $case,)*)*
            /// Any other op.
            Other,
        }

        const NAMES: &[(&str, OpKind)] = &[$($((concat!($dialect, ".", $name), OpKind::$case),)*)*];
    };
}

kinds! {
    "builtin" {
        Module "module",
    }
    "func" {
        Func "func", Call "call", Return "return",
    }
    "scf" {
        If "if", For "for", While "while", Yield "yield", Condition "condition", IndexSwitch "index_switch",
        ExecuteRegion "execute_region",
    }
    "cf" {
        Br "br", CondBr "cond_br", Switch "switch", Assert "assert",
    }
    "ub" {
        Poison "poison", Unreachable "unreachable",
    }
    "arith" {
        Constant "constant", AddI "addi", SubI "subi", MulI "muli", AndI "andi", OrI "ori", XOrI "xori",
        ShLI "shli", ShRSI "shrsi", ShRUI "shrui", MinSI "minsi", MinUI "minui", MaxSI "maxsi", MaxUI "maxui",
        DivSI "divsi", DivUI "divui", RemSI "remsi", RemUI "remui", CeilDivSI "ceildivsi", CeilDivUI "ceildivui",
        FloorDivSI "floordivsi", AddUIExtended "addui_extended", MulSIExtended "mulsi_extended",
        MulUIExtended "mului_extended", AddF "addf", SubF "subf", MulF "mulf", DivF "divf", RemF "remf",
        NegF "negf", MinNumF "minnumf", MaxNumF "maxnumf", MinimumF "minimumf", MaximumF "maximumf", CmpI "cmpi",
        CmpF "cmpf", Select "select", ExtSI "extsi", ExtUI "extui", TruncI "trunci", ExtF "extf", TruncF "truncf",
        SIToFP "sitofp", UIToFP "uitofp", FPToSI "fptosi", FPToUI "fptoui", IndexCast "index_cast",
        IndexCastUI "index_castui", Bitcast "bitcast",
    }
    "math" {
        Sqrt "sqrt", Fma "fma", AbsF "absf", AbsI "absi", CopySign "copysign", Floor "floor", Ceil "ceil",
        Trunc "trunc", RoundEven "roundeven", Round "round", IsNan "isnan", IsInf "isinf", IsFinite "isfinite",
        CtPop "ctpop", CtLz "ctlz", CtTz "cttz", Exp "exp", Exp2 "exp2", Log "log", Log2 "log2", Log10 "log10",
        Sin "sin", Cos "cos", SinCos "sincos", Tan "tan", Asin "asin", Acos "acos", Atan "atan", Atan2 "atan2",
        Sinh "sinh", Cosh "cosh", Tanh "tanh", Erf "erf", Rsqrt "rsqrt", PowF "powf",
    }
    "vector" {
        Broadcast "broadcast", Step "step", VectorExtract "extract", VectorInsert "insert",
        FromElements "from_elements", ToElements "to_elements", Shuffle "shuffle", Reduction "reduction",
        VectorBitcast "bitcast", VectorFma "fma", ExtractStridedSlice "extract_strided_slice",
        InsertStridedSlice "insert_strided_slice",
    }
    "hat" {
        GlobalId "global_id", GlobalSize "global_size", LocalId "local_id", LocalSize "local_size",
        GroupId "group_id", NumGroups "num_groups", Barrier "barrier", Trap "trap", Variable "variable",
        Load "load", Store "store", Atomic "atomic", Element "element", Field "field", View "view", View2d "view2d",
        Length "length", Null "null", Same "same", Cast "cast", Zero "zero", Extract "extract", Insert "insert",
        Div "div", Rem "rem", Convert "convert", Narrow "narrow", Min "min", Max "max", Math "math", Alloc "alloc",
        Base "base", Advance "advance", Argument "argument", Read "read", Write "write", Gather "gather",
        Scatter "scatter", Update "update", Subscript "subscript", Deref "deref", InRange "in_range", Check "check",
        Fault "fault", LeaveIfFaulted "leave_if_faulted", Prefetch "prefetch",
    }
}

impl OpKind {
    pub(crate) fn of(name: &[u8]) -> Self {
        static KINDS: LazyLock<FxHashMap<&[u8], OpKind>> =
            LazyLock::new(|| NAMES.iter().map(|&(name, kind)| (name.as_bytes(), kind)).collect());
        KINDS.get(name).copied().unwrap_or(Self::Other)
    }

    /// The op's full name. [`OpKind::Other`] has an empty one.
    pub fn name(self) -> &'static str {
        NAMES.get(self as usize).map_or("", |entry| entry.0)
    }

    /// Whether the op works on each lane of vectors by itself, with operands and results of one length.
    pub fn is_elementwise(self) -> bool {
        use OpKind::*;
        let upstream = self.name().starts_with("arith.") || self.name().starts_with("math.");
        (upstream && self != Constant) || matches!(self, Div | Rem | Convert | Narrow | Min | Max | Math | InRange)
    }

    /// Whether the op gives an id or a size of the launch.
    pub fn is_geometry(self) -> bool {
        use OpKind::*;
        matches!(self, GlobalId | GlobalSize | LocalId | LocalSize | GroupId | NumGroups)
    }
}
