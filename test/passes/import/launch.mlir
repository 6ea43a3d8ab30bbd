// RUN: hat-opt %s --hat-import-launch --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func.func @nest
// CHECK-SAME:  hat.bounds = "div(add(max(sub(integer(0, 0, 8), 1), 0), 2), 3), 3, 1", hat.kernel
// CHECK-DAG:   hat.global_id x
// CHECK-DAG:   hat.global_id y
// CHECK:       scf.for
// CHECK-NOT:   scf.parallel
func.func @nest(%n: index) {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %3 = arith.constant 3 : index
  scf.parallel (%i, %j) = (%0, %1) to (%3, %n) step (%1, %3) {
    scf.parallel (%k) = (%i) to (%j) step (%1) {
      hat.print "%d" (%k : index)
    }
  }
  return
}

// -----

func.func @two(%n: index) {
  // expected-note @+1 {{the first is here}}
  scf.parallel (%i) = (%n) to (%n) step (%n) {}
  // expected-error @+1 {{a function is one launch, and this is a second one}}
  scf.parallel (%i) = (%n) to (%n) step (%n) {}
  return
}

// -----

func.func @repeated(%n: index) {
  scf.for %t = %n to %n step %n {
    // expected-error @+1 {{this cannot be under a branch or in a loop}}
    scf.parallel (%i) = (%n) to (%n) step (%n) {}
  }
  return
}

// -----

func.func @store(%n: index, %p: !hat.ptr<index, device>) {
  // expected-error @+1 {{only arithmetic and views may lie outside its parallel part}}
  hat.store %n, %p : !hat.ptr<index, device>
  scf.parallel (%i) = (%n) to (%n) step (%n) {}
  return
}

// -----

func.func @opaque(%n: index) {
  %m = arith.xori %n, %n : index
  // expected-error @+1 {{these bounds are the launch}}
  scf.parallel (%i) = (%n) to (%m) step (%n) {}
  return
}
