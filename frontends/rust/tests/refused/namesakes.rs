extern crate hat_rust as hat;
use hat::prelude::*;

#[device]
#[derive(Clone, Copy)]
struct Pair(f32, f32);

#[allow(non_snake_case)]
#[device]
fn Swapped(a: f32, b: f32) -> Pair {
    Pair(b, a)
}

#[kernel]
fn constructor(a: &mut [f32]) {
    a[0] = Swapped(a[1], a[2]).0;
}

#[allow(non_upper_case_globals)]
const limit: u32 = 3;

#[kernel]
fn pattern(a: &mut [u32]) {
    a[0] = match a[1] {
        limit => 1,
        _ => 2,
    };
}

const SCALE: u32 = 1;

#[kernel]
fn inner_item(a: &mut [u32]) {
    if a[0] > 0 {
        const SCALE: u32 = 2;
        a[1] = SCALE;
    }
    a[2] = SCALE;
}

trait Wrapping {
    fn contains(self, value: &u32) -> bool;
}

impl Wrapping for std::ops::Range<u32> {
    fn contains(self, value: &u32) -> bool {
        *value >= self.start || *value < self.end
    }
}

#[kernel]
fn range(a: &mut [u32]) {
    a[0] = (a[1]..a[2]).contains(&a[3]) as u32;
}

impl From<Pair> for f32 {
    fn from(pair: Pair) -> f32 {
        pair.0
    }
}

impl Pair {
    fn into(self) -> f32 {
        self.1
    }
}

#[kernel]
fn conversion(a: &mut [f32], pair: Pair) {
    a[0] = pair.into();
}

fn main() {}
