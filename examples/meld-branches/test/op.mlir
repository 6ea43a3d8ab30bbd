// RUN: meld-hat run %s --arg 0=[1,-1,2] --target interp --expect 0=[11,-11,12]
// RUN: meld-hat run %s --arg 0=[1,-1,2] --target cpu --expect 0=[11,-11,12]
// RUN: meld-hat compile %s --widen 4 --arch sm_90 --after hat-widen | FileCheck %s
// RUN: meld-hat compile %s --arch sm_90 --emit asm | FileCheck %s --check-prefix=PTX
// RUN: meld-hat-opt %s --cse | FileCheck %s --check-prefix=PURE
// RUN: sed 's/%c, %x, \(.ten\) : (i1,/%x, \1 : (/' %s | not meld-hat-opt 2>&1 | FileCheck %s --check-prefix=WRONG

// CHECK: meld.add_or_sub {{.*}} : (vector<4xi1>, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
// PTX: add.rn.f32
// PURE: meld.add_or_sub
// PURE-NOT: meld.add_or_sub
// WRONG: 'meld.add_or_sub' op takes an i1 and two f32, and gives an f32
func.func @away_from_zero(%a: !hat.ref<f32, device>) attributes {hat.kernel} {
  %i = hat.global_id x
  %x = hat.load %a[%i] : !hat.ref<f32, device>
  %zero = arith.constant 0.0 : f32
  %ten = arith.constant 10.0 : f32
  %c = arith.cmpf ogt, %x, %zero : f32
  %y = meld.add_or_sub %c, %x, %ten : (i1, f32, f32) -> f32
  %unused = meld.add_or_sub %c, %ten, %x : (i1, f32, f32) -> f32
  hat.store %y, %a[%i] : !hat.ref<f32, device>
  return
}
