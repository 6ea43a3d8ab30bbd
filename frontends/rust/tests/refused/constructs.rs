extern crate hat_rust as hat;
use hat::prelude::*;

#[kernel]
fn closure(a: &mut [u32]) {
    let _twice = |x: u32| 2 * x;
    a[0] = 1;
}

#[kernel]
fn printing(a: &[u32]) {
    println!("{}", a[0]);
}

#[kernel]
fn subslice(a: &mut [u32]) {
    a[1..].fill(0);
}

#[kernel]
fn unchecked(a: &mut [u32]) {
    a[0] = unsafe { *a.get_unchecked(1) };
}

#[device]
fn patterns(x: f32, pair: (u32, u32)) -> u32 {
    if let (0, other) = pair {
        return other;
    }
    match x {
        1.5 => 1,
        _ => 0,
    }
}

#[kernel]
fn result() -> u32 {
    1
}

#[device]
enum Colour {
    Red,
}

#[device]
struct Unsized {
    count: u32,
    items: [u8],
}

fn main() {}
