// RUN: hat-opt %s --hat-select-entry | FileCheck %s --implicit-check-not=func.func --implicit-check-not=hat.fast
// CHECK:      func.func private @twice(
// CHECK:      func.func @kernel(
// CHECK-SAME:   hat.grouping = "free", hat.kernel

// RUN: hat-opt %s --hat-select-entry='fast explain' | FileCheck %s --check-prefix=FLAGS
// FLAGS: module attributes {hat.explain}
// FLAGS: func.func @kernel({{.*}} attributes {hat.fast,

// A plain function is wrapped, and its inner name avoids one that is taken.
// RUN: hat-opt %s --hat-select-entry=name=plain | FileCheck %s --check-prefix=WRAP --implicit-check-not=@kernel
// WRAP:      func.func private @plain.body(
// WRAP:      func.func private @plain.body_(
// WRAP:      func.func @plain(%[[X:.*]]: i32 {hat.name = "x"}, %[[OUT:.*]]: !hat.ptr<i32, device> {hat.name = "return.0"})
// WRAP-SAME:   hat.kernel, hat.once = 1
// WRAP-NEXT:   %[[RESULT:.*]] = call @plain.body_(%[[X]])
// WRAP-NEXT:   hat.store %[[RESULT]], %[[OUT]]

// RUN: exits 1 hat-opt %s --hat-select-entry=name=absent | FileCheck %s --check-prefix=ABSENT
// ABSENT: there is no function named `absent`; the entries are `twice`, `kernel`, `plain`

func.func @twice(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  return %0 : i32
}

func.func @kernel(%p: !hat.ptr<i32, device>, %x: i32) attributes {hat.kernel} {
  %0 = func.call @twice(%x) : (i32) -> i32
  hat.store %0, %p : !hat.ptr<i32, device>
  return
}

func.func private @plain.body(%x: i32) -> i32 {
  return %x : i32
}

func.func @plain(%x: i32 {hat.name = "x"}) -> i32 {
  %0 = func.call @plain.body(%x) : (i32) -> i32
  return %0 : i32
}
