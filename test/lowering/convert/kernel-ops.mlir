// The ops that passes replace, and those whose conversion depends on how the passes map a kernel.
// DEFINE: %{opt} = hat-opt %s --split-input-file
// DEFINE: %{check} = FileCheck %s --implicit-check-not='= hat.' --implicit-check-not=arith.
// RUN: %{opt} --hat-cpu-pipeline='arch=x86-64-v3 x=1' --hat-to-llvm=arch=x86-64-v3 | %{check} --check-prefixes=CHECK,CPU
// RUN: %{opt} --hat-nvptx-pipeline='arch=sm_90 x=1' --hat-to-llvm=arch=sm_90 | %{check} --check-prefixes=CHECK,GPU,NVPTX
// RUN: %{opt} --hat-amdgpu-pipeline='arch=gfx942 x=1' --hat-to-llvm=arch=gfx942 | %{check} --check-prefixes=CHECK,GPU,AMDGPU

// CHECK-LABEL: symbol = "hat_ids"
func.func @ids(%a: !hat.ref<index, device>) attributes {hat.kernel} {
  // CPU: %[[FIRST:[0-9]+]] = llvm.mul %arg16, %arg4
  // CPU: llvm.icmp "slt" %[[LOCAL:[0-9]+]], %arg4
  // CPU-DAG: %[[GLOBAL:[0-9]+]] = llvm.add %[[FIRST]], %[[LOCAL]]
  // CPU-DAG: %[[SUM:[0-9]+]] = llvm.xor %arg16, %[[LOCAL]]
  // NVPTX: attributes {no_unwind, nvvm.kernel, nvvm.maxntid = array<i32: 1024>}
  // NVPTX: %[[THREAD:.*]] = nvvm.read.ptx.sreg.tid.x
  // NVPTX: %[[BLOCK:.*]] = nvvm.read.ptx.sreg.ctaid.x
  // AMDGPU: attributes {no_unwind, rocdl.flat_work_group_size = "1,1024", rocdl.kernel}
  // AMDGPU: %[[THREAD:.*]] = rocdl.workitem.id.x
  // AMDGPU: %[[BLOCK:.*]] = rocdl.workgroup.id.x
  // GPU: %[[FIRST:.*]] = llvm.mul %[[BLOCK]],
  // GPU: %[[ID:.*]] = llvm.add %[[FIRST]], %[[THREAD]]
  // GPU: %[[GROUP:.*]] = llvm.zext %[[BLOCK]]
  // GPU: %[[LOCAL:.*]] = llvm.zext %[[THREAD]]
  // GPU: %[[GLOBAL:.*]] = llvm.zext %[[ID]]
  // GPU: %[[SUM:.*]] = llvm.xor %[[GROUP]], %[[LOCAL]]
  // CHECK: llvm.xor %[[SUM]], %[[GLOBAL]]
  %group = hat.group_id x
  %local = hat.local_id x
  %global = hat.global_id x
  %sum = arith.xori %group, %local : index
  %all = arith.xori %sum, %global : index
  hat.store %all, %a[%global] : !hat.ref<index, device>
  return
}

// -----

// CHECK-LABEL: symbol = "hat_block"
func.func @block(%p: !hat.ptr<i32, device>, %v: i32) attributes {hat.kernel, hat.local_size = array<i32: 256, 1, 1>} {
  // CPU: %[[SHARED:.*]] = llvm.alloca %{{[0-9]+}} x !llvm.array<4 x i8>
  // NVPTX: nvvm.reqntid = array<i32: 256, 1, 1>
  // AMDGPU: rocdl.flat_work_group_size = "1,256"
  // GPU: %[[ADDRESS:.*]] = llvm.mlir.addressof @shared_{{[0-9]+}} : !llvm.ptr<3>
  // GPU: %[[SHARED:.*]] = llvm.addrspacecast %[[ADDRESS]]
  %shared = hat.variable : !hat.ptr<i32, threadgroup>
  // CPU: %[[NEW:.*]] = llvm.intr.umax(%{{[0-9]+}}, %arg14)
  // CPU: llvm.store %[[NEW]], %[[SHARED]]
  // NVPTX: llvm.atomicrmw umax %[[SHARED]], %arg14 syncscope("block") monotonic
  // AMDGPU: llvm.atomicrmw umax %[[SHARED]], %arg14 syncscope("workgroup") monotonic
  %old = hat.atomic umax %shared, %v : !hat.ptr<i32, threadgroup>
  // On a CPU one loop over the work-items ends, and another starts.
  // CPU: llvm.br
  // CPU: llvm.icmp "slt"
  // NVPTX-NEXT: nvvm.barrier0
  // AMDGPU-NEXT: llvm.fence syncscope("workgroup") release
  // AMDGPU-NEXT: rocdl.s.barrier
  // AMDGPU-NEXT: llvm.fence syncscope("workgroup") acquire
  hat.barrier
  // CHECK: %[[MOST:.*]] = llvm.load %[[SHARED]]
  %most = hat.load %shared : !hat.ptr<i32, threadgroup>
  // CHECK: llvm.store %[[MOST]], %{{.*}} {alignment = 4 : i64} : i32
  hat.store %most, %p : !hat.ptr<i32, device>
  return
}

// -----

// CHECK-LABEL: symbol = "hat_warp"
func.func @warp() attributes {hat.kernel, hat.local_size = array<i32: 8, 1, 1>} {
  // Small groups share a GPU's block, and each waits only for its own threads.
  // NVPTX: %[[EIGHT:.*]] = llvm.mlir.constant(255 : i32)
  // NVPTX: %[[MEMBERS:.*]] = llvm.shl %[[EIGHT]],
  // NVPTX: nvvm.bar.warp.sync %[[MEMBERS]]
  // AMDGPU: llvm.fence syncscope("workgroup") release
  // AMDGPU-NEXT: llvm.call_intrinsic "llvm.amdgcn.wave.barrier"()
  // AMDGPU-NEXT: llvm.fence syncscope("workgroup") acquire
  hat.barrier
  return
}

// -----

!Body = !hat.struct<"Body", mass: f32, position: !hat.array<3 x f32>>
// CHECK-LABEL: symbol = "hat_places"
func.func @places(%bodies: !hat.ref<!Body, device>, %i: index, %j: index, %v: f32) attributes {hat.kernel} {
  // CPU: llvm.func internal @hat.body
  // CHECK-DAG: %[[SIXTEEN:[0-9]+]] = llvm.mlir.constant(16 : index)
  // CHECK-DAG: %[[FOUR:[0-9]+]] = llvm.mlir.constant(4 : index)
  // CHECK-DAG: %[[THREE:[0-9]+]] = llvm.mlir.constant(3 : index)
  // CHECK-DAG: llvm.icmp "ult" %arg15, %arg14
  // CHECK-DAG: %[[BODY:.*]] = llvm.mul %arg15, %[[SIXTEEN]]
  %body = hat.element %bodies[%i] : !hat.ref<!Body, device> -> !hat.ptr<!Body, device>
  // The casts leave the offset as it is.
  // CHECK-DAG: %[[POSITION:.*]] = llvm.add %[[BODY]], %[[FOUR]]
  %named = hat.cast %body : !hat.ptr<!Body, device> to !hat.ptr<!hat.opaque<"Body">, device>
  %again = hat.cast %named : !hat.ptr<!hat.opaque<"Body">, device> to !hat.ptr<!Body, device>
  %position = hat.field %again["position"] : !hat.ptr<!Body, device> -> !hat.ptr<!hat.array<3 x f32>, device>
  // CHECK-DAG: llvm.icmp "ult" %arg16, %[[THREE]]
  // CHECK: %[[AXIS:.*]] = llvm.mul %arg16, %[[FOUR]]
  // CHECK: %[[OFFSET:.*]] = llvm.add %[[POSITION]], %[[AXIS]]
  // CHECK: llvm.getelementptr %{{.*}}[%[[OFFSET]]]
  %axes = hat.view %position : !hat.ptr<!hat.array<3 x f32>, device> -> !hat.ref<f32, device>
  hat.store %v, %axes[%j] : !hat.ref<f32, device>
  return
}

// -----

// CHECK-LABEL: symbol = "hat_part"
func.func @part(%a: !hat.ref<f32, device>, %start: index, %count: index, %i: index, %v: f32) attributes {hat.kernel} {
  // CHECK: %[[PAST:.*]] = llvm.add %arg14, %{{.*}}
  // CHECK: llvm.icmp "ult" %arg15, %[[PAST]]
  // CHECK: llvm.add %arg15, %arg16
  // CHECK: llvm.icmp "ult" %arg17, %arg16
  // CHECK: llvm.getelementptr
  %part = hat.slice %a[%start, %count] : !hat.ref<f32, device>
  hat.store %v, %part[%i] : !hat.ref<f32, device>
  return
}

// -----

// CHECK-LABEL: symbol = "hat_rows"
func.func @rows(%a: !hat.ref<f32, device>, %width: index, %i: index, %j: index, %v: f32) attributes {hat.kernel} {
  // CHECK: %[[ROW:.*]] = llvm.mul %arg17, %arg15
  // CHECK: %[[AT:.*]] = llvm.add %[[ROW]], %arg16
  // CHECK: llvm.icmp "ult" %[[AT]], %arg14
  // CHECK: llvm.getelementptr %{{.*}}[%[[AT]]] {{.*}} !llvm.array<4 x i8>
  %rows = hat.view2d %a, %width : !hat.ref<f32, device>
  hat.store %v, %rows[%i, %j] : !hat.view2d<f32, device>
  return
}

// -----

// CHECK-LABEL: symbol = "hat_values"
func.func @values(%p: !hat.ptr<!hat.array<2 x i32>, device>, %given: !hat.array<2 x i32>) attributes {hat.kernel} {
  // CHECK: %[[FOUR:.*]] = llvm.mlir.constant(4 : i64)
  // CHECK-NEXT: %[[AT:.*]] = llvm.getelementptr %{{.*}}[%[[FOUR]]]
  // CHECK-NEXT: %[[SECOND:.*]] = llvm.load %[[AT]]
  %second = hat.extract %given[1] : !hat.array<2 x i32> -> i32
  // CHECK: llvm.store %[[SECOND]], %[[P:[a-z0-9]+]] {alignment = 4
  // CHECK: %[[NEXT:.*]] = llvm.getelementptr %[[P]]
  // CHECK: llvm.store %{{[0-9]+}}, %[[NEXT]] {alignment = 4
  %zeros = hat.zero : !hat.array<2 x i32>
  %pair = hat.insert %second, %zeros[0] : i32 into !hat.array<2 x i32>
  hat.store %pair, %p : !hat.ptr<!hat.array<2 x i32>, device>
  return
}

// -----

// CHECK-LABEL: symbol = "hat_library"
func.func @library(%p: !hat.ptr<f32, device>, %x: f32) attributes {hat.kernel} {
  // CHECK: llvm.intr.fma
  // CHECK-NOT: llvm.call
  // CHECK: %[[ROOT:.*]] = llvm.intr.sqrt
  // CHECK: llvm.fdiv %{{[0-9]+}}, %[[ROOT]]
  %y = hat.math rsqrt %x : f32
  hat.store %y, %p : !hat.ptr<f32, device>
  return
}

// -----

// CHECK: fault_sites = {{.*}}"Null"{{.*}}"Index"{{.*}}"Divisor"{{.*}}"Trap"
// CHECK-SAME: symbol = "hat_checks"
func.func @checks(%p: !hat.ptr<i32, device>, %i: index, %n: index, %fine: i1) attributes {hat.kernel} {
  %base = hat.base %p : !hat.ptr<i32, device> -> !hat.base<device>
  // CHECK: %[[NULL:.*]] = llvm.mlir.zero : !llvm.ptr
  // CHECK: llvm.icmp "eq" %{{.*}}, %[[NULL]]
  hat.deref %base : !hat.base<device>
  // CHECK: llvm.icmp "ult" %arg14, %arg15
  // CHECK: llvm.cond_br %{{[0-9]+}}, ^[[RECORD:bb[0-9]+]](%{{[0-9]+}}, %arg14, %arg15,
  %inside = hat.subscript %i in %n
  // CHECK: %[[THIRD:.*]] = llvm.mlir.constant(3 : i64)
  // CHECK: llvm.cond_br %{{[0-9]+}}, ^[[RECORD]](%[[THIRD]],
  hat.check divisor %fine
  // CHECK: %[[FOURTH:.*]] = llvm.mlir.constant(4 : i64)
  // CHECK: llvm.cond_br %{{[0-9]+}}, ^[[RECORD]](%[[FOURTH]],
  hat.trap
  return
}
