// RUN: hat-opt %s --hat-simplify | FileCheck %s

// CHECK-LABEL: func.func @constants(
// CHECK-DAG:     %[[SUM:.*]] = arith.constant -56 : i8
// CHECK-DAG:     %[[LEAST:.*]] = arith.constant -128 : i8
// CHECK:         %[[UNDEFINED:.*]] = arith.shli
// CHECK-NEXT:    return %[[SUM]], %[[LEAST]], %[[UNDEFINED]]
func.func @constants() -> (i8, i8, i8) {
  %hundred = arith.constant 100 : i8
  %least = arith.constant -128 : i8
  %minus = arith.constant -1 : i8
  %0 = arith.addi %hundred, %hundred : i8
  %1 = hat.div signed %least, %minus : i8
  %2 = arith.shli %minus, %hundred : i8
  return %0, %1, %2 : i8, i8, i8
}

// A zero divisor faults, though nothing uses the quotient.
// CHECK-LABEL: func.func @faults(
// CHECK:         hat.div
func.func @faults() {
  %zero = arith.constant 0 : i32
  %0 = hat.div signed %zero, %zero : i32
  return
}

// CHECK-LABEL: func.func @algebra(
// CHECK-DAG:     %[[TWO:.*]] = arith.constant 2 : i32
// CHECK-DAG:     %[[THREE:.*]] = arith.constant 3 : i32
// CHECK-DAG:     %[[NINE:.*]] = arith.constant 9 : i32
// CHECK-DAG:     %[[DIFFERENCE:.*]] = arith.subi %[[TWO]], %arg0
// CHECK-DAG:     %[[PRODUCT:.*]] = arith.muli %arg0, %[[NINE]]
// CHECK-DAG:     %[[TEST:.*]] = arith.cmpi sle, %arg0, %[[THREE]]
// CHECK:         return %[[DIFFERENCE]], %[[PRODUCT]], %arg0, %[[TEST]]
func.func @algebra(%x: i32, %y: i32) -> (i32, i32, i32, i1) {
  %three = arith.constant 3 : i32
  %five = arith.constant 5 : i32
  %true = arith.constant true
  %0 = arith.addi %three, %x : i32
  %1 = arith.subi %five, %0 : i32
  %2 = arith.muli %x, %three : i32
  %3 = arith.muli %three, %2 : i32
  %4 = arith.addi %y, %x : i32
  %5 = arith.subi %4, %y : i32
  %6 = arith.cmpi slt, %three, %x : i32
  %7 = arith.xori %6, %true : i1
  return %1, %3, %5, %7 : i32, i32, i32, i1
}

// -0 + 0 is +0.
// CHECK-LABEL: func.func @floats(
// CHECK:         arith.addf
func.func @floats(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %0 = arith.addf %x, %zero : f32
  return %0 : f32
}

// CHECK-LABEL: func.func @conversions(
// CHECK-NEXT:    %[[SIGNED:.*]] = arith.extsi %arg0 : i8 to i32
// CHECK-NEXT:    %[[MIXED:.*]] = arith.extui %[[SIGNED]] : i32 to i64
// CHECK-NEXT:    %[[UNSIGNED:.*]] = arith.extui %arg0 : i8 to i64
// CHECK-NEXT:    %[[SAME:.*]] = arith.cmpi eq, %arg0, %arg1 : i8
// CHECK-NEXT:    return %[[MIXED]], %[[UNSIGNED]], %arg0, %[[SAME]]
func.func @conversions(%x: i8, %y: i8) -> (i64, i64, i8, i1) {
  %0 = arith.extsi %x : i8 to i32
  %1 = arith.extui %0 : i32 to i64
  %2 = arith.extui %x : i8 to i32
  %3 = arith.extsi %2 : i32 to i64
  %4 = arith.trunci %3 : i64 to i8
  %5 = arith.extsi %y : i8 to i32
  %6 = arith.cmpi eq, %0, %5 : i32
  return %1, %3, %4, %6 : i64, i64, i8, i1
}

// CHECK-LABEL: func.func @branches(
// CHECK-NEXT:    %[[RESULT:.*]] = scf.if %arg0 -> (i32) {
// CHECK-NEXT:      %[[SQUARE:.*]] = arith.muli %arg1, %arg1
// CHECK-NEXT:      %[[SUM:.*]] = arith.addi %[[SQUARE]], %arg1
// CHECK-NEXT:      scf.yield %[[SUM]]
// CHECK-NEXT:    } else {
// CHECK-NEXT:      scf.yield %arg2
// CHECK-NEXT:    }
// CHECK-NEXT:    return %[[RESULT]]
func.func @branches(%c: i1, %x: i32, %y: i32) -> i32 {
  %0 = scf.if %c -> i32 {
    %square = arith.muli %x, %x : i32
    scf.yield %square : i32
  } else {
    scf.yield %y : i32
  }
  %1 = scf.if %c -> i32 {
    %again = arith.select %c, %x, %y : i32
    %sum = arith.addi %0, %again : i32
    scf.yield %sum : i32
  } else {
    scf.yield %0 : i32
  }
  return %1 : i32
}

// CHECK-LABEL: func.func @nested(
// CHECK-NEXT:    %[[BOTH:.*]] = arith.andi %arg0, %arg1
// CHECK-NEXT:    scf.if %[[BOTH]] {
// CHECK-NEXT:      hat.trap
// CHECK-NEXT:    }
// CHECK-NEXT:    return
func.func @nested(%a: i1, %b: i1) {
  scf.if %a {
    scf.if %b {
      hat.trap
    } else {
    }
  }
  return
}

// The loop runs 200 times, which is no `i8`. It keeps only the sum.
// CHECK-LABEL: func.func @carried(
// CHECK:         %[[SUM:.*]] = scf.for {{.*}} iter_args(%[[SO_FAR:[^ ]*]] = %arg0) -> (i32)
// CHECK-NEXT:      arith.addi %[[SO_FAR]], %arg0
// CHECK-NEXT:      scf.yield
// CHECK:         return %[[SUM]], %arg0
func.func @carried(%x: i32) -> (i32, i32) {
  %low = arith.constant -100 : i8
  %high = arith.constant 100 : i8
  %one = arith.constant 1 : i8
  %0:3 = scf.for %i = %low to %high step %one iter_args(%sum = %x, %same = %x, %unused = %x) -> (i32, i32, i32) : i8 {
    %1 = arith.addi %sum, %same : i32
    %2 = arith.muli %unused, %unused : i32
    scf.yield %1, %same, %2 : i32, i32, i32
  }
  return %0#0, %0#1 : i32, i32
}

// CHECK-LABEL: func.func @forwarded(
// CHECK:         %[[FALSE:.*]] = arith.constant false
// CHECK:         %[[LAST:.*]] = scf.while (%{{[^ ]*}} = %arg0) : (i32) -> i32
// CHECK:         ^bb0(%[[PASSED:.*]]: i32):
// CHECK-NEXT:      arith.muli %[[PASSED]], %[[PASSED]]
// CHECK:         return %[[LAST]], %[[FALSE]], %arg1
func.func @forwarded(%x: i32, %limit: i32) -> (i32, i1, i32) {
  %0:4 = scf.while (%now = %x) : (i32) -> (i32, i32, i1, i32) {
    %more = arith.cmpi slt, %now, %limit : i32
    scf.condition(%more) %now, %now, %more, %limit : i32, i32, i1, i32
  } do {
  ^bb0(%a: i32, %b: i32, %c: i1, %d: i32):
    %1 = arith.muli %a, %b : i32
    scf.yield %1 : i32
  }
  return %0#1, %0#2, %0#3 : i32, i1, i32
}
