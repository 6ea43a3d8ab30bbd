//! NumPy's element types, and how they map to ours.

use super::literal::{Literal, quote, tuple};
use crate::cli::values::{count, peel};
use hat_runtime::{DataType, Scalar};
use std::fmt;

pub(super) enum Dtype {
    /// Such as `<f4`.
    Plain { kind: char, size: u64, big_endian: bool, text: String },
    /// The named members, and the size with padding.
    Record(Vec<Member>, u64),
}

pub(super) struct Member {
    name: String,
    offset: u64,
    dtype: Dtype,
    shape: Vec<u64>,
}

/// One scalar's way from an item of the file to an element of the buffer.
pub(super) struct Move {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) size: usize,
    pub(super) swap: bool,
}

impl Dtype {
    pub(super) fn parse(descr: &Literal) -> Option<Self> {
        if let Literal::Text(text) = descr {
            let mut rest = text.trim_start_matches(['<', '>', '|', '=']).chars();
            let kind = rest.next()?;
            // Types without a plain size, such as objects and dates, match nothing.
            let size = rest.as_str().parse().unwrap_or(0);
            return Some(Self::Plain { kind, size, big_endian: text.starts_with('>'), text: text.clone() });
        }
        let (mut members, mut offset) = (Vec::new(), 0u64);
        for entry in descr.items()? {
            let [name, descr, shape @ ..] = entry.items()? else { return None };
            // A field with a title is named by a pair.
            let Literal::Text(name) = name.items().and_then(<[_]>::last).unwrap_or(name) else { return None };
            let (dtype, shape) = (Self::parse(descr)?, shape.first().map_or(Some(Vec::new()), Literal::shape)?);
            let end = offset.checked_add(dtype.size().checked_mul(count(&shape)?)?)?;
            if !(name.is_empty() && matches!(dtype, Self::Plain { kind: 'V', .. })) {
                members.push(Member { name: name.clone(), offset, dtype, shape });
            }
            offset = end;
        }
        Some(Self::Record(members, offset))
    }

    pub(super) fn size(&self) -> u64 {
        match self {
            Self::Plain { size, .. } | Self::Record(_, size) => *size,
        }
    }

    /// How to turn an item into a `ty`, which is not an array. `None` if the types differ.
    pub(super) fn moves_to(&self, ty: &DataType) -> Option<Vec<Move>> {
        let mut moves = Vec::new();
        self.plan(ty, (0, 0), &mut moves).map(|()| moves)
    }

    fn plan(&self, ty: &DataType, (from, to): (u64, u64), moves: &mut Vec<Move>) -> Option<()> {
        match (self, ty) {
            (&Self::Plain { kind, size, big_endian, .. }, &DataType::Scalar(scalar)) => {
                let fits = size == scalar.size() && (kind == kind_of(scalar) || (kind, scalar) == ('V', Scalar::BF16));
                fits.then(|| moves.push(Move { from: from as _, to: to as _, size: size as _, swap: big_endian }))
            }
            (Self::Record(members, _), DataType::Struct(_, fields)) if members.len() == fields.len() => {
                let named = |name: &str| members.iter().find(|member| member.name == name);
                // Fields go by name, or by position if the two have no name in common.
                let by_name = fields.iter().any(|field| named(&field.name).is_some());
                for (field, positional) in fields.iter().zip(members) {
                    let member = if by_name { named(&field.name)? } else { positional };
                    let (inner, dimensions) = peel(&field.ty);
                    let repeats = count(&dimensions).filter(|&repeats| Some(repeats) == count(&member.shape))?;
                    for i in 0..repeats {
                        let from = from + member.offset + i * member.dtype.size();
                        member.dtype.plan(inner, (from, to + field.offset + i * inner.size()), moves)?;
                    }
                }
                Some(())
            }
            _ => None,
        }
    }
}

fn kind_of(scalar: Scalar) -> char {
    match scalar {
        Scalar::Bool => 'b',
        Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => 'i',
        Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64 | Scalar::BF16 => 'u',
        Scalar::F16 | Scalar::F32 | Scalar::F64 => 'f',
    }
}

/// The `descr` of a file whose items have the layout of the innermost type of `ty`.
pub(super) fn describe(ty: &DataType) -> String {
    let fields = match ty {
        DataType::Scalar(scalar) => {
            return format!("'{}{}{}'", if scalar.size() == 1 { '|' } else { '<' }, kind_of(*scalar), scalar.size());
        }
        DataType::Array(element, _) => return describe(element),
        DataType::Struct(_, fields) => fields,
    };
    let padding = |bytes: u64| (bytes > 0).then(|| format!("('', '|V{bytes}')"));
    let (mut entries, mut end) = (Vec::new(), 0);
    for field in fields {
        let dimensions = peel(&field.ty).1;
        let shape = if dimensions.is_empty() { String::new() } else { format!(", {}", tuple(&dimensions)) };
        entries.extend(padding(field.offset - end));
        entries.push(format!("({}, {}{shape})", quote(&field.name), describe(&field.ty)));
        end = field.offset + field.ty.size();
    }
    entries.extend(padding(ty.size() - end));
    format!("[{}]", entries.join(", "))
}

/// NumPy's name for the type that holds `ty`.
pub(super) fn numpy_name(ty: &DataType) -> String {
    let dtype = Literal::parse(&describe(ty)).as_ref().and_then(Dtype::parse);
    dtype.map_or_else(String::new, |dtype| dtype.to_string())
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain { kind, size, text, .. } => match (kind, size.saturating_mul(8)) {
                ('b', _) => f.write_str("bool"),
                ('i', bits) => write!(f, "int{bits}"),
                ('u', bits) => write!(f, "uint{bits}"),
                ('f', bits) => write!(f, "float{bits}"),
                ('c', bits) => write!(f, "complex{bits}"),
                ('O', _) => f.write_str("Python objects"),
                ('U' | 'S', _) => write!(f, "strings ({text})"),
                _ => f.write_str(text),
            },
            Self::Record(members, _) => {
                let member = |Member { name, dtype, shape, .. }: &Member| {
                    format!("{name}: {dtype}{}", shape.iter().map(|size| format!("[{size}]")).collect::<String>())
                };
                write!(f, "{{ {} }}", members.iter().map(member).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
