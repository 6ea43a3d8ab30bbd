//! The ops that passes tell apart, and what passes need to know of each.
//!
//! Effects come from each op's definition: see [`Op::is_pure`](crate::Op::is_pure).

use crate::{CustomOp, Stage};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// The properties of a kind of op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpInfo {
    /// When its results differ between work-items.
    pub variation: Variation,
    /// How it runs for several work-items at once.
    pub wide_form: WideForm,
    /// What it takes to run.
    pub cost: Cost,
    /// The last stage that may have it.
    pub last_stage: Stage,
}

/// When the results of an op differ between work-items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Variation {
    /// Only if an operand does, or if it reaches thread memory.
    WithOperands,
    /// It is the same in a group, but describes the launch.
    PerGroup,
    /// By 1 along its axis.
    Id,
    /// Whatever its operands are.
    Always,
}

/// How an op runs for several work-items at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WideForm {
    /// The same op on vectors, lane by lane.
    Lanewise,
    /// `hat-widen` knows how.
    Special,
    /// It keeps a kernel from being widened.
    None,
}

/// What an op takes to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Cost {
    /// Less than a branch.
    Cheap,
    /// More than a branch.
    Costly,
    /// Dozens of ops.
    Library,
}

impl OpInfo {
    pub(crate) fn of_custom(custom: &dyn CustomOp) -> Self {
        if custom.is_lanewise() { LANEWISE } else { NARROW }.costing(custom.cost())
    }

    const fn until(self, last_stage: Stage) -> Self {
        Self { last_stage, ..self }
    }

    const fn costing(self, cost: Cost) -> Self {
        Self { cost, ..self }
    }

    const fn varying(self, variation: Variation) -> Self {
        Self { variation, ..self }
    }
}

/// The worst case, which holds for any op that is not in the table.
const UNKNOWN: OpInfo =
    OpInfo { variation: Variation::Always, wide_form: WideForm::None, cost: Cost::Costly, last_stage: Stage::Llvm };
/// An op on scalars or on whole vectors that `hat-widen` does not take.
const NARROW: OpInfo = UNKNOWN.varying(Variation::WithOperands).costing(Cost::Cheap);
const LANEWISE: OpInfo = OpInfo { wide_form: WideForm::Lanewise, ..NARROW };
const SPECIAL: OpInfo = OpInfo { wide_form: WideForm::Special, ..NARROW };
/// An op that `hat-lower-views` removes.
const TYPED: OpInfo = NARROW.until(Stage::Inlined);

macro_rules! kinds {
    ($($dialect:literal, $info:expr => { $($case:ident $name:literal,)* })*) => {
        /// An op's name as an enum.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum OpKind {
            $($(#[doc = concat!("`", $dialect, ".", $name, "`")] $case,)*)*
            /// Any other op.
            Other,
            /// A [`CustomOp`]. [`Op::info`](crate::Op::info) has its properties.
            Custom,
        }

        const TABLE: &[(&str, OpKind, OpInfo)] = &[$($((concat!($dialect, ".", $name), OpKind::$case, $info),)*)*];
    };
}

kinds! {
    "builtin", UNKNOWN => { Module "module", }
    "func", UNKNOWN => { Func "func", }
    "func", UNKNOWN.until(Stage::Kernel) => { Call "call", }
    "func", SPECIAL => { Return "return", }
    "scf", SPECIAL => { If "if", For "for", While "while", Yield "yield", Condition "condition", }
    "scf", UNKNOWN.until(Stage::Inlined) => { IndexSwitch "index_switch", ExecuteRegion "execute_region", }
    "cf", UNKNOWN => { Br "br", CondBr "cond_br", Switch "switch", Assert "assert", }
    "ub", NARROW => { Poison "poison", Unreachable "unreachable", }
    "arith", SPECIAL => { Constant "constant", }
    "arith", LANEWISE => {
        AddI "addi", SubI "subi", MulI "muli", AndI "andi", OrI "ori", XOrI "xori", ShLI "shli", ShRSI "shrsi",
        ShRUI "shrui", MinSI "minsi", MinUI "minui", MaxSI "maxsi", MaxUI "maxui", AddUIExtended "addui_extended",
        MulSIExtended "mulsi_extended", MulUIExtended "mului_extended", AddF "addf", SubF "subf", MulF "mulf",
        NegF "negf", MinNumF "minnumf", MaxNumF "maxnumf", MinimumF "minimumf", MaximumF "maximumf", CmpI "cmpi",
        CmpF "cmpf", Select "select", ExtSI "extsi", ExtUI "extui", TruncI "trunci", ExtF "extf", TruncF "truncf",
        SIToFP "sitofp", UIToFP "uitofp", FPToSI "fptosi", FPToUI "fptoui", IndexCast "index_cast",
        IndexCastUI "index_castui", Bitcast "bitcast",
    }
    "arith", LANEWISE.costing(Cost::Costly) => {
        DivSI "divsi", DivUI "divui", RemSI "remsi", RemUI "remui", CeilDivSI "ceildivsi", CeilDivUI "ceildivui",
        FloorDivSI "floordivsi", DivF "divf", RemF "remf",
    }
    "math", LANEWISE => {
        Fma "fma", AbsF "absf", AbsI "absi", CopySign "copysign", Floor "floor", Ceil "ceil", Trunc "trunc",
        RoundEven "roundeven", Round "round", IsNan "isnan", IsInf "isinf", IsFinite "isfinite", CtPop "ctpop",
        CtLz "ctlz", CtTz "cttz",
    }
    "math", LANEWISE.costing(Cost::Costly) => { Sqrt "sqrt", }
    "math", LANEWISE.costing(Cost::Library) => {
        Exp "exp", Exp2 "exp2", Log "log", Log2 "log2", Log10 "log10", Sin "sin", Cos "cos", SinCos "sincos",
        Tan "tan", Asin "asin", Acos "acos", Atan "atan", Atan2 "atan2", Sinh "sinh", Cosh "cosh", Tanh "tanh",
        Erf "erf", Rsqrt "rsqrt", PowF "powf",
    }
    "vector", NARROW => {
        Broadcast "broadcast", Step "step", VectorExtract "extract", VectorInsert "insert",
        FromElements "from_elements", ToElements "to_elements", Shuffle "shuffle", Reduction "reduction",
        VectorBitcast "bitcast", VectorFma "fma", ExtractStridedSlice "extract_strided_slice",
        InsertStridedSlice "insert_strided_slice",
    }
    "hat", SPECIAL.varying(Variation::Id) => { GlobalId "global_id", LocalId "local_id", }
    "hat", SPECIAL.varying(Variation::PerGroup) => {
        GlobalSize "global_size", LocalSize "local_size", GroupId "group_id", NumGroups "num_groups",
    }
    "hat", TYPED => {
        Variable "variable", Load "load", Store "store", Element "element", Field "field", View "view",
        View2d "view2d", Slice "slice", Cast "cast", Zero "zero", Extract "extract", Insert "insert",
    }
    "hat", TYPED.varying(Variation::Always) => { Atomic "atomic", }
    "hat", NARROW.until(Stage::Flat) => { Subscript "subscript", Deref "deref", Trap "trap", }
    "hat", LANEWISE => { Convert "convert", Narrow "narrow", Min "min", Max "max", InRange "in_range", Dot "dot", }
    "hat", LANEWISE.costing(Cost::Costly) => { Div "div", Rem "rem", ReduceAngle "reduce_angle", }
    "hat", LANEWISE.costing(Cost::Library) => { Math "math", }
    "hat", SPECIAL => {
        Barrier "barrier", Length "length", Null "null", Same "same", Alloc "alloc", Base "base", Read "read",
        Write "write", Gather "gather", Scatter "scatter", Check "check", Fault "fault",
        LeaveIfFaulted "leave_if_faulted", Prefetch "prefetch", Table "table",
    }
    "hat", SPECIAL.costing(Cost::Costly) => { Argument "argument", }
    "hat", SPECIAL.varying(Variation::Always) => { Update "update", }
    "hat", UNKNOWN.until(Stage::Inlined) => { Print "print", }
    "hat", NARROW => { Advance "advance", }
    "hat", SPECIAL.varying(Variation::Always) => { LaneId "lane_id", SubgroupId "subgroup_id", }
    "hat", SPECIAL.varying(Variation::Always).costing(Cost::Costly) => { Subgroup "subgroup", }
    "hat", UNKNOWN => {
        MultiplyFragments "multiply_fragments", CopyBytes "copy", AwaitCopies "await_copies",
        MultiplyTiles "multiply_tiles", AwaitSums "await_sums",
    }
    "hat", NARROW => { Pick "pick", }
}

impl OpKind {
    pub(crate) fn of(name: &[u8]) -> Self {
        static KINDS: LazyLock<FxHashMap<&[u8], OpKind>> =
            LazyLock::new(|| TABLE.iter().map(|&(name, kind, _)| (name.as_bytes(), kind)).collect());
        KINDS.get(name).copied().unwrap_or_else(|| crate::custom::named(name).map_or(Self::Other, |_| Self::Custom))
    }

    /// The op's full name. [`OpKind::Other`] has an empty one.
    pub fn name(self) -> &'static str {
        TABLE.get(self as usize).map_or("", |entry| entry.0)
    }

    /// Its properties. Those of [`OpKind::Other`] are the worst case.
    pub fn info(self) -> OpInfo {
        TABLE.get(self as usize).map_or(UNKNOWN, |entry| entry.2)
    }

    /// Whether the op works on each lane of vectors by itself, with operands and results of one length.
    pub fn is_elementwise(self) -> bool {
        self.info().wide_form == WideForm::Lanewise
    }

    /// Whether the op gives an id or a size of the launch.
    pub fn is_geometry(self) -> bool {
        matches!(self.info().variation, Variation::Id | Variation::PerGroup)
    }

    /// Whether the op gives the global or the local id.
    pub fn is_id(self) -> bool {
        self.info().variation == Variation::Id
    }

    /// Whether the op makes a kernel one that has subgroups.
    pub fn uses_subgroups(self) -> bool {
        matches!(self, Self::LaneId | Self::SubgroupId | Self::Subgroup | Self::MultiplyFragments)
    }

    /// Whether several work-items must reach the op together, so that no branch between them may be put around it.
    pub fn is_convergent(self) -> bool {
        matches!(self, Self::Barrier | Self::Subgroup | Self::MultiplyFragments | Self::MultiplyTiles | Self::AwaitSums)
    }

    /// Whether the op is an `scf.for` or an `scf.while`.
    pub fn is_loop(self) -> bool {
        matches!(self, Self::For | Self::While)
    }
}
