//! Of the subscripts in a block that differ by constants, only the least and the greatest need a check.

use super::Bound;
use crate::analysis::{Linear, Ranges};
use hat_dialect::{Block, Builder, FaultKind, IntPredicate};

/// Subscripts that are further apart may have wrapped between them.
const MAX_DISTANCE: u64 = 1 << 16;
/// A check is compared with this many earlier groups, which keeps long blocks linear.
const WINDOW: usize = 32;

pub fn merge<'c>(block: Block<'c>, ranges: &Ranges<'c>) {
    let mut groups: Vec<Vec<(Bound, Linear)>> = Vec::new();
    for bound in block.ops().into_iter().filter_map(|op| Bound::of(op, ranges)) {
        let sum = Linear::of(bound.index);
        let near = |(first, theirs): &(Bound<'c>, Linear<'c>)| {
            first.limit == bound.limit && sum.distance_from(theirs).is_some_and(|by| by.unsigned_abs() <= MAX_DISTANCE)
        };
        match groups.iter_mut().rev().take(WINDOW).find(|group| near(&group[0])) {
            Some(group) => group.push((bound, sum)),
            None => groups.push(vec![(bound, sum)]),
        }
    }
    for mut group in groups.into_iter().filter(|group| group.len() > 2) {
        let (first, origin) = (group[0].0, group[0].1.constant);
        group.sort_by_key(|(_, sum)| sum.constant);
        for (bound, sum) in [&group[0], &group[group.len() - 1]] {
            let b = Builder::before(first.check).at(bound.check.location());
            let index = b.add_int(first.index, sum.constant - origin);
            let reported = b.resize(bound.sign(), index, b.ir().index());
            b.check(FaultKind::Index, b.cmp(IntPredicate::Ult, index, first.limit), &[reported, first.length()]);
        }
        group.into_iter().for_each(|(bound, _)| bound.check.erase());
    }
}
