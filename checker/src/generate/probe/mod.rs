//! Small pieces of code at the edges of what compilers reason about: wrapping, special values, masks and faults.
//!
//! Each has variables and buffers of its own. The work-item is number `i` of `n`.

mod counters;
mod extremes;
mod flow;
mod overruns;
mod parts;

use super::scope::Generator;
use super::tree::{Node, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Probe {
    Counters,
    Conditions,
    Revisits,
    SpecialValues,
    TightRanges,
    Overruns,
    Parts,
}

use Probe::*;

impl Probe {
    /// Those with more forms are listed more often.
    #[rustfmt::skip]
    pub(super) const CHOICES: [Self; 20] = [
        Counters, Counters, Counters, Counters, Conditions, Conditions, Conditions, Revisits, Revisits, Revisits,
        SpecialValues, SpecialValues, SpecialValues, TightRanges, TightRanges, TightRanges, Overruns, Overruns,
        Parts, Parts,
    ];
}

impl Generator {
    /// One piece, of a kind that does not fault, to go among other statements.
    pub(super) fn any_probe(&mut self) -> Vec<Node> {
        let probe = self.pick(&[Counters, Conditions, Revisits, SpecialValues, TightRanges]);
        self.probe(probe)
    }

    /// The body of a kernel. Its pieces share the fixed costs of a compilation.
    pub(super) fn probes(&mut self, probe: Probe) -> Vec<Node> {
        let count = match probe {
            Overruns | Parts => 1..2,
            Conditions | Revisits | SpecialValues => 2..3,
            TightRanges => 3..7,
            Counters => 4..9,
        };
        (0..self.random.u32(count)).flat_map(|_| self.probe(probe)).collect()
    }

    fn probe(&mut self, probe: Probe) -> Vec<Node> {
        match probe {
            Counters => self.counter(),
            Conditions => self.reused_conditions(),
            Revisits => self.revisits(),
            SpecialValues => self.special_values(),
            TightRanges => self.tight_range(),
            Overruns => self.overrun(),
            Parts => self.parts(),
        }
    }

    /// Stores a value in a buffer of its own.
    fn keep(&mut self, ty: Type, value: Node) -> Node {
        Node::statement(format!("{}[i] = #;", self.buffer("seen", ty, self.shape.count)), [value])
    }
}
