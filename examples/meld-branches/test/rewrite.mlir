// RUN: meld-hat-opt %s --meld-branches --mlir-pass-statistics 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=COUNTS --input-file %t
// COUNTS:      meld-branches
// COUNTS-NEXT: 1 melded branches
// COUNTS-NEXT: 2 melded ops
!Floats = !hat.ref<f32, device>

// CHECK-LABEL: func.func @alike
// CHECK-NOT:   scf.if
// CHECK:       %[[BY:.*]] = arith.select %[[C:.*]], %arg1, %arg2
// CHECK-NEXT:  %[[Q:.*]] = arith.divf %[[X:.*]], %[[BY]]
// CHECK-NEXT:  meld.add_or_sub %[[C]], %[[X]], %[[Q]] : (i1, f32, f32) -> f32
func.func @alike(%a: !Floats, %p: f32, %q: f32) attributes {hat.kernel} {
  %i = hat.global_id x
  %x = hat.load %a[%i] : !Floats
  %c = arith.cmpf olt, %x, %p : f32
  %y = scf.if %c -> f32 {
    %0 = arith.divf %x, %p : f32
    %1 = arith.addf %x, %0 : f32
    scf.yield %1 : f32
  } else {
    %0 = arith.divf %x, %q : f32
    %1 = arith.subf %x, %0 : f32
    scf.yield %1 : f32
  }
  hat.store %y, %a[%i] : !Floats
  return
}

// A uniform branch, and one with a store that has no partner.
// CHECK-LABEL:   func.func @left_alone
// CHECK-COUNT-2: scf.if
func.func @left_alone(%a: !Floats, %p: f32, %uniform: i1) attributes {hat.kernel} {
  %i = hat.global_id x
  %x = hat.load %a[%i] : !Floats
  %y = scf.if %uniform -> f32 {
    %0 = arith.divf %x, %p : f32
    scf.yield %0 : f32
  } else {
    %0 = arith.divf %p, %x : f32
    scf.yield %0 : f32
  }
  %c = arith.cmpf olt, %x, %p : f32
  %z = scf.if %c -> f32 {
    %0 = arith.divf %y, %p : f32
    hat.store %0, %a[%i] : !Floats
    scf.yield %0 : f32
  } else {
    %0 = arith.divf %p, %y : f32
    scf.yield %0 : f32
  }
  hat.store %z, %a[%i] : !Floats
  return
}
