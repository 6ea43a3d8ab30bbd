//! The text that the front end writes, before MLIR has read it.

extern crate hat_rust as hat;

#[path = "../../tree/tests/support/mod.rs"]
mod support;

use hat::prelude::*;
use support::expect;

#[test]
fn an_image_is_three_parameters_and_a_fault_has_its_line() -> hat::Result<()> {
    const LINE: u32 = line!();
    #[kernel(local_size = [8, 4])]
    fn clear(image: &mut Buffer2D<f32>) {
        image[(gix(), giy())] = 0.0;
    }
    let directives = format!(
        r#"check: func.func @clear(
           sameln: hat.name = "image_width"
           sameln: hat.name = "image_height"
           sameln: !hat.ref<f32, device> {{hat.name = "image"}}
           sameln: hat.kernel, hat.local_size = array<i32: 8, 4, 1>
           check: hat.global_id x
           check: hat.global_id y
           check: $(view=$V) = hat.view2d
           check: hat.store $V, $view[$V, $V]
           sameln: emitted.rs":{}:"#,
        LINE + 3
    );
    expect(&clear::ir()?, &directives);
    Ok(())
}

#[test]
fn an_iterator_is_a_counted_loop() -> hat::Result<()> {
    #[kernel]
    fn dot(a: &[f32], b: &[f32], out: &mut f32) {
        let mut sum = 0.0;
        for (x, y) in a.iter().zip(b) {
            sum += x * y;
        }
        *out = sum;
    }
    let directives = "
        not: hat.variable
        check: $(count=$V) = arith.minui
        not: scf.while
        check: $(total=$V) = scf.for
        sameln: iter_args($(sum=$V) =
        check: $(product=$V) = arith.mulf
        nextln: arith.addf $sum, $product
        check: hat.store $total,
    ";
    expect(&dot::ir()?, directives);
    Ok(())
}

#[test]
fn a_helper_has_an_instance_for_each_kind_of_memory() -> hat::Result<()> {
    #[device]
    fn first(values: &[u32]) -> u32 {
        values[0]
    }
    #[kernel]
    fn both(a: &mut [u32]) {
        let tile = local::<[u32; 4]>();
        barrier();
        a[1] = first(a) + first(&*tile);
    }
    let directives = "
        check: func.func private @first($V: !hat.ref<i32, device>
        check: func.func private $(shared=@[^(]+)($V: !hat.ref<i32, threadgroup>
        check: hat.barrier
        check: func.call @first(
        check: func.call $shared(
    ";
    expect(&both::ir()?, directives);
    Ok(())
}

#[test]
fn a_built_in_is_an_op_and_its_namesake_a_call() -> hat::Result<()> {
    #[device]
    struct Rough(f32);
    #[device]
    impl Rough {
        fn exp(self) -> f32 {
            1.0 + self.0
        }
    }
    #[kernel]
    fn both(a: &mut [f32], x: f32) {
        a[0] = x.exp();
        a[1] = Rough(x).exp();
    }
    let directives = "
        check: func.func @both(
        not: func.call
        check: $(exact=$V) = hat.math exp
        check: hat.store $exact,
        not: hat.math
        check: $(rough=$V) = func.call @exp(
        check: hat.store $rough,
    ";
    expect(&both::ir()?, directives);
    Ok(())
}
