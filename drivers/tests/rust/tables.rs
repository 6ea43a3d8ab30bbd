//! Constant tables, which are part of the code.

use crate::same_as_host;
use hat::prelude::*;
use std::process::Command;

const CRC: [u32; 256] = {
    let (mut table, mut step) = ([0; 256], 0);
    while step < 256 * 8 {
        let crc = if step % 8 == 0 { step as u32 / 8 } else { table[step / 8] };
        table[step / 8] = crc >> 1 ^ if crc & 1 == 1 { 0xedb8_8320 } else { 0 };
        step += 1;
    }
    table
};

#[device]
#[derive(Clone, Copy)]
struct Entry {
    is_odd: bool,
    weight: f64,
    at: Float2,
    steps: [i16; 3],
}

const ENTRIES: [Entry; 20] = {
    let (mut all, mut i) =
        ([Entry { is_odd: false, weight: 0.0, at: Float2 { x: 0.5, y: -0.0 }, steps: [0; 3] }; 20], 0);
    while i < 20 {
        (all[i].is_odd, all[i].weight, all[i].at.x) = (i % 2 == 1, i as f64 / 3.0, i as f32);
        all[i].steps[i % 3] = -(i as i16);
        i += 1;
    }
    all
};

const WEIGHTS: [f32; 5] = [0.25, -1.5, 0.0, 3.0, f32::INFINITY];

same_as_host!(large_tables, 0..300, |i: usize| -> u32 {
    let mut own = CRC;
    own[i % 7] = 1;
    CRC[i % 256] ^ CRC[CRC[i % 256] as usize % 256] ^ CRC[200] ^ own[i % 11]
});

same_as_host!(tables_of_structs, 0..60, |i: usize| -> f64 {
    let entry = ENTRIES[i % 20];
    let sum = entry.weight + f64::from(entry.at.x + entry.at.y) + f64::from(entry.steps[i % 3]);
    if entry.is_odd { -sum } else { sum }
});

same_as_host!(small_tables, 0..20, |i: usize| -> f32 {
    let mut sum = WEIGHTS[i % 5];
    for weight in WEIGHTS.iter().take(4) {
        sum += weight * i as f32;
    }
    sum
});

#[test]
fn no_work_item_builds_a_table() -> hat::Result<()> {
    #[kernel]
    fn look_up(values: &mut [u32]) {
        values[gix()] = CRC[values[gix()] as usize] + WEIGHTS[gix()] as u32;
    }
    let file = tempfile::Builder::new().suffix(".mlir").tempfile().unwrap();
    std::fs::write(&file, look_up::ir()?).unwrap();
    let mut hat = Command::new(env!("CARGO_BIN_EXE_hat"));
    let output = hat.args(["compile", "--after", "hat-promote-memory"]).arg(file.path()).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(text.matches("hat.table").count() == 2 && !text.contains("hat.alloc"), "{output:?}");
    Ok(())
}
