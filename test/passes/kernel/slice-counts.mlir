// RUN: hat-opt %s --hat-lower-views | FileCheck %s

// The ends follow an id, but the count is the width.
// CHECK-LABEL: func.func @row(
// CHECK-SAME: %[[WIDTH:[^ ,:]+]]: index)
// CHECK-NOT: arith.subi
// CHECK: hat.subscript %[[WIDTH]] in %{{.*}} {inclusive}
func.func @row(%a: !hat.ref<f32, device>, %width: index) attributes {hat.kernel} {
  %one = arith.constant 1 : index
  %id = hat.global_id x
  %again = hat.global_id x
  %next = arith.addi %again, %one : index
  %start = arith.muli %id, %width : index
  %end = arith.muli %width, %next : index
  %count = arith.subi %end, %start : index
  %row = hat.slice %a[%start, %count] : !hat.ref<f32, device>
  return
}

// Ids of different axes do not cancel.
// CHECK-LABEL: func.func @between(
// CHECK: %[[COUNT:.*]] = arith.subi
// CHECK: hat.subscript %[[COUNT]] in %{{.*}} {inclusive}
func.func @between(%a: !hat.ref<f32, device>) attributes {hat.kernel} {
  %start = hat.global_id x
  %end = hat.global_id y
  %count = arith.subi %end, %start : index
  %part = hat.slice %a[%start, %count] : !hat.ref<f32, device>
  return
}
