// RUN: hat-opt %s --hat-import-entry=name=wanted | FileCheck %s --implicit-check-not=func.func
// RUN: exits 1 hat-opt %s --hat-import-entry | FileCheck %s --check-prefix=TENSOR

// CHECK: func.func @wanted
// CHECK: func.func private @helper
func.func @wanted() {
  call @helper() : () -> ()
  return
}
func.func private @helper() { return }
func.func private @printMemrefF32(memref<*xf32>)

func.func @other() {
  // TENSOR: entry.mlir:[[#@LINE+1]]:8: error: `tensor.empty` on tensors cannot be imported; bufferize it first
  %0 = tensor.empty() : tensor<4xf32>
  return
}
