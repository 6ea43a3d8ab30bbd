//! Whether a GPU gives work-items a crew, and of what size.

use super::profile::{Profile, power_below};
use crate::analysis::crews::{Spread, obstacle, outer_loops, room};
use crate::analysis::folds::Role;
use crate::analysis::impossible;
use crate::analysis::tiles::Facts;
use hat_dialect::{MemoryAccess, Op, Result, Schedule};
use hat_runtime::{MAX_GROUP, MAX_LOCAL_SIZE};

/// Threads and work-items in a group, and the cells of a tile for each thread: for few work-items, and for many.
const FOR_FEW: [u32; 3] = [256, 16, 8];
const FOR_MANY: [u32; 3] = [128, 128, 32];
/// The same for several passes over rows, which should stay in the cache between them, and for columns.
const FOR_FEW_PASSES: [u32; 3] = [256, 8, 8];
const FOR_FEW_COLUMNS: [u32; 3] = [256, 16, 16];
/// With checks a thread has half as many registers again, and smaller crews keep more owners at work.
const FOR_CHECKED_PASSES: [u32; 3] = [128, 8, 8];
/// The most work-items that count as few: where each walks a row, and where they do not.
const FEW_ROWS: u64 = 1 << 18;
const FEW: u64 = 1 << 14;
/// The most cells that can be asked for.
const MAX_CELLS: u32 = 64;
/// The ops that a thread's cells may take, in all loops.
const MAX_OPS: usize = 1800;
/// And the accesses. LLVM takes about 5 ms for each.
const MAX_ACCESSES: usize = 160;

/// The loops of a kernel that a crew can take.
pub struct Crews<'c> {
    facts: Facts<'c>,
    loops: Vec<Spread<'c>>,
    /// The others, each with the reason.
    refused: Vec<(Op<'c>, &'static str)>,
}

impl<'c> Crews<'c> {
    /// `None` for a kernel without loops.
    pub fn new(profile: &Profile<'_, 'c>) -> Option<Self> {
        let (entry, all) = (profile.entry, outer_loops(profile.entry));
        let facts = (!all.is_empty()).then(|| Facts::new(entry))?;
        let (mut loops, mut refused, obstacle) = (Vec::new(), Vec::new(), obstacle(entry));
        for op in all {
            match obstacle.map_or_else(|| Spread::new(op, &facts), Err) {
                Ok(spread) => loops.push(spread),
                Err(why) => refused.push((op, why)),
            }
        }
        Some(Self { facts, loops, refused })
    }

    /// Rows that start where a table says are those of a sparse matrix: short, and next to each other.
    fn walk_rows(&self) -> bool {
        self.loops.iter().any(|spread| spread.walks_rows && self.facts.is_portable(spread.fold.op.lower()))
    }

    fn ops(&self, role: Role) -> usize {
        self.loops.iter().flat_map(|spread| spread.fold.part(role)).map(|op| op.walk().len()).sum()
    }

    /// Up to how many work-items a crew pays, since they alone would leave most of the GPU idle.
    pub fn few(&self, profile: &Profile) -> Option<u64> {
        let is_shared = self.ops(Role::Chain) <= self.ops(Role::Term) + self.ops(Role::Tail);
        let pays = self.refused.is_empty() && is_shared && !profile.rows_share_reads();
        pays.then(|| if self.walk_rows() { FEW_ROWS } else { FEW })
    }

    /// Sets the crew, the group and the tile, if a crew pays or was asked for. Says whether there is one.
    pub fn choose(&self, profile: &Profile<'_, 'c>, schedule: &mut Schedule) -> Result<'c, bool> {
        let (entry, is_asked) = (profile.entry, schedule.crew > Some(0));
        let is_open =
            schedule.crew.is_none() && schedule.width.is_none() && schedule.tile.is_none() && schedule.group.is_none();
        let is_small = schedule.small_launch == Some(true);
        let for_few = is_small && self.few(profile).is_some();
        let for_rows = self.walk_rows() && !profile.rows_share_reads();
        if !(is_asked || (is_open && (for_few || for_rows))) {
            return Ok(false);
        }
        self.refused.iter().for_each(|(op, why)| op.remark(format!("this loop is not spread: {why}")));
        if let (true, Some((op, why))) = (self.loops.is_empty(), self.refused.first()) {
            return Err(impossible(entry, *op, format!("no loop can be spread, since {why}")));
        }
        let [threads, items, cells] = match self.loops.iter().filter(|spread| spread.walks_rows).count() {
            2.. if for_few && profile.has_checks() => FOR_CHECKED_PASSES,
            2.. if for_few => FOR_FEW_PASSES,
            0 if for_few => FOR_FEW_COLUMNS,
            _ if is_small || is_asked => FOR_FEW,
            _ => FOR_MANY,
        };
        let threads = schedule.crew.unwrap_or(threads);
        let group @ [items, ..] = schedule.group.unwrap_or([items.min(threads), 1, 1]);
        let ops = self.ops(Role::Term) + self.ops(Role::Tail) + 8 * self.loops.len();
        let accesses =
            self.loops.iter().flat_map(|spread| spread.fold.op.0.walk()).filter_map(MemoryAccess::of).count();
        let cells = power_below((MAX_OPS / ops).min(MAX_ACCESSES / accesses) as u32).min(cells);
        let fits = |&depth: &u32| room(&self.loops, &self.facts, items, depth) <= profile.target.threadgroup_budget;
        let deepest = (cells * threads / items).max(1);
        let depth =
            schedule.tile.or_else(|| (0..).map(|halved| deepest >> halved).take_while(|&depth| depth > 0).find(fits));
        let why = match depth.filter(fits) {
            _ if schedule.sizes() != [1, 1] => "a crew needs a width of 1".to_owned(),
            _ if group[1..] != [1, 1] || !items.is_power_of_two() => {
                "a crew's group is a power of two along x".to_owned()
            }
            _ if threads > MAX_GROUP || !(1..=MAX_LOCAL_SIZE[2]).contains(&(threads / items)) => {
                format!("a crew has up to {MAX_GROUP} threads, and from 1 to {} for each work-item", MAX_LOCAL_SIZE[2])
            }
            None => "its tiles do not fit in threadgroup memory".to_owned(),
            Some(depth) if !(threads..=threads * MAX_CELLS).contains(&(items * depth)) => {
                format!("each thread of a crew takes from 1 to {MAX_CELLS} iterations of a tile")
            }
            Some(depth) => {
                (schedule.crew, schedule.group, schedule.tile) = (Some(threads), Some(group), Some(depth));
                for spread in &self.loops {
                    let text = format!(
                        "this loop is spread: {threads} threads take {depth} iterations of {items} work-items at a time"
                    );
                    spread.fold.op.0.remark(text);
                }
                return Ok(true);
            }
        };
        if is_asked { Err(impossible(entry, entry.op(), why)) } else { Ok(false) }
    }
}
