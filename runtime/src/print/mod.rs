//! What a kernel prints. It records words in a buffer, and the host formats them when the launch has ended.

mod format;

pub use format::{Format, Printed};

use crate::{Access, Arg, Contract, DataType, Error, Param, ParamKind, RawBuffer, Result, Scalar};
use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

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

    /// Writes the records to standard output, by work-item.
    pub(crate) fn print(&self, contract: &Contract) -> Result<()> {
        let formats = contract.extras.prints.iter().map(|format| Format::parse(format));
        let unusable = |why| Error::Device(format!("a format of `{}` {why}", contract.name));
        let formats = formats.collect::<Result<Vec<_>, _>>().map_err(unusable)?;
        let all = self.0.bytes()?.as_chunks().0;
        let word = |position: u64| u64::from_ne_bytes(all[position as usize]);
        let end = word(Self::TAKEN).saturating_add(Self::FIRST).min(Self::WORDS);
        let words: Vec<_> = (Self::FIRST..end).map(word).collect();

        let (mut rest, mut records) = (&words[..], Vec::new());
        while let &[number, x, y, z, ref after @ ..] = rest
            && let Some(format) = formats.get(number.wrapping_sub(1) as usize)
            && let Some((values, next)) = after.split_at_checked(format.takes().count())
        {
            records.push(([z, y, x], format, values));
            rest = next;
        }
        // The sort is stable, and a work-item's records are in the order in which it made them.
        records.sort_by_key(|&(work_item, ..)| work_item);
        let mut out = BufWriter::new(io::stdout().lock());
        // As with C's `printf`, output that cannot be written is lost.
        let _ = records.iter().try_for_each(|(_, format, values)| format.write(values, &mut out)).and(out.flush());
        if word(Self::DROPPED) > 0 {
            let (name, dropped) = (contract.name.escape_debug(), word(Self::DROPPED));
            let _ = writeln!(
                io::stderr(),
                "warning: `{name}` prints more than a launch can hold; {dropped} calls are left out"
            );
        }
        Ok(())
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
