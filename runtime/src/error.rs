//! What can go wrong between a compiled kernel and its result.

use crate::abi::FaultRecord;
use crate::{FaultKind, FaultSite, Origin, Platform, Program};
use std::fmt;

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a kernel was not compiled, was not launched, or did not finish.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The compiler refused the kernel.
    #[error("{0}")]
    Compile(String),
    /// The arguments do not fit the parameters.
    #[error("{0}")]
    Argument(String),
    /// The sizes of the launch are refused.
    #[error("{0}")]
    Launch(String),
    /// A work-item faulted.
    #[error(transparent)]
    Fault(Box<Fault>),
    /// The interpreter found a data race.
    #[error("{0}")]
    Race(String),
    /// An allocation failed.
    #[error("out of memory: cannot allocate {bytes} bytes for the {platform} target")]
    OutOfMemory {
        /// The size asked for.
        bytes: u128,
        /// Whose memory ran out.
        platform: Platform,
    },
    /// This machine lacks the driver or the device.
    #[error("the {platform} target is not usable: {reason}")]
    Unavailable {
        /// The platform asked for.
        platform: Platform,
        /// What is missing, and what to do.
        reason: String,
    },
    /// The device cannot run the code, or its driver reported an error.
    #[error("{0}")]
    Device(String),
    /// A bundle is unreadable or lacks the code that is needed.
    #[error("{0}")]
    Bundle(String),
}

/// A failed check or a trap. The contents of the buffers that the launch writes are unspecified afterwards.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The kernel's name.
    pub kernel: String,
    /// The cause and the source location.
    pub site: FaultSite,
    /// The global id of a work-item that faults.
    pub work_item: [u64; 3],
    /// The index, for an index fault.
    pub index: i64,
    /// The length, for an index fault.
    pub length: u64,
    /// The message of the assertion that failed, if it has one.
    pub assertion: Option<String>,
}

impl Fault {
    #[doc(hidden)]
    pub fn new(kernel: &str, site: FaultSite, work_item: [u64; 3], (index, length): (i64, u64)) -> Self {
        Self { kernel: kernel.to_owned(), site, work_item, index, length, assertion: None }
    }

    #[doc(hidden)]
    pub fn saying(self, assertion: Option<String>) -> Self {
        Self { assertion, ..self }
    }

    /// What happened and to which work-item, without the location.
    pub fn message(&self) -> String {
        let cause = match self.site.kind {
            FaultKind::Index => format!("index {} is out of range for length {}", self.index, self.length),
            other => other.to_string(),
        };
        let [x, y, z] = self.work_item;
        let assertion = self.assertion.as_ref().map(|message| format!(": {message}")).unwrap_or_default();
        format!("{cause} in work-item ({x}, {y}, {z}) of `{}`{assertion}", self.kernel)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let FaultSite { file, line, column, .. } = &self.site;
        if !file.is_empty() {
            write!(f, "{file}:{line}:{column}: ")?;
        }
        f.write_str(&self.message())
    }
}

impl std::error::Error for Fault {}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::Fault(Box::new(fault))
    }
}

impl FaultRecord {
    /// The fault that a launch of `program` recorded here, if any.
    pub(crate) fn check(&self, program: &Program, origin: &Origin) -> Result<()> {
        let Some(position) = self.site.checked_sub(1) else { return Ok(()) };
        let kernel = &program.contract.name;
        let Some(site) = program.fault_sites.get(position as usize).cloned() else {
            return Err(Error::Device(format!("`{kernel}` overwrote its fault record")));
        };
        let message = program.contract.extras.messages.iter().find(|(site, _)| *site as u64 == position);
        let fault = Fault::new(kernel, site, origin.of(self.work_item), (self.index, self.length));
        Err(fault.saying(message.map(|(_, message)| message.clone())).into())
    }
}
