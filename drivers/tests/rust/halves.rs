//! `bf16` in memory, arithmetic and conversions. Results are compared bit for bit.

use crate::{on_each_target, uniform};
use hat::prelude::*;

const SIZE: usize = 512;

fn round(value: f32) -> bf16 {
    bf16::from_f32(value)
}

/// Declares a test of a kernel body that fills `c`, and the value that it must give for `a[i]`, `b[i]` and `i`.
macro_rules! cases {
    ($($test:ident: |$a:ident, $b:ident, $c:ident| $body:block == $expected:expr;)*) => {$(
        #[test]
        fn $test() {
            #[kernel(local_size = 16)]
            #[allow(unused_variables)]
            fn fill($a: &[bf16], $b: &[bf16], $c: &mut [bf16]) $body

            let expected: fn(bf16, bf16, usize) -> bf16 = $expected;
            let [a, b] = [0, SIZE].map(|seed| Vec::from_iter((0..SIZE).map(|i| round(uniform(seed + i, 0.01, 2.0)))));
            on_each_target(|accelerator| {
                let mut c = Buffer::zeroed(SIZE)?;
                accelerator.run(SIZE, fill(&Buffer::from_slice(&a)?, &Buffer::from_slice(&b)?, &mut c))?;
                for (i, result) in c.read()?.iter().enumerate() {
                    assert_eq!(result.to_bits(), expected(a[i], b[i], i).to_bits(), "element {i}");
                }
                Ok(())
            });
        }
    )*};
}

cases! {
    copy: |a, b, c| { c[gix()] = a[gix()] } == |a, _, _| a;
    add: |a, b, c| { let (x, y) = (a[gix()], b[gix()]); c[gix()] = x + y } == |a, b, _| round(a.to_f32() + b.to_f32());
    nested_add: |a, b, c| { c[gix()] = a[gix()] + (b[gix()] + b[gix()]) } == |a, b, _| a + (b + b);
    four_operators: |a, b, c| {
        let (x, y) = (a[gix()], b[gix()]);
        c[gix()] = x * y + x / y + (x - y);
    } == |a, b, _| a * b + a / b + (a - b);
    from_a_literal: |a, b, c| { c[gix()] = bf16::from_f32(2.1) } == |_, _, _| bf16::from_bits(0x4006);
    from_an_id: |a, b, c| { c[gix()] = bf16::from_f32(gix() as f32) } == |_, _, i| round(i as f32);
    from_a_byte: |a, b, c| { c[gix()] = bf16::from(gix() as u8) } == |_, _, i| round((i % 256) as f32);
    through_f32: |a, b, c| { c[gix()] = bf16::from_f32(a[gix()].to_f32()) } == |a, _, _| a;
    literal_through_f32: |a, b, c| {
        let wide: f32 = bf16::from_f32(1.1).into();
        c[gix()] = bf16::from_f32(wide);
    } == |_, _, _| bf16::from_bits(0x3F8D);
    through_local_memory: |a, b, c| {
        let mut slots = local::<[bf16; 1024]>();
        slots[15 - lix()] = a[bix() * 16 + 15 - lix()];
        barrier();
        c[gix()] = slots[lix()];
    } == |a, _, _| a;
    add_in_place: |a, b, c| { c[gix()] = a[gix()]; c[gix()] += b[gix()] } == |a, b, _| a + b;
    chain_rounds_each_step: |a, b, c| {
        let (x, y) = (a[gix()], b[gix()]);
        c[gix()] = (x + y - y) * x / x;
    } == |a, b, _| (a + b - b) * a / a;
    mixed_with_f32: |a, b, c| {
        c[gix()] = bf16::from_f32(32.1 + f32::from(a[gix()]));
    } == |a, _, _| round(32.1 + a.to_f32());
    through_private_memory: |a, b, c| {
        let mut slots = [bf16::ZERO; 256];
        slots[lix()] = a[gix()];
        c[gix()] = slots[gix() % 16];
    } == |a, _, _| a;
}

#[test]
fn operators_on_the_host_and_in_a_kernel() {
    #[device]
    fn all(x: bf16, y: bf16) -> [bf16; 4] {
        [x + y, x - y, x * y, x / y]
    }

    #[kernel]
    fn apply(results: &mut [bf16; 4], x: bf16, y: bf16) {
        *results = all(x, y);
    }
    let expected = [6.0, -1.0, 8.75, 2.5 / 3.5].map(round);
    assert_eq!(all(round(2.5), round(3.5)), expected);
    on_each_target(|accelerator| {
        let mut results = Buffer::zeroed(1)?;
        accelerator.run(1, apply(&mut results, round(2.5), round(3.5)))?;
        assert_eq!(results.read()?, [expected]);
        Ok(())
    });
}

/// Runs one work-item on the number 10.
fn check_once(kernel: fn(&mut Buffer<bf16>) -> hat::Call, expected: f32) {
    on_each_target(|accelerator| {
        let mut value = Buffer::from_slice(&[round(10.0)])?;
        accelerator.run(1, kernel(&mut value))?;
        assert_eq!(value.read()?, [round(expected)]);
        Ok(())
    });
}

#[test]
fn accumulator() {
    #[kernel]
    fn quadruple(a: &mut [bf16]) {
        let mut sum = a[0] + a[0];
        sum += sum;
        a[0] = sum;
    }
    check_once(quadruple, 40.0);
}

#[test]
fn accumulator_from_private_memory() {
    #[kernel]
    fn double(a: &mut [bf16]) {
        let mut slots = private::<[bf16; 256]>();
        slots[0] = a[0];
        let sum = slots[0];
        a[0] = sum + sum;
    }
    check_once(double, 20.0);
}
