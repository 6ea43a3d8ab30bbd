//! The state of a wave.

use crate::{JUNK, ones};

pub const VCC: usize = 106;
/// The first of the trap handler's registers, which on RDNA 4 hold a group's ids.
pub const TTMP: usize = 108;
pub const M0: usize = 124;
pub const EXEC: usize = 126;
pub const FLAT_SCRATCH: usize = 128;
/// Takes what is written to `null`.
pub const SINK: usize = 130;
pub const SCALARS: usize = 132;
/// CDNA's accumulation registers follow the 256 ordinary ones.
pub const ACCUMULATORS: usize = 256;
pub const VECTORS: usize = 512;

pub const MAX_LANES: usize = 64;
const JUNK_WORD: u32 = u32::from_ne_bytes([JUNK; 4]);

pub struct Registers {
    pub lanes: usize,
    pub scalar: [u32; SCALARS],
    pub vector: Vec<[u32; MAX_LANES]>,
    pub scc: bool,
}

impl Registers {
    pub fn pair(&self, first: usize) -> u64 {
        u64::from(self.scalar[first]) | u64::from(self.scalar[first + 1]) << 32
    }

    pub fn set_pair(&mut self, first: usize, value: u64) {
        self.scalar[first..][..2].copy_from_slice(&[value as u32, (value >> 32) as u32]);
    }

    /// A bit for each lane.
    pub fn mask(&self, first: usize) -> u64 {
        self.pair(first) & ones(self.lanes as u32)
    }

    pub fn set_mask(&mut self, first: usize, mask: u64) {
        if self.lanes == 64 { self.set_pair(first, mask) } else { self.scalar[first] = mask as u32 }
    }

    pub fn active_lanes(&self) -> impl Iterator<Item = usize> + use<> {
        let mut rest = self.mask(EXEC);
        std::iter::from_fn(move || {
            let lane = (rest != 0).then(|| rest.trailing_zeros() as usize);
            rest &= rest.wrapping_sub(1);
            lane
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Running,
    AtBarrier,
    Ended,
}

pub struct Wave {
    pub registers: Registers,
    pub state: State,
    /// The position of the next instruction.
    pub next: usize,
    /// The thread memory of each lane.
    pub private: Vec<Vec<u8>>,
    /// Room for the sources and the results of an instruction.
    pub sources: [[u64; MAX_LANES]; 4],
    pub results: [[u64; MAX_LANES]; 2],
}

impl Wave {
    pub fn new(lanes: usize, private_bytes: usize) -> Self {
        let vector = vec![[JUNK_WORD; MAX_LANES]; VECTORS];
        Self {
            registers: Registers { lanes, scalar: [JUNK_WORD; SCALARS], vector, scc: false },
            state: State::Ended,
            next: 0,
            private: vec![vec![JUNK; private_bytes]; lanes],
            sources: [[0; MAX_LANES]; 4],
            results: [[0; MAX_LANES]; 2],
        }
    }

    /// Vector registers and thread memory keep what the last group left, as on a GPU.
    pub fn restart(&mut self, entry: usize) {
        self.registers.scalar.fill(JUNK_WORD);
        (self.state, self.next) = (State::Running, entry);
    }
}
