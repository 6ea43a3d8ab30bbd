//! Links one relocatable ELF object for the host into memory, so that bundles run without LLVM.

#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
mod host;

use super::features::HOST_MACHINE;
use crate::abi::GroupFn;
use crate::{Error, Result};
use elf::ElfBytes;
use elf::abi::*;
use elf::endian::LittleEndian;
use memmap2::{Mmap, MmapMut};
use std::ffi::{c_int, c_void};

/// Every symbol gets a slot: its address, then code that jumps through that address.
const SLOT_SIZE: usize = 16;
const OUT_OF_RANGE: &str = "an offset is out of range";

type Problem = Box<dyn std::error::Error>;

/// A place that refers to a symbol.
struct Relocation<'a> {
    kind: u32,
    /// The image from the place on, and its address.
    bytes: &'a mut [u8],
    address: u64,
    /// The addresses of the symbol and of its slot, each with the addend.
    target: u64,
    slot: u64,
}

impl Relocation<'_> {
    fn distance(&self, to: u64) -> i64 {
        to.wrapping_sub(self.address) as i64
    }

    fn room<const N: usize>(&mut self) -> Result<&mut [u8; N], Problem> {
        Ok(self.bytes.first_chunk_mut().ok_or(OUT_OF_RANGE)?)
    }

    fn put<const N: usize>(&mut self, bytes: [u8; N]) -> Result<(), Problem> {
        self.room().map(|room| *room = bytes)
    }

    /// Puts a distance of 32 bits.
    fn put_near(&mut self, to: u64) -> Result<(), Problem> {
        self.put(i32::try_from(self.distance(to))?.to_le_bytes())
    }

    fn unknown(&self) -> Problem {
        format!("it has a relocation of the unknown type {}", self.kind).into()
    }
}

/// The function `symbol`, and the memory that holds it.
pub(super) fn load(object: &[u8], symbol: &str) -> Result<(GroupFn, Mmap)> {
    link(object, symbol).map_err(|problem| Error::Device(format!("cannot load the CPU code: {problem}")))
}

fn link(bytes: &[u8], entry_name: &str) -> Result<(GroupFn, Mmap), Problem> {
    let object = ElfBytes::<LittleEndian>::minimal_parse(bytes)?;
    if object.ehdr.e_machine != HOST_MACHINE {
        return Err("it is for another instruction set".into());
    }
    let sections = object.section_headers().ok_or("it has no sections")?;
    let (symbols, names) = object.symbol_table()?.ok_or("it has no symbols")?;

    let mut size = symbols.len() * SLOT_SIZE;
    let mut starts = Vec::new();
    for section in sections.iter() {
        let loaded = section.sh_flags & u64::from(SHF_ALLOC) != 0;
        if loaded {
            size = size.next_multiple_of(section.sh_addralign.clamp(1, 4096) as usize);
        }
        starts.push(loaded.then_some(size));
        size = size.checked_add(if loaded { section.sh_size as usize } else { 0 }).ok_or("a section is too large")?;
    }
    let start_of = |section: usize| starts.get(section).copied().flatten();
    let mut image = MmapMut::map_anon(size)?;
    let base = image.as_ptr() as u64;
    for (section, start) in sections.iter().zip(&starts) {
        if let Some(start) = *start {
            put(&mut image, start, object.section_data(&section)?.0)?;
        }
    }

    let mut addresses = Vec::new();
    let mut entry = None;
    for (position, symbol) in symbols.iter().enumerate() {
        let name = names.get(symbol.st_name as usize)?;
        let address = match start_of(symbol.st_shndx.into()) {
            Some(start) => (base + start as u64).wrapping_add(symbol.st_value),
            None if symbol.is_undefined() && !name.is_empty() => {
                import(name).ok_or_else(|| format!("it needs the function `{name}`"))? as u64
            }
            None => symbol.st_value,
        };
        put(&mut image, position * SLOT_SIZE, &[&address.to_le_bytes()[..], host::JUMP].concat())?;
        let slot = base + (position * SLOT_SIZE) as u64;
        // An import may be too far away for a displacement, but its slot is not.
        addresses.push((if symbol.is_undefined() { slot + 8 } else { address }, slot));
        if name == entry_name && symbol.st_symtype() == STT_FUNC {
            entry = Some(address);
        }
    }

    for section in sections.iter().filter(|section| section.sh_type == SHT_RELA) {
        let Some(start) = start_of(section.sh_info as usize) else { continue };
        for relocation in object.section_data_as_relas(&section)? {
            let &(address, slot) = addresses.get(relocation.r_sym as usize).ok_or("a relocation has no symbol")?;
            let at = start.saturating_add(relocation.r_offset as usize);
            let [target, slot] = [address, slot].map(|symbol| symbol.wrapping_add_signed(relocation.r_addend));
            let bytes = image.get_mut(at..).ok_or(OUT_OF_RANGE)?;
            host::apply(Relocation { kind: relocation.r_type, bytes, address: base + at as u64, target, slot })?;
        }
    }

    let entry = entry.ok_or_else(|| format!("it does not define `{entry_name}`"))?;
    let image = image.make_exec()?;
    host::make_visible(&image);
    // SAFETY: the compiler gives every CPU entry this signature.
    Ok((unsafe { std::mem::transmute::<usize, GroupFn>(entry as usize) }, image))
}

fn put(image: &mut [u8], at: usize, bytes: &[u8]) -> Result<(), Problem> {
    let room = image.get_mut(at..).and_then(|rest| rest.get_mut(..bytes.len()));
    room.ok_or(OUT_OF_RANGE)?.copy_from_slice(bytes);
    Ok(())
}

/// The library functions that generated code may call. All have exact results.
fn import(name: &str) -> Option<*const ()> {
    unsafe extern "C" {
        fn memset(to: *mut c_void, byte: c_int, size: usize) -> *mut c_void;
        fn memcpy(to: *mut c_void, from: *const c_void, size: usize) -> *mut c_void;
        fn memmove(to: *mut c_void, from: *const c_void, size: usize) -> *mut c_void;
    }
    macro_rules! method {
        ($float:ty, $method:ident $(, $more:ident)*) => {{
            extern "C" fn call(x: $float $(, $more: $float)*) -> $float {
                x.$method($($more),*)
            }
            call as *const ()
        }};
    }
    Some(match name {
        "memset" => memset as *const (),
        "memcpy" => memcpy as *const (),
        "memmove" => memmove as *const (),
        "fma" => method!(f64, mul_add, y, z),
        "fmaf" => method!(f32, mul_add, y, z),
        "floor" => method!(f64, floor),
        "floorf" => method!(f32, floor),
        "ceil" => method!(f64, ceil),
        "ceilf" => method!(f32, ceil),
        "trunc" => method!(f64, trunc),
        "truncf" => method!(f32, trunc),
        "roundeven" | "rint" | "nearbyint" => method!(f64, round_ties_even),
        "roundevenf" | "rintf" | "nearbyintf" => method!(f32, round_ties_even),
        _ => return None,
    })
}
