// IR with nothing in it gives a result or a located error.

!Ints = !hat.ref<i32, device>
!None = !hat.array<0 x i32>
!Empty = !hat.struct<"Empty">

// RUN: %run %s --entry empty --global 70,3
func.func @empty() attributes {hat.kernel} {
  return
}

// RUN: %run %s --entry only_barriers --global 64 --local 32 --arg 0=zeros:0
func.func @only_barriers(%unused: !Ints) attributes {hat.kernel} {
  hat.barrier
  hat.barrier
  return
}

// RUN: %run %s --entry zero_length --arg 0=[5,6,7] --print 0 | FileCheck %s --check-prefix=ZERO --match-full-lines
// ZERO: 0 0 0
func.func @zero_length(%out: !Ints) attributes {hat.kernel} {
  %mine = hat.variable : !hat.ptr<!None, thread>
  %ours = hat.variable : !hat.ptr<!None, threadgroup>
  %hollow = hat.variable : !hat.ptr<!hat.array<3 x !Empty>, thread>
  %nothing = hat.load %mine : !hat.ptr<!None, thread>
  hat.store %nothing, %ours : !hat.ptr<!None, threadgroup>
  hat.barrier
  %i = hat.global_id x
  %member = hat.element %hollow[%i] : !hat.ptr<!hat.array<3 x !Empty>, thread> -> !hat.ptr<!Empty, thread>
  %empty = hat.zero : !Empty
  hat.store %empty, %member : !hat.ptr<!Empty, thread>
  %view = hat.view %ours : !hat.ptr<!None, threadgroup> -> !hat.ref<i32, threadgroup>
  %length = hat.length %view : !hat.ref<i32, threadgroup>
  %narrow = hat.narrow signed %length : index to i32
  hat.store %narrow, %out[%i] : !Ints
  return
}

// RUN: exits 1 %run %s --entry no_element --global 1 | FileCheck %s --check-prefix=ELEMENT
func.func @no_element() attributes {hat.kernel} {
  %mine = hat.variable : !hat.ptr<!None, thread>
  %i = hat.global_id x
  // ELEMENT-DAG: degenerate.mlir:[[@LINE+2]]:
  // ELEMENT-DAG: index 0
  %p = hat.element %mine[%i] : !hat.ptr<!None, thread> -> !hat.ptr<i32, thread>
  return
}

// The other kernels do not mind a declaration that they do not call.
func.func private @elsewhere(index) -> i32

// RUN: exits 1 %run %s --entry calls_declaration --arg 0=zeros:1 | FileCheck %s --check-prefix=DECLARATION
func.func @calls_declaration(%out: !Ints) attributes {hat.kernel} {
  %i = hat.global_id x
  // DECLARATION-DAG: degenerate.mlir:[[@LINE+2]]:
  // DECLARATION-DAG: error{{.*}}elsewhere
  %v = func.call @elsewhere(%i) : (index) -> i32
  hat.store %v, %out[%i] : !Ints
  return
}
