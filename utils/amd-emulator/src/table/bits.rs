//! Moves, logic, shifts and fields of bits.

use super::{Number, Table};
use crate::{ones, signed};

pub fn add(t: &mut Table) {
    of_size::<u16>(t, "16");
    of_size::<u32>(t, "32");
    of_size::<u64>(t, "64");
    words(t);
    counts(t);
}

fn of_size<T: Number>(t: &mut Table, size: &str) {
    let width = || T::TYPE.bits();
    let count = move |count: u32| count % width();
    // Most scalar instructions set `scc` if their result is not 0.
    let tested = |bits: u64| (T::read(bits), T::read(bits).bits() != 0);
    macro_rules! logic {
        ($($vector:literal, $scalar:literal: |$a:ident, $b:ident| $bits:expr;)*) => {$(
            let function = |$a: u64, $b: u64| $bits;
            t.add_for(size, $vector, move |a: T, b: T| T::read(function(a.bits(), b.bits())));
            t.add_for(size, $scalar, move |a: T, b: T| tested(function(a.bits(), b.bits())));
        )*};
    }
    logic! {
        "v_and_b#", "s_and_b#": |a, b| a & b;
        "v_or_b#", "s_or_b#": |a, b| a | b;
        "v_xor_b#", "s_xor_b#": |a, b| a ^ b;
        "v_xnor_b#", "s_xnor_b#": |a, b| !(a ^ b);
    }
    t.add_for(size, "s_nand_b#", move |a: T, b: T| tested(!(a.bits() & b.bits())));
    t.add_for(size, "s_nor_b#", move |a: T, b: T| tested(!(a.bits() | b.bits())));
    t.add_for(size, "s_andn2_b# s_and_not1_b#", move |a: T, b: T| tested(a.bits() & !b.bits()));
    t.add_for(size, "s_orn2_b# s_or_not1_b#", move |a: T, b: T| tested(a.bits() | !b.bits()));
    t.add_for(size, "v_not_b#", |a: T| T::read(!a.bits()));
    t.add_for(size, "s_not_b#", move |a: T| tested(!a.bits()));
    t.add_for(size, "v_bitop3_b#", |a: T, b: T, c: T, truths: u32| {
        let side = |x: T, row: u32, bit: u32| if row & bit == 0 { !x.bits() } else { x.bits() };
        let rows = (0..8).filter(|row| truths >> row & 1 == 1);
        T::read(rows.fold(0, |all, row| all | side(a, row, 4) & side(b, row, 2) & side(c, row, 1)))
    });

    t.add_for(size, "*_mov_b# v_accvgpr_read_b# v_accvgpr_write_b# v_accvgpr_mov_b#", |a: T| a);
    t.add_for(size, "v_cndmask_b#", |a: T, b: T, flag: bool| if flag { b } else { a });
    t.add_for(size, "s_cselect_b# s_cmov_b#", |a: T, b: T, scc: bool| if scc { a } else { b });

    let arithmetic = move |a: T, by: u32| (signed(a.bits(), width()) >> count(by)) as u64;
    t.add_for(size, "v_lshlrev_b#", move |by: u32, a: T| T::read(a.bits() << count(by)));
    t.add_for(size, "v_lshrrev_b#", move |by: u32, a: T| T::read(a.bits() >> count(by)));
    t.add_for(size, "v_ashrrev_i#", move |by: u32, a: T| T::read(arithmetic(a, by)));
    t.add_for(size, "s_lshl_b#", move |a: T, by: u32| tested(a.bits() << count(by)));
    t.add_for(size, "s_lshr_b#", move |a: T, by: u32| tested(a.bits() >> count(by)));
    t.add_for(size, "s_ashr_i#", move |a: T, by: u32| tested(arithmetic(a, by)));

    let length = |field: u32| (field >> 16 & 127).min(64);
    t.add_for(size, "s_bfe_u#", move |a: T, field: u32| tested(a.bits() >> count(field) & ones(length(field))));
    t.add_for(size, "s_bfe_i#", move |a: T, field: u32| tested(signed(arithmetic(a, field), length(field)) as u64));
    t.add_for(size, "*_bfm_b#", move |length: u32, at: u32| T::read(ones(count(length)) << count(at)));
    t.add_for(size, "s_bitcmp0_b#", move |a: T, bit: u32| a.bits() >> count(bit) & 1 == 0);
    t.add_for(size, "s_bitcmp1_b#", move |a: T, bit: u32| a.bits() >> count(bit) & 1 == 1);
    t.add_for(size, "s_bitset0_b#", move |bit: u32, old: T| T::read(old.bits() & !(1 << count(bit))));
    t.add_for(size, "s_bitset1_b#", move |bit: u32, old: T| T::read(old.bits() | 1 << count(bit)));
    t.add_for(size, "v_bfrev_b# s_brev_b#", move |a: T| T::read(a.bits().reverse_bits() >> (64 - width())));

    t.add_for(size, "s_bcnt1_i32_b#", |a: T| (a.bits().count_ones(), a.bits() != 0));
    t.add_for(size, "s_ff1_i32_b# *_ctz_i32_b# v_ffbl_b#", |a: T| found(a.bits(), a.bits().trailing_zeros()));
    t.add_for(size, "s_flbit_i32_b# *_clz_i32_u# v_ffbh_u#", move |a: T| {
        found(a.bits(), a.bits().leading_zeros() - (64 - width()))
    });
}

/// The position of a bit, or -1 if none is set.
fn found(bits: u64, position: u32) -> u32 {
    if bits == 0 { u32::MAX } else { position }
}

fn words(t: &mut Table) {
    let joined = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
    t.add("v_or3_b32", |a: u32, b: u32, c: u32| a | b | c);
    t.add("v_xor3_b32", |a: u32, b: u32, c: u32| a ^ b ^ c);
    t.add("v_and_or_b32", |a: u32, b: u32, c: u32| a & b | c);
    t.add("v_lshl_or_b32", |a: u32, b: u32, c: u32| a.wrapping_shl(b) | c);
    t.add("v_bfi_b32", |mask: u32, a: u32, b: u32| mask & a | !mask & b);
    t.add("v_bfe_u32", |a: u32, at: u32, length: u32| a.wrapping_shr(at) & ones(length % 32) as u32);
    t.add("v_bfe_i32", |a: i32, at: u32, length: u32| signed(a.wrapping_shr(at) as u64, length % 32) as i32);
    t.add("v_alignbit_b32", move |a, b, bits: u32| (joined(a, b) >> (bits % 32)) as u32);
    t.add("v_alignbyte_b32", move |a, b, bytes: u32| (joined(a, b) >> (bytes % 4 * 8)) as u32);
    t.add("v_perm_b32", move |a, b, choices: u32| {
        let bytes = joined(a, b).to_le_bytes();
        u32::from_le_bytes(choices.to_le_bytes().map(|choice| match usize::from(choice) {
            byte @ ..8 => bytes[byte],
            sign @ 8..12 => (bytes[2 * (sign - 8) + 1] as i8 >> 7) as u8,
            12 => 0,
            _ => 0xff,
        }))
    });
    for (name, first, second) in [("ll", 0, 0), ("lh", 0, 16), ("hl", 16, 0), ("hh", 16, 16)] {
        t.add_for(name, "s_pack_#_b32_b16", move |a: u32, b: u32| a >> first & 0xffff | b >> second << 16);
    }
}

fn counts(t: &mut Table) {
    t.add("v_bcnt_u32_b32", |a: u32, b: u32| b.wrapping_add(a.count_ones()));
    t.add("v_ffbh_i32 s_flbit_i32 *_cls_i32", |a: i32| {
        let differing = (a ^ a >> 31) as u32;
        found(differing.into(), differing.leading_zeros())
    });
    for (name, shift) in [("v_mbcnt_lo_u32_b32", 0), ("v_mbcnt_hi_u32_b32", 32)] {
        t.add(name, move |a: u32, b: u32, lane: u32| b.wrapping_add((a & (ones(lane) >> shift) as u32).count_ones()));
    }
}
