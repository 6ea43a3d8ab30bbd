//! Accumulators of which each group on a GPU can keep a copy in threadgroup memory.

use super::accumulators::accumulators;
use hat_dialect::{Entry, Op, TypeKind, Value};
use hat_runtime::Grouping;
use hat_runtime::abi::Combination;

/// The most arrays that get a copy.
const MAX_ARRAYS: usize = 4;

/// An array of integers that the kernel only accumulates into.
pub struct Bins<'c> {
    /// The kernel's parameter.
    pub buffer: Value<'c>,
    pub combination: Combination,
    pub atomics: Vec<Op<'c>>,
}

pub fn bins(entry: Entry) -> Vec<Bins> {
    let all = accumulators(entry).into_iter().filter(|_| entry.grouping() == Grouping::Free);
    let found = all.map(|(accumulator, atomics)| Bins {
        buffer: entry.0.body().argument(accumulator.param),
        combination: accumulator.combination,
        atomics,
    });
    let suits = |bins: &Bins| {
        let of_words =
            matches!(bins.buffer.ty().kind(), TypeKind::Ref { element, .. } if element.kind() == TypeKind::Int(32));
        of_words && bins.atomics[0].result().ty().is_integer()
    };
    found.filter(suits).take(MAX_ARRAYS).collect()
}
