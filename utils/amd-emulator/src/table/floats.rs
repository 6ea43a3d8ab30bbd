//! Arithmetic on floats, and conversions.

use super::numbers::toward_zero;
use super::{Float, Table};
use half::{bf16, f16};
use std::cmp::Ordering::{self, Greater, Less};

pub fn add(t: &mut Table) {
    arithmetic::<f16>(t, "f16");
    arithmetic::<f32>(t, "f32");
    arithmetic::<f64>(t, "f64");
    comparisons::<f16>(t, "f16");
    comparisons::<f32>(t, "f32");
    comparisons::<f64>(t, "f64");
    approximations(t);
    exponents(t);
    conversions(t);
    t.add("v_fma_mix_f32", f32::mul_add);
    t.add("v_fma_mixlo_f16 v_fma_mixhi_f16", |a: f32, b: f32, c: f32| f16::from_f32(a.mul_add(b, c)));
    // LLVM uses these only where subnormals do not matter.
    t.add("v_mad_f32 v_mac_f32 v_madak_f32 v_madmk_f32", |a: f32, b: f32, c: f32| flush(flush(a * b) + c));
}

fn arithmetic<T: Float>(t: &mut Table, ty: &str) {
    t.add_for(ty, "*_add_#", |a: T, b: T| T::round(a.wide() + b.wide()));
    t.add_for(ty, "*_sub_#", |a: T, b: T| T::round(a.wide() - b.wide()));
    t.add_for(ty, "v_subrev_#", |a: T, b: T| T::round(b.wide() - a.wide()));
    t.add_for(ty, "*_mul_#", |a: T, b: T| T::round(a.wide() * b.wide()));
    t.add_for(ty, "v_fma_# *_fmac_# *_fmaak_# *_fmamk_# v_div_fmas_#", T::fma);
    t.add_for(ty, "*_floor_#", |a: T| T::round(a.wide().floor()));
    t.add_for(ty, "*_ceil_#", |a: T| T::round(a.wide().ceil()));
    t.add_for(ty, "*_trunc_#", |a: T| T::round(a.wide().trunc()));
    t.add_for(ty, "*_rndne_#", |a: T| T::round(a.wide().round_ties_even()));
    t.add_for(ty, "v_frexp_mant_#", |a: T| T::round(split(a.wide()).0));
    // The last step of a division has both operands, and gives their quotient whatever the steps before it made.
    t.add_for(ty, "v_div_scale_#", |a: T, _: T, _: T| (a, false));
    t.add_for(ty, "v_div_fixup_#", |_: T, divisor: T, dividend: T| T::round(dividend.wide() / divisor.wide()));

    extremes(t, ty, ["min", "max"], |a: T, b, side| signalled(a, b).unwrap_or_else(|| extreme(a, b, side)));
    extremes(t, &format!("num_{ty}"), ["min", "max"], extreme::<T>);
    let any_nan = |a: T, b: T| [a, b].into_iter().find(|x| x.wide().is_nan()).map(quiet);
    extremes(t, ty, ["minimum", "maximum"], move |a, b, side| any_nan(a, b).unwrap_or_else(|| extreme(a, b, side)));
    t.add_for(ty, "v_med3_# v_med3_num_#", |a: T, b: T, c: T| match [a, b, c].iter().any(|x| x.wide().is_nan()) {
        true => extreme(extreme(a, b, Less), c, Less),
        false => extreme(extreme(a, b, Less), extreme(extreme(a, b, Greater), c, Less), Greater),
    });
}

fn extremes<T: Float>(
    t: &mut Table,
    ty: &str,
    [min, max]: [&str; 2],
    pick: impl Fn(T, T, Ordering) -> T + Copy + Send + Sync + 'static,
) {
    for (name, other, side) in [(min, max, Less), (max, min, Greater)] {
        t.add(&format!("*_{name}_{ty}"), move |a, b| pick(a, b, side));
        t.add(&format!("v_{name}3_{ty}"), move |a, b, c| pick(pick(a, b, side), c, side));
        t.add(&format!("v_{name}{other}_{ty}"), move |a, b, c| pick(pick(a, b, side), c, side.reverse()));
    }
}

/// The operand on one side of the other. A NaN is passed over, and -0 is below 0.
fn extreme<T: Float>(a: T, b: T, side: Ordering) -> T {
    match (a.wide().is_nan(), b.wide().is_nan()) {
        (true, true) => quiet(a),
        (false, true) => a,
        (false, false) if a.wide().total_cmp(&b.wide()) == side => a,
        _ => b,
    }
}

fn quiet<T: Float>(nan: T) -> T {
    T::read(nan.bits() | T::QUIET)
}

/// What a signalling NaN among the operands becomes.
fn signalled<T: Float>(a: T, b: T) -> Option<T> {
    [a, b].into_iter().find(|x| x.wide().is_nan() && x.bits() & T::QUIET == 0).map(quiet)
}

fn comparisons<T: Float>(t: &mut Table, ty: &str) {
    // The names of a test and of its opposite, and whether it holds for less, equal and greater.
    let tests = [
        ("lt", "nlt", [true, false, false]),
        ("le", "nle", [true, true, false]),
        ("eq", "neq", [false, true, false]),
        ("ge", "nge", [false, true, true]),
        ("gt", "ngt", [false, false, true]),
        ("lg", "nlg", [true, false, true]),
        ("o", "u", [true, true, true]),
    ];
    for (name, opposite, [less, equal, greater]) in tests {
        for (name, is_opposite) in [(name, false), (opposite, true)] {
            t.add(&format!("*_cmp_{name}_{ty}"), move |a: T, b: T| {
                let (a, b) = (a.wide(), b.wide());
                (less & (a < b) | equal & (a == b) | greater & (a > b)) != is_opposite
            });
        }
    }
    t.add_for(ty, "v_cmp_class_#", |a: T, classes: u32| classes >> class(a) & 1 == 1);
}

/// Signalling and quiet NaNs, and then the kinds of number from negative to positive infinity.
fn class<T: Float>(a: T) -> u32 {
    let size = a.wide().abs();
    let rank = u32::from(size > 0.0) + u32::from(size >= T::LEAST_NORMAL) + u32::from(size.is_infinite());
    match a.wide() {
        x if x.is_nan() => u32::from(a.bits() & T::QUIET != 0),
        x if x.is_sign_negative() => 5 - rank,
        _ => 6 + rank,
    }
}

/// In f32 these are only good to 1 ulp and flush subnormals, so they round toward zero, and code that takes one for
/// exact gives other bits than the interpreter.
fn approximations(t: &mut Table) {
    let functions: [fn(f64) -> f64; 3] = [f64::recip, f64::sqrt, |a| a.sqrt().recip()];
    for (names, function) in ["v_rcp_# v_rcp_iflag_#", "v_sqrt_#", "v_rsq_#"].into_iter().zip(functions) {
        t.add_for("f16", names, move |a: f16| f16::round(function(a.wide())));
        t.add_for("f32", names, move |a: f32| flush(toward_zero(function(flush(a).wide()))));
        t.add_for("f64", names, function);
    }
}

fn flush(a: f32) -> f32 {
    if a.is_subnormal() { 0f32.copysign(a) } else { a }
}

fn exponents(t: &mut Table) {
    t.add("v_ldexp_f16", |a: f16, power: i16| f16::round(ldexp(a.wide(), power.into())));
    t.add("v_ldexp_f32", |a: f32, power: i32| ldexp(a.wide(), power) as f32);
    t.add("v_ldexp_f64", |a: f64, power: i32| ldexp(a, power));
    t.add("v_frexp_exp_i16_f16", |a: f16| split(a.wide()).1 as i16);
    t.add("v_frexp_exp_i32_f32", |a: f32| split(a.wide()).1);
    t.add("v_frexp_exp_i32_f64", |a: f64| split(a).1);
}

unsafe extern "C" {
    safe fn ldexp(a: f64, power: i32) -> f64;
    safe fn frexp(a: f64, power: &mut i32) -> f64;
}

/// The fraction and the exponent.
fn split(a: f64) -> (f64, i32) {
    let mut power = 0;
    (if a.is_finite() { frexp(a, &mut power) } else { a }, power)
}

/// Those to integers saturate and give 0 for NaN, as Rust's do.
fn conversions(t: &mut Table) {
    t.add("v_cvt_f16_i16", |a: i16| f16::from_f32(a.into()));
    t.add("v_cvt_f16_u16", |a: u16| f16::from_f32(a.into()));
    t.add("*_cvt_f32_i32", |a: i32| a as f32);
    t.add("*_cvt_f32_u32", |a: u32| a as f32);
    t.add("v_cvt_f64_i32", |a: i32| f64::from(a));
    t.add("v_cvt_f64_u32", |a: u32| f64::from(a));
    t.add("v_cvt_i16_f16", |a: f16| a.to_f32() as i16);
    t.add("v_cvt_u16_f16", |a: f16| a.to_f32() as u16);
    t.add("*_cvt_i32_f32", |a: f32| a as i32);
    t.add("*_cvt_u32_f32", |a: f32| a as u32);
    t.add("v_cvt_i32_f64", |a: f64| a as i32);
    t.add("v_cvt_u32_f64", |a: f64| a as u32);
    t.add("*_cvt_f16_f32", f16::from_f32);
    t.add("*_cvt_f32_f16", f16::to_f32);
    t.add("s_cvt_hi_f32_f16", |a: u32| f16::from_bits((a >> 16) as u16).to_f32());
    t.add("v_cvt_f32_f64", |a: f64| a as f32);
    t.add("v_cvt_f64_f32", |a: f32| f64::from(a));
    t.add("v_cvt_f32_bf16", |a: u16| bf16::from_bits(a).to_f32());
    let pack = |low: f16, high: f16| u32::from(low.to_bits()) | u32::from(high.to_bits()) << 16;
    t.add("v_pack_b32_f16", pack);
    t.add("v_cvt_pk_f16_f32", move |a: f32, b: f32| pack(f16::from_f32(a), f16::from_f32(b)));
    t.add("v_cvt_pk_u16_f32", |a: f32, b: f32| u32::from(a as u16) | u32::from(b as u16) << 16);
    t.add("v_cvt_pk_i16_f32", |a: f32, b: f32| u32::from(a as i16 as u16) | u32::from(b as i16 as u16) << 16);
    for byte in 0..4 {
        t.add(&format!("v_cvt_f32_ubyte{byte}"), move |a: u32| f32::from(a.to_le_bytes()[byte]));
    }
}
