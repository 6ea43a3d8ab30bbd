// RUN: hat-opt %s --loop-invariant-code-motion | FileCheck %s

!Ints = !hat.ref<i32, device>

// CHECK-LABEL: @hoists_pure_ops
// CHECK-NEXT: hat.global_id
// CHECK-NEXT: hat.length
// CHECK-NEXT: hat.div unsigned unchecked
// CHECK-NEXT: hat.narrow
// CHECK-NEXT: scf.for
// CHECK-NEXT: hat.store
func.func @hoists_pure_ops(%values: !Ints, %from: index, %to: index, %step: index) {
  scf.for %k = %from to %to step %step {
    %i = hat.global_id x
    %length = hat.length %values : !Ints
    %quotient = hat.div unsigned unchecked %i, %length : index
    %v = hat.narrow unsigned %quotient : index to i32
    hat.store %v, %values[%k] : !Ints
  }
  return
}

// The loop may run no times, and a variable is zeroed on each turn.
// CHECK-LABEL: @leaves_faults_and_memory
// CHECK-NEXT: scf.for
// CHECK-NEXT: hat.load
// CHECK-NEXT: hat.element
// CHECK-NEXT: hat.div
// CHECK-NEXT: hat.variable
// CHECK-NEXT: hat.read
// CHECK-NEXT: hat.barrier
// CHECK-NEXT: hat.trap
func.func @leaves_faults_and_memory(%values: !Ints, %base: !hat.base<device>, %from: index, %to: index, %step: index) {
  scf.for %k = %from to %to step %step {
    %0 = hat.load %values[%to] : !Ints
    %1 = hat.element %values[%to] : !Ints -> !hat.ptr<i32, device>
    %2 = hat.div signed %from, %to : index
    %3 = hat.variable : !hat.ptr<i32, thread>
    %4 = hat.read %base[%to] : !hat.base<device> -> i32
    hat.barrier
    hat.trap
  }
  return
}
