//! What a kernel prints. It records words in a buffer, and the host formats them when the launch has ended.

mod format;
mod transcript;

pub use format::{Format, Printed};
pub use transcript::Transcript;

use crate::{Access, Arg, Contract, DataType, Error, Param, ParamKind, RawBuffer, Result, Scalar};
use std::borrow::Cow;
use std::sync::Arc;
use transcript::Call;

/// The words that one launch records.
///
/// After two counters come the records. Each has one more than the position of its format, the global id along x, y and
/// z, and a word for each conversion. A record that does not fit is left out.
#[doc(hidden)]
pub struct Log(RawBuffer);

impl Log {
    /// Its size.
    pub const WORDS: u64 = 1 << 20;
    /// The word that counts the words which records have asked for.
    pub const TAKEN: u64 = 0;
    /// The word that counts the records which did not fit.
    pub const DROPPED: u64 = 1;
    /// Where the records start.
    pub const FIRST: u64 = 2;

    /// An empty one.
    pub fn new() -> Result<Self> {
        RawBuffer::zeroed(None, DataType::Scalar(Scalar::I64), Self::WORDS).map(Self)
    }

    /// The arguments, and then this.
    pub fn after<'a>(&'a mut self, args: &'a mut [Arg]) -> Vec<Arg<'a>> {
        args.iter_mut().map(Arg::reborrow).chain([Arg::Write(&mut self.0)]).collect()
    }

    /// What the kernel with this contract has recorded.
    pub fn read(&self, contract: &Contract) -> Result<Transcript> {
        let formats = contract.extras.prints.iter().map(|format| Format::parse(format).map(Arc::new));
        let unusable = |why| Error::Device(format!("a format of `{}` {why}", contract.name));
        let formats = formats.collect::<Result<Vec<_>, _>>().map_err(unusable)?;
        let all = self.0.bytes()?.as_chunks().0;
        let word = |position: u64| u64::from_ne_bytes(all[position as usize]);
        let end = word(Self::TAKEN).saturating_add(Self::FIRST).min(Self::WORDS);
        let words: Vec<_> = (Self::FIRST..end).map(word).collect();

        let (mut rest, mut calls) = (&words[..], Vec::new());
        while let &[number, x, y, z, ref after @ ..] = rest
            && let Some(format) = formats.get(number.wrapping_sub(1) as usize)
            && let Some((values, next)) = after.split_at_checked(format.takes().count())
        {
            calls.push(Call { work_item: [x, y, z], format: format.clone(), values: values.to_vec() });
            rest = next;
        }
        // The sort is stable, and a work-item's records are in the order in which it made them.
        calls.sort_by_key(|&Call { work_item: [x, y, z], .. }| [z, y, x]);
        Ok(Transcript { calls, dropped: word(Self::DROPPED) })
    }
}

impl Contract {
    /// Whether the code takes a [`Log`] after the parameters.
    pub fn prints(&self) -> bool {
        !self.extras.prints.is_empty()
    }

    /// The same with all the parameters of the code.
    pub fn with_log(&self) -> Cow<'_, Self> {
        let mut whole = Cow::Borrowed(self);
        if self.prints() {
            let (name, kind) = ("the log".to_owned(), ParamKind::Array(DataType::Scalar(Scalar::I64)));
            whole.to_mut().params.push(Param { name, kind, access: Access::ReadWrite, max_length: Log::WORDS });
        }
        whole
    }
}
