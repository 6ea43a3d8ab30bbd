//! Rust's constructs. rustc is the reference: each function runs on the host too.

use crate::same_as_host;
use hat::prelude::*;

same_as_host!(literals_take_their_types_from_later_uses, 0..9, |n: u8| -> [f64; 4] {
    let (tenth, mut sum, big, other) = (0.1, 0.0, 1 << 40, 0.1);
    sum += tenth * 3.0 * n as f32;
    let n = n as u64 + big;
    let n = { n as f64 - 2.0 * 3.0 };
    [sum.into(), n, other, (-128i8).wrapping_sub(1) as f64]
});

same_as_host!(loops_and_labels, 0..30, |n: u32| -> [u32; 4] {
    let mut count = 0;
    'rows: for i in 0..n {
        let mut j = 0;
        while j < n {
            j += 1;
            if i * j > 60 {
                break 'rows;
            } else if (i + j) % 3 == 0 {
                continue 'rows;
            } else if j == 1 {
                continue;
            }
            count += j;
        }
    }
    let (mut x, mut steps) = (n + 1, 0);
    let last = loop {
        if x == 1 || steps == 20 {
            break x + steps;
        }
        (x, steps) = (if x % 2 == 0 { x / 2 } else { 3 * x + 1 }, steps + 1);
    };
    let class = 'class: {
        for divisor in 2.. {
            if divisor * divisor > n {
                break;
            }
            if n.is_multiple_of(divisor) {
                break 'class divisor;
            }
        }
        0
    };
    let mut left = n;
    while {
        left /= 2;
        left > 2
    } {}
    [count, last, class, left]
});

same_as_host!(ranges, [0, 1, 7, 100, 200, 254, 255], |n: u8| -> [u32; 9] {
    fn mix(hash: &mut u32, value: i32) {
        *hash = hash.wrapping_mul(31).wrapping_add(value as u32) ^ 1;
    }
    let mut h = [0; 9];
    for i in (3..n).step_by(100) {
        mix(&mut h[0], i.into());
    }
    for i in 250..=n {
        mix(&mut h[1], i.into());
    }
    for i in (0..n).rev() {
        mix(&mut h[2], i.into());
    }
    for i in (-128..=n as i8).rev().step_by(50) {
        mix(&mut h[3], i.into());
    }
    for i in (1..200u8).step_by(n as usize + 1).rev() {
        mix(&mut h[4], i.into());
    }
    for i in (0..255u8).step_by(100) {
        mix(&mut h[5], i.into());
    }
    for (position, i) in (-5..i32::from(n)).skip(2).take(6).enumerate() {
        mix(&mut h[6], i * position as i32);
    }
    for i in (u64::MAX - u64::from(n)..=u64::MAX).step_by(90) {
        mix(&mut h[7], i as i32);
    }
    for mut i in (0..=12).step_by(4) {
        i *= 2;
        mix(&mut h[8], i);
    }
    h
});

const LIMIT: i32 = 12;

same_as_host!(matches, -20..20, |n: i32| -> [i32; 3] {
    let class = match n {
        i32::MIN..-10 => 0,
        -1 | 1 | LIMIT => return [7; 3],
        small @ -5..=5 if small % 2 == 0 => small * 10,
        15.. => 2,
        other => other + 100,
    };
    let mut effect = 0;
    match (n > 0, n.rem_euclid(3)) {
        (true, 0) => effect = 1,
        (false, rest) if rest > 1 => effect -= rest,
        (_, 3..) => unreachable!("a remainder is below {}", 3),
        _ => {}
    }
    assert!(effect < 2, "never");
    assert_ne!(class, 1);
    [class, effect, matches!(n, 2..=4 | 9).into()]
});

same_as_host!(operands_are_evaluated_in_rusts_order, 0..4, |n: usize| -> [usize; 8] {
    fn next(counter: &mut usize) -> usize {
        *counter += 1;
        *counter
    }
    let (mut a, mut i) = ([0; 8], 0);
    a[next(&mut i)] = next(&mut i) * 10;
    a[next(&mut i)] += next(&mut i) + i;
    a[0] = i + {
        i += n;
        i
    };
    i += next(&mut i);
    let late;
    if n > 1 && next(&mut i) > 0 || n == 0 && next(&mut i) == 0 {
        late = 3;
        i += late;
    } else {
        late = i;
    }
    (a[6], _, a[7]) = (i, next(&mut i), late + i);
    a
});

same_as_host!(a_subscript_is_read_before_later_ones_run, 0..3, |n: usize| -> [[usize; 4]; 8] {
    fn next(counter: &mut usize) -> usize {
        *counter += 1;
        *counter % 4
    }
    let (mut grid, mut i) = ([[0; 4]; 8], n);
    grid[i][next(&mut i)] = 7;
    grid[i].fill(next(&mut i) + 10);
    grid[i][0] = 20;
    grid[i].swap(0, next(&mut i));
    let mut flat = [0; 8];
    i = n;
    view2d_mut(&mut flat, 2)[(i, next(&mut i) % 2)] = 30;
    std::mem::swap(&mut flat[i], &mut grid[n][next(&mut i)]);
    i = n;
    std::mem::swap(&mut grid[6][i], &mut flat[next(&mut i)]);
    grid[7] = [flat[0], flat[1], flat[2], flat[3]];
    grid
});

same_as_host!(only_an_empty_slice_matches_the_empty_pattern, 0..2, |n: u8| -> [bool; 2] {
    let (none, one) = ([0u8; 0], [n]);
    let slice: &[u8] = if n == 0 { &none } else { &one };
    [matches!(slice, []), matches!(slice, [..])]
});

#[device]
mod logs {
    use std::ops::{AddAssign, Index, IndexMut};

    #[derive(Clone, Copy)]
    pub struct Entry(pub [u32; 2]);

    impl Entry {
        pub fn clear(&mut self) {
            self.0[0] = 0;
        }

        pub fn total(&self) -> u32 {
            self.0[0] + self.0[1]
        }
    }

    impl AddAssign<u32> for Entry {
        fn add_assign(&mut self, amount: u32) {
            self.0[1] += amount;
        }
    }

    /// Counts how often an entry is reached for changing.
    pub struct Log {
        pub entries: [Entry; 2],
        pub changes: u32,
    }

    impl Index<usize> for Log {
        type Output = Entry;

        fn index(&self, position: usize) -> &Self::Output {
            &self.entries[position]
        }
    }

    impl IndexMut<usize> for Log {
        fn index_mut(&mut self, position: usize) -> &mut Self::Output {
            self.changes += 1;
            &mut self.entries[position]
        }
    }
}

same_as_host!(changing_an_element_calls_index_mut, 0..2, |n: usize| -> [u32; 3] {
    let mut log = logs::Log { entries: [logs::Entry([1, 2]); 2], changes: 0 };
    log[n].clear();
    log[n].0.fill(3);
    log[n].0[0] = 4;
    log[0].0[n] += 5;
    log[1] += 6;
    let (borrowed, shared) = (&mut log[n], 1);
    borrowed.0[shared] += 7;
    for value in log[0].0.iter_mut() {
        *value *= 2;
    }
    let first = &log[0];
    [first.total(), log[1].total() + log[1].0[0], log.changes]
});

const TABLE: &[i16] = &[3, -1, 4, -1, 5];

same_as_host!(arrays_slices_and_references, 0..5, |n: usize| -> [[i16; 5]; 3] {
    fn total(values: &[i16]) -> i16 {
        let mut sum = 0;
        for value in values {
            sum += value;
        }
        sum
    }
    fn larger<'a>(a: &'a mut i16, b: &'a mut i16) -> &'a mut i16 {
        if *a > *b { a } else { b }
    }
    const ROWS: usize = 3;
    let mut grid = [[n as i16; 5]; ROWS];
    for (cell, &entry) in grid[0].iter_mut().zip(TABLE.iter().rev()) {
        *cell *= entry;
    }
    grid[0].swap(n, 4 - n);
    let [first, second, _] = &mut grid;
    *larger(&mut first[n], &mut second[n]) -= 50;
    std::mem::swap(&mut first[0], &mut second[1]);
    let long = [TABLE[n]; 100];
    let copy = grid;
    grid[2].fill(total(&long) + total(&copy[0]) + long.len() as i16 + i16::from(copy[1] == copy[2]));
    for row in &mut grid {
        row[n] = std::cmp::max(row[n], 1);
    }
    grid
});

#[device]
mod shapes {
    use std::ops::{AddAssign, Index, IndexMut, Mul, Neg};

    #[derive(Clone, Copy, Debug, Default)]
    pub struct Point {
        pub tag: u8,
        pub x: f64,
        pub y: f32,
    }

    #[derive(Clone, Copy, Debug)]
    pub struct Segment(pub Point, pub Point);

    pub struct Ring<T, const N: usize> {
        slots: [T; N],
        turns: (usize, bool),
    }

    impl Point {
        pub const UNIT: Self = Self { tag: 9, x: 1.0, y: 1.0 };

        pub fn new(x: f64, y: f32) -> Self {
            Self { x, y, ..Self::default() }
        }

        pub fn abs(&self) -> f64 {
            self.x.abs() + f64::from(self.y.abs())
        }

        pub fn bump(&mut self) -> &mut Self {
            self.tag += 1;
            self
        }

        #[host]
        pub fn describe(&self) -> String {
            format!("{self:?}")
        }
    }

    impl From<i32> for Point {
        fn from(n: i32) -> Self {
            Point::new(n.into(), 0.5)
        }
    }

    impl Mul<Point> for f32 {
        type Output = Point;

        fn mul(self, Point { tag, x, y }: Point) -> Self::Output {
            Point { tag, x: x * self as f64, y: y * self }
        }
    }

    impl Neg for Point {
        type Output = Self;

        fn neg(self) -> Self {
            -1.0 * self
        }
    }

    impl AddAssign for Point {
        fn add_assign(&mut self, other: Self) {
            self.x += other.x;
            self.y += other.y;
        }
    }

    impl<T: Copy, const N: usize> Ring<T, N> {
        pub fn new(value: T) -> Self {
            Self { slots: [value; N], turns: (0, false) }
        }

        pub fn push(&mut self, value: T) {
            let position = self.turns.0;
            self[position] = value;
            self.turns = (position + 1, true);
        }
    }

    impl<T, const N: usize> Index<usize> for Ring<T, N> {
        type Output = T;

        fn index(&self, position: usize) -> &T {
            &self.slots[position % N]
        }
    }

    impl<T, const N: usize> IndexMut<usize> for Ring<T, N> {
        fn index_mut(&mut self, position: usize) -> &mut T {
            &mut self.slots[position % N]
        }
    }

    pub fn sum_of_squares<T: Copy + Default + Mul<Output = T> + AddAssign, const N: usize>(values: [T; N]) -> T {
        let mut sum = T::default();
        for value in values {
            sum += value * value;
        }
        sum
    }
}

use shapes::{Point, Ring, Segment, sum_of_squares as squared};

same_as_host!(structs_methods_and_generics, -3..4, |n: i32| -> Segment {
    let mut ring: Ring<Point, 3> = Ring::new(Point::UNIT);
    for i in 0..n {
        ring.push(i.into());
    }
    let mut segment = Segment(-ring[4], 2.0 * Point::from(n));
    segment.0 += Point::new(Point::abs(&segment.1) + ring[2].abs(), squared([0.5, n as f32]));
    segment.1.bump().bump().y += shapes::sum_of_squares::<i32, 3>([n, 1, 2]) as f32;
    let Segment(start, _) = &mut segment;
    start.tag += 2;
    segment
});

#[test]
fn a_marked_module_keeps_its_host_code() {
    assert!(Point::UNIT.describe().contains("tag: 9"));
}

#[test]
fn one_helper_serves_all_kinds_of_memory() {
    #[device]
    fn total(values: &[u32]) -> u32 {
        let mut sum = 0;
        for i in 0..values.len() {
            sum += values[i];
        }
        sum
    }

    #[kernel(local_size = [2, 2, 2])]
    fn totals<const EXTRA: u32>(values: &[u32], out: &mut [u32]) {
        let (mut shared, mut point) = (local::<[u32; 8]>(), local::<Point>());
        let item = lix() + lsx() * (liy() + lsy() * liz());
        shared[item] = (bix() + 10 * biy() + 100 * biz() + 1000 * bsz()) as u32;
        if item == 0 {
            *point = Point::UNIT;
            point.bump();
        }
        barrier();
        out[gix() + gsx() * (giy() + gsy() * giz())] =
            total(values) + total(&*shared) + total(&[EXTRA, point.tag.into()]);
    }
    crate::on_each_target(|accelerator| {
        let (values, mut out) = (Buffer::from_slice(&[1, 2])?, Buffer::zeroed(96)?);
        let expected = |i: u32| 13 + 8 * (i % 4 / 2 + 10 * (i / 4 % 4 / 2) + 100 * (i / 32) + 3000);
        accelerator.run([4, 4, 6], totals::<5>(&values, &mut out))?;
        assert_eq!(out.read()?, Vec::from_iter((0..96).map(|i| expected(i) + 5)));
        accelerator.run([4, 4, 6], totals::<6>(&values, &mut out))?;
        assert_eq!(out.read()?[95], expected(95) + 6);
        Ok(())
    });
}

/// Names that also mean something else where the attributes' output looks them up.
mod names {
    use super::*;

    #[device]
    fn squared(n: u32) -> u32 {
        n * n
    }

    #[device]
    fn private(n: u32) -> u32 {
        n + 1
    }

    #[device]
    fn line(r#type: u32) -> u32 {
        r#type + 2
    }

    #[device]
    fn drop(n: u32) -> u32 {
        n - 1
    }

    #[device]
    fn inline(call: u32) -> u32 {
        call * 3
    }

    same_as_host!(functions_may_shadow_imports_and_the_prelude, 0..3, |n: u32| -> u32 {
        fn line(n: u32) -> u32 {
            self::line(n) * 2
        }
        inline(drop(line(private(squared(n)))))
    });
}

#[device]
mod idioms {
    use hat::prelude::*;

    pub type Real = f32;
    pub const WEIGHTS: [[Real; 2]; 2] = [[0.25, 0.5], [1.0, 2.0]];
    static OFFSET: Float2 = Float2::new(1.0, -1.0);

    pub trait Area {
        fn area(&self) -> Real;
    }

    #[derive(Clone, Copy)]
    pub struct Tile<const N: usize> {
        pub cells: [[Real; N]; N],
    }

    impl<const N: usize> Tile<N> {
        const LAST: usize = N - 1;

        pub fn corner(mut self) -> Real {
            self.cells[0][0] += 1.0;
            self.cells[0][0] + self.cells[Self::LAST][Self::LAST]
        }

        pub fn row(&self, y: usize) -> &[Real] {
            &self.cells[y]
        }
    }

    impl<const N: usize> Area for Tile<N> {
        fn area(&self) -> Real {
            (N * N) as Real
        }
    }

    pub struct Random(u64);

    impl Random {
        const fn seeded(seed: u64) -> Random {
            Random(seed | 1)
        }

        fn draw(&mut self) -> Real {
            self.0 ^= self.0 << 13;
            self.0 ^= self.0 >> 7;
            debug_assert!(self.0 != 0);
            (self.0 >> 8 & 0xFF) as Real / 256.
        }
    }

    fn find(values: &[Real], limit: Real) -> (bool, usize) {
        for (i, &value) in values.iter().enumerate() {
            if value > limit {
                return (true, i);
            }
        }
        (false, usize::MAX)
    }

    fn sort<const N: usize>(mut values: [Real; N]) -> [Real; N] {
        for i in 1..N {
            let mut j = i;
            while j > 0 && values[j - 1] > values[j] {
                values.swap(j - 1, j);
                j -= 1;
            }
        }
        values
    }

    pub fn all(n: u64) -> [Real; 6] {
        use std::f32::consts::PI;
        let mut random = Random::seeded(n * 977);
        let tile = Tile { cells: [[random.draw(), random.draw()], WEIGHTS[n as usize % 2]] };
        let sorted = sort([random.draw(), -PI, random.draw(), Real::max(0.5, random.draw())]);
        let (found, position) = find(if n > 2 { &sorted } else { tile.row(0) }, 0.6);
        let (mut best, mut shift) = (Real::NEG_INFINITY, 1);
        for (y, row) in WEIGHTS.iter().enumerate() {
            for x in 0..=y {
                best = best.max(row[x] * OFFSET[x]);
                shift <<= 1;
            }
        }
        let byte = match n as u8 + b'a' {
            b'a'..=b'c' => 1,
            _ => -shift,
        };
        let nested = ((n, 0.5), [true, !found]);
        let ((_, half), [_, missing]) = nested;
        let position = if missing { -1. } else { position as Real };
        [tile.corner() + tile.corner(), tile.area(), sorted[2], position, best * half, (byte + 0.max(shift)) as Real]
    }
}

same_as_host!(everyday_idioms, 0..8, |n: u64| -> [f32; 6] { idioms::all(n) });

#[test]
fn a_reduction_over_a_strided_range() {
    #[device]
    fn group_sum<const N: usize>(value: u64) -> u64 {
        let mut partial = local::<[u64; N]>();
        partial[lix()] = value;
        let mut stride = N / 2;
        while stride > 0 {
            barrier();
            if lix() < stride {
                partial[lix()] += partial[lix() + stride];
            }
            stride >>= 1;
        }
        barrier();
        partial[0]
    }

    #[kernel(local_size = 32)]
    fn sums(values: &[u64], sums: &mut [u64]) {
        if gix() >= gsx() {
            return;
        }
        let mut own = 0;
        for i in (gix()..values.len()).step_by(gsx()) {
            own += values[i];
        }
        let sum = group_sum::<32>(own);
        if lix() == 0 {
            sums[bix()] = sum;
        }
    }
    crate::on_each_target(|accelerator| {
        let (values, mut partial) = (Buffer::from_fn(1001, |i| i as u64)?, Buffer::zeroed(3)?);
        accelerator.run(96, sums(&values, &mut partial))?;
        assert_eq!(partial.read()?, [0, 1, 2].map(|group| (0..1001).filter(|i| i % 96 / 32 == group).sum::<u64>()));
        Ok(())
    });
}
