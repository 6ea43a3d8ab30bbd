// RUN: hat-opt %s --hat-narrow-integers | FileCheck %s
// RUN: hat-opt %s --hat-narrow-integers=arch=sm_90 | not grep 'extsi .* i16'

// CHECK-LABEL: func.func @count(
// CHECK:         %[[X:.*]] = arith.andi %arg0, %{{.*}} : i8
// CHECK:         %[[Y:.*]] = arith.andi %arg1, %{{.*}} : i8
// CHECK:         %[[SUM:.*]] = arith.addi %[[X]], %[[Y]] : i8
// CHECK:         arith.cmpi ult, %[[SUM]], %{{.*}} : i8
func.func @count(%a: i8, %b: i8) -> i1 {
  %mask = arith.constant 127 : i32
  %x = arith.extui %a : i8 to i32
  %y = arith.extui %b : i8 to i32
  %0 = arith.andi %x, %mask : i32
  %1 = arith.andi %y, %mask : i32
  %sum = arith.addi %0, %1 : i32
  %less = arith.cmpi slt, %sum, %mask : i32
  return %less : i1
}

// CHECK-LABEL: func.func @product(
// CHECK:         %[[PRODUCT:.*]] = arith.muli {{.*}} : i16
// CHECK-NEXT:    arith.extui %[[PRODUCT]] : i16 to i32
func.func @product(%a: i8, %b: i8) -> i32 {
  %x = arith.extui %a : i8 to i32
  %y = arith.extui %b : i8 to i32
  %0 = arith.muli %x, %y : i32
  return %0 : i32
}

// A result that may be negative or too large, an operand that may be negative, and one that was never narrow.
// CHECK-LABEL: func.func @left_alone(
// CHECK:         arith.subi {{.*}} : i32
// CHECK:         arith.addi {{.*}} : i32
// CHECK:         arith.cmpi slt, {{.*}} : i32
// CHECK:         arith.andi {{.*}} : i32
func.func @left_alone(%a: i8, %b: i16, %wide: i32) -> (i32, i32, i1, i32) {
  %x = arith.extui %a : i8 to i32
  %y = arith.extui %b : i16 to i32
  %signed = arith.extsi %a : i8 to i32
  %0 = arith.subi %x, %y : i32
  %1 = arith.addi %x, %y : i32
  %2 = arith.cmpi slt, %signed, %y : i32
  %3 = arith.andi %x, %wide : i32
  return %0, %1, %2, %3 : i32, i32, i1, i32
}

// A sum that is in 16 bits goes on there below zero, until it may leave them. One difference alone stays wide.
// CHECK-LABEL: func.func @edge(
// CHECK:         %[[SUM:.*]] = arith.addi {{.*}} : i16
// CHECK:         %[[EDGE:.*]] = arith.subi %[[SUM]], {{.*}} : i16
// CHECK:         %[[WIDE:.*]] = arith.extsi %[[EDGE]] : i16 to i32
// CHECK:         arith.muli %[[WIDE]], %[[WIDE]] : i32
// CHECK:         arith.subi {{.*}} : i32
func.func @edge(%a: i8, %b: i8, %c: i8) -> (i32, i32) {
  %x = arith.extui %a : i8 to i32
  %y = arith.extui %b : i8 to i32
  %z = arith.extui %c : i8 to i32
  %sum = arith.addi %x, %y : i32
  %edge = arith.subi %sum, %z : i32
  %square = arith.muli %edge, %edge : i32
  %alone = arith.subi %x, %y : i32
  return %square, %alone : i32, i32
}
