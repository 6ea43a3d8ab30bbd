// RUN: hat-opt %s --hat-lower-prints --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func.func @twice(%arg0: i8, %arg1: f32, %arg2: !hat.ref<i64, device>)
// CHECK-SAME:  hat.kernel, hat.prints = ["%d %u %f"]
// CHECK:       arith.extsi %arg0
// CHECK:       arith.extui %arg0
// CHECK:       hat.convert %arg1 : f32 to f64
// CHECK:       hat.atomic add
// CHECK:       scf.if
// CHECK-COUNT-7: hat.store
// CHECK:       else
// CHECK:       hat.atomic add
// CHECK-NOT:   hat.print
func.func @twice(%n: i8, %x: f32) attributes {hat.kernel, hat.fast} {
  hat.print "%d %u %f" (%n, %n, %x : i8, i8, f32)
  hat.print "%d %u %f" (%n, %n, %x : i8, i8, f32)
  return
}

// -----

func.func @mismatch(%x: f32) {
  // expected-error @+1 {{needs an integer for conversion 1, not f32}}
  hat.print "%d" (%x : f32)
  return
}

// -----

func.func @writes(%n: i32) {
  // expected-error @+1 {{has a format that has `%n`, which a kernel cannot print}}
  hat.print "%n" (%n : i32)
  return
}

// -----

func.func @late() attributes {hat.kernel, hat.stage = #hat.stage<planned>} {
  // expected-error @+1 {{it is too late to print}}
  hat.print "late"
  return
}
