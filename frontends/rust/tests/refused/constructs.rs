extern crate hat_rust as hat;
use hat::prelude::*;

#[device]
fn doubler() -> impl Fn(u32) -> u32 {
    |x| 2 * x
}

#[kernel]
fn printing(a: &[u32]) {
    eprintln!("{}", a[0]);
}

#[kernel]
fn adapter(a: &mut [u32]) {
    a[0] = a.iter().flat_map(|x| 0..*x).sum();
}

#[kernel]
fn unchecked(a: &mut [u32]) {
    a[0] = unsafe { *a.get_unchecked(1) };
}

#[device]
fn patterns(x: f32, pair: (u32, u32)) -> u32 {
    match pair {
        (0, other) | (other, 0) if other > 1 => return other,
        _ => {}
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
trait Visitor {
    fn visit<T>(&self, value: T);
}

#[device]
struct Unsized {
    count: u32,
    items: [u8],
}

fn main() {}
