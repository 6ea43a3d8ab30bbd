//! The sizes of the group and of its tiles.

use super::candidate::{Candidate, Read, Sharing};
use crate::Target;
use crate::target::allocated;
use hat_dialect::{Entry, Space};
use hat_runtime::Grouping;

pub struct Tiling {
    /// Work-items per group and per thread.
    pub group: [u32; 2],
    pub width: [u32; 2],
    /// Iterations per tile.
    pub depth: u32,
    /// The threadgroup memory of all tiles.
    pub bytes: u64,
}

/// A tile holds `lines` lines of `length` elements, `pitch` apart.
#[derive(Clone, Copy)]
pub struct Tile {
    pub lines: u32,
    pub length: u32,
    pub pitch: u32,
}

impl Tiling {
    /// The tiles for a schedule, or why there can be none. `chosen` is the group where the kernel leaves that open.
    pub fn new(
        entry: Entry,
        candidate: &Candidate,
        target: &Target,
        (chosen, width, depth): (Option<[u32; 3]>, [u32; 2], u32),
    ) -> Result<Self, &'static str> {
        let group = match if entry.grouping() == Grouping::Free { chosen } else { entry.local_size() } {
            Some([across, down, 1]) if across.is_multiple_of(width[0]) && down.is_multiple_of(width[1]) => {
                [across, down]
            }
            _ => return Err("its groups have no declared flat size"),
        };
        let tiling = Self { group, width, depth, bytes: 0 };
        let flag = if candidate.has_idle_groups { 16 } else { 0 };
        let bytes = flag + candidate.reads.iter().map(|read| tiling.tile_bytes(read)).sum::<u64>();
        let room = target.threadgroup_budget.saturating_sub(allocated(entry, Space::Threadgroup).next_multiple_of(16));
        if bytes <= room {
            Ok(Self { bytes, ..tiling })
        } else {
            Err("no tile fits in the threadgroup memory that is left")
        }
    }

    /// The elements that each thread holds in registers on their way to the tiles.
    pub fn in_flight(&self, candidate: &Candidate) -> u32 {
        candidate.reads.iter().map(|read| self.loads(self.tile(read))).sum()
    }

    pub fn threads(&self) -> u32 {
        self.group[0] / self.width[0] * (self.group[1] / self.width[1])
    }

    pub fn tile(&self, read: &Read) -> Tile {
        let line = |length| Tile { lines: 1, length, pitch: length };
        match read.sharing {
            Sharing::All => line(self.depth),
            Sharing::Window(_) => line(self.group[0] + self.depth - 1),
            Sharing::Along(axis, neighbours) => {
                // Threads that fill a tile across its lines would otherwise meet in one bank.
                let (length, access) = (self.group[axis as usize], self.width[axis as usize].min(4));
                Tile { lines: self.depth, length, pitch: if neighbours { length } else { length + access } }
            }
        }
    }

    pub fn tile_bytes(&self, read: &Read) -> u64 {
        let tile = self.tile(read);
        (u64::from(tile.lines * tile.pitch) * read.staged.ty().size()).next_multiple_of(16)
    }

    /// The elements of a tile that each thread loads.
    pub fn loads(&self, tile: Tile) -> u32 {
        (tile.lines * tile.length).div_ceil(self.threads())
    }
}
