extern crate hat_rust as hat;
use hat::prelude::*;

#[kernel]
fn copy(from: &[f32], to: &mut [f32]) {
    from[gix()] = to[gix()];
}

fn aliased(mut floats: Buffer<f32>) {
    let _ = copy(&floats, &mut floats);
}

fn main() {}
