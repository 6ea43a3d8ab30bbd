//! Enums, `Option` and unions.
#![allow(clippy::or_then_unwrap, clippy::obfuscated_if_else, clippy::question_mark)]

use crate::{fault, noise, on_each_target, same_as_host};
use hat::prelude::*;

#[device]
#[derive(Clone, Copy, PartialEq)]
enum Activation {
    Identity,
    Relu = 5,
    Square,
}

#[device]
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Point,
    Circle(f32),
    Box { width: f32, height: f32 },
}

#[device]
impl Shape {
    fn new(n: i32) -> Self {
        match n % 3 {
            0 => Self::Point,
            1 => Self::Circle(n as f32),
            _ => Shape::Box { height: 2.0, width: n as f32 },
        }
    }

    fn area(&self) -> f32 {
        match *self {
            Shape::Point => 0.0,
            Shape::Circle(radius) if radius > 5.0 => -1.0,
            Shape::Circle(radius) => 3.0 * radius * radius,
            Self::Box { width, height } => width / height,
        }
    }

    fn grow(&mut self) {
        if let Shape::Box { width, .. } = self {
            *width += 1.0;
        }
    }
}

#[device]
enum Either<A, B> {
    Neither,
    Left(A),
    Right(B),
}

const UNIT_CIRCLE: Shape = Shape::Circle(1.0);

same_as_host!(enums_are_built_matched_and_compared, 0..12, |n: i32| -> [f32; 6] {
    use Activation::*;
    let mut shapes = [Shape::new(n), Shape::new(n / 2), UNIT_CIRCLE];
    shapes[n as usize % 3].grow();
    let activation = [Identity, Relu, Square][n as usize % 3];
    let either = if n > 7 {
        Either::Left(n)
    } else if n > 2 {
        Either::Right((0.5, n > 4))
    } else {
        Either::Neither
    };
    [
        shapes.iter().map(|shape| shape.area()).sum(),
        f32::from(shapes[0] == UNIT_CIRCLE) + 2.0 * f32::from(activation != Relu),
        activation as i32 as f32,
        f32::from(matches!(activation, Identity | Square)),
        f32::from(matches!(shapes[1], Shape::Circle(_))),
        match either {
            Either::Neither => 0.0,
            Either::Left(10) => 1.0,
            Either::Left(n) => n as f32,
            Either::Right((x, true)) => x,
            Either::Right(_) => -1.0,
        },
    ]
});

#[device]
fn half(n: i32) -> Option<i32> {
    (n % 2 == 0).then_some(n / 2)
}

#[device]
fn eighth(n: i32) -> Option<i32> {
    let Some(quarter) = half(half(n)?) else { return None };
    half(quarter)
}

same_as_host!(options_steer_control_flow, 0..33, |n: i32| -> [i32; 6] {
    let (mut rest, mut halvings, mut best) = (n + 1, 0, None);
    while let Some(next) = half(rest) {
        (rest, halvings) = (next, halvings + 1);
        best = Some(next);
    }
    let a = n;
    let chained = if let Some(a) = half(n)
        && a > 2
        && let Some(b) = half(a)
    {
        a * 100 + b
    } else {
        a
    };
    let nested = match Some(half(n)) {
        Some(Some(3..=9)) => 1,
        Some(Some(_)) => 2,
        Some(None) | None => 3,
    };
    [eighth(n).unwrap_or(-1), halvings, best.unwrap_or(-1), chained, nested, i32::from(half(n) == Some(4))]
});

same_as_host!(options_have_their_methods, 0..20, |n: i32| -> [i32; 8] {
    let option = half(n);
    [
        i32::from(option.is_some()) + 2 * i32::from(option.is_none()) + 4 * i32::from(option.is_some_and(|x| x > 3)),
        option.and_then(half).map(|x| x + 1).unwrap_or_else(|| -n),
        option.filter(|&x| x > 4).or(Some(7)).unwrap(),
        option.or(half(n + 1)).expect("one of two neighbours is even"),
        (n != 0).then(|| 100 / n).unwrap_or(0),
        (n as u8).checked_sub(7).map_or(-1, i32::from),
        (n as i8).checked_add(120).map_or(-1, i32::from),
        option.map_or(0, |x| x * x),
    ]
});

#[device]
fn first_above(values: &[i32], limit: i32) -> Option<&i32> {
    if limit < 0 {
        return None;
    }
    values.iter().find(|value| **value > limit)
}

same_as_host!(a_later_some_says_where_an_option_points, -2..9, |n: i32| -> [i32; 2] {
    let (rows, mut last) = ([[1, 2], [5, n], [3, 7]], None);
    for row in &rows {
        if row[0] < n {
            last = Some(row);
        }
    }
    [last.map_or(-1, |row| row[1]), *first_above(&rows[2], n).unwrap_or(&-1)]
});

same_as_host!(the_first_alternative_that_matches_gives_the_variables, 0..12, |n: i32| -> [f32; 2] {
    let size = match Shape::new(n) {
        Shape::Circle(size) | Shape::Box { height: size, .. } => size,
        Shape::Point => -1.0,
    };
    let difference = if let (0, a, b) | (b, 0, a) | (a, b, 0) = (n % 2, n % 3, n % 5) { a - 10 * b } else { 99 };
    [size, difference as f32]
});

#[kernel]
fn activate(values: &mut [f32], activation: Activation) {
    let x = *values.get(gix()).unwrap();
    values[gix()] = match activation {
        Activation::Identity => x,
        Activation::Relu => x.max(0.0),
        Activation::Square => x * x,
    };
}

#[test]
fn an_enum_without_fields_is_an_argument() {
    on_each_target(|accelerator| {
        let mut values = Buffer::from_slice(&[-2.0, 3.0])?;
        for (activation, expected) in
            [(Activation::Identity, [-2.0, 3.0]), (Activation::Relu, [0.0, 3.0]), (Activation::Square, [0.0, 9.0])]
        {
            accelerator.run(2, activate(&mut values, activation))?;
            assert_eq!(values.read()?, expected);
        }
        assert!(fault(accelerator.run(3, activate(&mut values, Activation::Relu))).contains("trap"));
        Ok(())
    });
}

#[device]
#[derive(Clone, Copy)]
struct Packed {
    low: u8,
    middle: i16,
    high: f32,
}

#[device]
#[derive(Clone, Copy)]
union Word {
    bits: u64,
    bytes: [u8; 8],
    halves: Int2,
    packed: Packed,
}

same_as_host!(the_fields_of_a_union_share_their_bytes, (0..20).map(noise), |bits: u64| -> [u64; 4] {
    let mut word = Word { bits };
    // SAFETY: every byte is set, and any bytes are a value of each field.
    unsafe {
        let before = word.packed.middle as u64 ^ u64::from(word.packed.high.to_bits());
        word.bytes[bits as usize % 8] ^= 0x5A;
        word.packed.middle = -2;
        word.halves.y = word.halves.y.wrapping_add(1);
        let whole = word.bits;
        word.bytes = [word.packed.low; 8];
        [before, whole, word.bits, Word { halves: Int2::new(1, -2) }.bits]
    }
});

#[kernel]
fn relabel(words: &mut [Word], label: Word) {
    // SAFETY: as above.
    words[gix()].packed.low = unsafe { label.bytes[gix()] };
}

#[test]
fn unions_are_in_buffers_and_arguments() {
    on_each_target(|accelerator| {
        let mut words = Buffer::from_slice(&[Word { bits: u64::MAX }; 2])?;
        accelerator.run(2, relabel(&mut words, Word { bits: 0x0201 }))?;
        // SAFETY: as above.
        assert_eq!(Vec::from_iter(words.read()?.iter().map(|word| unsafe { word.bits })), [!0xFE, !0xFD]);
        Ok(())
    });
}
