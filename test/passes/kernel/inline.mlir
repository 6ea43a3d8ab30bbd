// RUN: hat-opt %s --hat-inline --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=call --implicit-check-not=private

func.func private @square(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32
  return %0 : i32
}

// A public callee stays.
// CHECK-LABEL: func.func @fourth(
func.func @fourth(%x: i32) -> i32 {
  %0 = func.call @square(%x) : (i32) -> i32
  %1 = func.call @square(%0) : (i32) -> i32
  return %1 : i32
}

// CHECK-LABEL: func.func @nested(
// CHECK-NEXT:    %[[SQUARE:.*]] = arith.muli %arg0, %arg0
// CHECK-NEXT:    %[[FOURTH:.*]] = arith.muli %[[SQUARE]], %[[SQUARE]]
// CHECK-NEXT:    return %[[FOURTH]]
func.func @nested(%x: i32) -> i32 {
  %0 = func.call @fourth(%x) : (i32) -> i32
  return %0 : i32
}

func.func private @slot() -> !hat.ptr<i32, thread> {
  %0 = hat.variable "escapes" : !hat.ptr<i32, thread>
  return %0 : !hat.ptr<i32, thread>
}

// A variable whose address escapes has one location, which each call zeroes.
// CHECK-LABEL: func.func @one_location(
// CHECK-NEXT:    %[[SLOT:.*]] = hat.variable "escapes"
// CHECK-NOT:     hat.variable
// CHECK-COUNT-2: hat.store %{{.*}}, %[[SLOT]]
// CHECK-NEXT:    hat.same %[[SLOT]], %[[SLOT]]
func.func @one_location() -> i1 {
  %0 = func.call @slot() : () -> !hat.ptr<i32, thread>
  %1 = func.call @slot() : () -> !hat.ptr<i32, thread>
  %2 = hat.same %0, %1 : !hat.ptr<i32, thread>
  return %2 : i1
}

func.func private @local() -> i32 {
  %0 = hat.variable "stays" : !hat.ptr<i32, thread>
  %1 = hat.load %0 : !hat.ptr<i32, thread>
  return %1 : i32
}

// CHECK-LABEL: func.func @two_locations(
// CHECK-COUNT-2: hat.variable "stays"
func.func @two_locations() -> (i32, i32) {
  %0 = func.call @local() : () -> i32
  %1 = func.call @local() : () -> i32
  return %0, %1 : i32, i32
}

// -----

// expected-note @+1 {{declared here}}
func.func private @declared()

func.func @caller() {
  // expected-error @+1 {{`declared` has no body, so it cannot be called}}
  func.call @declared() : () -> ()
  return
}

// -----

// expected-error @+1 {{this control flow is not structured; run `lift-cf-to-scf` first}}
func.func private @jumps() {
  cf.br ^next
^next:
  return
}

func.func @caller() {
  func.call @jumps() : () -> ()
  return
}
