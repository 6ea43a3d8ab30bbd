// RUN: exits 1 %run %s --arg 0=[5,6,-1] | FileCheck %s
// RUN: %run %s --arg 0=[5,6] | FileCheck %s --check-prefix=ALL --match-full-lines

// ALL:      0 has 5
// ALL-NEXT: 1 has 6
// CHECK:    2 has -1
// CHECK:    error: trap in work-item (2, 0, 0) of `k`: it is "negative"
// CHECK-NEXT: print.mlir:[[#@LINE+8]]
gpu.module @m {
  gpu.func @k(%a: memref<?xi32>) kernel {
    %i = gpu.global_id x
    %x = memref.load %a[%i] : memref<?xi32>
    gpu.printf "%lld has %d\n", %i, %x : index, i32
    %zero = arith.constant 0 : i32
    %ok = arith.cmpi sge, %x, %zero : i32
    cf.assert %ok, "it is \"negative\""
    gpu.return
  }
}
