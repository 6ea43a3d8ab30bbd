// RUN: hat-opt %s --cse | FileCheck %s

!Ints = !hat.ref<i32, device>

// CHECK-LABEL: @merges_pure_ops
// CHECK-NEXT: %[[ID:.*]] = hat.global_id x
// CHECK-NEXT: %[[OTHER:.*]] = hat.global_id y
// CHECK-NEXT: %[[EXP:.*]] = hat.math exp
// CHECK-NEXT: %[[LOG:.*]] = hat.math log
// CHECK-NEXT: return %[[ID]], %[[ID]], %[[OTHER]], %[[EXP]], %[[EXP]], %[[LOG]]
func.func @merges_pure_ops(%x: f32) -> (index, index, index, f32, f32, f32) {
  %0 = hat.global_id x
  %1 = hat.global_id x
  %2 = hat.global_id y
  %3 = hat.math exp %x : f32
  %4 = hat.math exp %x : f32
  %5 = hat.math log %x : f32
  return %0, %1, %2, %3, %4, %5 : index, index, index, f32, f32, f32
}

// CHECK-LABEL: @keeps_variables_apart
// CHECK-COUNT-2: hat.variable
// CHECK-COUNT-2: hat.alloc
func.func @keeps_variables_apart() -> (i1, i1) {
  %0 = hat.variable : !hat.ptr<i32, thread>
  %1 = hat.variable : !hat.ptr<i32, thread>
  %2 = hat.alloc bytes 4 : !hat.base<threadgroup>
  %3 = hat.alloc bytes 4 : !hat.base<threadgroup>
  %variables = hat.same %0, %1 : !hat.ptr<i32, thread>
  %allocations = hat.same %2, %3 : !hat.base<threadgroup>
  return %variables, %allocations : i1, i1
}

// CHECK-LABEL: @merges_reads_up_to_a_barrier
// CHECK-NEXT: %[[BEFORE:.*]] = hat.read
// CHECK-NEXT: hat.barrier
// CHECK-NEXT: hat.barrier
// CHECK-NEXT: %[[AFTER:.*]] = hat.read
// CHECK-NEXT: return %[[BEFORE]], %[[BEFORE]], %[[AFTER]]
func.func @merges_reads_up_to_a_barrier(%base: !hat.base<threadgroup>, %i: index) -> (i32, i32, i32) {
  %0 = hat.read %base[%i] : !hat.base<threadgroup> -> i32
  %1 = hat.read %base[%i] : !hat.base<threadgroup> -> i32
  hat.barrier
  hat.barrier
  %2 = hat.read %base[%i] : !hat.base<threadgroup> -> i32
  return %0, %1, %2 : i32, i32, i32
}

// CHECK-LABEL: @keeps_accesses
// CHECK-NEXT: hat.load
// CHECK-COUNT-2: hat.atomic add
// CHECK-NEXT: hat.load
func.func @keeps_accesses(%values: !Ints, %p: !hat.ptr<i32, device>, %i: index) -> (i32, i32, i32) {
  %0 = hat.load %values[%i] : !Ints
  %1 = hat.atomic add %p, %0 : !hat.ptr<i32, device>
  %2 = hat.atomic add %p, %0 : !hat.ptr<i32, device>
  %3 = hat.load %values[%i] : !Ints
  return %1, %2, %3 : i32, i32, i32
}
