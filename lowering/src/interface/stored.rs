//! The parts of the interface as plain attributes: a struct is a dictionary, and a case of an enum is a string.

use super::Interface;
use hat_dialect::{Attribute, Ir};
use hat_runtime::abi::{Accumulator, Combination};
use hat_runtime::{
    Access, Axes, Contract, DataType, Extras, FaultKind, FaultSite, Field, Grouping, Param, ParamKind, Scalar,
    Specializations, Subgroups, Variant,
};
use std::borrow::Cow;

/// A value, or the names that lead to the damage and then what that is.
type Loaded<T> = Result<T, String>;

pub trait Stored: Sized {
    fn store<'c>(&self, ir: Ir<'c>) -> Attribute<'c>;

    fn load(attribute: Attribute) -> Loaded<Self>;

    /// The value for which a dictionary has no entry.
    fn absent() -> Option<Self> {
        None
    }
}

fn expected(what: &str, found: Attribute) -> String {
    format!("expected {what}, found `{found}`")
}

/// A dictionary without the entries that have no value.
fn dictionary<'c>(ir: Ir<'c>, entries: &[(&str, Attribute<'c>)]) -> Attribute<'c> {
    ir.dictionary_attr(&entries.iter().copied().filter(|(_, value)| !value.is_unit()).collect::<Vec<_>>())
}

/// The entries of a dictionary that have not been read yet.
struct Entries<'c>(Vec<(Cow<'c, str>, Attribute<'c>)>);

impl<'c> Entries<'c> {
    /// Reads a dictionary, all of which `read` must take.
    fn read<T>(attribute: Attribute<'c>, read: impl FnOnce(&mut Self) -> Loaded<T>) -> Loaded<T> {
        let mut entries = Self(attribute.as_dictionary().ok_or_else(|| expected("a dictionary", attribute))?);
        let value = read(&mut entries)?;
        entries.0.first().map_or(Ok(value), |(name, _)| Err(format!("`{name}` is unknown")))
    }

    fn has(&self, name: &str) -> bool {
        self.0.iter().any(|entry| entry.0 == name)
    }

    fn take<T: Stored>(&mut self, name: &str) -> Loaded<T> {
        match self.0.iter().position(|entry| entry.0 == name) {
            Some(position) => T::load(self.0.remove(position).1).map_err(|why| format!("in `{name}`, {why}")),
            None => T::absent().ok_or_else(|| format!("`{name}` is missing")),
        }
    }
}

macro_rules! structs {
    ($($name:ident { $($field:ident)* })*) => {$(
        impl Stored for $name {
            fn store<'c>(&self, ir: Ir<'c>) -> Attribute<'c> {
                dictionary(ir, &[$((stringify!($field), self.$field.store(ir))),*])
            }

            fn load(attribute: Attribute) -> Loaded<Self> {
                Entries::read(attribute, |entries| Ok(Self { $($field: entries.take(stringify!($field))?),* }))
            }
        }
    )*};
}

structs! {
    Interface { arch contract symbol fault_sites scratch_bytes threadgroup_bytes accumulators block autovec extension }
    Contract {
        name params once results local_size grouping group_shape width groups_per_block max_global variant whole_groups
        subgroups axes small_launch specializations extras
    }
    Param { name kind access max_length }
    Field { name offset ty }
    FaultSite { kind file line column }
    Accumulator { param combination }
}

macro_rules! enums {
    ($($name:ident { $($case:ident)* })*) => {$(
        impl Stored for $name {
            fn store<'c>(&self, ir: Ir<'c>) -> Attribute<'c> {
                ir.str_attr(&format!("{self:?}"))
            }

            fn load(attribute: Attribute) -> Loaded<Self> {
                match attribute.as_str().as_deref() {
                    $(Some(stringify!($case)) => Ok(Self::$case),)*
                    _ => Err(expected(&format!("one of {:?}", [$(stringify!($case)),*]), attribute)),
                }
            }
        }
    )*};
}

enums! {
    Grouping { Observed Free Padded }
    Subgroups { None InGroup InRow }
    Variant { Fast General }
    Access { None Read Write ReadWrite }
    Scalar { Bool I8 U8 I16 U16 I32 U32 I64 U64 F16 BF16 F32 F64 }
    FaultKind { Index Null Divisor Trap }
    Combination { Add And Or Xor SignedMin SignedMax UnsignedMin UnsignedMax FloatAdd }
}

macro_rules! counts {
    ($($name:ident)*) => {$(
        impl Stored for $name {
            fn store<'c>(&self, ir: Ir<'c>) -> Attribute<'c> {
                ir.i64_attr((*self).try_into().unwrap_or(i64::MAX))
            }

            fn load(attribute: Attribute) -> Loaded<Self> {
                attribute.as_int().and_then(|count| count.try_into().ok()).ok_or_else(|| expected("a count", attribute))
            }
        }
    )*};
}

counts! { u32 u64 usize }

impl Stored for bool {
    fn store<'c>(&self, ir: Ir<'c>) -> Attribute<'c> {
        ir.int_attr(ir.bool(), (*self).into())
    }

    fn load(attribute: Attribute) -> Loaded<Self> {
        attribute.to_string().parse().map_err(|_| expected("true or false", attribute))
    }
}

impl Stored for String {
    fn store<'c>(&self, ir: Ir<'c>) -> Attribute<'c> {
        ir.str_attr(self)
    }

    fn load(attribute: Attribute) -> Loaded<Self> {
        attribute.as_str().map(Cow::into_owned).ok_or_else(|| expected("a string", attribute))
    }
}

macro_rules! texts {
    ($($name:ident)*) => {$(
        impl Stored for $name {
            fn store<'c>(&self, ir: Ir<'c>) -> Attribute<'c> {
                self.to_string().store(ir)
            }

            fn load(attribute: Attribute) -> Loaded<Self> {
                String::load(attribute)?.parse().map_err(|what: String| expected(&what, attribute))
            }
        }
    )*};
}

texts! { Axes Specializations }

impl Stored for Extras {
    fn store<'c>(&self, ir: Ir<'c>) -> Attribute<'c> {
        (*self != Self::default()).then(|| self.to_string()).store(ir)
    }

    fn load(attribute: Attribute) -> Loaded<Self> {
        String::load(attribute)?.parse().map_err(|what: String| expected(&what, attribute))
    }

    fn absent() -> Option<Self> {
        Some(Self::default())
    }
}

impl<T: Stored> Stored for Option<T> {
    fn store<'c>(&self, ir: Ir<'c>) -> Attribute<'c> {
        self.as_ref().map_or(ir.unit_attr(), |value| value.store(ir))
    }

    fn load(attribute: Attribute) -> Loaded<Self> {
        T::load(attribute).map(Some)
    }

    fn absent() -> Option<Self> {
        Some(None)
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn store<'c>(&self, ir: Ir<'c>) -> Attribute<'c> {
        ir.list_attr(&self.iter().map(|item| item.store(ir)).collect::<Vec<_>>())
    }

    fn load(attribute: Attribute) -> Loaded<Self> {
        attribute.as_list().ok_or_else(|| expected("a list", attribute))?.into_iter().map(T::load).collect()
    }
}

impl<T: Stored, const N: usize> Stored for [T; N] {
    fn store<'c>(&self, ir: Ir<'c>) -> Attribute<'c> {
        ir.list_attr(&self.each_ref().map(|item| item.store(ir)))
    }

    fn load(attribute: Attribute) -> Loaded<Self> {
        Vec::load(attribute)?.try_into().map_err(|_| expected(&format!("a list of {N}"), attribute))
    }
}

impl Stored for DataType {
    fn store<'c>(&self, ir: Ir<'c>) -> Attribute<'c> {
        match self {
            Self::Scalar(scalar) => scalar.store(ir),
            Self::Array(element, count) => dictionary(ir, &[("of", element.store(ir)), ("count", count.store(ir))]),
            Self::Struct(name, fields) => dictionary(ir, &[("name", name.store(ir)), ("fields", fields.store(ir))]),
        }
    }

    fn load(attribute: Attribute) -> Loaded<Self> {
        if attribute.as_str().is_some() {
            return Scalar::load(attribute).map(Self::Scalar);
        }
        Entries::read(attribute, |entries| match entries.has("of") {
            true => Ok(Self::Array(Box::new(entries.take("of")?), entries.take("count")?)),
            false => Ok(Self::Struct(entries.take("name")?, entries.take("fields")?)),
        })
    }
}

impl Stored for ParamKind {
    fn store<'c>(&self, ir: Ir<'c>) -> Attribute<'c> {
        let (name, ty, header) = match self {
            Self::Value(ty) => ("value", ty, None),
            Self::Pointer(ty) => ("pointer", ty, None),
            Self::Array(ty) => ("array", ty, None),
            Self::Buffer { header, element } => ("array", element, Some(header.clone())),
        };
        dictionary(ir, &[(name, ty.store(ir)), ("header", header.store(ir))])
    }

    fn load(attribute: Attribute) -> Loaded<Self> {
        Entries::read(attribute, |entries| {
            if entries.has("value") {
                entries.take("value").map(Self::Value)
            } else if entries.has("pointer") {
                entries.take("pointer").map(Self::Pointer)
            } else if entries.has("header") {
                Ok(Self::Buffer { header: entries.take("header")?, element: entries.take("array")? })
            } else {
                entries.take("array").map(Self::Array)
            }
        })
    }
}
