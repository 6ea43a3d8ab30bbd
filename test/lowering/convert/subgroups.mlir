// RUN: hat-opt %s --hat-to-llvm=arch=x86-64-v4 | FileCheck %s --check-prefixes=CHECK,CPU
// RUN: hat-opt %s --hat-to-llvm=arch=sm_90 | FileCheck %s --check-prefixes=CHECK,NVPTX
// RUN: hat-opt %s --hat-to-llvm=arch=gfx942 | FileCheck %s --check-prefixes=CHECK,AMDGPU

// CHECK: subgroups = "InRow"
func.func @rotate(%out: !hat.ref<i32, device>) attributes {
    hat.kernel, hat.local_size = array<i32: 64, 1, 1>, hat.schedule = #hat.schedule<groups_per_block=1>} {
  // CPU: llvm.mlir.constant(dense<[0, 1, 2, 3,
  // NVPTX: nvvm.read.ptx.sreg.tid.x
  // AMDGPU: rocdl.workitem.id.x
  %lane = hat.lane_id
  %number = hat.subgroup_id
  %sum = arith.addi %lane, %number : index
  %own = hat.narrow unsigned %sum : index to i32
  // CPU: llvm.extractelement {{.*}} : vector<32xi32>
  // NVPTX: llvm.nvvm.shfl.sync.idx.i32
  // AMDGPU: llvm.amdgcn.mbcnt.hi
  // AMDGPU: llvm.amdgcn.ds.bpermute
  %other = hat.subgroup read %own, %own : i32
  %same = arith.cmpi eq, %own, %other : i32
  // CPU: llvm.bitcast {{.*}} : vector<32xi1> to vector<1xi32>
  // NVPTX: llvm.nvvm.vote.ballot.sync
  // AMDGPU: llvm.amdgcn.ballot{{.*}} -> i64
  %votes = hat.subgroup ballot %same : i1
  hat.store %votes, %out[%sum] : !hat.ref<i32, device>
  return
}
