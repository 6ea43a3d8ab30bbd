// RUN: hat-opt %s --hat-pipeline='arch=x86-64-v3 x=1' | FileCheck %s --allow-unused-prefixes --check-prefixes=CHECK,CPU
// RUN: hat-opt %s --hat-pipeline='arch=sm_90 x=1' | FileCheck %s --allow-unused-prefixes --check-prefixes=CHECK,NVPTX
// RUN: hat-opt %s --hat-pipeline='arch=gfx942 x=1' | FileCheck %s --allow-unused-prefixes --check-prefixes=CHECK,AMDGPU

func.func @say(%x: i32) attributes {hat.kernel} {
  // It reserves five words, and stores them.
  // CHECK: %[[WORDS:[0-9]+]] = llvm.mlir.constant(5 : i64)
  // CHECK: llvm.atomicrmw add %{{.*}}, %[[WORDS]]
  // CHECK-COUNT-5: llvm.store %{{.*}} : i64
  hat.print "%d\n" (%x : i32)
  return
}
