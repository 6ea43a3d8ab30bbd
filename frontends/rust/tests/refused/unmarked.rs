extern crate hat_rust as hat;
use hat::prelude::*;

#[device]
#[derive(Clone, Copy)]
struct Point(f32);

impl Point {
    fn origin() -> Self {
        Self(0.0)
    }

    fn norm(self) -> f32 {
        self.0
    }

    fn abs(self) -> f32 {
        self.0
    }
}

impl std::ops::Neg for Point {
    type Output = Self;

    fn neg(self) -> Self {
        self
    }
}

#[derive(Clone, Copy)]
struct Plain(f32);

#[kernel]
fn calls(a: &mut [f32], p: Point) {
    a[1] = p.norm();
    a[2] = p.abs();
    a[3] = (-p).0;
    a[4] = a[0].cbrt();
    a[5] = Plain(1.0).0;
    a[6] = 1u128 as f32;
}

#[device]
fn associated() -> Point {
    Point::origin()
}

trait Shape {
    fn area(&self) -> f32;
}

#[device]
fn through_a_bound<T: Shape>(shape: T) -> f32 {
    shape.area()
}

fn main() {}
