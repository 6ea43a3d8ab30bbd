// RUN: hat-opt %s --hat-verify-barriers --split-input-file --verify-diagnostics | FileCheck %s

func.func private @wait_if(%condition: i1) {
  scf.if %condition {
    hat.barrier
  }
  return
}

// All of these are the same for the whole group. The kernel is not changed.
// CHECK-LABEL: func.func @uniform(
// CHECK:         hat.load
// CHECK-COUNT-3: call @wait_if
func.func @uniform(%flags: !hat.ref<i1, device>) attributes {hat.kernel, hat.local_size = array<i32: 8, 1, 1>} {
  %group = hat.group_id x
  %loaded = hat.load %flags[%group] : !hat.ref<i1, device>
  %id = hat.global_id x
  %size = hat.global_size x
  %inside = arith.cmpi ult, %id, %size : index
  %row = hat.global_id y
  %diagonal = arith.cmpi eq, %row, %group : index
  func.call @wait_if(%loaded) : (i1) -> ()
  func.call @wait_if(%inside) : (i1) -> ()
  func.call @wait_if(%diagonal) : (i1) -> ()
  return
}

// -----

func.func @branch(%n: index) attributes {hat.kernel} {
  // expected-note @+1 {{the local id along y differs between work-items}}
  %id = hat.local_id y
  // expected-note @+1 {{so this value may differ too}}
  %low = arith.cmpi ult, %id, %n : index
  // expected-note @+1 {{and so may this branch, which the barrier is under}}
  scf.if %low {
    // expected-error @+1 {{divergent barrier: not every work-item of the group may reach it}}
    hat.barrier
  }
  return
}

// -----

func.func @ticket(%counter: !hat.ptr<i32, device>, %n: i32) attributes {hat.kernel} {
  %one = arith.constant 1 : i32
  // expected-note @+2 {{let one of them store it in a plain `threadgroup` variable}}
  // expected-note @+1 {{the result of an atomic differs between work-items}}
  %ticket = hat.atomic add %counter, %one : !hat.ptr<i32, device>
  // expected-note @+1 {{and so may the number of iterations of this loop}}
  scf.for %k = %ticket to %n step %one : i32 {
    // expected-error @+1 {{divergent barrier}}
    hat.barrier
  }
  return
}
