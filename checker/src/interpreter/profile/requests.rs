//! What memory sees of an access by a warp.

use super::super::code::{Code, Place};
use super::super::memory::{Address, Owner};
use super::{Counts, Member};

/// The most that one thread moves in one request.
const MAX_BYTES: u32 = 16;
const SECTOR_BYTES: u64 = 32;
const BANKS: u64 = 32;
const BANK_BYTES: u64 = 4;

/// The counts for one run of an access. `is_value` tells the parameters that are not in device memory.
pub(super) fn count<'a>(
    place: &Place,
    active: impl Iterator<Item = &'a Member> + Clone,
    code: &Code,
    is_value: &[bool],
) -> Counts {
    let size = u32::from(place.size);
    let is_wide = place.stride == place.size && place.mask.is_none();
    let together = if is_wide { (place.align.min(MAX_BYTES) / size).max(1) } else { 1 };
    let mut counts = Counts::default();
    for lane in (0..place.lanes).step_by(together as usize) {
        let bytes = u64::from(together.min(place.lanes - lane) * size);
        let (mut sectors, mut shared, mut threads) = (Vec::new(), Vec::new(), 0);
        for (thread, slot) in active.clone() {
            if place.mask.is_some_and(|mask| thread.get(mask + lane).bits == 0) {
                continue;
            }
            let offset = thread.get(place.offset.at(lane)).bits.wrapping_add(u64::from(lane) * u64::from(place.stride));
            let address = Address(thread.get(place.base.at(lane)).bits).advance(offset);
            let (allocation, start) = (address.allocation(), address.offset() as u64);
            match address.owner() {
                Some(Owner::Launch) if is_value.get(allocation) != Some(&true) => {
                    sectors.push((allocation, start / SECTOR_BYTES));
                }
                Some(Owner::Group) => {
                    let part = code.group_variables.get(allocation).map_or(0, |it| it.bytes.next_multiple_of(16));
                    shared.push((allocation, start.wrapping_add((part * slot) as u64)));
                }
                _ => {}
            }
            threads += 1;
        }
        sectors.sort_unstable();
        sectors.dedup();
        counts += Counts {
            operations: (threads > 0).into(),
            lanes: threads,
            requests: (!sectors.is_empty()).into(),
            sectors: sectors.len() as u64,
            shared_requests: (!shared.is_empty()).into(),
            conflicts: conflicts(&shared, bytes),
        };
    }
    counts
}

/// The banks serve 128 bytes in a turn, so threads with wide accesses go in parts. A part takes a further turn for each
/// further word that it asks of one bank.
fn conflicts(starts: &[(usize, u64)], bytes: u64) -> u64 {
    let words = bytes.div_ceil(BANK_BYTES);
    let further_turns = |part: &[(usize, u64)]| {
        let spread =
            |&(allocation, start): &(usize, u64)| (0..words).map(move |word| (allocation, start / BANK_BYTES + word));
        let mut asked: Vec<_> = part.iter().flat_map(spread).collect();
        asked.sort_unstable();
        asked.dedup();
        let mut banks = [0u64; BANKS as usize];
        asked.into_iter().for_each(|(_, word)| banks[(word % BANKS) as usize] += 1);
        banks.into_iter().max().unwrap_or(1) - 1
    };
    starts.chunks((BANKS / words) as usize).map(further_turns).sum()
}
