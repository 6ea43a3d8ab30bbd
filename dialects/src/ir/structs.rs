//! What keeps the work on each op from growing with the struct that it points to.

use crate::{Attribute, Type, TypeKind, bridge};

/// Something that the context remembers of each struct, in two words.
#[derive(Clone, Copy)]
pub(crate) enum Topic {
    Layout,
    Validity,
}

impl<'c> Type<'c> {
    /// What `work_out` gave for this struct the first time that it succeeded. Structs also share their members' types,
    /// so a walk that forgot them could take exponential time.
    pub(crate) fn remembered<E>(
        self,
        topic: Topic,
        work_out: impl FnOnce() -> Result<[u64; 2], E>,
    ) -> Result<[u64; 2], E> {
        assert!(self.kind() == TypeKind::Struct, "only structs are remembered");
        let mut words = [0; 2];
        if !unsafe { bridge::hatRecall(self.raw, topic as u32, &mut words) } {
            words = work_out()?;
            unsafe { bridge::hatRemember(self.raw, topic as u32, &words) };
        }
        Ok(words)
    }

    /// The type of a struct's field.
    pub(crate) fn field_named(self, name: Attribute<'c>) -> Option<Self> {
        Self::optional(unsafe { bridge::hatFieldNamed(self.raw, name.raw) })
    }
}
