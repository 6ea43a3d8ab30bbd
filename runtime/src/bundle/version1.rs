//! The index of version 1: a JSON array of [`Entry`].
//!
//! The names and the order of these fields and variants are the format, and never change. A field that the runtime
//! gains later gets its value for old files in the conversions here.

use super::file::Listed;
use crate as runtime;
use serde::{Deserialize, Serialize};

pub(super) const VERSION: u32 = 1;

pub(super) fn read(index: &[u8]) -> serde_json::Result<Vec<Listed>> {
    let entries: Vec<Entry> = serde_json::from_slice(index)?;
    let listed = |entry: Entry| Listed { program: entry.program.into(), code_size: entry.code_size, tuned_for: None };
    Ok(entries.into_iter().map(listed).collect())
}

pub(super) fn write(programs: &[runtime::Program]) -> Vec<u8> {
    let entry = |program: &runtime::Program| Entry { program: program.clone().into(), code_size: program.code.len() };
    serde_json::to_vec(&programs.iter().map(entry).collect::<Vec<_>>()).expect("the index is plain data")
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    program: Program,
    code_size: usize,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Program {
    contract: Contract,
    platform: Platform,
    arch: String,
    features: Vec<String>,
    symbol: String,
    /// Always empty, since the code follows the index. Readers require it.
    code: Vec<u8>,
    fault_sites: Vec<FaultSite>,
    scratch_bytes: u64,
    threadgroup_bytes: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    accumulators: Vec<Accumulator>,
    #[serde(default = "usual_alignment", skip_serializing_if = "is_usual_alignment")]
    alignment: u64,
}

fn usual_alignment() -> u64 {
    64
}

fn is_usual_alignment(alignment: &u64) -> bool {
    *alignment == usual_alignment()
}

#[derive(Serialize, Deserialize)]
struct Contract {
    name: String,
    params: Vec<Param>,
    once: bool,
    results: usize,
    local_size: Option<[u32; 3]>,
    grouping: Grouping,
    group_shape: Option<[u32; 3]>,
    width: [u32; 2],
    groups_per_block: u32,
    max_global: [u64; 3],
    variant: Variant,
}

#[derive(Serialize, Deserialize)]
enum Variant {
    Fast,
    General,
}

#[derive(Serialize, Deserialize)]
struct Param {
    name: String,
    kind: ParamKind,
    access: Access,
    max_length: u64,
}

#[derive(Serialize, Deserialize)]
enum ParamKind {
    Value(DataType),
    Pointer(DataType),
    Array(DataType),
    Buffer { header: DataType, element: DataType },
}

#[derive(Serialize, Deserialize)]
enum DataType {
    Scalar(Scalar),
    Array(Box<DataType>, u64),
    Struct(String, Vec<Field>),
}

#[derive(Serialize, Deserialize)]
struct Field {
    name: String,
    offset: u64,
    ty: DataType,
}

#[derive(Serialize, Deserialize)]
struct FaultSite {
    kind: FaultKind,
    file: String,
    line: u32,
    column: u32,
}

#[derive(Serialize, Deserialize)]
struct Accumulator {
    param: usize,
    combination: Combination,
}

/// Converts both ways between a type of the index and the runtime's, with one expression. In it `Source` is the type
/// that is converted. Once the two types differ, the expression no longer compiles and each way needs its own.
macro_rules! both_ways {
    ($own:ty, $runtime:ty, |$value:ident| $conversion:expr) => {
        both_ways!($own => $runtime, |$value| $conversion);
        both_ways!($runtime => $own, |$value| $conversion);
    };
    ($from:ty => $to:ty, |$value:ident| $conversion:expr) => {
        impl From<$from> for $to {
            fn from($value: $from) -> Self {
                #[allow(dead_code)]
                type Source = $from;
                $conversion
            }
        }
    };
}

/// Declares enums without fields.
macro_rules! words {
    ($($name:ident = $runtime:ty { $($variant:ident)* })*) => {$(
        #[derive(Serialize, Deserialize)]
        enum $name { $($variant),* }

        both_ways!($name, $runtime, |word| match word { $(Source::$variant => Self::$variant),* });
    )*};
}

words! {
    Platform = runtime::Platform { Cpu Cuda Hip }
    Grouping = runtime::Grouping { Observed Free Padded }
    Access = runtime::Access { None Read Write ReadWrite }
    Scalar = runtime::Scalar { Bool I8 U8 I16 U16 I32 U32 I64 U64 F16 BF16 F32 F64 }
    FaultKind = runtime::FaultKind { Index Null Divisor Trap }
    // `FloatAdd` is from version 3.
    Combination = runtime::abi::Combination { Add And Or Xor SignedMin SignedMax UnsignedMin UnsignedMax FloatAdd }
}

fn each<T: Into<U>, U>(items: Vec<T>) -> Vec<U> {
    items.into_iter().map(T::into).collect()
}

both_ways!(Program, runtime::Program, |program| Self {
    contract: program.contract.into(),
    platform: program.platform.into(),
    arch: program.arch,
    features: program.features,
    symbol: program.symbol,
    code: Vec::new(),
    fault_sites: each(program.fault_sites),
    scratch_bytes: program.scratch_bytes,
    threadgroup_bytes: program.threadgroup_bytes,
    accumulators: each(program.accumulators),
    alignment: program.alignment,
});

both_ways!(Contract => runtime::Contract, |contract| Self {
    name: contract.name,
    params: each(contract.params),
    once: contract.once,
    results: contract.results,
    local_size: contract.local_size,
    grouping: contract.grouping.into(),
    group_shape: contract.group_shape,
    width: contract.width,
    groups_per_block: contract.groups_per_block,
    max_global: contract.max_global,
    variant: match contract.variant {
        Variant::Fast => runtime::Variant::Fast,
        Variant::General => runtime::Variant::General,
    },
    whole_groups: false,
    subgroups: runtime::Subgroups::None,
    axes: None,
    small_launch: None,
    specializations: None,
    extras: Default::default(),
});

both_ways!(runtime::Contract => Contract, |contract| Self {
    name: contract.name,
    params: each(contract.params),
    once: contract.once,
    results: contract.results,
    local_size: contract.local_size,
    grouping: contract.grouping.into(),
    group_shape: contract.group_shape,
    width: contract.width,
    groups_per_block: contract.groups_per_block,
    max_global: contract.max_global,
    variant: if contract.variant == runtime::Variant::General { Variant::General } else { Variant::Fast },
});

both_ways!(Param, runtime::Param, |param| Self {
    name: param.name,
    kind: param.kind.into(),
    access: param.access.into(),
    max_length: param.max_length,
});

both_ways!(ParamKind, runtime::ParamKind, |kind| match kind {
    Source::Value(ty) => Self::Value(ty.into()),
    Source::Pointer(ty) => Self::Pointer(ty.into()),
    Source::Array(ty) => Self::Array(ty.into()),
    Source::Buffer { header, element } => Self::Buffer { header: header.into(), element: element.into() },
});

both_ways!(DataType, runtime::DataType, |ty| match ty {
    Source::Scalar(scalar) => Self::Scalar(scalar.into()),
    Source::Array(element, count) => Self::Array(Box::new((*element).into()), count),
    Source::Struct(name, fields) => Self::Struct(name, each(fields)),
});

both_ways!(Field, runtime::Field, |field| Self { name: field.name, offset: field.offset, ty: field.ty.into() });

both_ways!(FaultSite, runtime::FaultSite, |site| Self {
    kind: site.kind.into(),
    file: site.file,
    line: site.line,
    column: site.column,
});

both_ways!(Accumulator, runtime::abi::Accumulator, |accumulator| Self {
    param: accumulator.param,
    combination: accumulator.combination.into(),
});
