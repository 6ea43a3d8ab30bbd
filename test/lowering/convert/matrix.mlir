// Only NVIDIA's back end takes the ops for tiles.
// RUN: sed s/WARP_ROWS/32/ %s | hat-opt --hat-to-llvm=arch=sm_80 | FileCheck %s --check-prefixes=NVPTX,WARPS
// RUN: sed s/WARP_ROWS/16/ %s | hat-opt --hat-to-llvm=arch=sm_90 | FileCheck %s --check-prefixes=NVPTX,GROUPS
// RUN: sed s/WARP_ROWS/16/ %s | exits 1 hat-opt --hat-to-llvm=arch=sm_80 | FileCheck %s --check-prefix=OLDER
// RUN: sed s/WARP_ROWS/32/ %s | exits 1 hat-opt --hat-to-llvm=arch=gfx942 | FileCheck %s --check-prefixes=AMDGPU
// RUN: sed s/WARP_ROWS/32/ %s | exits 1 hat-opt --hat-to-llvm | FileCheck %s --check-prefixes=CPU

// GROUPS: extension = "sm_90a"
// NVPTX: llvm.mlir.global internal @{{.*}} alignment = 1024
func.func @tiles(%factors: !hat.ref<f16, device>, %thread: i32) attributes {
    hat.kernel, hat.grouping = "padded", hat.group_shape = array<i32: 64, 64, 1>, hat.width = array<i32: 2, 16>} {
  %c0 = arith.constant 0 : index
  %zeros = arith.constant dense<0.0> : vector<32xf32>
  %base = hat.base %factors : !hat.ref<f16, device> -> !hat.base<device>
  %tiles = hat.alloc bytes 8192 : !hat.base<threadgroup>
  // NVPTX: cp.async.cg.shared.global [$0], [$1], 16, $2;
  // AMDGPU: this `hat.copy` does not suit gfx942
  // CPU: this `hat.copy` does not suit native
  // NVPTX: cp.async.wait_group 1;
  // GROUPS-SAME: fence.proxy.async
  // WARPS: ldmatrix.sync.aligned.m8n8.x4.shared.b16
  // WARPS: ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16
  // WARPS-COUNT-32: mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32
  // GROUPS: wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {{.*}}, $32, $33, 1, 1, 1, 0, 1;
  // OLDER: this `hat.multiply_tiles` does not suit sm_80
  // GROUPS: wgmma.wait_group.sync.aligned 1;
  hat.copy %base[%c0] to %tiles[%c0] bytes %thread : !hat.base<device>, !hat.base<threadgroup>
  hat.await_copies
  %sums = hat.multiply_tiles %zeros, %tiles[%c0, %c0] thread %thread
      {elements = "f16.f16", shape = array<i32: 64, 64, WARP_ROWS>, transposed = array<i32: 0, 1>}
      : vector<32xf32>, !hat.base<threadgroup>
  %done = hat.await_sums %sums pending 1 : vector<32xf32>
  return
}
