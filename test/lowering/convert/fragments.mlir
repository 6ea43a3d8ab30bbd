// RUN: hat-opt %s --hat-pipeline='arch=sm_80 tensor' | FileCheck %s --check-prefixes=NVPTX
// RUN: hat-opt %s --hat-pipeline='arch=gfx942 tensor' | FileCheck %s --check-prefixes=AMDGPU
// RUN: hat-opt %s --hat-pipeline='arch=x86-64-v3 tensor' | FileCheck %s --check-prefixes=CPU

func.func @fragments(%a: bf16, %c: f32, %out: !hat.ptr<f32, device>) attributes {hat.kernel} {
  // NVPTX-COUNT-2: movmatrix.sync.aligned.m8n8.trans.b16
  // NVPTX: mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32
  // AMDGPU: llvm.amdgcn.ds.bpermute
  // CPU: llvm.shufflevector
  %sums:8 = hat.multiply_fragments %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a,
      %c, %c, %c, %c, %c, %c, %c, %c : (bf16, bf16, bf16, bf16, bf16, bf16, bf16, bf16, bf16, bf16, bf16, bf16, bf16,
      bf16, bf16, bf16, f32, f32, f32, f32, f32, f32, f32, f32) -> (f32, f32, f32, f32, f32, f32, f32, f32)
  hat.store %sums#0, %out : !hat.ptr<f32, device>
  return
}
