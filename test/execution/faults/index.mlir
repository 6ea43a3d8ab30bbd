// An index fault names the place, the index, the length and a work-item. In each kernel exactly one work-item faults.

!Ints = !hat.ref<i32, device>

// RUN: exits 1 %run %s --entry load --arg 0=iota:100 --global 101 | FileCheck %s --check-prefix=LOAD
func.func @load(%values: !Ints) attributes {hat.kernel} {
  %i = hat.global_id x
  // Nothing uses the value.
  // LOAD-DAG: index.mlir:[[@LINE+2]]:8
  // LOAD-DAG: index 100 is out of range for length 100 in work-item (100, 0, 0)
  %v = hat.load %values[%i] : !Ints
  return
}

// RUN: exits 1 %run %s --entry store --arg 0=iota:100 | FileCheck %s --check-prefix=STORE
func.func @store(%values: !Ints) attributes {hat.kernel} {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %i = hat.global_id x
  %left = arith.subi %i, %c1 : index
  // STORE-DAG: index.mlir:[[@LINE+2]]:3
  // STORE-DAG: index -1 is out of range for length 100 in work-item (0, 0, 0)
  hat.store %zero, %values[%left] : !Ints
  return
}

// The offset in bytes, 2^64 + 4, would wrap into the buffer.
// RUN: exits 1 %run %s --entry gather --arg 0=[0,1,2,4611686018427387905,1] --arg 1=iota:3 | FileCheck %s --check-prefix=GATHER
func.func private @look_up(%table: !Ints, %at: index) -> i32 {
  // GATHER-DAG: index.mlir:[[@LINE+2]]:8
  // GATHER-DAG: index 4611686018427387905 is out of range for length 3 in work-item (3, 0, 0)
  %v = hat.load %table[%at] : !Ints
  return %v : i32
}

func.func @gather(%places: !hat.ref<i64, device>, %table: !Ints) attributes {hat.kernel} {
  %i = hat.global_id x
  %place = hat.load %places[%i] : !hat.ref<i64, device>
  %at = arith.index_cast %place : i64 to index
  %v = func.call @look_up(%table, %at) : (!Ints, index) -> i32
  %wide = arith.extsi %v : i32 to i64
  hat.store %wide, %places[%i] : !hat.ref<i64, device>
  return
}

// RUN: exits 1 %run %s --entry thread_array --global 1,1,9 | FileCheck %s --check-prefix=THREAD
func.func @thread_array() attributes {hat.kernel} {
  %z = hat.global_id z
  %array = hat.variable : !hat.ptr<!hat.array<8 x i32>, thread>
  // THREAD-DAG: index.mlir:[[@LINE+2]]:8
  // THREAD-DAG: index 8 is out of range for length 8 in work-item (0, 0, 8)
  %p = hat.element %array[%z] : !hat.ptr<!hat.array<8 x i32>, thread> -> !hat.ptr<i32, thread>
  return
}

// RUN: exits 1 %run %s --entry group_array --global 33 | FileCheck %s --check-prefix=GROUP
func.func @group_array() attributes {hat.kernel} {
  %one = arith.constant 1 : i32
  %me = hat.local_id x
  %array = hat.variable : !hat.ptr<!hat.array<32 x i32>, threadgroup>
  %slots = hat.view %array : !hat.ptr<!hat.array<32 x i32>, threadgroup> -> !hat.ref<i32, threadgroup>
  // GROUP-DAG: index.mlir:[[@LINE+2]]:3
  // GROUP-DAG: index 32 is out of range for length 32 in work-item (32, 0, 0)
  hat.store %one, %slots[%me] : !hat.ref<i32, threadgroup>
  hat.barrier
  return
}

// The header claims 20 by 2 elements, and the allocation has one fewer.
// RUN: exits 1 %run %examples/view2d.mlir --arg image=iota:39 --arg image.width=20 --arg image.height=2 --global 20,2 \
// RUN:   | FileCheck %s --check-prefix=HEADER
// HEADER-DAG: view2d.mlir:{{[0-9]+}}:8
// HEADER-DAG: index 39 is out of range for length 39 in work-item (19, 1, 0)
