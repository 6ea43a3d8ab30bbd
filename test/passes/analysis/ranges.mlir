// RUN: hat-opt %s --hat-print-ranges -o /dev/null --mlir-print-op-on-diagnostic=false 2>&1 | FileCheck %s

// CHECK-LABEL: remark: the ranges of `kernel`:
func.func @kernel(%byte: i8, %n: i32) attributes {hat.kernel, hat.local_size = array<i32: 64, 1, 1>} {
  %three = arith.constant 3 : i32
  %limit = arith.constant 1000 : i32
  // CHECK: hat.local_id x {ranges = "0..=63"}
  %id = hat.local_id x
  %wide = arith.extui %byte : i8 to i32
  // CHECK: arith.muli {{.*}} {ranges = "0..=765"}
  %product = arith.muli %wide, %three : i32
  %fits = arith.cmpi ult, %product, %limit : i32
  // CHECK: hat.check trap {{.*}} {ranges = "proven"}
  hat.check trap %fits
  // CHECK: arith.subi {{.*}} {ranges = "0..=4294967295"}
  %wraps = arith.subi %wide, %three : i32
  %small = arith.cmpi ult, %n, %limit : i32
  scf.if %small {
    // CHECK: arith.addi {{.*}} {ranges = "3..=1002"}
    %sum = arith.addi %n, %three : i32
  }
  // CHECK: } {ranges = "3..=254"}
  scf.for %k = %three to %wide step %three : i32 {
  }
  return
}
