// RUN: custom-hat-opt %s --divide-by-uniform | FileCheck %s --check-prefixes=CHECK,WIDE
// RUN: custom-hat-opt %s --divide-by-uniform=min-bits=16 | FileCheck %s --check-prefixes=CHECK,NARROW

// CHECK-LABEL: func.func @uniform
// CHECK:       hat.check
// CHECK:       %[[MAX:.*]] = arith.constant -1 : i32
// CHECK:       hat.div {{.*}}%[[MAX]],
// CHECK:       arith.muli {{.*}} : i64
// CHECK-NOT:   hat.div
func.func @uniform(%a: !hat.ref<i32, device>, %d: i32) attributes {hat.kernel} {
  %i = hat.global_id x
  %n = hat.load %a[%i] : !hat.ref<i32, device>
  %q = hat.div unsigned %n, %d : i32
  hat.store %q, %a[%i] : !hat.ref<i32, device>
  return
}

// CHECK-LABEL: func.func @narrow
// WIDE:        hat.rem
// NARROW-NOT:  hat.rem
func.func @narrow(%a: !hat.ref<i16, device>, %d: i16) attributes {hat.kernel} {
  %i = hat.global_id x
  %n = hat.load %a[%i] : !hat.ref<i16, device>
  %r = hat.rem unsigned %n, %d : i16
  hat.store %r, %a[%i] : !hat.ref<i16, device>
  return
}

// A varying divisor, a dividend with a stride, a constant divisor and a signed division.
// CHECK-LABEL:   func.func @left_alone
// CHECK-COUNT-4: hat.rem
func.func @left_alone(%a: !hat.ref<i32, device>, %d: i32) attributes {hat.kernel} {
  %i = hat.global_id x
  %id = hat.narrow unsigned %i : index to i32
  %ten = arith.constant 10 : i32
  %n = hat.load %a[%i] : !hat.ref<i32, device>
  %0 = hat.rem unsigned %id, %d : i32
  %1 = hat.rem unsigned %n, %0 : i32
  %2 = hat.rem unsigned %1, %ten : i32
  %3 = hat.rem signed %2, %d : i32
  hat.store %3, %a[%i] : !hat.ref<i32, device>
  return
}
