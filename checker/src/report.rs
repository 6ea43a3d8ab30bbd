//! What the interpreter finds wrong with a launch.

use hat_runtime::FaultKind;
use std::fmt::{self, Display, Formatter};

/// The most findings that a report has, besides the one that ends the launch.
pub const MOST_FINDINGS: usize = 20;

/// An op and its place in the source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Site {
    /// The op's name.
    pub op: String,
    /// The source file, or an empty string if the op has no location.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
    /// What a trap there says.
    pub message: Option<String>,
}

impl Display for Site {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.file.as_str() {
            "" => write!(f, "an unlocated {}", self.op),
            file => write!(f, "{file}:{}:{}", self.line, self.column),
        }
    }
}

/// A work-item, by its global id. In widened code it is the first of those that a thread runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorkItem(pub [u64; 3]);

impl Display for WorkItem {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let [x, y, z] = self.0;
        write!(f, "work-item ({x}, {y}, {z})")
    }
}

/// A work-item at an op.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// Who.
    pub work_item: WorkItem,
    /// Where.
    pub site: Site,
}

/// Why a value or an operation is undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Shift,
    Overflow,
    Inexact,
    Negative,
    Conversion,
    Division,
    NotFinite,
    Position,
    Poison,
}

impl Cause {
    /// Whether every target gives the interpreter's bits all the same, because the compiler adopts the op as ours.
    pub(crate) fn is_settled(self) -> bool {
        !matches!(self, Self::Shift | Self::Position | Self::Poison)
    }

    pub(crate) fn text(self) -> &'static str {
        match self {
            Self::Shift => "shifts by the width of its type or more",
            Self::Overflow => "overflows, though it is marked as not doing so",
            Self::Inexact => "drops bits, though it is marked `exact`",
            Self::Negative => "has a negative operand, though it is marked `nneg`",
            Self::Conversion => "converts a float that the integer type cannot hold",
            Self::Division => "divides the smallest integer by -1",
            Self::NotFinite => "meets a NaN or an infinity that its fast-math flags rule out",
            Self::Position => "names a lane that the vector does not have",
            Self::Poison => "gives poison",
        }
    }
}

/// Something that a correct launch does not do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Finding {
    /// Two accesses to `location` that nothing orders. Each comes with its verb, such as "writes".
    Race { location: String, accesses: [(Event, &'static str); 2], same_group: bool },
    /// A read of memory that nothing has written.
    UndefinedRead { location: String, at: Event },
    /// An op whose result upstream leaves undefined. `used` says how and where that came to matter.
    Undefined { origin: Event, reason: &'static str, used: Option<(&'static str, Site)> },
    /// A failed check. `index` is the index and the length.
    Fault { kind: FaultKind, at: Event, index: Option<(i64, u64)> },
    /// An access that no check guards and that the hardware may not survive.
    InvalidAccess { problem: String, at: Event },
    /// A barrier that `absent` does not reach.
    SplitBarrier { waiting: Event, absent: WorkItem },
    /// A call of a subgroup that `absent` does not reach.
    SplitSubgroup { waiting: Event, absent: WorkItem },
    /// A loop that is proven to go on until another work-item changes `awaited`, which is read at that site, or else
    /// for ever.
    EndlessLoop { at: Event, awaited: Option<(String, Site)> },
    /// A group ran for more than `limit` steps.
    StepLimit { limit: u64, at: Event },
}

impl Finding {
    /// What kind of finding this is, as a noun with its article.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Race { .. } => "a race",
            Self::UndefinedRead { .. } => "a read of undefined memory",
            Self::Undefined { .. } => "an undefined result",
            Self::Fault { .. } => "a fault",
            Self::InvalidAccess { .. } => "an invalid access",
            Self::SplitBarrier { .. } => "a barrier that part of a group misses",
            Self::SplitSubgroup { .. } => "a call that part of a subgroup misses",
            Self::EndlessLoop { awaited: Some(_), .. } => "a spin-wait",
            Self::EndlessLoop { .. } => "an endless loop",
            Self::StepLimit { .. } => "a run past the step limit",
        }
    }

    /// One line that says what happened.
    pub fn title(&self) -> String {
        match self {
            Self::Race { location, same_group: true, .. } => {
                format!("data race on {location}, with no barrier between")
            }
            Self::Race { location, .. } => format!("data race on {location}, between different groups"),
            Self::UndefinedRead { location, .. } => format!("read of undefined {location}, which nothing has written"),
            Self::Undefined { origin, reason, .. } => format!("undefined result: {} {reason}", origin.site.op),
            Self::Fault { index: Some((index, length)), .. } => {
                format!("index {index} is out of range for length {length}")
            }
            Self::Fault { kind: kind @ FaultKind::Trap, at, .. } if let Some(message) = &at.site.message => {
                format!("{kind}: {message}")
            }
            Self::Fault { kind, .. } => kind.to_string(),
            Self::InvalidAccess { problem, .. } => format!("invalid access: {problem}"),
            Self::SplitBarrier { absent, .. } => format!("{absent} does not reach a barrier that its group waits at"),
            Self::SplitSubgroup { absent, .. } => format!("{absent} does not reach a call that its subgroup waits at"),
            Self::EndlessLoop { awaited: Some((location, _)), .. } => {
                format!("spin-wait on {location}: a work-item may wait for another only at a barrier")
            }
            Self::EndlessLoop { .. } => "endless loop: nothing that its conditions depend on changes".into(),
            Self::StepLimit { limit, .. } => {
                format!("a group passed the step limit of {limit}; if it does end, raise --step-limit")
            }
        }
    }

    /// The places in the source, each with what happened there.
    pub fn places(&self) -> Vec<(&Site, String)> {
        fn place<'a>(event: &'a Event, verb: &str) -> (&'a Site, String) {
            (&event.site, format!("{} {verb}", event.work_item))
        }
        match self {
            Self::Race { accesses, .. } => accesses.iter().map(|(event, verb)| place(event, verb)).collect(),
            Self::UndefinedRead { at, .. } => vec![place(at, "reads")],
            Self::Undefined { origin, used, .. } => {
                let used = used.iter().map(|(how, site)| (site, format!("{} {how}", origin.work_item)));
                std::iter::once((&origin.site, "it arises".into())).chain(used).collect()
            }
            Self::Fault { at, .. } => vec![place(at, "faults")],
            Self::InvalidAccess { at, .. } => vec![place(at, "accesses it")],
            Self::SplitBarrier { waiting, .. } | Self::SplitSubgroup { waiting, .. } => vec![place(waiting, "waits")],
            Self::EndlessLoop { at, awaited } => {
                let poll = awaited.iter().map(|(_, site)| (site, "it reads the same value every time".into()));
                std::iter::once(place(at, "stays in this loop")).chain(poll).collect()
            }
            Self::StepLimit { at, .. } => vec![place(at, "is running")],
        }
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&self.title())?;
        self.places().iter().try_for_each(|(site, what)| write!(f, "\n  {what} at {site}"))
    }
}

impl std::error::Error for Finding {}

/// An order in which the interpreter runs the work-items of a launch. Each is one that a device may choose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// Groups from the first to the last, and so the work-items of a group, each up to its next barrier.
    #[default]
    Forward,
    /// The same from the last to the first.
    Backward,
    /// Shuffled by this seed, two groups at a time, and with a change of work-item after an atomic.
    Interleaved(u64),
}

/// Completes "when work-items".
impl Display for Order {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Forward => "run from the first to the last",
            Self::Backward => "run from the last to the first",
            Self::Interleaved(_) => "take turns between their atomics",
        })
    }
}

/// A buffer whose contents depend on the order of atomics. The rules allow that, and promise no equal bits for it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OrderDependence {
    /// The parameter.
    pub name: String,
    pub(crate) position: usize,
    /// The order that gives another result than the forward one.
    pub order: Order,
    /// What the comparison says, with the forward result as the expected one.
    pub how: String,
    /// The atomic that is most likely the cause.
    pub atomic: Option<Site>,
}

/// The outcome of an interpreted launch.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// In the order of discovery. Only the last can have ended the launch early.
    pub findings: Vec<Finding>,
    /// Whether there were more than [`MOST_FINDINGS`], and the others are left out.
    pub is_abridged: bool,
    /// The order in which the findings arose.
    pub order: Order,
    /// Empty if there are findings, or if only one order was tried.
    pub dependences: Vec<OrderDependence>,
    /// The instructions that ran in that order.
    pub steps: u64,
    /// What the launch prints, unless that depends on the order of atomics.
    pub(crate) printed: Option<hat_runtime::Transcript>,
}

impl Report {
    /// Whether the launch ended in a fault, which is defined behaviour.
    pub fn faulted(&self) -> bool {
        matches!(self.findings.last(), Some(Finding::Fault { .. }))
    }

    /// Adds a finding after which the launch goes on.
    pub(crate) fn add(&mut self, finding: Finding) {
        if self.findings.len() < MOST_FINDINGS {
            self.findings.push(finding);
        } else {
            self.is_abridged = true;
        }
    }
}
