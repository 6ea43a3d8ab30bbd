extern crate hat_rust as hat;
use hat::prelude::*;

fn square(x: f32) -> f32 {
    x * x
}

#[kernel]
fn calls(a: &mut [f32]) {
    a[0] = square(a[1]);
}

fn main() {}
