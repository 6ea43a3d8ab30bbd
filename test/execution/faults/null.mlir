// Every way through a null reference is a located fault.

!Ptr = !hat.ptr<i32, device>
!Pair = !hat.ptr<!hat.struct<"Pair", first: i32, second: i32>, thread>

// RUN: exits 1 %run %s --entry store --arg 0=null --global 1 | FileCheck %s --check-prefix=STORE
func.func @store(%p: !Ptr) attributes {hat.kernel} {
  %one = arith.constant 1 : i32
  // STORE-DAG: null.mlir:[[@LINE+2]]:3
  // STORE-DAG: null dereference in work-item (0, 0, 0)
  hat.store %one, %p : !Ptr
  return
}

// RUN: exits 1 %run %s --entry one_lane --arg 0=zeros:50 | FileCheck %s --check-prefix=LANE
func.func @one_lane(%values: !hat.ref<i32, device>) attributes {hat.kernel} {
  %one = arith.constant 1 : i32
  %unlucky = arith.constant 37 : index
  %i = hat.global_id x
  %null = hat.null : !Ptr
  %element = hat.element %values[%i] : !hat.ref<i32, device> -> !Ptr
  %is_unlucky = arith.cmpi eq, %i, %unlucky : index
  %p = arith.select %is_unlucky, %null, %element : !Ptr
  // LANE-DAG: null.mlir:[[@LINE+2]]:10
  // LANE-DAG: null dereference in work-item (37, 0, 0)
  %old = hat.atomic add %p, %one : !Ptr
  return
}

// A variable starts as null, and a field at an offset from null is no way round the check.
// RUN: exits 1 %run %s --entry field --global 1 | FileCheck %s --check-prefix=FIELD
func.func @field() attributes {hat.kernel} {
  %variable = hat.variable : !hat.ptr<!Pair, thread>
  %pair = hat.load %variable : !hat.ptr<!Pair, thread>
  // FIELD-DAG: null.mlir:[[@LINE+2]]:8
  // FIELD-DAG: null dereference
  %p = hat.field %pair["second"] : !Pair -> !hat.ptr<i32, thread>
  return
}

// A null array has length 0.
// RUN: exits 1 %run %examples/squares.mlir --arg 0=null --global 1 | FileCheck %s --check-prefix=ARRAY
// ARRAY: index 0 is out of range for length 0
