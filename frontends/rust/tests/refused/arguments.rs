extern crate hat_rust as hat;
use hat::prelude::*;

#[kernel]
fn scale(from: &[f32], to: &mut [f32], factor: f32) {
    to[gix()] = from[gix()] * factor;
}

#[kernel]
fn clear(image: &mut Buffer2D<f32>) {
    image[(gix(), giy())] = 0.0;
}

fn wrong(mut floats: Buffer<f32>, other: Buffer<f32>, integers: Buffer<i32>) {
    let _ = scale(&integers, &mut floats, 2.0);
    let _ = scale(&other, &floats, 2.0);
    let _ = scale(&other, &mut floats, 2);
    let _ = clear(&mut floats);
}

fn main() {}
