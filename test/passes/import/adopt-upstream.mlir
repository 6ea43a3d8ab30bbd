// RUN: hat-opt %s --hat-adopt-upstream --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func.func @numbers(
// CHECK-NEXT:    hat.div signed %arg0, %arg0 : i32
// CHECK-NEXT:    hat.rem unsigned %arg0, %arg0 : i32
// CHECK-NEXT:    hat.convert %arg1 : f32 to bf16
// CHECK-NEXT:    hat.convert unsigned %arg1 : f32 to i8
// CHECK-NEXT:    hat.narrow signed %arg2 : index to i32
// CHECK-NEXT:    hat.min %arg1, %arg1 : f32
func.func @numbers(%n: i32, %x: f32, %i: index) -> (i32, i32, bf16, i8, i32, f32) {
  %0 = arith.divsi %n, %n : i32
  %1 = arith.remui %n, %n : i32
  %2 = arith.truncf %x : f32 to bf16
  %3 = arith.fptoui %x : f32 to i8
  %4 = arith.index_cast %i : index to i32
  %5 = arith.minnumf %x, %x : f32
  return %0, %1, %2, %3, %4, %5 : i32, i32, bf16, i8, i32, f32
}

// CHECK-LABEL: func.func @nan_wins(
// CHECK-DAG:     %[[MAX:.*]] = hat.max %arg0, %arg1
// CHECK-DAG:     %[[NAN:.*]] = arith.cmpf uno, %arg0, %arg1
// CHECK:         arith.select %[[NAN]], %{{.*}}, %[[MAX]]
func.func @nan_wins(%x: f32, %y: f32) -> f32 {
  %0 = arith.maximumf %x, %y : f32
  return %0 : f32
}

// The ops stay, without their flags. So does a cast that loses nothing.
// CHECK-LABEL: func.func @flags(
// CHECK-NEXT:    arith.addi %arg0, %arg0 : i32
// CHECK-NEXT:    arith.mulf %arg1, %arg1 : f32
// CHECK-NEXT:    arith.index_cast %arg0 : i32 to index
func.func @flags(%n: i32, %x: f32) -> (i32, f32, index) {
  %0 = arith.addi %n, %n overflow<nsw> : i32
  %1 = arith.mulf %x, %x fastmath<fast> : f32
  %2 = arith.index_cast %n : i32 to index
  return %0, %1, %2 : i32, f32, index
}

// CHECK-LABEL: func.func @control(
// CHECK:         scf.if
// CHECK-NEXT:      hat.trap
// CHECK:         %[[SEVEN:.*]] = arith.cmpi eq, %arg1, %c7
// CHECK-NEXT:    scf.if %[[SEVEN]] -> (i32) {
// CHECK-NEXT:      scf.yield %arg2
// CHECK-NEXT:    } else {
// CHECK-NEXT:      scf.yield %arg3
func.func @control(%ok: i1, %i: index, %a: i32, %b: i32) -> i32 {
  cf.assert %ok, "message"
  %0 = scf.index_switch %i -> i32
  case 7 {
    scf.yield %a : i32
  }
  default {
    scf.yield %b : i32
  }
  return %0 : i32
}

// -----

func.func @rounding(%x: f32) -> f16 {
  // expected-error @+1 {{floats are rounded to nearest even only}}
  %0 = arith.truncf %x toward_zero : f32 to f16
  return %0 : f16
}
