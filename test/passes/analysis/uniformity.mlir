// RUN: hat-opt %s --hat-print-uniformity -o /dev/null --mlir-print-op-on-diagnostic=false 2>&1 | FileCheck %s
// RUN: hat compile %examples/squares.wsl --widen 4 --after hat-widen | exits 1 hat-opt --hat-print-uniformity \
// RUN:   | FileCheck %s --check-prefix=LATE
// LATE: error: uniformity compares single work-items, but `squares` is at the stage `mapped`

// CHECK-LABEL: remark: the uniformity of `kernel`:
func.func @kernel(%n: index) attributes {hat.kernel} {
  // CHECK: hat.global_id x {uniformity = "1 0 0"}
  %x = hat.global_id x
  %y = hat.global_id y
  %four = arith.constant 4 : index
  // CHECK: arith.muli {{.*}} {uniformity = "4 0 0"}
  %scaled = arith.muli %x, %four : index
  // CHECK: arith.muli {{.*}} {uniformity = "0 ? 0"}
  %row = arith.muli %y, %n : index
  // CHECK: arith.addi {{.*}} {uniformity = "4 ? 0"}
  %both = arith.addi %scaled, %row : index
  // The counter and the sum are the same for all that are in the loop, but not once they have left it.
  // CHECK: } {uniformity = "0 0 0, 0 0 0, ? 0 0"}
  %sum = scf.for %k = %four to %x step %four iter_args(%so_far = %n) -> index {
    %next = arith.addi %so_far, %k : index
    scf.yield %next : index
  }
  // An op that is not known varies, though it has no operands.
  // CHECK: gpu.lane_id {uniformity = "? ? ?"}
  %lane = gpu.lane_id
  return
}
