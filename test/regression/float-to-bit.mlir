// The conversion of a float to `i1` became a comparison: with zero on NVIDIA's GPUs, and with one on AMD's.
// RUN: %run %s --arg 0=[0,0.5,1,1.5,7,-0.5,-1,-7,nan] --arg 1=zeros:9 --arg 2=zeros:9 --print 1 --print 2 | FileCheck %s
// CHECK: 0 0 1 1 1 0 0 0 0
// CHECK: 0 0 0 0 0 0 1 1 0
// RUN: hat compile %s --target cuda --emit asm | FileCheck %s --check-prefix=PTX
// PTX: cvt.rzi.{{[su]}}32.f32

func.func @bits(%from: !hat.ref<f32, device>, %unsigned: !hat.ref<i32, device>, %signed: !hat.ref<i32, device>)
    attributes {hat.kernel} {
  %i = hat.global_id x
  %x = hat.load %from[%i] : !hat.ref<f32, device>
  %u = arith.fptoui %x : f32 to i1
  %s = arith.fptosi %x : f32 to i1
  %wide_u = arith.extui %u : i1 to i32
  %wide_s = arith.extui %s : i1 to i32
  hat.store %wide_u, %unsigned[%i] : !hat.ref<i32, device>
  hat.store %wide_s, %signed[%i] : !hat.ref<i32, device>
  return
}
