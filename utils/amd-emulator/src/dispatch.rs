//! Runs a launch: one group after the other, and in a group each wave as far as it can go.

use crate::gpu::Gpu;
use crate::memory::Memory;
use crate::object::Kernel;
use crate::wave::{EXEC, State, TTMP, Wave};
use crate::{JUNK, Result, ones};

pub struct Launch<'a> {
    pub gpu: &'a Gpu,
    pub kernel: &'a Kernel,
    pub groups: [u32; 3],
    pub block: [u32; 3],
}

/// The addresses of what the runtime gives a launch.
struct Given {
    packet: u64,
    arguments: u64,
}

impl Launch<'_> {
    pub fn run(&self, arguments: &[u8], memory: &mut Memory) -> Result {
        let (threads, limit) = (self.threads(), self.kernel.max_threads);
        if threads == 0 || threads > limit {
            return Err(format!("a block has {threads} threads, but the kernel is for 1 to {limit}"));
        }
        let mut adopt = |bytes| memory.adopt(bytes).ok_or("there are too many allocations");
        let given = Given { packet: adopt(self.packet())?, arguments: adopt(self.with_hidden(arguments)?)? };
        let outcome = self.run_groups(&given, memory);
        memory.free(given.packet).and(memory.free(given.arguments)).and(outcome)
    }

    fn threads(&self) -> usize {
        self.block.iter().map(|&size| size as usize).product()
    }

    fn block_bytes(&self) -> impl Iterator<Item = u8> {
        self.block.into_iter().flat_map(|size| (size as u16).to_le_bytes())
    }

    /// The start of HSA's dispatch packet.
    fn packet(&self) -> Vec<u8> {
        let sizes = (0..3).flat_map(|axis| self.groups[axis].wrapping_mul(self.block[axis]).to_le_bytes());
        [0; 4].into_iter().chain(self.block_bytes()).chain([0; 2]).chain(sizes).collect()
    }

    /// The kernel's own arguments, and the sizes that the runtime puts after them.
    fn with_hidden(&self, arguments: &[u8]) -> Result<Vec<u8>> {
        let (mut all, declared) = (arguments.to_vec(), self.kernel.descriptor.argument_bytes());
        if all.len() > declared {
            return Err(format!("the arguments have {} bytes, but the kernel takes {declared}", all.len()));
        }
        all.resize(all.len().next_multiple_of(8), JUNK);
        all.extend(self.groups.into_iter().flat_map(u32::to_le_bytes).chain(self.block_bytes()));
        // LLVM counts on whole lines of the cache.
        all.resize(declared.next_multiple_of(64), JUNK);
        Ok(all)
    }

    fn run_groups(&self, given: &Given, memory: &mut Memory) -> Result {
        let descriptor = &self.kernel.descriptor;
        let new_wave = |_| Wave::new(descriptor.lanes(), descriptor.private_bytes());
        let mut waves: Vec<_> = (0..self.threads().div_ceil(descriptor.lanes())).map(new_wave).collect();
        let [columns, rows, layers] = self.groups;
        for group in (0..layers).flat_map(|z| (0..rows).flat_map(move |y| (0..columns).map(move |x| [x, y, z]))) {
            memory.shared.clear();
            memory.shared.resize(descriptor.shared_bytes(), JUNK);
            for (position, wave) in waves.iter_mut().enumerate() {
                wave.restart(self.kernel.entry);
                self.set_scalars(wave, given, group);
                self.set_threads(wave, position * descriptor.lanes());
            }
            self.run_group(&mut waves, memory).map_err(|problem| format!("{problem}, in block {group:?}"))?;
        }
        Ok(())
    }

    fn set_scalars(&self, wave: &mut Wave, given: &Given, group: [u32; 3]) {
        let (descriptor, scalar) = (&self.kernel.descriptor, &mut wave.registers.scalar);
        let words = |address: u64| [address as u32, (address >> 32) as u32];
        // Thread memory's buffer, the packet, the queue, the arguments, the launch's number and thread memory again.
        let offered = [&[0; 4][..], &words(given.packet), &[0; 2], &words(given.arguments), &[0; 2], &[0; 2]];
        let user = (0..offered.len()).filter(|&position| descriptor.wants(position)).flat_map(|at| offered[at]);
        scalar.iter_mut().zip(user).for_each(|(register, &word)| *register = word);
        if self.gpu.generation >= 12 {
            scalar[TTMP + 9] = group[0];
            scalar[TTMP + 7] = group[1] | group[2] << 16;
        } else {
            let ids = (0..3).filter(|&axis| descriptor.has_group_id(axis)).map(|axis| group[axis]);
            let system = ids.chain(descriptor.has_private_offset().then_some(0));
            scalar[descriptor.user_registers()..].iter_mut().zip(system).for_each(|(register, word)| *register = word);
        }
    }

    fn set_threads(&self, wave: &mut Wave, first: usize) {
        let (registers, [columns, rows, _]) = (&mut wave.registers, self.block);
        let count = registers.lanes.min(self.threads() - first);
        registers.set_pair(EXEC, ones(count as u32));
        for lane in 0..count {
            let thread = (first + lane) as u32;
            let ids = [thread % columns, thread / columns % rows, thread / columns / rows];
            let ids = ids.into_iter().take(self.kernel.descriptor.thread_axes()).enumerate();
            if self.gpu.packs_ids() {
                registers.vector[0][lane] = ids.map(|(axis, id)| id << (10 * axis)).sum();
            } else {
                ids.for_each(|(axis, id)| registers.vector[axis][lane] = id);
            }
        }
    }

    /// A barrier does not wait for waves that have ended. The order of the waves turns round at each, so that the lack
    /// of one shows, whichever wave it should have held.
    fn run_group(&self, waves: &mut [Wave], memory: &mut Memory) -> Result {
        let mut steps_left = self.gpu.step_limit;
        let mut live: Vec<_> = waves.iter_mut().collect();
        while !live.is_empty() {
            for wave in &mut live {
                wave.state = State::Running;
                self.kernel.program.run(wave, memory, &mut steps_left)?;
            }
            live.retain(|wave| wave.state != State::Ended);
            live.reverse();
        }
        Ok(())
    }
}
