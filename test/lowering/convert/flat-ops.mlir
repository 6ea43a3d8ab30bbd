// The ops that reach the conversion. A CPU takes a kernel that runs once for each group.
// DEFINE: %{opt} = hat-opt --split-input-file
// DEFINE: %{check} = FileCheck %s --implicit-check-not='= hat.' --implicit-check-not=arith.
// RUN: sed 's/hat\.kernel/&, hat.per_group/' %s | %{opt} --hat-to-llvm=arch=x86-64-v4 | %{check} --check-prefixes=CHECK,CPU
// RUN: %{opt} %s --hat-to-llvm=arch=sm_90 | %{check} --check-prefixes=CHECK,GPU,NVPTX
// RUN: %{opt} %s --hat-to-llvm=arch=gfx942 | %{check} --check-prefixes=CHECK,GPU,AMDGPU

// CHECK-LABEL: llvm.func @hat_parameters(
// CPU:         llvm.func internal @hat.body(
func.func @parameters(%a: !hat.ref<i64, device>, %pair: !hat.array<2 x i64>) attributes {hat.kernel, hat.width = array<i32: 1, 1>} {
  // GPU: %[[BASE:.*]] = llvm.addrspacecast %arg13 : !llvm.ptr<1> to !llvm.ptr
  // NVPTX: %[[COPY:.*]] = llvm.alloca {{.*}} x !llvm.array<16 x i8> {alignment = 16 : i64} : (i32) -> !llvm.ptr{{$}}
  // AMDGPU: %[[PRIVATE:.*]] = llvm.alloca {{.*}} -> !llvm.ptr<5>
  // AMDGPU: %[[COPY:.*]] = llvm.addrspacecast %[[PRIVATE]]
  // GPU: llvm.store %arg15, %[[COPY]]
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  // CPU: %[[AT:.*]] = llvm.getelementptr %arg15[
  // GPU: %[[AT:.*]] = llvm.getelementptr %[[COPY]][
  // CHECK: %[[SECOND:.*]] = llvm.load %[[AT]] {alignment = 8 : i64} : !llvm.ptr -> i64
  %second = hat.argument %pair[%c8] : !hat.array<2 x i64> -> i64
  // CPU: llvm.store %[[SECOND]], %arg13
  // GPU: llvm.store %[[SECOND]], %[[BASE]]
  %base = hat.base %a : !hat.ref<i64, device> -> !hat.base<device>
  hat.write %second, %base[%c0] : i64, !hat.base<device>
  // CPU: %[[END:.*]] = llvm.getelementptr %arg13[%arg14] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  // GPU: %[[END:.*]] = llvm.getelementptr %[[BASE]][%arg14] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %length = hat.length %a : !hat.ref<i64, device>
  %end = hat.advance %base[%length] : !hat.base<device>
  // CHECK: %[[NULL:.*]] = llvm.mlir.zero : !llvm.ptr
  %null = hat.null : !hat.base<device>
  // CHECK: llvm.icmp "eq" %[[END]], %[[NULL]] : !llvm.ptr
  %same = hat.same %end, %null : !hat.base<device>
  return
}

// -----

// CHECK-LABEL: symbol = "hat_memory", threadgroup_bytes = 1024
// GPU:         llvm.mlir.global internal @[[SHARED:.*]]() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.array<1024 x i8>
func.func @memory(%i: index) attributes {hat.kernel, hat.width = array<i32: 1, 1>} {
  // CPU: %[[GROUP:.*]] = llvm.alloca {{.*}} x !llvm.array<1024 x i8> {alignment = 64 : i64}
  // CPU: %[[OWN:.*]] = llvm.alloca {{.*}} x !llvm.array<24 x i8> {alignment = 32 : i64}
  // NVPTX: %[[OWN:.*]] = llvm.alloca {{.*}} x !llvm.array<24 x i8> {alignment = 16 : i64} : (i32) -> !llvm.ptr{{$}}
  // AMDGPU: %[[PRIVATE:.*]] = llvm.alloca {{.*}} x !llvm.array<24 x i8> {alignment = 16 : i64} : (i32) -> !llvm.ptr<5>
  // AMDGPU: %[[OWN:.*]] = llvm.addrspacecast %[[PRIVATE]]
  // GPU: %[[ADDRESS:.*]] = llvm.mlir.addressof @[[SHARED]] : !llvm.ptr<3>
  // GPU: %[[GROUP:.*]] = llvm.addrspacecast %[[ADDRESS]]
  %own = hat.alloc bytes 24 : !hat.base<thread>
  %group = hat.alloc bytes 1024 : !hat.base<threadgroup>
  // CHECK: %[[FROM:.*]] = llvm.getelementptr %[[OWN]][%arg13]
  // CHECK: %[[VALUE:.*]] = llvm.load %[[FROM]] {alignment = 4 : i64} : !llvm.ptr -> f32
  %value = hat.read %own[%i] : !hat.base<thread> -> f32
  // CHECK: %[[TO:.*]] = llvm.getelementptr %[[GROUP]][%arg13]
  // CHECK: llvm.store %[[VALUE]], %[[TO]] {alignment = 16 : i64}
  hat.write %value, %group[%i] align 16 : f32, !hat.base<threadgroup>
  // CPU: %[[AHEAD:.*]] = llvm.getelementptr %[[GROUP]][%arg13]
  // CPU-NEXT: "llvm.intr.prefetch"(%[[AHEAD]]) <{cache = 1 : i32, hint = 3 : i32, rw = 0 : i32}>
  // GPU-NEXT: llvm.return
  hat.prefetch %group[%i] : !hat.base<threadgroup>
  return
}

// -----

// CHECK-LABEL: symbol = "hat_lanes"
func.func @lanes(%a: !hat.ref<f32, device>, %i: index) attributes {hat.kernel, hat.width = array<i32: 4, 1>} {
  %base = hat.base %a : !hat.ref<f32, device> -> !hat.base<device>
  // CHECK: %[[MASK:.*]] = llvm.mlir.constant(dense<[true, false, true, true]>
  %mask = arith.constant dense<[true, false, true, true]> : vector<4xi1>
  %offsets = arith.constant dense<[0, 8, 4, 32]> : vector<4xindex>
  // CHECK: %[[ROW:.*]] = llvm.intr.masked.load %{{.*}}, %[[MASK]], %{{.*}} {alignment = 4 : i32}
  %row = hat.read %base[%i] mask %mask : !hat.base<device> -> vector<4xf32>
  // CHECK: %[[OFFSETS:.*]] = llvm.mlir.constant(dense<[0, 8, 4, 32]>
  // CHECK: %[[TO:.*]] = llvm.getelementptr %{{.*}}[%[[OFFSETS]]] {{.*}} -> vector<4x!llvm.ptr>, i8
  // CHECK: llvm.intr.masked.scatter %[[ROW]], %[[TO]], %[[MASK]] {alignment = 4 : i32}
  hat.scatter %row, %base[%offsets] mask %mask : vector<4xf32>, !hat.base<device>, vector<4xindex>
  // CHECK: %[[FROM:.*]] = llvm.getelementptr {{.*}} -> vector<4x!llvm.ptr>, i8
  // CHECK: %[[ALL:.*]] = llvm.mlir.constant(dense<true>
  // CHECK: %[[PICKED:.*]] = llvm.intr.masked.gather %[[FROM]], %[[ALL]],
  %picked = hat.gather %base[%offsets] : !hat.base<device>, vector<4xindex> -> vector<4xf32>
  // CHECK: llvm.intr.masked.store %[[PICKED]], %{{.*}}, %[[MASK]] {alignment = 4 : i32}
  hat.write %picked, %base[%i] mask %mask : vector<4xf32>, !hat.base<device>
  return
}

// -----

// CHECK-LABEL: symbol = "hat_atomics"
func.func @atomics(%a: !hat.ref<i32, device>, %i: index, %v: i32) attributes {hat.kernel, hat.width = array<i32: 1, 1>} {
  %base = hat.base %a : !hat.ref<i32, device> -> !hat.base<device>
  %group = hat.alloc bytes 64 : !hat.base<threadgroup>
  %own = hat.alloc bytes 64 : !hat.base<thread>
  // CPU: %[[OLD:.*]] = llvm.atomicrmw add %{{.*}}, %arg16 monotonic
  // NVPTX: %[[OLD:.*]] = llvm.atomicrmw add %{{.*}}, %arg16 syncscope("device") monotonic
  // AMDGPU: %[[OLD:.*]] = llvm.atomicrmw add %{{.*}}, %arg16 syncscope("agent") monotonic
  %old = hat.update add %base[%i], %v : i32, !hat.base<device>, index
  // CPU: %[[SEEN:.*]] = llvm.load %[[AT:[0-9]+]]
  // CPU: %[[EQUAL:.*]] = llvm.icmp "eq" %[[SEEN]], %[[OLD]]
  // CPU: %[[NEW:.*]] = llvm.select %[[EQUAL]], %arg16, %[[SEEN]]
  // CPU: llvm.store %[[NEW]], %[[AT]]
  // NVPTX: llvm.cmpxchg %{{.*}}, %[[OLD]], %arg16 syncscope("block") monotonic monotonic
  // AMDGPU: llvm.cmpxchg %{{.*}}, %[[OLD]], %arg16 syncscope("workgroup") monotonic monotonic
  %seen = hat.update compare_exchange %group[%i], %v if %old : i32, !hat.base<threadgroup>, index
  // CHECK: %[[BITS:.*]] = llvm.load %[[MINE:[0-9]+]]
  // CHECK: %[[FLIPPED:.*]] = llvm.xor %[[BITS]], %arg16
  // CHECK: llvm.store %[[FLIPPED]], %[[MINE]]
  %bits = hat.update xor %own[%i], %v : i32, !hat.base<thread>, index
  return
}

// -----

// Only a CPU's launcher gives threads their own copies of what they accumulate into.
// CPU:   accumulators = [{combination = "Add", param = 0 : i64}]
// GPU:   accumulators = []
// CHECK-SAME: symbol = "hat_count"
func.func @count(%a: !hat.ref<i32, device>, %i: index, %v: i32) attributes {hat.kernel, hat.fast, hat.width = array<i32: 1, 1>} {
  %base = hat.base %a : !hat.ref<i32, device> -> !hat.base<device>
  // CPU: %[[EXCLUSIVE:.*]] = llvm.icmp "ne" %arg10,
  // CPU: llvm.cond_br %[[EXCLUSIVE]]
  // CPU: llvm.add %{{.*}}, %arg16
  // CHECK: llvm.atomicrmw add
  %old = hat.update add %base[%i], %v : i32, !hat.base<device>, index
  return
}

// -----

// CHECK-LABEL: fault_sites = [{column = 7 : i64, file = "k.wsl", kind = "Index", line = 3 : i64}]
func.func @faults(%i: index, %n: index, %outside: i1) attributes {hat.kernel, hat.width = array<i32: 1, 1>} {
  // CHECK: %[[SITE:.*]] = llvm.load volatile %arg0
  // CHECK: llvm.icmp "ne" %[[SITE]],
  hat.leave_if_faulted
  // CHECK: llvm.intr.expect
  scf.if %outside {
    // CHECK: llvm.cond_br %{{.*}}, ^[[RECORD:bb[0-9]+]](%{{[0-9]+}}, %arg13, %arg14, %arg14, %arg14, %arg14 :
    // CHECK: ^[[RECORD]](%[[NUMBER:[0-9]+]]: i64,
    // CHECK: llvm.cmpxchg %arg0, %{{.*}}, %[[NUMBER]] monotonic monotonic
    // CHECK-NEXT: llvm.extractvalue
    // CHECK-NEXT: llvm.fence release
    // CHECK-COUNT-5: llvm.store
    hat.fault index at %n, %n, %n (%i, %n) loc("k.wsl":3:7)
  }
  return
}

// -----

// CHECK-LABEL: symbol = "hat_sizes"
func.func @sizes() attributes {hat.kernel, hat.width = array<i32: 1, 1>} {
  // CHECK: llvm.trunc %arg2 : i64 to i32
  %global = hat.global_size y
  %narrow = hat.narrow unsigned %global : index to i32
  // CHECK: llvm.sext %{{.*}} : i32 to i64
  %wide = hat.in_range %narrow : i32 to index
  // CHECK: llvm.xor %arg6, %arg7
  %local = hat.local_size z
  %groups = hat.num_groups x
  %mixed = arith.xori %local, %groups : index
  return
}

// -----

// CHECK-LABEL: symbol = "hat_division"
func.func @division(%a: i32, %b: i32) attributes {hat.kernel, hat.width = array<i32: 1, 1>} {
  // CHECK: %[[MINUS_ONE:.*]] = llvm.mlir.constant(-1 : i32)
  // CHECK: %[[NEGATES:.*]] = llvm.icmp "eq" %arg14, %[[MINUS_ONE]]
  // CHECK: %[[SAFE:.*]] = llvm.select %{{.*}}, %{{.*}}, %arg14
  // CHECK: %[[QUOTIENT:.*]] = llvm.sdiv %arg13, %[[SAFE]]
  // CHECK: llvm.select %[[NEGATES]], %{{.*}}, %[[QUOTIENT]]
  %quotient = hat.div signed unchecked %a, %b : i32
  // CHECK: %[[NOT_ZERO:.*]] = llvm.select %{{.*}}, %{{.*}}, %arg14
  // CHECK: llvm.urem %arg13, %[[NOT_ZERO]]
  %rest = hat.rem unsigned unchecked %a, %b : i32
  %x = vector.broadcast %a : i32 to vector<4xi32>
  %y = vector.broadcast %b : i32 to vector<4xi32>
  // CPU: llvm.fdiv {{.*}} : f64
  // CPU: llvm.fmul {{.*}} : vector<4xf64>
  // GPU: llvm.udiv {{.*}} : vector<4xi32>
  %by_one = hat.div unsigned unchecked %x, %y : vector<4xi32>
  // CPU: llvm.fdiv {{.*}} : vector<4xf64>
  %by_many = hat.div unsigned unchecked %x, %by_one : vector<4xi32>
  return
}

// -----

// CHECK-LABEL: symbol = "hat_floats"
func.func @floats(%a: f32, %b: f32, %n: i32) attributes {hat.kernel, hat.width = array<i32: 1, 1>} {
  // CHECK: %[[LEAST:.*]] = llvm.call_intrinsic "llvm.minimumnum"(%[[A:[0-9]+]], %[[B:[0-9]+]])
  %least = hat.min %a, %b : f32
  // CHECK: llvm.call_intrinsic "llvm.maximumnum"(%[[LEAST]], %[[B]])
  %most = hat.max %least, %b : f32
  // CHECK: llvm.uitofp %arg15 : i32 to f32
  %float = hat.convert unsigned %n : i32 to f32
  // CHECK: %[[PLAIN:.*]] = llvm.fptosi %[[A]] : f32 to i16
  // CHECK: llvm.mlir.constant(32767 : i16)
  // CHECK: llvm.select %{{.*}}, %[[PLAIN]],
  %short = hat.convert signed %a : f32 to i16
  // CPU: llvm.fptoui %[[A]] : f32 to i1
  // GPU: llvm.fptoui %[[A]] : f32 to i32
  %bit = hat.convert unsigned %a : f32 to i1
  // CHECK: %[[HIDDEN:.*]] = llvm.call_intrinsic "llvm.arithmetic.fence"(%[[A]])
  // CHECK: llvm.fptrunc %[[HIDDEN]] : f32 to f16
  %half = hat.convert %a : f32 to f16
  // CHECK: %[[PRODUCT:.*]] = llvm.fmul %[[A]], %[[B]] : f32
  // CHECK: llvm.fadd %[[PRODUCT]], %[[B]] : f32
  %product = arith.mulf %a, %b : f32
  %sum = arith.addf %product, %b : f32
  return
}

// -----

// CHECK-LABEL: symbol = "hat_fused"
module attributes {hat.config = #hat.config<fp=contract>} {
  func.func @fused(%a: f32, %b: f32) attributes {hat.kernel, hat.width = array<i32: 1, 1>} {
    // CPU: llvm.intr.fmuladd
    // GPU: llvm.fadd {{.*}} {fastmathFlags = #llvm.fastmath<contract>}
    %product = arith.mulf %a, %b : f32
    %sum = arith.addf %product, %b : f32
    // CHECK: llvm.fsub %{{[0-9]+}}, %{{[0-9]+}} : f32
    %exact = arith.subf %sum, %a {hat.exact} : f32
    return
  }
}

// -----

// CPU:       llvm.mlir.global internal constant @[[TABLE:.*]](dense<[7, -1]> : tensor<2xi64>) {addr_space = 0 : i32, alignment = 16 : i64}
// GPU:       llvm.mlir.global internal constant @[[TABLE:.*]](dense<[7, -1]> : tensor<2xi64>) {addr_space = 1 : i32, alignment = 16 : i64}
// CHECK-NOT: llvm.mlir.global
func.func @tables() attributes {hat.kernel, hat.width = array<i32: 1, 1>} {
  // CHECK-COUNT-2: llvm.mlir.addressof @[[TABLE]]
  %table = hat.table [7, -1] : !hat.base<constant>
  %again = hat.table [7, -1] : !hat.base<constant>
  return
}

// -----

// CHECK-LABEL: llvm.func @hat_angles(
// CPU:         llvm.func internal @reduce_angle_0({{.*}} attributes {no_inline
// CPU-NOT:     @reduce_angle_1
// CPU:         llvm.func internal @hat.body(
func.func @angles(%a: !hat.ref<f32, device>, %x: f32) attributes {hat.kernel, hat.width = array<i32: 1, 1>} {
  // CPU-COUNT-2: llvm.call @reduce_angle_0(
  // GPU-NOT:     llvm.call @
  // GPU:         llvm.mul {{.*}} : i64
  %first:2 = hat.reduce_angle %x grid 1 : f32
  %second:2 = hat.reduce_angle %first#0 grid 1 : f32
  %base = hat.base %a : !hat.ref<f32, device> -> !hat.base<device>
  %zero = arith.constant 0 : index
  hat.write %second#0, %base[%zero] : f32, !hat.base<device>
  return
}

// -----

// CHECK-LABEL: symbol = "hat_dots"
func.func @dots(%x: i32) attributes {hat.kernel, hat.width = array<i32: 1, 1>} {
  // CPU:    llvm.mul
  // NVPTX:  llvm.nvvm.idp4a.s.u
  // AMDGPU: llvm.mul
  %sum = hat.dot "s8.u8" %x, %x, %x : i32
  return
}

// -----

// CHECK-LABEL: symbol = "hat_picks"
func.func @picks(%x: i32, %out: !hat.ref<i32, device>) attributes {hat.kernel, hat.width = array<i32: 1, 1>} {
  %base = hat.base %out : !hat.ref<i32, device> -> !hat.base<device>
  %start = arith.constant 0 : index
  %table = vector.step : vector<4xindex>
  %words = arith.index_cast %table : vector<4xindex> to vector<4xi32>
  %positions = vector.broadcast %x : i32 to vector<2xi32>
  // CPU: llvm.x86.avx512.vpermi2var.d.512
  // GPU: llvm.extractelement
  %picked = hat.pick %words[%positions] : vector<4xi32>, vector<2xi32> -> vector<2xi32>
  hat.write %picked, %base[%start] : vector<2xi32>, !hat.base<device>
  return
}
