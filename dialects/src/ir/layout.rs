//! Where data lies in memory: C's rules, the same on every target.

use super::structs::Topic;
use crate::{Type, TypeKind};
use std::borrow::Cow;
use std::convert::Infallible;

/// A size and an alignment in bytes. The size saturates, so that the verifier can refuse what is too large.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// With trailing padding.
    pub size: u64,
    /// A power of two.
    pub align: u64,
}

/// A field of a struct.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Field<'c> {
    /// Its name.
    pub name: Cow<'c, str>,
    /// Its type.
    pub ty: Type<'c>,
    /// Bytes from the start of the struct.
    pub offset: u64,
}

fn round_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}

fn place_fields(ty: Type) -> (Vec<Field>, Layout) {
    let (mut end, mut align, mut fields) = (0, 1, Vec::new());
    for (name, ty) in ty.members() {
        let member = ty.layout();
        let offset = round_up(end, member.align);
        (end, align) = (offset.saturating_add(member.size), align.max(member.align));
        fields.push(Field { name, ty, offset });
    }
    (fields, Layout { size: round_up(end, align), align })
}

impl<'c> Type<'c> {
    /// The size and alignment in memory.
    pub fn layout(self) -> Layout {
        if let Some((length, element)) = self.sequence() {
            let element = element.layout();
            return Layout { size: element.size.saturating_mul(length), ..element };
        }
        // A reference is a base and then its offset, length and width, as far as it has them.
        let words = |count: u64| Layout { size: 8 * count, align: 8 };
        match self.kind() {
            TypeKind::Base(_) => words(1),
            TypeKind::Ptr { .. } | TypeKind::Buffer { .. } => words(2),
            TypeKind::Ref { .. } => words(3),
            TypeKind::View2d { .. } => words(4),
            TypeKind::Struct => {
                let work_out = || {
                    let Layout { size, align } = place_fields(self).1;
                    Ok::<_, Infallible>([size, align])
                };
                let Ok([size, align]) = self.remembered(Topic::Layout, work_out);
                Layout { size, align }
            }
            _ => {
                let size = u64::from(self.bits().unwrap_or(0).div_ceil(8));
                Layout { size, align: size.next_power_of_two() }
            }
        }
    }

    /// The size in memory.
    pub fn size(self) -> u64 {
        self.layout().size
    }

    /// The fields of a struct. Other types have none.
    pub fn fields(self) -> Vec<Field<'c>> {
        place_fields(self).0
    }

    /// The type and offset of a struct's field or an array's or vector's element.
    pub fn member(self, position: u64) -> Option<(Self, u64)> {
        match self.sequence() {
            Some((length, element)) => (position < length).then(|| (element, position.saturating_mul(element.size()))),
            None => self.fields().get(usize::try_from(position).ok()?).map(|field| (field.ty, field.offset)),
        }
    }

    /// Where the array of a buffer starts; 0 for any other type.
    pub fn array_offset(self) -> u64 {
        match self.kind() {
            TypeKind::Buffer { header, element, .. } => round_up(header.size(), element.layout().align),
            _ => 0,
        }
    }
}
