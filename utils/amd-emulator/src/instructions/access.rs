//! Loads and stores. The words of a mnemonic say what it does, in the spelling of CDNA or in that of RDNA 3.

use super::address::Address;
use super::source::{Field, Source, scalar_register, vector_register};
use super::{Context, Step};
use crate::memory::{Memory, within};
use crate::syntax::Statement;
use crate::wave::Wave;
use crate::{JUNK, Result, signed};

#[derive(Clone, Copy, Default)]
struct Form {
    is_load: bool,
    bytes: usize,
    is_signed: bool,
    /// The half of a register, if it is about one.
    half: Option<Field>,
    /// For an access to two places, how many of its size a unit of their offsets is.
    stride: Option<i64>,
}

impl Form {
    fn of(name: &str) -> Option<Self> {
        let (mut form, mut words) = (Self::default(), name.split('_').skip(1));
        let verb = words.next()?;
        let rest = ["load", "read", "store", "write"].iter().find_map(|start| verb.strip_prefix(start))?;
        form.is_load = verb.starts_with(['l', 'r']);
        for word in words.chain([rest]) {
            match word {
                "" => {}
                "2" | "2addr" => form.stride = Some(1),
                "2st64" | "stride64" => form.stride = Some(64),
                "d16" => form.half = Some(Field::half(false)),
                "hi" => form.half = Some(Field::half(true)),
                _ => (form.bytes, form.is_signed) = (size(word)?, matches!(word, "sbyte" | "sshort" | "i8" | "i16")),
            }
        }
        (form.bytes > 0).then_some(form)
    }

    /// The word that a load of at most four bytes makes of them.
    fn word(self, bytes: &[u8]) -> u32 {
        let bits = bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
        if self.is_signed { signed(bits.into(), 8 * bytes.len() as u32) as u32 } else { bits }
    }
}

fn size(word: &str) -> Option<usize> {
    match word {
        "byte" | "ubyte" | "sbyte" => Some(1),
        "short" | "ushort" | "sshort" => Some(2),
        "dword" => Some(4),
        _ if word.starts_with("dwordx") => Some(4 * word[6..].parse::<usize>().ok()?),
        _ => Some(word.strip_prefix(['b', 'u', 'i'])?.parse::<usize>().ok()? / 8),
    }
}

/// One place in memory for each lane, and the first register of what moves.
struct Part {
    address: Address,
    register: usize,
}

pub fn decode(statement: &mut Statement, context: Context) -> Option<Step> {
    let mut form = Form::of(statement.name)?;
    if statement.name.starts_with("s_") {
        return scalar_load(form, statement).filter(|_| form.is_load);
    }
    let address = Address::take(statement, form.is_load, context)?;
    let first = statement.operands.first()?;
    let register = vector_register(first)?;
    form.half = form.half.or(first.is_high.map(Field::half));
    let parts = match form.stride {
        None => vec![Part { address, register }],
        Some(stride) => {
            let second = match form.is_load {
                true => register + form.bytes / 4,
                false => vector_register(statement.operands.get(1)?)?,
            };
            let mut part = |key, register| {
                let address = address.further(statement.take_number(key)? * stride * form.bytes as i64);
                Some(Part { address, register })
            };
            vec![part("offset0", register)?, part("offset1", second)?]
        }
    };
    // With error correction, which CDNA may have, a load to a half clears the other.
    let kept = form.half.filter(|_| context.generation >= 10).map_or(0, |half| !half.mask());
    Some(Box::new(move |wave, memory| transfer(form, &parts, kept, wave, memory)))
}

fn transfer(form: Form, parts: &[Part], kept: u32, wave: &mut Wave, memory: &mut Memory) -> Result {
    let Wave { registers, private, sources: addresses, .. } = wave;
    for (part, addresses) in parts.iter().zip(&mut *addresses) {
        part.address.fill(registers, &mut addresses[..registers.lanes]);
    }
    let field = form.half.unwrap_or(Field::WORD);
    for (part, addresses) in parts.iter().zip(&*addresses) {
        for lane in registers.active_lanes() {
            let bytes = part.address.bytes(addresses[lane], form.bytes, memory, &mut private[lane])?;
            let rows = &mut registers.vector[part.register..];
            match (bytes.as_chunks_mut::<4>(), form.is_load) {
                ((words, []), true) => words.iter().zip(rows).for_each(|(w, row)| row[lane] = u32::from_le_bytes(*w)),
                ((words, []), false) => words.iter_mut().zip(rows).for_each(|(w, row)| *w = row[lane].to_le_bytes()),
                ((_, few), true) => rows[0][lane] = rows[0][lane] & kept | form.word(few) << field.start & field.mask(),
                ((_, few), false) => few.copy_from_slice(&(rows[0][lane] >> field.start).to_le_bytes()[..form.bytes]),
            }
        }
    }
    Ok(())
}

/// The scalar unit ignores the low bits of an address. LLVM widens its loads as far as their alignment makes harmless,
/// so one may end in the 16 bytes where its allocation does, and gets junk there.
fn scalar_load(form: Form, statement: &mut Statement) -> Option<Step> {
    let [to, base, index] = *statement.operands.as_array()?;
    let (first, base, index) = (scalar_register(&to)?, Source::pair(base), Source::word(index));
    let offset = statement.take_number("offset")?;
    Some(Box::new(move |wave, memory| {
        let registers = &mut wave.registers;
        let address = base.get(registers, 0).wrapping_add(index.get(registers, 0)).wrapping_add_signed(offset);
        let (all, start) = memory.allocation(address & !(form.bytes.min(4) as u64 - 1))?;
        let (end, mut bytes) = (start + form.bytes as i64, [JUNK; 64]);
        let is_widened = (start + 1..end).contains(&(all.len() as i64)) && end <= all.len().next_multiple_of(16) as i64;
        let size = if is_widened { all.len() - start as usize } else { form.bytes };
        bytes[..size].copy_from_slice(within(all, start, size, "an allocation")?);
        let words = bytes[..form.bytes].chunks(4).map(|word| form.word(word));
        registers.scalar[first..].iter_mut().zip(words).for_each(|(register, word)| *register = word);
        Ok(())
    }))
}
