//! Arithmetic on integers. A name that ends in `+clamp` is the instruction with that modifier.

use super::{Number, Table};
use crate::signed;

pub fn add(t: &mut Table) {
    order::<i16>(t, "i16");
    order::<u16>(t, "u16");
    order::<i32>(t, "i32");
    order::<u32>(t, "u32");
    order::<i64>(t, "i64");
    order::<u64>(t, "u64");
    sums(t);
    carries(t);
    products(t);
    scalars(t);
}

fn order<T: Number + Ord>(t: &mut Table, ty: &str) {
    t.add_for(ty, "*_cmp_lt_#", |a: T, b: T| a < b);
    t.add_for(ty, "*_cmp_le_#", |a: T, b: T| a <= b);
    t.add_for(ty, "*_cmp_eq_#", |a: T, b: T| a == b);
    t.add_for(ty, "*_cmp_ge_#", |a: T, b: T| a >= b);
    t.add_for(ty, "*_cmp_gt_#", |a: T, b: T| a > b);
    t.add_for(ty, "v_cmp_ne_# s_cmp_lg_#", |a: T, b: T| a != b);
    t.add_for(ty, "v_min_#", T::min);
    t.add_for(ty, "v_max_#", T::max);
    t.add_for(ty, "s_min_#", |a: T, b: T| (a.min(b), a < b));
    t.add_for(ty, "s_max_#", |a: T, b: T| (a.max(b), a > b));
    t.add_for(ty, "v_min3_#", |a: T, b: T, c: T| a.min(b).min(c));
    t.add_for(ty, "v_max3_#", |a: T, b: T, c: T| a.max(b).max(c));
    t.add_for(ty, "v_minmax_#", |a: T, b: T, c: T| a.min(b).max(c));
    t.add_for(ty, "v_maxmin_#", |a: T, b: T, c: T| a.max(b).min(c));
    t.add_for(ty, "v_med3_#", |a: T, b: T, c: T| c.clamp(a.min(b), a.max(b)));
}

fn sums(t: &mut Table) {
    macro_rules! of_types {
        ($($ty:ident)*) => {$(
            let ty = stringify!($ty);
            t.add_for(ty, "v_add_# v_add_nc_#", $ty::wrapping_add);
            t.add_for(ty, "v_sub_# v_sub_nc_#", $ty::wrapping_sub);
            t.add_for(ty, "v_subrev_# v_subrev_nc_#", |a: $ty, b: $ty| b.wrapping_sub(a));
            t.add_for(ty, "v_add_#+clamp v_add_nc_#+clamp", $ty::saturating_add);
            t.add_for(ty, "v_sub_#+clamp v_sub_nc_#+clamp", $ty::saturating_sub);
            t.add_for(ty, "v_subrev_#+clamp v_subrev_nc_#+clamp", |a: $ty, b: $ty| b.saturating_sub(a));
        )*};
    }
    of_types!(u16 i16 u32 i32);
    t.add("v_add3_u32", |a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c));
    t.add("v_xad_u32", |a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c));
    t.add("v_sad_u32", |a: u32, b: u32, c: u32| a.abs_diff(b).wrapping_add(c));
    t.add("v_sad_u16", |a: u32, b: u32, c: u32| {
        c.wrapping_add((a & 0xffff).abs_diff(b & 0xffff) + (a >> 16).abs_diff(b >> 16))
    });
    t.add("v_lshl_add_u32", |a: u32, b: u32, c: u32| a.wrapping_shl(b).wrapping_add(c));
    t.add("v_add_lshl_u32", |a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_shl(c));
    t.add("v_lshl_add_u64", |a: u64, b: u32, c: u64| (a << (b & 7)).wrapping_add(c));
    t.add("v_cvt_i32_i16 s_sext_i32_i16 s_movk_i32", |a: i16| i32::from(a));
    t.add("v_cvt_u32_u16", |a: u16| u32::from(a));
    let short = |a: i32| u32::from(a.clamp(-0x8000, 0x7fff) as u16);
    t.add("v_cvt_pk_i16_i32", move |a: i32, b: i32| short(a) | short(b) << 16);
    let byte = |a: i32| u16::from(a.clamp(0, 255) as u8);
    t.add("v_sat_pk_u8_i16", move |a: i32| byte((a as i16).into()) | byte(a >> 16) << 8);
}

fn carries(t: &mut Table) {
    t.add("*_add_co_u32 s_add_u32", u32::overflowing_add);
    t.add("*_sub_co_u32 s_sub_u32", u32::overflowing_sub);
    t.add("v_subrev_co_u32", |a: u32, b: u32| b.overflowing_sub(a));
    t.add("v_addc_co_u32 *_add_co_ci_u32 s_addc_u32", u32::carrying_add);
    t.add("v_subb_co_u32 *_sub_co_ci_u32 s_subb_u32", u32::borrowing_sub);
    t.add("v_subbrev_co_u32 v_subrev_co_ci_u32", |a: u32, b: u32, borrow: bool| b.borrowing_sub(a, borrow));
}

fn products(t: &mut Table) {
    t.add("v_mul_lo_u16", u16::wrapping_mul);
    t.add("v_mul_lo_u32 s_mul_i32", u32::wrapping_mul);
    t.add("*_mul_hi_u32", |a: u32, b: u32| a.carrying_mul(b, 0).1);
    t.add("*_mul_hi_i32", |a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32);
    t.add("v_mad_u16 v_mad_i16 v_mad_legacy_u16", |a: u16, b: u16, c: u16| a.wrapping_mul(b).wrapping_add(c));
    t.add("v_mad_u32_u16", |a: u16, b: u16, c: u32| (u32::from(a) * u32::from(b)).wrapping_add(c));
    t.add("v_mad_i32_i16", |a: i16, b: i16, c: i32| (i32::from(a) * i32::from(b)).wrapping_add(c));
    t.add("v_mad_u64_u32 v_mad_co_u64_u32", |a: u32, b: u32, c: u64| (u64::from(a) * u64::from(b)).overflowing_add(c));
    t.add("v_mad_i64_i32 v_mad_co_i64_i32", |a: i32, b: i32, c: i64| (i64::from(a) * i64::from(b)).overflowing_add(c));
    of_24_bits(t, "u32_u24", |a| (a & 0xff_ffff).into());
    of_24_bits(t, "i32_i24", |a| signed(a.into(), 24));
    t.add("v_dot4_u32_u8", |a: u32, b: u32, c: i32| dot(a, b, c, i32::from));
    t.add("v_dot4_i32_i8 v_dot4c_i32_i8", |a: u32, b: u32, c: i32| dot(a, b, c, |byte| (byte as i8).into()));
}

fn of_24_bits(t: &mut Table, ty: &str, read: impl Fn(u32) -> i64 + Copy + Send + Sync + 'static) {
    t.add_for(ty, "v_mul_#", move |a, b| (read(a) * read(b)) as u32);
    t.add_for(ty, "v_mul_hi_#", move |a, b| ((read(a) * read(b)) >> 32) as u32);
    t.add_for(ty, "v_mad_#", move |a, b, c: u32| c.wrapping_add((read(a) * read(b)) as u32));
}

fn dot(a: u32, b: u32, sum: i32, read: impl Fn(u8) -> i32) -> i32 {
    a.to_le_bytes().into_iter().zip(b.to_le_bytes()).fold(sum, |sum, (a, b)| sum.wrapping_add(read(a) * read(b)))
}

fn scalars(t: &mut Table) {
    t.add("s_add_i32 s_add_co_i32", i32::overflowing_add);
    t.add("s_sub_i32 s_sub_co_i32", i32::overflowing_sub);
    t.add("s_add_nc_u64", u64::wrapping_add);
    t.add("s_sub_nc_u64", u64::wrapping_sub);
    t.add("s_mul_u64", u64::wrapping_mul);
    t.add("s_addk_i32 s_addk_co_i32", |constant: i16, old: i32| old.overflowing_add(constant.into()));
    t.add("s_mulk_i32", |constant: i16, old: i32| old.wrapping_mul(constant.into()));
    t.add("s_cmovk_i32", |constant: i16, old: i32, scc: bool| if scc { constant.into() } else { old });
    t.add("s_abs_i32", |a: i32| (a.wrapping_abs(), a != 0));
    t.add("s_absdiff_i32", |a: i32, b: i32| (a.wrapping_sub(b).wrapping_abs(), a != b));
    t.add("s_sext_i32_i8", |a: i32| i32::from(a as i8));
    for count in 1..=4 {
        t.add(&format!("s_lshl{count}_add_u32"), move |a: u32, b: u32| {
            let sum = (u64::from(a) << count) + u64::from(b);
            (sum as u32, sum >> 32 != 0)
        });
    }
    // Whether a test holds for less, equal and greater.
    for (name, holds) in [("lt", 0b001), ("le", 0b011), ("eq", 0b010), ("ge", 0b110), ("gt", 0b100), ("lg", 0b101)] {
        let test = move |order: std::cmp::Ordering| holds >> (order as i32 + 1) & 1 == 1;
        t.add_for(name, "s_cmpk_#_i32", move |a: i32, constant: i16| test(a.cmp(&constant.into())));
        t.add_for(name, "s_cmpk_#_u32", move |a: u32, constant: u16| test(a.cmp(&constant.into())));
    }
}
