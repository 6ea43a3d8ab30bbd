//! The functions of subgroups, and atomics of 64 bits.

use crate::on_each_target;
use hat::prelude::*;

#[kernel]
fn compact(values: &[i32], kept: &mut [i32], totals: &mut [u64], means: &mut [Float2]) {
    let (value, first) = (values[gix()], gix() - wave_get_lane_index());
    let is_kept = value % 3 == 0;
    let before = wave_prefix_sum(is_kept as usize);
    if is_kept {
        kept[first + before] = wave_get_lane_count() as i32 * value;
    }
    let votes = wave_active_ballot(is_kept);
    let sum = wave_active_sum(Float2 { x: value as f32, y: wave_read_lane_at(value, 33) as f32 });
    if wave_active_any_true(is_kept) && wave_read_lane_first(!is_kept) {
        atomic_add(&mut totals[0], (wave_active_max(votes) as u64) << 8);
    }
    means[gix()] = sum / 32.0;
}

#[test]
fn a_subgroup_packs_what_it_keeps() {
    on_each_target(|accelerator| {
        let values = Buffer::from_fn(64, |i| i as i32)?;
        let (mut kept, mut totals, mut means) = (Buffer::zeroed(64)?, Buffer::zeroed(1)?, Buffer::zeroed(64)?);
        accelerator.run(64, compact(&values, &mut kept, &mut totals, &mut means))?;
        let packed = |from: i32| (0..32).map(move |at| if at < 11 { 32 * (from + 3 * at) } else { 0 });
        assert_eq!(kept.read()?, packed(0).chain(packed(33)).collect::<Vec<_>>());
        assert_eq!(totals.read()?, [(32 * 0x9249_2492) << 8]);
        assert_eq!([means.read()?[0], means.read()?[63]], [Float2 { x: 15.5, y: 1.0 }, Float2 { x: 47.5, y: 33.0 }]);
        Ok(())
    });
}

#[kernel]
fn square_rows(matrix: &[bf16], out: &mut [f32]) {
    let own = wave_matrix_load(matrix, 0, 16, 1);
    let columns: WaveMatrix<f32> = wave_matrix_convert(wave_matrix_columns());
    let mut square = wave_matrix_multiply_add(own, own, wave_matrix_fill(1.0));
    square = wave_matrix_row_max(square.max(columns * 20.0)) - 2.0 * square;
    wave_matrix_store(square, out, 0, 16, 1);
}

#[test]
fn a_subgroup_multiplies_fragments() {
    let element = |at: usize| (at * 7 % 11) as f32;
    let square = |at: usize| 1.0 + (0..16).map(|k| element(at / 16 * 16 + k) * element(k * 16 + at % 16)).sum::<f32>();
    let largest = |at: usize| (0..16).map(|column| square(at / 16 * 16 + column)).fold(300.0, f32::max);
    on_each_target(|accelerator| {
        let (matrix, mut out) = (Buffer::from_fn(256, |at| bf16::from_f32(element(at)))?, Buffer::zeroed(256)?);
        accelerator.run(32, square_rows(&matrix, &mut out))?;
        assert_eq!(out.read()?, (0..256).map(|at| largest(at) - 2.0 * square(at)).collect::<Vec<_>>());
        Ok(())
    });
}
