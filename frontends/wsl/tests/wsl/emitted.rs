//! The text that the front end writes, before MLIR has read it.

use crate::compile;
use crate::support::expect;

#[test]
fn a_kernel_names_its_parameters_and_its_lines() {
    let source = "[numthreads(8, 4, 1)]\ncompute void fill(device float[] a, uint n) {\n    a[gix()] = float(n);\n}";
    let directives = r#"
        check: func.func @fill($(a=$V): !hat.ref<f32, device> {hat.name = "a"}
        sameln: $(n=$V): i32
        sameln: hat.host_type = ui32
        sameln: hat.kernel, hat.local_size = array<i32: 8, 4, 1>
        unordered: $(id=$V) = hat.global_id x
        unordered: hat.narrow unsigned $id : index to i32
        unordered: $(value=$V) = hat.convert unsigned $n : i32 to f32
        check: hat.store $value, $a[$V] : !hat.ref<f32, device> loc("k.wsl":3:5)
    "#;
    expect(&compile(source).unwrap(), directives);
}

#[test]
fn the_sign_of_a_type_goes_into_its_ops() {
    for (ty, sign, letter) in [("int", "signed", 's'), ("uint", "unsigned", 'u')] {
        let source = format!("compute void k(device {ty}[] a) {{ if (a[0] < a[1]) a[0] = a[1] / a[2] >> 3; }}");
        let directives = format!(
            "check: $(less=$V) = arith.cmpi {letter}lt
             nextln: scf.if $less
             check: $(quotient=$V) = hat.div {sign}
             check: $(shifted=$V) = arith.shr{letter}i $quotient,
             check: hat.store $shifted,"
        );
        expect(&compile(&source).unwrap(), &directives);
    }
}

#[test]
fn a_counted_loop_keeps_its_sum_in_a_value_and_calls_its_helper() {
    let source = "int square(int v) { return v * v; }
        compute void k(device int[] a) { int sum = 0; for (uint i = 0; i < 8; i++) sum += square(a[i]); a[0] = sum; }";
    let directives = "
        check: func.func private @square($(v=$V): i32
        check: arith.muli $v, $v
        check: func.func @k(
        not: hat.variable
        check: $(total=$V) = scf.for unsigned $V = $V to $V step $V iter_args($(sum=$V) =
        check: $(square=$V) = func.call @square(
        nextln: arith.addi $sum, $square
        check: hat.store $total,
    ";
    expect(&compile(source).unwrap(), directives);
}

#[test]
fn group_memory_barriers_and_atomics_keep_their_order_and_their_guards() {
    let source = "compute void k(device atomic_uint[] count) {
        threadgroup double[16] tile;
        tile[lix()] = 1;
        barrier();
        if (uint(count[0]) > 0 && tile[0] > 0) InterlockedMax(&count[1], 2);
    }";
    let directives = r#"
        check: $(tile=$V) = hat.variable "tile" : !hat.ptr<!hat.array<16 x f64>, threadgroup>
        check: hat.store
        nextln: hat.barrier
        check: $(count=$V) = hat.atomic or
        not: hat.load
        check: $(any=$V) = arith.cmpi ugt, $count,
        nextln: $(both=$V) = scf.if $any
        check: hat.element $tile[
        check: scf.if $both
        check: hat.atomic umax
    "#;
    expect(&compile(source).unwrap(), directives);
}
