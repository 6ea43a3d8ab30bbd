// RUN: hat-opt %s --hat-expand-math --canonicalize --cse | FileCheck %s --implicit-check-not=hat.math
// RUN: hat-opt %s --hat-expand-math --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix=LOC

// The f32 functions that matter most are straight code, without division, conversions or f64.
// CHECK-LABEL: func @straight
// CHECK-NOT: {{scf\.|divf|hat\.convert|f64}}
// CHECK: math.fma
// CHECK-NOT: {{scf\.|divf|hat\.convert|f64}}
// CHECK: return
func.func @straight(%x: f32) -> f32 {
  %0 = hat.math exp %x : f32
  %1 = hat.math log %0 : f32
  %2 = hat.math pow %1, %x : f32
  %3 = hat.math tanh %2 : f32
  return %3 : f32
}

// Only huge arguments need the long reduction.
// CHECK-LABEL: func @rare
// CHECK-NOT: arith.muli
// CHECK: %[[HUGE:.*]] = arith.cmpf ogt
// CHECK-NEXT: scf.if %[[HUGE]]
// CHECK-NEXT: hat.reduce_angle {{.*}} grid 1 : f32
// CHECK: } else {
// CHECK-NEXT: scf.yield
// CHECK: return
// RUN: hat-opt %s --hat-expand-math --hat-expand-math | FileCheck %s --check-prefix=TWICE --implicit-check-not=reduce_angle
// TWICE-LABEL: func @rare
// TWICE: arith.muli {{.*}} : i64
func.func @rare(%x: f32) -> f32 {
  %0 = hat.math sin %x : f32
  return %0 : f32
}

// Halves compute in f32 and round once. The code is marked against fusing and has the caller's location.
// CHECK-LABEL: func @half
// CHECK: hat.convert %arg0 : bf16 to f32
// CHECK-NOT: bf16
// CHECK: %[[Y:.*]] = hat.convert %{{.*}} : f32 to bf16
// CHECK-NEXT: return %[[Y]]
// LOC-LABEL: func @half
// LOC: arith.mulf {{.*}} {hat.exact} : f32 loc("caller.wsl":3:7)
func.func @half(%x: bf16) -> bf16 {
  %0 = hat.math exp %x : bf16 loc("caller.wsl":3:7)
  return %0 : bf16
}

// A vector repeats while any lane needs it.
// CHECK-LABEL: func @vectors
// CHECK: scf.while {{.*}} -> vector<4xf64>
// CHECK: scf.condition
// CHECK: arith.select {{.*}} : vector<4xi1>, vector<4xf64>
// CHECK: return
func.func @vectors(%x: vector<4xf64>, %y: vector<4xf64>) -> vector<4xf64> {
  %0 = hat.math fmod %x, %y : vector<4xf64>
  return %0 : vector<4xf64>
}

// Upstream's forms become the same code, which `cse` then merges.
// CHECK-LABEL: func @upstream
// CHECK: return %[[EXP:.*]], %[[EXP]], %[[POW:.*]], %[[POW]] :
func.func @upstream(%x: f32, %y: f32) -> (f32, f32, f32, f32) {
  %0 = math.exp %x : f32
  %1 = hat.math exp %x : f32
  %2 = math.powf %x, %y : f32
  %3 = hat.math pow %x, %y : f32
  return %0, %1, %2, %3 : f32, f32, f32, f32
}

// CHECK-LABEL: func @more_upstream
// CHECK-NOT: {{remf|math\.(sincos|round|rsqrt) }}
// CHECK: return
func.func @more_upstream(%x: f64, %y: f64) -> f64 {
  %s, %c = math.sincos %x : f64
  %0 = arith.remf %s, %c : f64
  %1 = math.rsqrt %0 : f64
  %2 = math.round %1 : f64
  return %2 : f64
}

// CHECK-LABEL: func @left_alone
// CHECK-NEXT: math.sqrt
// CHECK-NEXT: math.fma
// CHECK-NEXT: math.roundeven
// CHECK-NEXT: math.ctpop
// CHECK-NEXT: return
func.func @left_alone(%x: f16, %n: i32) -> (f16, i32) {
  %0 = math.sqrt %x : f16
  %1 = math.fma %0, %x, %x : f16
  %2 = math.roundeven %1 : f16
  %3 = math.ctpop %n : i32
  return %2, %3 : f16, i32
}
