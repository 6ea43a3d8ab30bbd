// RUN: hat-opt %s --canonicalize | FileCheck %s

!Ints = !hat.ref<i32, device>
!Struct = !hat.ptr<!hat.struct<"S", a: i32>, device>

// CHECK-LABEL: @deletes_what_has_no_effect
// CHECK-NEXT: return
func.func @deletes_what_has_no_effect(%values: !Ints, %base: !hat.base<device>, %x: f32) {
  %i = hat.local_id x
  %length = hat.length %values : !Ints
  %grid = hat.view2d %values, %length : !Ints
  %variable = hat.variable : !hat.ptr<i32, thread>
  %quotient = hat.div signed unchecked %i, %length : index
  %sine = hat.math sin %x : f32
  %read = hat.read %base[%i] : !hat.base<device> -> i32
  return
}

// CHECK-LABEL: @keeps_what_may_fault
// CHECK: hat.load
// CHECK-NEXT: hat.element
// CHECK-NEXT: hat.field
// CHECK-NEXT: hat.rem
// CHECK-NEXT: hat.subscript
// CHECK-NEXT: hat.deref
// CHECK-NEXT: hat.check
// CHECK-NEXT: hat.barrier
// CHECK-NEXT: hat.trap
func.func @keeps_what_may_fault(%values: !Ints, %struct: !Struct, %base: !hat.base<device>, %i: index, %ok: i1) {
  %zero = arith.constant 0 : index
  %0 = hat.load %values[%i] : !Ints
  %1 = hat.element %values[%i] : !Ints -> !hat.ptr<i32, device>
  %2 = hat.field %struct["a"] : !Struct -> !hat.ptr<i32, device>
  %3 = hat.rem signed %i, %zero : index
  %4 = hat.subscript %i in %zero
  hat.deref %base : !hat.base<device>
  hat.check divisor %ok
  hat.barrier
  hat.trap
  return
}

// CHECK-LABEL: @keeps_each_rounding
// CHECK-NEXT: hat.convert signed %{{.*}} : i32 to f32
// CHECK-NEXT: hat.convert %{{.*}} : f32 to bf16
// CHECK-NEXT: hat.convert %{{.*}} : bf16 to f32
func.func @keeps_each_rounding(%n: i32) -> f32 {
  %0 = hat.convert signed %n : i32 to f32
  %1 = hat.convert %0 : f32 to bf16
  %2 = hat.convert %1 : bf16 to f32
  return %2 : f32
}

// CHECK-LABEL: @keeps_narrowing
// CHECK-NEXT: hat.narrow
// CHECK-NEXT: arith.index_cast
func.func @keeps_narrowing(%i: index) -> index {
  %0 = hat.narrow signed %i : index to i32
  %1 = arith.index_cast %0 : i32 to index
  return %1 : index
}

// The host's library would give other bits than ours.
// CHECK-LABEL: @keeps_math_on_constants
// CHECK: hat.math exp
func.func @keeps_math_on_constants() -> f32 {
  %one = arith.constant 1.0 : f32
  %0 = hat.math exp %one : f32
  return %0 : f32
}
