//! Repeats a launch on copies of its arguments, and compares what the copies hold afterwards.

use hat_runtime::{Arg, DataType, NDRange, RawBuffer, Result};

/// Describes how an array of elements differs from the expected one, if it does by more than is allowed.
pub type Comparison<'a> = &'a dyn Fn(&DataType, &[u8], &[u8]) -> Option<String>;

/// A launch to repeat on several forms of one kernel. Each run gets a copy of the arguments.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    /// The work-items.
    pub range: NDRange,
    /// The arguments as they are before the launch.
    pub args: &'a [Arg<'a>],
    /// Gets the actual elements first.
    pub compare: Comparison<'a>,
}

/// Per argument, a copy of its buffer if it holds one.
pub(crate) type Copies = Vec<Option<RawBuffer>>;

pub(crate) fn copy_buffers(args: &[Arg]) -> Result<Copies> {
    let copy = |arg: &Arg| match arg {
        Arg::Read(buffer) => buffer.try_clone().map(Some),
        Arg::Write(buffer) => buffer.try_clone().map(Some),
        _ => Ok(None),
    };
    args.iter().map(copy).collect()
}

/// The arguments, with the copies in place of their buffers.
pub(crate) fn with_copies<'a>(args: &[Arg], copies: &'a mut Copies) -> Vec<Arg<'a>> {
    let replace = |pair: (&Arg, &'a mut Option<RawBuffer>)| match pair {
        (_, Some(buffer)) => Arg::Write(buffer),
        (Arg::Value(value), _) => Arg::Value(value.clone()),
        (Arg::Same(owner), _) => Arg::Same(*owner),
        _ => Arg::Null,
    };
    args.iter().zip(copies).map(replace).collect()
}

impl Trial<'_> {
    pub(crate) fn run<T>(&self, launch: impl FnOnce(&mut [Arg]) -> Result<T>) -> Result<(T, Copies)> {
        let mut copies = copy_buffers(self.args)?;
        let outcome = launch(&mut with_copies(self.args, &mut copies))?;
        Ok((outcome, copies))
    }

    /// How two buffers of one type and length differ, if they do by more than is allowed.
    pub(crate) fn difference(&self, actual: &RawBuffer, expected: &RawBuffer) -> Result<Option<String>> {
        let (got, wanted, start) = (actual.bytes()?, expected.bytes()?, expected.array_offset());
        let in_header = expected.header().and_then(|header| {
            let size = header.size() as usize;
            (self.compare)(header, &got[..size], &wanted[..size]).map(|how| format!("in the header, {how}"))
        });
        Ok(in_header.or_else(|| (self.compare)(expected.element(), &got[start..], &wanted[start..])))
    }
}
