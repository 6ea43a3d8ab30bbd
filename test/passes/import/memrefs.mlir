// RUN: hat-opt %s --hat-import-memrefs --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func.func @sizes
// CHECK-SAME:  %arg0: !hat.ref<f32, device> {hat.shape = "4, integer(2, 0, 8)"}, %arg1: index, %arg2: index {hat.name = "0.size1"}
// CHECK:       hat.variable : !hat.ptr<!hat.array<6 x f32>, threadgroup>
// CHECK:       hat.subscript %arg1 in %c4
// CHECK:       hat.subscript %arg1 in %arg2
// CHECK:       %[[ROW:.*]] = arith.muli %arg1, %arg2
// CHECK:       %[[AT:.*]] = arith.addi %[[ROW]], %arg1
// CHECK:       hat.load %arg0[%[[AT]]]
// CHECK:       hat.atomic add
// CHECK-NOT:   memref
func.func @sizes(%a: memref<4x?xf32>, %i: index) {
  %tile = memref.alloca() : memref<2x3xf32, 3>
  %x = memref.load %a[%i, %i] : memref<4x?xf32>
  %old = memref.atomic_rmw addf %x, %tile[%i, %i] : (f32, memref<2x3xf32, 3>) -> f32
  return
}

// -----

// expected-error @+1 {{parameter `0`: a host supplies contiguous arrays in global memory}}
func.func @strided(%a: memref<4x4xf32, strided<[8, 1]>>) { return }

// -----

// expected-error @+1 {{it has no rank}}
func.func @unranked(%a: memref<*xf32>) { return }

// -----

// expected-error @+1 {{kernels have no such elements}}
func.func @complex(%a: memref<4xcomplex<f32>>) { return }

// -----

func.func @heap() {
  // expected-error @+1 {{a kernel has only contiguous workgroup and private memory of a static size}}
  %a = memref.alloc() : memref<4xf32>
  return
}

// -----

func.func @chosen(%c: i1, %a: memref<4xf32>, %b: memref<4xf32>) {
  // expected-error @+1 {{`arith.select` on a memref cannot be imported}}
  %m = arith.select %c, %a, %b : memref<4xf32>
  return
}
