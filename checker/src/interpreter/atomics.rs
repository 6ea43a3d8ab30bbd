//! What the atomics of a launch saw, to tell which of them makes two orders give different results.

use super::code::{Label, Update};
use super::memory::{Address, Owner};
use super::number::Binary;
use crate::report::WorkItem;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;
use std::ops::RangeInclusive;

/// All that one atomic instruction did.
struct Summary {
    /// Stands for who saw which value where, in whatever sequence.
    digest: u64,
    /// The lowest and the highest address.
    reach: RangeInclusive<u64>,
    /// Whether the value that it leaves depends on the order.
    is_sensitive: bool,
    /// Whether the kernel looks at the old value.
    is_used: bool,
}

#[derive(Default)]
pub(crate) struct Atomics(FxHashMap<Label, Summary>);

impl Atomics {
    pub(super) fn add(&mut self, at: Label, update: Update, is_used: bool, seen: (WorkItem, Address, u64)) {
        let (WorkItem(who), Address(address), old) = seen;
        let is_sensitive = !matches!(update, Update::Combine(op) if !matches!(op, Binary::Add(_)));
        let summary =
            self.0.entry(at).or_insert(Summary { digest: 0, reach: address..=address, is_sensitive, is_used });
        // The hash is close to linear, so a plain sum would not notice that two work-items have swapped values.
        let mixed = fastrand::Rng::with_seed(FxBuildHasher.hash_one((who, address, old))).u64(..);
        summary.digest = summary.digest.wrapping_add(mixed);
        summary.reach = address.min(*summary.reach.start())..=address.max(*summary.reach.end());
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Of the atomics that saw other values in the `other` run, the likeliest to have changed this byte of an argument.
    pub(crate) fn suspect(&self, other: &Self, argument: usize, offset: usize) -> Option<Label> {
        let Address(word) = Address::new(Owner::Launch, argument).advance(offset as u64 / 4 * 4);
        let changed = self.0.iter().filter(|(at, own)| other.0.get(at).is_none_or(|other| other.digest != own.digest));
        let likeliest = changed.max_by_key(|&(&at, summary)| {
            let reaches = summary.reach.contains(&word);
            (reaches && summary.is_sensitive, summary.is_used, summary.is_sensitive, reaches, std::cmp::Reverse(at))
        });
        likeliest.map(|(&at, _)| at)
    }
}
