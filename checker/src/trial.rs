//! Repeats a launch on copies of its arguments, and compares what the copies hold afterwards.

use hat_runtime::{Arg, Copies, DataType, NDRange, RawBuffer, Result, Scalar, Transcript};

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

impl Trial<'_> {
    pub(crate) fn run<T>(&self, launch: impl FnOnce(&mut [Arg]) -> Result<T>) -> Result<(T, Copies)> {
        let mut copies = Copies::of(self.args)?;
        let outcome = launch(&mut copies.in_place(self.args))?;
        Ok((outcome, copies))
    }

    /// How what is printed differs, if it does by more than is allowed.
    pub(crate) fn misprint(&self, actual: &Transcript, expected: &Transcript) -> Option<String> {
        let double = DataType::Scalar(Scalar::F64);
        actual.difference(expected, |a, b| (self.compare)(&double, &a.to_ne_bytes(), &b.to_ne_bytes()).is_none())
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
