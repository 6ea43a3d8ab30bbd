// RUN: hat-opt %s | FileCheck %s
// A field is found by the text of its name, even if that string has a type.
// CHECK: hat.field
!Pair = !hat.struct<"Pair", a: i32, b: f32>
func.func @typed(%pair: !hat.ptr<!Pair, device>) -> !hat.ptr<f32, device> {
  %0 = "hat.field"(%pair) <{field = "b" : i32}> : (!hat.ptr<!Pair, device>) -> !hat.ptr<f32, device>
  return %0 : !hat.ptr<f32, device>
}
