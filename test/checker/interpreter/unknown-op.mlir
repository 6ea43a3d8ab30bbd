// RUN: exits 1 hat run --target interp %s --pipeline= --arg 0=1 | FileCheck %s
// CHECK: error: the interpreter does not know the op `index.add`
// CHECK-NEXT: unknown-op.mlir:[[#@LINE+2]]:
func.func @twice(%a: index) -> index {
  %b = index.add %a, %a
  return %b : index
}
