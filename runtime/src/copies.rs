//! Copies of the buffers of a launch, for running it elsewhere or again.

use crate::{Arg, RawBuffer, Result};

/// For each argument, a copy of its buffer if it holds one.
#[doc(hidden)]
pub struct Copies(pub Vec<Option<RawBuffer>>);

impl Copies {
    /// Copies the buffers to the host's memory.
    pub fn of(args: &[Arg]) -> Result<Self> {
        let own = |position| Arg::buffer(args, position).filter(|_| Arg::owner(args, position) == position);
        (0..args.len())
            .map(|position| own(position).map(RawBuffer::try_clone).transpose())
            .collect::<Result<_>>()
            .map(Self)
    }

    /// The arguments, with the copies in place of their buffers.
    pub fn in_place(&mut self, args: &[Arg]) -> Vec<Arg<'_>> {
        let replace = |(arg, copy): (&Arg, _)| match (arg, Option::as_mut(copy)) {
            (_, Some(buffer)) => Arg::Write(buffer),
            (Arg::Value(value), _) => Arg::Value(value.clone()),
            (Arg::Same(owner), _) => Arg::Same(*owner),
            _ => Arg::Null,
        };
        args.iter().zip(&mut self.0).map(replace).collect()
    }
}
