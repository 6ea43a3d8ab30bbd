//! Loads a code object with one kernel.

use crate::gpu::Gpu;
use crate::instructions::{self, Context, Program};
use crate::memory::Memory;
use crate::{Result, ones};
use elf::ElfBytes;
use elf::abi::{PT_LOAD, SHT_RELA};
use elf::endian::LittleEndian;
use std::io::Write;
use std::process::{Command, Stdio};

/// A kernel's descriptor, as LLVM's guide to the AMDGPU back end lays it out.
pub struct Descriptor([u8; 64]);

impl Descriptor {
    fn field(&self, byte: usize, bit: u32, count: u32) -> usize {
        let word = u64::from_le_bytes(self.0[byte..][..8].try_into().expect("eight bytes"));
        (word >> bit & ones(count)) as usize
    }

    pub fn shared_bytes(&self) -> usize {
        self.field(0, 0, 32)
    }

    pub fn private_bytes(&self) -> usize {
        self.field(4, 0, 32)
    }

    pub fn argument_bytes(&self) -> usize {
        self.field(8, 0, 32)
    }

    fn entry_offset(&self) -> usize {
        self.field(16, 0, 64)
    }

    /// Whether floats round to nearest and keep subnormals.
    fn has_ieee_floats(&self) -> bool {
        self.field(48, 12, 8) == 0xf0
    }

    pub fn has_private_offset(&self) -> bool {
        self.field(52, 0, 1) == 1
    }

    pub fn user_registers(&self) -> usize {
        self.field(52, 1, 5)
    }

    pub fn has_group_id(&self, axis: usize) -> bool {
        self.field(52, 7 + axis as u32, 1) == 1
    }

    /// The axes along which threads are told their ids.
    pub fn thread_axes(&self) -> usize {
        self.field(52, 11, 2) + 1
    }

    /// Whether the kernel asks for one of the values that may fill its first registers.
    pub fn wants(&self, position: usize) -> bool {
        self.field(56, position as u32, 1) == 1
    }

    pub fn lanes(&self) -> usize {
        if self.field(56, 10, 1) == 1 { 32 } else { 64 }
    }
}

pub struct Kernel {
    pub name: String,
    pub descriptor: Descriptor,
    pub max_threads: usize,
    pub registers: usize,
    pub program: Program,
    /// The position of the first instruction.
    pub entry: usize,
    /// The address of the loaded segments.
    pub image: u64,
}

pub fn load(file: &[u8], gpu: &Gpu, memory: &mut Memory) -> Result<Kernel> {
    if !file.windows(gpu.arch.len()).any(|window| window == gpu.arch.as_bytes()) {
        return Err(format!("the code object is not for {}", gpu.arch));
    }
    let (image, name, at) = segments(file).map_err(|error| format!("a bad code object: {error}"))?;
    let descriptor = Descriptor(*image.get(at..).and_then(<[u8]>::first_chunk).ok_or("the descriptor is cut off")?);
    if !descriptor.has_ieee_floats() || descriptor.shared_bytes() > gpu.threadgroup_bytes() {
        return Err("the kernel asks for another mode of floats, or for too much threadgroup memory".to_owned());
    }
    let max_threads = metadata(file, ".max_flat_workgroup_size").ok_or("the kernel states no size of its groups")?;
    let registers = metadata(file, ".vgpr_count").ok_or("the kernel states no number of registers")?;
    let image = memory.adopt(image).ok_or("there are too many allocations")?;
    let context = Context { generation: gpu.generation, lanes: descriptor.lanes() };
    let program = instructions::decode(&disassemble(file)?, image, context)?;
    let entry = program.position_of(image + at.wrapping_add(descriptor.entry_offset()) as u64)?;
    Ok(Kernel { name, descriptor, max_threads, registers, program, entry, image })
}

/// The file as it lies in memory, the kernel's name, and the place of its descriptor.
fn segments(file: &[u8]) -> std::result::Result<(Vec<u8>, String, usize), Box<dyn std::error::Error>> {
    let elf = ElfBytes::<LittleEndian>::minimal_parse(file)?;
    if elf.section_headers().ok_or("it has no sections")?.iter().any(|section| section.sh_type == SHT_RELA) {
        return Err("it has relocations".into());
    }
    let mut image = Vec::new();
    for segment in elf.segments().ok_or("it is not linked")?.iter().filter(|segment| segment.p_type == PT_LOAD) {
        image.resize(segment.p_vaddr as usize, 0);
        image.extend(elf.segment_data(&segment)?);
        image.resize((segment.p_vaddr + segment.p_memsz) as usize, 0);
    }
    let (symbols, names) = elf.dynamic_symbol_table()?.ok_or("it has no symbols")?;
    let kernel = symbols.iter().find_map(|symbol| {
        Some((names.get(symbol.st_name as usize).ok()?.strip_suffix(".kd")?.to_owned(), symbol.st_value as usize))
    });
    let (name, at) = kernel.ok_or("it has no kernel")?;
    Ok((image, name, at))
}

/// A number of up to 16 bits in the file's note, which is MessagePack.
fn metadata(file: &[u8], key: &str) -> Option<usize> {
    let start = file.windows(key.len()).position(|window| window == key.as_bytes())?;
    match file[start + key.len()..] {
        [number @ ..0x80, ..] | [0xcc, number, ..] => Some(number.into()),
        [0xcd, high, low, ..] => Some(u16::from_be_bytes([high, low]).into()),
        _ => None,
    }
}

fn disassemble(file: &[u8]) -> Result<String> {
    let run = || {
        let mut command = Command::new("llvm-objdump");
        let mut child = command.args(["--disassemble", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        child.stdin.take().expect("it is piped").write_all(file)?;
        child.wait_with_output()
    };
    match run() {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        Ok(output) => Err(format!("llvm-objdump ended with {}", output.status)),
        Err(error) => Err(format!("cannot run llvm-objdump: {error}")),
    }
}
