// DEFINE: %{arch} =
// DEFINE: %{check} = hat-opt %s --hat-legalize-bf16=arch=%{arch} --canonicalize --cse | FileCheck %s --check-prefixes=CHECK
// REDEFINE: %{arch} = x86-64
// RUN: %{check},SOFT-BF16,SHORT-NAN,SOFT-F16
// REDEFINE: %{arch} = x86-64-v3
// RUN: %{check},SOFT-BF16,SHORT-NAN,CONVERT-F16
// REDEFINE: %{arch} = sm_75
// RUN: %{check},SOFT-BF16,LONG-NAN,NATIVE-F16
// REDEFINE: %{arch} = sm_90
// RUN: %{check},NATIVE-BF16,NATIVE-F16
// REDEFINE: %{arch} = gfx942
// RUN: %{check},SOFT-BF16,LONG-NAN,NATIVE-F16,AMD

// The product is rounded before the sum, but stays in f32.
// CHECK-LABEL: func @chain
// SOFT-BF16: %[[PRODUCT:.*]] = arith.mulf {{.*}} : vector<8xf32>
// LONG-NAN: arith.cmpf uno, %[[PRODUCT]]
// SHORT-NAN-NOT: arith.cmpf
// SOFT-BF16-NOT: xi16>
// SOFT-BF16-COUNT-2: arith.addi
// SOFT-BF16: %[[MASKED:.*]] = arith.andi
// SOFT-BF16-NEXT: %[[ROUNDED:.*]] = arith.bitcast %[[MASKED]] : vector<8xi32> to vector<8xf32>
// SOFT-BF16: arith.addf %[[ROUNDED]]
// SOFT-BF16: arith.trunci
// NATIVE-BF16-NEXT: arith.mulf {{.*}} : vector<8xbf16>
// NATIVE-BF16-NEXT: arith.addf {{.*}} : vector<8xbf16>
func.func @chain(%a: vector<8xbf16>, %b: vector<8xbf16>) -> vector<8xbf16> {
  %0 = arith.mulf %a, %b : vector<8xbf16>
  %1 = arith.addf %0, %b : vector<8xbf16>
  return %1 : vector<8xbf16>
}

// Any f32 may be a NaN that rounding would lose.
// CHECK-LABEL: func @from_f32
// SOFT-BF16: arith.cmpf uno, %arg0, %arg0
// SOFT-BF16-NOT: hat.convert
// NATIVE-BF16-NEXT: hat.convert %arg0 : f32 to bf16
func.func @from_f32(%x: f32) -> bf16 {
  %0 = hat.convert %x : f32 to bf16
  return %0 : bf16
}

// Wider types go through an f32 that is rounded to odd.
// CHECK-LABEL: func @from_wider
// CHECK: hat.convert %arg0 : f64 to f32
// CHECK: arith.ori
// CHECK: hat.convert signed %arg1 : i32 to f32
// CHECK: arith.ori
// CHECK: hat.convert signed %{{[0-9]+}} : i32 to f32
func.func @from_wider(%x: f64, %n: i32) -> (bf16, bf16) {
  %0 = hat.convert %x : f64 to bf16
  %1 = arith.sitofp %n : i32 to bf16
  return %0, %1 : bf16, bf16
}

// CHECK-LABEL: func @fused
// SOFT-BF16: arith.mulf {{.*}} : f64
// NATIVE-BF16-NEXT: math.fma {{.*}} : bf16
func.func @fused(%a: bf16, %b: bf16, %c: bf16) -> bf16 {
  %0 = math.fma %a, %b, %c : bf16
  return %0 : bf16
}

// CHECK-LABEL: func @f16_sum
// SOFT-F16-NOT: hat.convert
// SOFT-F16: arith.trunci
// CONVERT-F16-NEXT: hat.convert %arg0 : f16 to f32
// CONVERT-F16-NEXT: hat.convert %arg1 : f16 to f32
// CONVERT-F16-NEXT: arith.addf {{.*}} : f32
// CONVERT-F16-NEXT: hat.convert {{.*}} : f32 to f16
// NATIVE-F16-NEXT: arith.addf {{.*}} : f16
func.func @f16_sum(%a: f16, %b: f16) -> f16 {
  %0 = arith.addf %a, %b : f16
  return %0 : f16
}

// CHECK-LABEL: func @narrowed_product
// AMD: %[[APART:.*]] = arith.select
// AMD-NEXT: hat.convert %[[APART]] : f32 to f16
func.func @narrowed_product(%a: f32, %b: f32) -> f16 {
  %0 = arith.mulf %a, %b : f32
  %1 = hat.convert %0 : f32 to f16
  return %1 : f16
}

// CHECK-LABEL: func @no_target_has_these
// CHECK: arith.xori {{.*}} : i16
// CHECK: arith.divf {{.*}} : f32
// CHECK: arith.cmpf olt, {{.*}} : f32
// CHECK: hat.convert signed {{.*}} : f32 to i32
func.func @no_target_has_these(%a: bf16, %b: bf16) -> (i1, i32) {
  %0 = arith.negf %a : bf16
  %1 = arith.divf %0, %b : bf16
  %2 = arith.cmpf olt, %1, %b : bf16
  %3 = hat.convert signed %1 : bf16 to i32
  return %2, %3 : i1, i32
}

// CHECK-LABEL: func @moves
// SOFT-BF16: hat.read {{.*}} -> i16
// SOFT-BF16-NEXT: scf.for {{.*}} -> (i16)
// SOFT-BF16: arith.select {{.*}} : i16
// SOFT-BF16: vector.broadcast {{.*}} to vector<2xi16>
// SOFT-BF16-NEXT: hat.write {{.*}} : vector<2xi16>
// NATIVE-BF16-NOT: i16
// NATIVE-BF16: hat.write {{.*}} : vector<2xbf16>
func.func @moves(%base: !hat.base<device>, %n: index, %step: index, %a: bf16) {
  %first = hat.read %base[%n] : !hat.base<device> -> bf16
  %last = scf.for %i = %step to %n step %step iter_args(%old = %first) -> bf16 {
    %is_early = arith.cmpi ult, %i, %step : index
    %new = arith.select %is_early, %a, %old : bf16
    scf.yield %new : bf16
  }
  %pair = vector.broadcast %last : bf16 to vector<2xbf16>
  hat.write %pair, %base[%n] : vector<2xbf16>, !hat.base<device>
  return
}

// CHECK-LABEL: func @left_alone
// CHECK-NEXT: hat.load {{.*}} : !hat.ptr<bf16, device>
// CHECK-NEXT: arith.addf {{.*}} : f32
// CHECK-NEXT: return
func.func @left_alone(%p: !hat.ptr<bf16, device>, %x: f32) -> (bf16, f32) {
  %0 = hat.load %p : !hat.ptr<bf16, device>
  %1 = arith.addf %x, %x : f32
  return %0, %1 : bf16, f32
}
