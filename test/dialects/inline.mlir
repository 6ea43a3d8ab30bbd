// Upstream's inliner copies `hat` ops, except variables that must keep their one location.
// RUN: hat-opt %s --inline | FileCheck %s

!Mine = !hat.ptr<i32, thread>
!Ours = !hat.ptr<i32, threadgroup>

func.func private @scratch(%v: i32) -> i32 {
  %variable = hat.variable : !Mine
  hat.store %v, %variable : !Mine
  hat.barrier
  %again = hat.load %variable : !Mine
  return %again : i32
}

func.func private @escaping() -> !Mine {
  %variable = hat.variable : !Mine
  return %variable : !Mine
}

func.func private @shared(%v: i32) -> i32 {
  %variable = hat.variable : !Ours
  %old = hat.atomic exchange %variable, %v : !Ours
  return %old : i32
}

// CHECK-LABEL: @inlines
// CHECK-NOT: call
// CHECK-COUNT-2: hat.barrier
// CHECK-NOT: call
func.func @inlines(%v: i32) -> i32 {
  %0 = func.call @scratch(%v) : (i32) -> i32
  %1 = func.call @scratch(%0) : (i32) -> i32
  return %1 : i32
}

// CHECK-LABEL: @leaves_alone
// CHECK-COUNT-2: call @escaping
// CHECK-COUNT-2: call @shared
func.func @leaves_alone(%v: i32) -> (i1, i32) {
  %0 = func.call @escaping() : () -> !Mine
  %1 = func.call @escaping() : () -> !Mine
  %same = hat.same %0, %1 : !Mine
  %2 = func.call @shared(%v) : (i32) -> i32
  %3 = func.call @shared(%2) : (i32) -> i32
  return %same, %3 : i1, i32
}
