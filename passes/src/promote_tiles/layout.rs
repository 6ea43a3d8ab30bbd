//! The sizes of the group and of its tiles.

use super::candidate::{Candidate, Read, Sharing};
use crate::Target;
use crate::target::allocated;
use crate::widen::possible_width;
use hat_dialect::{Axis, Entry, Space};
use hat_runtime::Grouping;

/// The most elements that a thread holds in registers on their way to the tiles.
const MAX_IN_FLIGHT: u32 = 36;
const MIN_DEPTH: u32 = 4;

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
    pub fn new(entry: Entry, candidate: &Candidate, target: &Target) -> Result<Self, &'static str> {
        let width @ [x, y] = possible_width(entry, entry.planned_width().unwrap_or([1, 1]));
        let two_axes = candidate.reads.iter().any(|read| matches!(read.sharing, Sharing::Along(Axis::Y, _)));
        let group = match (entry.grouping(), entry.local_size()) {
            (Grouping::Free, _) if two_axes => {
                if y > 2 * x {
                    [32 * x, 8 * y]
                } else {
                    [16 * x, 16 * y]
                }
            }
            (Grouping::Free, _) => [128 * x, y],
            (_, Some([across, down, 1])) if across.is_multiple_of(x) => [across, down],
            _ => return Err("its groups have no declared flat size"),
        };
        let used = allocated(entry, Space::Threadgroup).next_multiple_of(16);
        let room = target.threadgroup_bytes.saturating_sub(used);
        let deepest = if two_axes { 16 } else { 128 };
        let depths =
            std::iter::successors(Some(deepest), |depth| Some(depth / 2)).take_while(|&depth| depth >= MIN_DEPTH);
        let sized = depths.map(|depth| {
            let tiling = Self { group, width, depth, bytes: 0 };
            Self { bytes: candidate.reads.iter().map(|read| tiling.tile_bytes(read)).sum(), ..tiling }
        });
        let in_flight = |tiling: &Self| candidate.reads.iter().map(|read| tiling.loads(tiling.tile(read))).sum::<u32>();
        let mut fitting = sized.filter(|tiling| tiling.bytes <= room && in_flight(tiling) <= MAX_IN_FLIGHT);
        fitting.next().ok_or("no tile fits in the threadgroup memory and the registers that are left")
    }

    pub fn threads(&self) -> u32 {
        self.group[0] / self.width[0] * (self.group[1] / self.width[1])
    }

    pub fn tile(&self, read: &Read) -> Tile {
        let line = |length| Tile { lines: 1, length, pitch: length };
        match read.sharing {
            Sharing::All => line(self.depth),
            Sharing::Window => line(self.group[0] + self.depth - 1),
            Sharing::Along(axis, neighbours) => {
                // Threads that fill a tile across its lines would otherwise meet in one bank.
                let (length, access) = (self.group[axis as usize], self.width[axis as usize].min(4));
                Tile { lines: self.depth, length, pitch: if neighbours { length } else { length + access } }
            }
        }
    }

    pub fn tile_bytes(&self, read: &Read) -> u64 {
        let tile = self.tile(read);
        (u64::from(tile.lines * tile.pitch) * read.access.ty().size()).next_multiple_of(16)
    }

    /// The elements of a tile that each thread loads.
    pub fn loads(&self, tile: Tile) -> u32 {
        (tile.lines * tile.length).div_ceil(self.threads())
    }
}
